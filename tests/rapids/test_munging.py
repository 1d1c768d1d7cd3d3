import numpy as np
import pandas as pd
import pytest
from h2o.exceptions import H2OResponseError

import h2o

pytestmark = pytest.mark.usefixtures("backend")


def rows(frame):
    table = frame.as_data_frame().astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()


def evaluate(expression, **frames):
    text = expression.format(**{name: frame.frame_id for name, frame in frames.items()})
    h2o.rapids(f"(assign munging_result {text})")
    return h2o.get_frame("munging_result")


def test_ifelse_that_takes_one_branch_only_gives_levels():
    frame = h2o.H2OFrame({"n": [1, 2], "f": ["u", "v"]}, column_types={"f": "enum"})
    result = (frame["n"] > 9).ifelse("w", frame["f"])
    assert result.levels() == [["u", "v"]]
    assert rows(result) == [["u"], ["v"]]


def test_ifelse_on_missing_takes_the_second_branch_as_in_h2o():
    assert rows((h2o.H2OFrame({"x": [2, None, -2]}) > 0).ifelse(1, 0)) == [[1], [0], [0]]


def test_one_to_many_join():
    left, right = h2o.H2OFrame({"k": [1, 2]}), h2o.H2OFrame({"k": [1, 1], "y": [5, 6]})
    assert rows(left.merge(right, all_x=True)) == [[1, 5], [1, 6], [2, None]]


def test_aggregating_several_columns():
    frame = h2o.H2OFrame({"g": [1, 1], "a": [1, 3], "b": [2, 6]})
    result = evaluate('(GB {frame} 0 mean 1 "all" mean 2 "all")', frame=frame)
    assert (result.names, rows(result)) == (["g", "mean_a", "mean_b"], [[1, 2, 4]])


def test_sorting_beside_text():
    frame = h2o.H2OFrame({"v": [1.8, 1.2], "s": ["p", "q"]}, column_types={"s": "string"})
    assert rows(frame.sort("v")) == [[1.2, "q"], [1.8, "p"]]


def test_sort_and_merge_agree_with_pandas():
    generator = np.random.default_rng(0)
    table = pd.DataFrame({"a": generator.integers(-120, 120, 500), "b": generator.integers(0, 4, 500), "n": range(500)})
    lookup = pd.DataFrame({"a": generator.integers(-120, 120, 200), "m": range(200)})
    frame = h2o.H2OFrame(table)
    expected = table.sort_values(["b", "a", "n"], ascending=[True, False, True])
    assert rows(frame.sort(["b", "a"], [True, False])) == expected.to_numpy().tolist()
    expected = table.merge(lookup).sort_values(["a", "n", "m"])
    assert rows(frame.merge(h2o.H2OFrame(lookup))) == expected.to_numpy().tolist()


@pytest.mark.parametrize("ascending", [True, False])
def test_sorting_many_doubles_that_differ_in_their_last_bits(ascending):
    generator = np.random.default_rng(1)
    values = generator.choice([-1.5, -0.0, 0.0, 1.0, np.nan, -np.inf], 30_000)
    table = pd.DataFrame(
        {"x": values * (1 + generator.integers(0, 50, len(values)) * 2.0**-52), "n": range(len(values))}
    )
    expected = table.sort_values("x", ascending=ascending, kind="stable", na_position="first")
    assert h2o.H2OFrame(table).sort("x", ascending)["n"].as_data_frame()["n"].tolist() == expected["n"].tolist()


def test_columns_longer_than_a_block():
    numbers = np.arange(70_000.0)
    numbers[::7] = np.nan
    frame = h2o.H2OFrame(pd.DataFrame({"x": numbers}))
    result = (frame / 3 + frame).sqrt().cbind(frame.cbind(frame * 2).mean(axis=1, return_frame=True))
    table = result.cbind(frame.ascharacter().nchar()).as_data_frame().to_numpy(float)
    digits = np.floor(np.log10(numbers)) + 1
    np.testing.assert_allclose(table, np.column_stack([np.sqrt(numbers / 3 + numbers), numbers * 1.5, digits]))


def test_narrow_integers_never_overflow():
    frame = h2o.H2OFrame({"g": [1, 1, 1], "x": [127, 127, -128]})
    x = frame["x"]
    assert rows(x * x + x) == [[16256]] * 3
    assert rows(x.abs().cumsum()) == [[127], [254], [382]]
    assert rows(x < 1000) == [[1]] * 3
    assert rows(frame.group_by("g").ss("x").get_frame()) == [[1, 48642]]
    frame[0, "x"] = 100_000
    assert rows(frame["x"].rbind(x)) == [[100_000], [127], [-128], [127], [127], [-128]]


