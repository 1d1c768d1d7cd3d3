import time

import numpy as np
import pytest
from h2o.estimators import H2ODeepLearningEstimator
from h2o.exceptions import H2OResponseError
from h2o.grid import H2OGridSearch

import h2o

pytestmark = pytest.mark.usefixtures("backend")
RANDOM = {"strategy": "RandomDiscrete", "seed": 42}


@pytest.fixture
def data(backend):
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 120))
    flag = (x + z + random.normal(size=120) > 0).astype(int)
    frame = h2o.H2OFrame({"x": x.tolist(), "z": z.tolist(), "flag": flag.tolist(), "label": flag.tolist()})
    frame["label"] = frame["label"].asfactor()
    return frame


def network(**parameters):
    return H2ODeepLearningEstimator(**{"hidden": [4], "epochs": 1, "reproducible": True} | parameters)


def searched(data, space, model=None, y="label", validation_frame=None, **options):
    grid = H2OGridSearch(model or network(), space, **options)
    grid.train(["x", "z"], y, data, validation_frame=validation_frame)
    return grid


def in_walk_order(grid):
    return sorted(grid.models, key=lambda model: int(model.model_id.rpartition("_")[2]))


def test_cartesian_with_a_scalar_and_lists(data):
    grid = searched(data, {"l1": 1e-4, "hidden": [[2, 2], 3]}, H2ODeepLearningEstimator(epochs=1))
    chosen = [(model.actual_params["hidden"], model.actual_params["l1"]) for model in in_walk_order(grid)]
    assert chosen == [([2, 2], 1e-4), ([3], 1e-4)]
    assert [model.logloss() for model in grid.models] == sorted(model.logloss() for model in grid.models)


def test_a_seeded_search_seeds_its_models_and_repeats(data):
    space = {"l1": [step / 1e4 for step in range(1000)], "l2": [step / 1e4 for step in range(1000)]}
    first, second = (
        in_walk_order(searched(data, space, search_criteria=RANDOM | {"max_models": 3}, parallelism=parallelism))
        for parallelism in (1, 2)
    )
    assert [model.actual_params["seed"] for model in first] == [42, 43, 44]
    assert [model.logloss() for model in first] == [model.logloss() for model in second]


def test_sorting_uses_the_validation_frame(data):
    train, valid = data.split_frame([0.6], seed=1)
    grid = searched(train, {"seed": [1, 2, 3]}, validation_frame=valid)
    areas = [model.auc(valid=True) for model in grid.get_grid("AUC", decreasing=True).models]
    assert areas == sorted(areas, reverse=True) and len(set(areas)) == 3


def test_the_wrong_metric_is_explained(data):
    grid = searched(data, {"l1": [0]}, y="flag")
    with pytest.raises(H2OResponseError, match=r"regression models.*mae.*rmse"):
        grid.get_grid("logloss")


def test_failures_are_recorded_and_do_not_count(data):
    grid = searched(data, {"l1": [-1, 0, -2, 1e-3, 1e-2]}, search_criteria={"strategy": "Cartesian", "max_models": 2})
    assert [model.actual_params["l1"] for model in in_walk_order(grid)] == [0, 1e-3]
    assert [point["l1"] for point in grid.failed_params] == [-1, -2]
    assert "l1" in grid.failure_details[0]


@pytest.mark.parametrize(
    ("space", "criteria", "words"),
    [
        ({"l_1": [0]}, None, "Did you mean 'l1'"),
        ({"l1": []}, None, "empty"),
        ({"epochs": [2, 3]}, None, "both"),
        ({"l1": [0]}, RANDOM | {"max_model": 1}, "Did you mean 'max_models'"),
    ],
)
def test_a_bad_request_is_refused(data, space, criteria, words):
    with pytest.raises(H2OResponseError, match=words):
        searched(data, space, search_criteria=criteria)


def test_early_stopping(data):
    criteria = RANDOM | {"stopping_rounds": 2, "stopping_tolerance": 0.9, "stopping_metric": "AUC"}
    # The rule needs two windows of scores after the first, and is certain to hold at this tolerance.
    assert (
        len(searched(data, {"l1": [step / 1e6 for step in range(50)]}, network(epochs=20), search_criteria=criteria))
        == 5
    )


def test_the_time_limit_ends_an_endless_search(data):
    model = network(epochs=1e9, stopping_rounds=0, classification_stop=-1)
    grid = searched(
        data, {"l1": [step / 1e6 for step in range(50)]}, model, search_criteria=RANDOM | {"max_runtime_secs": 0.3}
    )
    assert 1 <= len(grid) < 50


