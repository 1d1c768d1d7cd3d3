import math
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from h2o.exceptions import H2OResponseError, H2OValueError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import h2o
from h2olite_backend.frames import convert, summary
from h2olite_backend.frames.frame import Column

TABLE = {"n": [1, None, 3], "x": [0.5, 1.5, None], "f": ["a", None, "a"]}


@pytest.mark.parametrize(
    "make", [dict, pd.DataFrame, pl.DataFrame, pa.table, lambda t: pd.DataFrame(t).convert_dtypes()]
)
def test_tables_of_every_library(cells, make):
    frame = h2o.H2OFrame(make(TABLE))
    assert frame.types == {"n": "int", "x": "real", "f": "enum"}
    assert cells(frame) == TABLE


@pytest.mark.parametrize("make", [list, np.array, np.asfortranarray, scipy.sparse.csr_matrix, scipy.sparse.coo_array])
def test_matrices(cells, make):
    assert cells(h2o.H2OFrame(make([[1, 0, 0], [0, 2.5, 0]]))) == {"C1": [1, 0], "C2": [0, 2.5], "C3": [0, 0]}


def test_lists_and_options(cells):
    assert cells(h2o.H2OFrame([["a", "b"], [1, 2], [3]], header=1)) == {"a": [1, 3], "b": [2, None]}
    assert cells(h2o.H2OFrame([{"a": 1}, {"b": 2}])) == {"a": [1, None], "b": [None, 2]}
    options = {"column_names": ["k", "v"], "column_types": {"k": "enum"}, "na_strings": ["-"], "skipped_columns": [1]}
    frame = h2o.H2OFrame([[10, 0, "-"], [9, 0, "2"]], **options)
    assert (cells(frame), frame.levels()[0]) == ({"k": ["10", "9"], "v": [None, 2]}, ["10", "9"])
    with pytest.warns(UserWarning, match="'x' in row 2"):
        h2o.H2OFrame(["1", "x"], column_types=["numeric"])
    with pytest.raises(H2OValueError, match="A cell holds a list"):
        h2o.H2OFrame({"a": [[1, 2]]})


@pytest.mark.parametrize(
    "values",
    [
        [3.141592653589793e-108, 2.718281828459045e-113, math.inf],
        ['9" nail', "x\ny"],
        ["007", "1", "1"],
        ["1", "2", "three"],
        ["123456789012345678901234567890", "1"],
        [9007199254740993, 1],
        [True, False, True],
    ],
)
def test_values_come_back_unchanged(values):
    assert h2o.H2OFrame({"v": values}).as_data_frame()["v"].tolist() == values


def test_pandas_gets_the_types_that_h2o_gives():
    given = {"label": ["0", "1", "1"], "gap": [4, None, 6], "day": [date(2024, 1, 1)] * 3, "big": [2**60 + 1, None, 0]}
    table = h2o.H2OFrame(given, column_types={"label": "enum"}).as_data_frame()
    assert list(map(str, table.dtypes)) == ["int64", "float64", "int64", "Int64"]
    assert (table["day"][0], table["big"][0], len(table)) == (1704067200000, 2**60 + 1, 3)
    table.loc[0, "gap"] = 5  # the table is the user's to change
    assert h2o.H2OFrame([[1, "a"]]).as_data_frame(use_pandas=False) == [["C1", "C2"], ["1", "a"]]


def test_times_keep_their_instant(cells):
    moments = pd.to_datetime(["2024-01-01 09:00", None]).tz_localize("Asia/Tokyo")
    for table in (pd.DataFrame({"t": moments}), {"t": list(moments)}):
        assert cells(h2o.H2OFrame(table))["t"] == [datetime(2024, 1, 1, tzinfo=UTC), None]


def test_a_large_table_round_trips():
    random = np.random.default_rng(0)
    rows = 150_001
    table = pd.DataFrame({"x": random.normal(size=rows), "n": random.integers(-300, 300, rows)})
    table["f"] = pd.Series(random.choice(["c", "a", "b"], rows)).mask(table["x"] > 2)
    table["s"] = "row " + table.index.astype(str)
    frame = h2o.H2OFrame(table)
    assert list(frame.types.values()) == ["real", "int", "enum", "string"]
    pd.testing.assert_frame_equal(frame.as_data_frame(), table)


