"""When expressions are sent, and how long their results live."""

import copy
import gc
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from h2o.exceptions import H2OResponseError, H2OValueError

import h2o


@pytest.fixture
def frame(backend):
    frame = h2o.H2OFrame({"x": [1, 2, 3, 4], "y": [10.5, None, 30, 40]})
    frame.refresh()
    return frame


def keys():
    return {entry["frame_id"]["name"] for entry in h2o.frames()["frames"]}


def test_a_filter_costs_one_request(backend, frame):
    before = backend.requests_count
    for limit in range(4):
        assert frame[(frame["x"] > limit) & (frame["x"] != 9)].nrows == 4 - limit
    assert backend.requests_count - before == 4


def test_dropping_a_frame_sends_nothing_until_the_next_request(backend, frame):
    doubled = frame * 2
    key, before = doubled.frame_id, backend.requests_count
    del doubled
    gc.collect()
    assert backend.requests_count == before
    assert key not in keys()


def test_uploads_in_a_loop_do_not_pile_up(backend):
    before, most = len(keys()), 0
    for number in range(80):
        assert h2o.H2OFrame({"x": [number]}).nrows == 1
        most = max(most, len(h2o.api("GET /3/Frames")["frames"]) - before)
    assert most <= 33


def test_an_upload_whose_id_was_read_stays(backend):
    key = h2o.H2OFrame([1, 2]).frame_id
    assert h2o.get_frame(key).nrows == 2
    h2o.remove(key)
    assert h2o.get_frame(key) is None


def test_get_frame_keeps_a_temporary_alive(frame):
    doubled = frame * 2
    again = h2o.get_frame(doubled.frame_id)
    del doubled
    assert again["x"].max() == 8


def test_long_loops_of_assignments_stay_small(frame):
    before = len(keys())
    for _ in range(300):
        frame["x"] = frame["x"] + 1
    assert frame["x"].min() == 301
    assert len(keys()) <= before + 2


def test_long_chains_of_operations_stay_small(frame):
    value = frame["x"]
    for _ in range(3000):
        value = value + 1
    assert value.min() == 3001


def test_shared_parts_are_not_written_out_again(frame):
    value = frame["x"]
    for _ in range(40):
        value = value + value
    assert value.max() == 4 * 2**40


def test_an_unseeded_draw_is_made_once(frame):
    draw = frame.runif()
    assert (draw - draw).abs().max() == 0


def test_pending_results_do_not_see_later_changes(frame):
    missing, snapshot = frame["y"].isna(), copy.deepcopy(frame)
    frame.impute("y")
    doubled = frame["x"] * 2
    h2o.remove(frame)
    assert (missing.sum(), snapshot.nacnt(), doubled.max()) == (1, [0, 1], 8)
    with pytest.raises(H2OValueError, match="has been removed"):
        frame.head()


def test_a_deep_copy_is_out_of_reach_of_imputing(frame):
    duplicate = h2o.deep_copy(frame, "out_of_reach")
    frame["y"].impute()
    assert (frame.nacnt(), duplicate.nacnt()) == ([0, 0], [0, 1])
    h2o.remove(duplicate)


def test_assign_rename_and_copy(frame):
    named = h2o.assign(frame[:2, :], "lazy_first")
    pending = named + 1
    h2o.assign(frame[2:, :], "lazy_first")
    assert pending["x"].max() == 3
    duplicate = h2o.deep_copy(h2o.get_frame("lazy_first"), "lazy_copy")
    duplicate.frame_id = "lazy_renamed"
    assert {key for key in h2o.ls()["key"] if key.startswith("lazy_")} == {"lazy_first", "lazy_renamed"}
    assert duplicate["x"].max() == 4
    h2o.remove(["lazy_first", duplicate])
    assert not {"lazy_first", "lazy_renamed"} & keys()


def test_a_failed_expression_leaves_the_session_usable(frame):
    doubled = frame * 2
    with pytest.raises(H2OResponseError):
        doubled.toupper().head()
    assert doubled["x"].max() == 8


def test_a_rejected_assignment_loses_nothing(frame):
    frame["kept"] = frame["x"] * 2
    with pytest.raises(H2OValueError, match="rows"):
        frame["bad"] = frame[:2, "x"]
    with pytest.raises(H2OResponseError):
        frame[0, "x"] = "text"
        frame.as_data_frame()
    assert frame["kept"].max() == 8


def test_threads_can_share_a_frame(frame):
    shared = frame * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: (shared["x"] + n).max(), range(40))) == [8 + n for n in range(40)]


def test_names_and_levels_stay_text(backend):
    generator = random.Random(1)
    pieces = ['"', "'", "\\", "(", ")", "[", "]", "{", " ", "\n", "\t", "é", "年", "😀", ",", '") (rm x', "\\n", "%s"]
    frame = h2o.H2OFrame({"f": ["a", "b"]}, column_types=["enum"])
    for _ in range(30):
        name, level = ("t" + "".join(generator.choices(pieces, k=5)) for _ in range(2))
        changed = frame.set_levels([level, "b"]).set_names([name])
        changed.refresh()
        assert (changed.names, changed.levels()) == ([name], [[level, "b"]])
        assert changed[changed[name] == level, name].flatten() == level


@pytest.mark.parametrize("frame_id", ["", "a b", "a) (rm b", "1st"])
def test_ids_cannot_carry_expressions(frame, frame_id):
    with pytest.raises(H2OValueError, match="cannot name a frame"):
        h2o.assign(frame, frame_id)


def test_apply_uses_the_frames_that_its_function_saw(frame):
    other = h2o.H2OFrame([1, 2, 3, 4], "closed_over")
    result = frame["x"].apply(lambda column: column - other)
    h2o.H2OFrame([9, 9, 9, 9], "closed_over")
    assert result.max() == result.min() == 0


def test_a_column_named_zero_keeps_its_name(backend):
    assert h2o.H2OFrame([[0, 1], [5, 6]], header=1).names == ["0", "1"]