def test_big_integers_stay_exact_when_moved_and_compared():
    big = 2**53 + 1
    frame = h2o.H2OFrame(pd.DataFrame({"id": [big, big - 1, 5]}))
    assert rows(frame[frame["id"] == big, :]) == [[big]]
    assert rows(frame.rbind(frame).sort("id").drop_duplicates(["id"])) == [[5], [big - 1], [big]]
    assert rows(frame.merge(frame)) == [[5], [big - 1], [big]]
    assert frame["id"].asfactor().levels() == [["5", str(big - 1), str(big)]]


@pytest.mark.parametrize("word", ['a"b', "it's", "back\\slash", "(x) [1:2] {y}", "^.*$", "two\nlines", "größe"])
def test_awkward_names_and_levels(word):
    frame = h2o.H2OFrame(pd.DataFrame({word: [word, "z", word], "n": [1, 2, 3]}), column_types={word: "enum"})
    assert rows(frame[frame[word] == word, "n"]) == [[1], [3]]
    assert frame.group_by(word).sum("n").get_frame().names == [word, "sum_n"]
    assert frame.sort(word).merge(frame[word].table()).names == [word, "n", "Count"]


def test_impute_changes_the_frame_and_its_columns_but_not_copies():
    frame = h2o.H2OFrame({"g": ["a", "a", "b", "b"], "x": [1, None, 5, None]}, column_types={"g": "enum"})
    copy = h2o.deep_copy(frame, "munging_copy")
    frame.impute("x", by="g")
    assert rows(frame["x"]) == [[1], [1], [5], [5]]
    assert copy["x"].nacnt() == [2]
    assert copy["x"].impute(0) == [3]
    assert rows(h2o.get_frame("munging_copy")["x"]) == [[1], [3], [5], [3]]


def test_time_parts_follow_the_time_zone():
    instant = h2o.H2OFrame.moment(2024, 1, 1, 23, 30)
    h2o.rapids("(setTimeZone 'Asia/Tokyo')")
    try:
        assert rows(instant.day().cbind(instant.hour())) == [[2, 8]]
        assert h2o.rapids("(mktime 2024 0 0 9 0 0 0)")["scalar"] == 1704067200000
    finally:
        h2o.rapids("(setTimeZone 'UTC')")


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected"),
    [
        (r"\p{Punct}", "", "é a1b"),
        (r"\Q.\E", "$", "é a$1<b"),
        (r"(\d)\<", r"$1\$x", "é a.1$xb"),
        (r"\W", "_", "__a_1_b"),
    ],
)
def test_java_regular_expressions(pattern, replacement, expected):
    frame = h2o.H2OFrame({"s": ["é a.1<b"]}, column_types=["string"])
    assert frame.gsub(pattern, replacement).flatten() == expected


def test_a_pattern_that_backtracks_elsewhere_just_runs():
    frame = h2o.H2OFrame({"s": ["a" * 5000 + "!"]}, column_types=["string"])
    assert frame.grep("^(a+)+$", output_logical=True).flatten() == 0


def test_counting_substrings_from_a_word_list(tmp_path):
    (tmp_path / "words.txt").write_text("an\nana\nb\nnan\n")
    frame = h2o.H2OFrame({"s": ["banana", "x"]}, column_types=["string"])
    assert rows(frame.num_valid_substrings(str(tmp_path / "words.txt"))) == [[5], [0]]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("(rep_len (cols {frame} 0) 1e13)", "too large"),
        ("(seq 0 1e15 1)", "too large"),
        ("(cut (cols {frame} 0) [0:1e14] [] 0 1 3)", "too large"),
        ("(hist (cols {frame} 0) 1e12)", "number of bins"),
        ("(merge (rep_len 1 1e6) (rep_len 1 1e6) 0 0 [0] [0] 'auto')", "too large"),
        ("(t (rep_len 1 1e6))", "too large"),
        ("(cols {frame} 'nmu')", "Did you mean 'num'"),
        ("(rows {frame} [2])", "no row at position 2"),
        ("(log {frame})", "'s' is of type string"),
        ("(grep (cols {frame} 1) '(?<=a)b' 0 0 0)", "look-around"),
        ("(as.Date (cols {frame} 1) '%Y')", "does not fit the format"),
        ("(apply {frame} 1 {{x . (cumsum x 0)}})", "applied to rows"),
        ("({{f . (f f)}} {{f . (f f)}})", "call each other"),
        ("(cols {frame})", "The arguments are"),
        ("(nonsense 1)", "no Rapids operator"),
    ],
)
def test_refusals_name_the_cause(expression, message):
    frame = h2o.H2OFrame({"num": [1, 2], "s": ["p", "q"]}, column_types={"s": "string"})
    with pytest.raises(H2OResponseError, match=message):
        evaluate(expression, frame=frame)