WORD = st.text("ab \"'\\[](),;#\né", min_size=1, max_size=6).map("w{}".format)


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(WORD, min_size=2, max_size=2, unique=True), st.lists(WORD | st.none(), min_size=1, max_size=4), st.data()
)
def test_names_and_levels_survive_every_way_out(tmp_path, cells, names, words, data):
    numbers = data.draw(st.lists(st.floats(allow_nan=False), min_size=len(words), max_size=len(words)))
    table = dict(zip(names, (words, numbers)))
    types = ["enum", "numeric"]
    frame = h2o.H2OFrame(table, column_types=types)
    assert cells(frame) == table
    h2o.export_file(frame, tmp_path / "out.csv", force=True)
    assert cells(h2o.import_file(tmp_path / "out.csv", header=1, col_types=types)) == table
    h2o.export_file(frame, tmp_path / "out", force=True, format="parquet")
    assert cells(h2o.import_file(tmp_path / "out", col_types=types)) == table


def test_export_keeps_digits_and_missing_rows(read, tmp_path, cells):
    h2o.export_file(read("id\n9007199254740993\nNA\n"), tmp_path / "ids.csv")
    assert (tmp_path / "ids.csv").read_text().split() == ['"id"', "9007199254740993", '""']
    assert cells(h2o.import_file(tmp_path / "ids.csv")) == {"id": [9007199254740993, None]}


def test_export_options(tmp_path, cells):
    frame = h2o.H2OFrame(TABLE)
    h2o.export_file(frame, tmp_path / "a.csv", sep=";", quote_header=False)
    assert (tmp_path / "a.csv").read_text() == 'n;x;f\n1;0.5;"a"\n;1.5;\n3;;"a"\n'
    h2o.export_file(frame, tmp_path / "parts", parts=2, compression="gzip")
    assert len(list((tmp_path / "parts").iterdir())) == 2
    assert cells(h2o.import_file(tmp_path / "parts")) == TABLE
    assert cells(h2o.import_file(h2o.download_csv(frame, tmp_path / "b.csv"))) == TABLE


def test_export_destroys_nothing_unasked(tmp_path):
    frame, path = h2o.H2OFrame([1]), tmp_path / "mine.csv"
    path.write_text("precious")
    with pytest.raises(H2OResponseError, match="force=True"):
        h2o.export_file(frame, path)
    with pytest.raises(H2OResponseError, match="not an earlier export"):
        h2o.export_file(frame, tmp_path, force=True, format="parquet")
    with pytest.raises(OSError, match="gzip or bzip2"):
        h2o.export_file(frame, path, force=True, compression="rar")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_saved_frames_keep_their_level_order(tmp_path, cells):
    frame = h2o.assign(h2o.H2OFrame([10, 9, None]).asfactor(), "kept")
    frame.save(str(tmp_path))
    h2o.remove(frame)
    loaded = h2o.load_frame("kept", str(tmp_path))
    assert (loaded.levels(), cells(loaded)) == ([["9", "10"]], {"C1": ["10", "9", None]})


@pytest.mark.parametrize("rows", [7, 20_000])
def test_summaries_against_numpy(rows):
    values = np.random.default_rng(rows).normal(size=rows).round(1)
    column = Column.of_numbers(np.append(values, np.nan))
    found, spread = summary.summarize(column), summary.distribution(column)
    assert (found.missing, found.zeros) == (1, (values == 0).sum())
    assert (list(found.mins), list(found.maxs)) == (sorted(values)[:5], sorted(values)[:-6:-1])
    assert (found.mean, found.sigma) == pytest.approx((values.mean(), values.std(ddof=1)))
    assert spread.percentiles == pytest.approx(np.quantile(values, summary.PERCENTILES))
    assert sum(spread.counts) == rows


def test_numbers_are_spelled_as_h2o_spells_them():
    spellings = {2.0: "2", 0.5: "0.5", 1e-5: "1.0E-5", 123456789.5: "1.234567895E8", -math.inf: "-Infinity"}
    assert convert.numbers_to_text(pl.Series(list(spellings))).to_list() == list(spellings.values())


def test_periods_and_intervals_arrive_as_their_text():
    table = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M"), "bin": pd.cut([1, 9], [0, 5, 10])})
    frame = h2o.H2OFrame(table, column_types=["enum", "enum"])
    assert frame.levels() == [["2024-01", "2024-02"], ["(0, 5]", "(5, 10]"]]