def test_extending_trains_only_what_is_new(data):
    first = searched(data, {"l1": [0, 1e-3]})
    before = {model.model_id: model.logloss() for model in first.models}
    extended = searched(data, {"l1": [1e-3, 1e-2, 1e-2]}, grid_id=first.grid_id)
    assert [model.actual_params["l1"] for model in in_walk_order(extended)] == [0, 1e-3, 1e-2]
    assert before.items() <= {model.model_id: model.logloss() for model in extended.models}.items()
    with pytest.raises(H2OResponseError, match="choose a new id"):
        searched(data[:100, :], {"l1": [0]}, grid_id=first.grid_id)


def test_saving_removing_and_loading(data, tmp_path):
    grid = searched(data, {"l1": [0, 1e-3]})
    expected = grid.models[0].predict(data).as_data_frame()
    path = h2o.save_grid(str(tmp_path), grid.grid_id)
    h2o.remove(grid.grid_id)
    assert not set(grid.model_ids) & set(h2o.models())
    loaded = h2o.load_grid(path)
    assert loaded.model_ids == grid.model_ids
    assert loaded.models[0].predict(data).as_data_frame().equals(expected)
    (tmp_path / "cut").write_bytes((tmp_path / grid.grid_id).read_bytes()[:-9])
    with pytest.raises(H2OResponseError, match="damaged"):
        h2o.load_grid(str(tmp_path / "cut"))


def test_a_grid_id_does_not_become_a_path(data, tmp_path):
    searched(data, {"l1": [0]}, grid_id="../outside", export_checkpoints_dir=str(tmp_path / "inner"))
    assert [path.name for path in tmp_path.iterdir()] == ["inner"]
    assert len(list((tmp_path / "inner").iterdir())) == 2


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_idle():
    return all(job["status"] != "RUNNING" for job in h2o.api("GET /3/Jobs")["jobs"])


@pytest.mark.parametrize("by_folder", [False, True])
def test_an_interrupted_search_resumes_from_its_recovery_folder(data, tmp_path, by_folder):
    data = h2o.assign(data, "interrupted_data")
    model = network(epochs=1e9, stopping_rounds=0, classification_stop=-1)
    grid = H2OGridSearch(model, {"max_runtime_secs": [0.01, 1]}, grid_id="interrupted", recovery_dir=str(tmp_path))
    grid.start(["x", "z"], "label", data)
    wait_for(lambda: "interrupted_model_1" in h2o.models())
    grid.cancel()
    wait_for(is_idle)
    first_ended = h2o.get_model("interrupted_model_1").end_time
    h2o.remove(["interrupted", "interrupted_data"])

    if by_folder:
        h2o.resume(str(tmp_path))
        wait_for(is_idle)
    else:
        h2o.load_grid(str(tmp_path / "interrupted"), load_params_references=True).resume()
    assert sorted(h2o.get_grid("interrupted").model_ids) == ["interrupted_model_1", "interrupted_model_2"]
    assert h2o.get_model("interrupted_model_1").end_time == first_ended
    assert not list(tmp_path.iterdir())
    h2o.remove("interrupted")


@pytest.mark.parametrize("folder", ["recovery", "elsewhere"])
def test_resuming_a_saved_grid_leaves_its_files(data, tmp_path, folder):
    grid = searched(h2o.assign(data, "saved_data"), {"l1": [0, 1e-4]}, recovery_dir=str(tmp_path / "recovery"))
    path = h2o.save_grid(str(tmp_path / folder), grid.grid_id)
    h2o.load_grid(path).resume()
    assert len(h2o.load_grid(path).model_ids) == 2


def test_a_model_cannot_replace_a_grid(data):
    grid = searched(data, {"l1": [0]})
    with pytest.raises(H2OResponseError, match="is the key of a grid"):
        network(model_id=grid.grid_id).train(["x", "z"], "label", data)


def test_searching_again_leaves_what_was_saved_in_the_recovery_folder(data, tmp_path):
    grid = searched(data := h2o.assign(data, "searched_data"), {"l1": [0, 1e-4]}, recovery_dir=str(tmp_path))
    path = h2o.save_grid(str(tmp_path), grid.grid_id)
    for _ in range(2):
        grid.train(["x", "z"], "label", data)
    assert len(h2o.load_grid(path).model_ids) == 2
