import gc

import numpy as np
import pytest
from h2o.estimators import H2OGeneralizedLinearEstimator
from h2o.exceptions import H2OError

import h2o


def predicted(model, data, output="predict", **fixed):
    return model.predict(h2o.H2OFrame(data.assign(**fixed))).as_data_frame()[output].to_numpy()


@pytest.mark.parametrize("column", ["size", "street", "noise"])
def test_equals_predicting_each_changed_frame(classifier, frame, houses, column):
    (table,) = classifier.partial_plot(frame, [column], nbins=3, include_na=True, plot=False)
    assert table.col_header == [column, "mean_response", "stddev_response", "std_error_mean_response"]
    assert len(table.cell_values) == 4
    for value, *scores in table.cell_values:
        rows = predicted(classifier, houses, "yes", **{column: None if value == ".missing(NA)" else value})
        assert scores == pytest.approx([rows.mean(), rows.std(ddof=1), rows.std(ddof=1) / len(rows) ** 0.5], rel=1e-5)


def test_many_points_take_several_batches(linear, frame):
    (table,) = linear.partial_plot(frame, ["size"], nbins=1500, plot=False)
    assert np.diff(table[1]) / np.diff(table[0]) == pytest.approx(linear.coef()["size"], rel=1e-2)


def test_weights_and_own_splits(boosted, frame, houses):
    splits = {"size": [7, 2], 2: ["oak"]}
    sizes, streets = boosted.partial_plot(frame, ["size", "street"], weight_column="weight", user_splits=splits)
    assert (sizes[0], streets[0]) == ([7, 2], ["oak"])
    assert sizes[1][0] == pytest.approx(np.average(predicted(boosted, houses, size=7), weights=houses["weight"]))


def test_pairs_and_single_rows(boosted, frame, houses):
    (table,) = boosted.partial_plot(frame, col_pairs_2dpdp=[["rooms", "street"]], row_index=5)
    assert len(table.cell_values) == 4 * 3
    rooms, street, mean, deviation, _ = table.cell_values[4]
    assert (rooms, street, deviation) == (2, "elm", 0)
    assert mean == pytest.approx(predicted(boosted, houses, rooms=2, street="elm")[5])


def test_each_target_has_a_table(three_classes, frame, tmp_path):
    targets = frame["street"].levels()[0]
    result = three_classes.partial_plot(frame, ["size", "price"], targets=targets, save_plot_path=tmp_path / "a.png")
    assert [table.col_header[0] for table in result] == ["size"] * 3 + ["price"] * 3
    assert np.sum([table[1] for table in result[:3]], axis=0) == pytest.approx(1, rel=1e-6)
    assert len(result.figure().axes) == 2 and (tmp_path / "a.png").stat().st_size


def test_the_offset_is_kept_and_can_be_varied(frame, houses):
    model = H2OGeneralizedLinearEstimator(lambda_=0).train(["size"], "price", frame, offset_column="rooms")
    sizes, rooms = model.partial_plot(frame, ["size", "rooms"], plot=False)
    assert sizes[1][0] == pytest.approx(predicted(model, houses, size=sizes[0][0]).mean())
    assert np.diff(rooms[1]) == pytest.approx(1)


def test_only_a_named_result_is_kept(linear, frame):
    linear.partial_plot(frame, ["size"], plot=False)
    linear.partial_plot(frame, ["size"], plot=False, destination_key="kept_dependence")
    assert [key for key in h2o.ls()["key"] if "dependence" in key] == ["kept_dependence"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name the columns"),
        ({"cols": ["sise"]}, "size"),
        ({"cols": ["street"], "nbins": 2}, "Raise nbins to 3"),
        ({"cols": ["size"], "nbins": 10**9}, "nbins must be between"),
        ({"col_pairs_2dpdp": [["size", "noise"]], "nbins": 5000}, "Lower nbins"),
        ({"col_pairs_2dpdp": [["size", "size"]]}, "different columns"),
        ({"cols": ["size"], "row_index": 200}, "outside the frame"),
        ({"cols": ["size"], "targets": ["yes"]}, "three or more classes"),
        ({"cols": ["size"], "weight_column": "noise"}, "none negative"),
        ({"cols": ["street"], "user_splits": {"street": ["ash"]}}, "no level 'ash'"),
    ],
)
def test_refusals_name_the_cause(linear, frame, arguments, message):
    with pytest.raises(H2OError, match=message):
        linear.partial_plot(frame, plot=False, **arguments)


def test_permutation_importance_ranks_what_the_response_depends_on(linear, frame):
    table = linear.permutation_importance(frame, seed=1, use_pandas=True)
    assert list(table.index) == ["size", "street", "rooms", "noise"]
    # Shuffling a term with this deviation adds errors of √2 times as much.
    assert table.loc["size", "Relative Importance"] == pytest.approx(2**0.5 * 3 * frame["size"].sd()[0], rel=0.15)
    assert table["Percentage"].sum() == pytest.approx(1)
    assert table.equals(linear.permutation_importance(frame, seed=1, use_pandas=True))


def test_permutation_repeats_samples_and_features(classifier, frame):
    options = {"n_samples": 150, "n_repeats": 3, "features": ["street", "size"], "seed": 1, "server": True}
    table = classifier.permutation_importance_plot(frame, "logloss", **options)
    assert table.col_header == ["Variable", "Run 1", "Run 2", "Run 3"]
    assert table["Variable"] == ["size", "street"] and len(set(table.cell_values[1][1:])) == 3
    with pytest.raises(H2OError, match="no metric 'mae'"):
        classifier.permutation_importance(frame, "mae")


def test_predicted_and_actual_by_level(boosted, frame, houses):
    table = boosted.predicted_vs_actual_by_variable(frame, boosted.predict(frame), "street", use_pandas=True)
    expected = houses.assign(predict=predicted(boosted, houses)).groupby("street")[["predict", "price"]].mean()
    assert table.to_numpy() == pytest.approx(expected.to_numpy())
    no_oak = h2o.H2OFrame(houses.assign(street=houses["street"].where(houses["street"] != "oak")))
    table = boosted.predicted_vs_actual_by_variable(no_oak, boosted.predict(frame), "street")
    assert table.cell_values[-1] == pytest.approx((np.nan, *expected.loc["oak"]), nan_ok=True)


def test_explaining_an_upload_does_not_keep_it(boosted, houses):
    before = set(h2o.ls()["key"])
    boosted.partial_plot(h2o.H2OFrame(houses), ["size"], plot=False)
    gc.collect()
    assert set(h2o.ls()["key"]) <= before