def test_a_huge_random_frame_is_refused():
    with pytest.raises(H2OResponseError, match="too large"):
        h2o.create_frame(rows=10**11, cols=1000)


def test_a_long_generated_chain():
    assert h2o.rapids("(+ " * 5000 + "0" + " 1)" * 5000)["scalar"] == 5000


def test_temporaries_end_with_their_session_and_derived_frames_outlive_them():
    def send(text):
        return h2o.api("POST /99/Rapids", {"ast": text, "session_id": "_sid_munging"})

    assert send("(assign lasting (+ (tmp= passing (seq_len 3)) 1))")["key"]["name"] == "lasting"
    for clash in ("(tmp= lasting (seq_len 2))", "(assign passing (seq_len 2))"):
        with pytest.raises(H2OResponseError, match=r"(?i)choose another"):
            send(clash)
    h2o.api("DELETE /4/sessions/_sid_munging")
    assert h2o.rapids("(rm passing)")["scalar"] == 0
    assert h2o.rapids("(sum lasting)")["scalar"] == 9


def test_changing_a_column_of_a_wide_frame_shares_the_others():
    from h2olite_backend.core.store import Store
    from h2olite_backend.rapids.evaluator import evaluate
    from h2olite_backend.rapids.session import Session

    session = Session(Store())
    wide = evaluate("(tmp= wide (t (seq_len 5000)))", session)
    changed = evaluate("(append (:= wide 0 7 []) 1 'new')", session)
    assert [position for position, column in enumerate(wide.columns) if column is not changed.columns[position]] == [7]


def test_a_factor_of_numbers_with_a_stray_level():
    frame = h2o.H2OFrame({"f": ["1.5", "2", "x", "1.5"], "n": [0, 1, None, 1.5]}, column_types={"f": "enum"})
    assert rows(frame["f"] == frame["n"]) == rows(frame["n"] == frame["f"]) == [[0], [0], [0], [1]]
    assert rows(h2o.H2OFrame([2**60, 2**60 + 1]).asfactor() == 2**60) == [[1], [0]]
    with pytest.raises(H2OResponseError, match="but also 'x'"):
        rows(frame["f"].asnumeric())


def test_a_fraction_of_a_second_in_pythons_format():
    text = h2o.H2OFrame(["1970-01-01 00:00:01.250"], column_types=["string"])
    assert rows(text.as_date("%Y-%m-%d %H:%M:%S.%f")) == [[1250]]


def test_a_constant_column_has_no_spread():
    frame = h2o.H2OFrame({"flat": [0.1] * 3, "x": [1, 2, 4]})
    assert frame["flat"].sd() == [0] and frame["flat"].scale().abs().max() < 1e-15
    assert np.isnan(frame["flat"].cor(frame["x"]))


def test_isin_finds_missing_values_in_a_list_of_any_length():
    frame = h2o.H2OFrame({"f": ["a", "b", None], "n": [1, 20, None]})
    assert rows(frame["f"].isin(["a", None])) == rows(frame["n"].isin([*range(12), np.nan])) == [[1], [0], [1]]


def test_assigning_to_rows_counted_from_the_end():
    frame = h2o.H2OFrame([1, 2, 3])
    frame[[-1], 0] = 0
    assert rows(frame) == [[1], [2], [0]]


def test_uploaded_logicals_and_real_levels_are_found():
    frame = h2o.H2OFrame(pd.DataFrame({"flag": [True, False] * 2, "real": [1, 1.5] * 2}))
    assert rows(frame["flag"].isin([True])) == rows(frame["flag"] == 1) == [[1], [0]] * 2
    assert rows(evaluate("(as.factor (cols {frame} 1))", frame=frame).isin([1, 1.5])) == [[1]] * 4
