import numpy as np
import pandas as pd
import pytest
import xgboost
from h2o.estimators import H2OXGBoostEstimator
from h2o.exceptions import H2OResponseError

import h2o

X = ["a", "group", "b"]


def trained(data, y, **parameters):
    return H2OXGBoostEstimator(**{"ntrees": 8, "seed": 1, "nthread": 1} | parameters).train(X, y, data)


def numbers(frame):
    return frame.as_data_frame().select_dtypes("number").to_numpy()


@pytest.mark.parametrize(
    ("y", "parameters"),
    [
        ("amount", {}),
        ("flag", {"sample_rate": 0.7, "col_sample_rate": 0.8, "scale_pos_weight": 2.0}),
        ("kind", {"grow_policy": "lossguide", "max_leaves": 6}),
        ("amount", {"tree_method": "exact", "gamma": 3.0, "weights_column": "weight"}),
        ("flag", {"booster": "dart", "rate_drop": 0.3, "one_drop": True}),
        ("count", {"distribution": "poisson", "offset_column": "offset"}),
        ("count", {"distribution": "poisson"}),
        ("count", {"distribution": "gamma", "tree_method": "approx"}),
        ("count", {"distribution": "tweedie", "interaction_constraints": [["a", "group"], ["b"]]}),
    ],
)
def test_predictions_are_the_librarys(data, table, y, parameters):
    model = trained(data, y, **parameters)
    levels = pd.get_dummies(table["group"], dummy_na=True, dtype=float).replace(0, np.nan)
    matrix = xgboost.DMatrix(
        np.column_stack([levels, table[["a", "b"]]]),
        table[y].astype("category").cat.codes if y in ("flag", "kind") else table[y],
        weight=table["weight"] if "weights_column" in parameters else None,
        base_margin=table["offset"] if "offset_column" in parameters else None,
    )
    native, rounds = model.convert_H2OXGBoostParams_2_XGBoostParams()
    expected = xgboost.train(native, matrix, rounds).predict(matrix).reshape(len(table), -1)
    np.testing.assert_allclose(numbers(model.predict(data))[:, -expected.shape[1] :], expected, atol=1e-4)


def test_contributions_add_up_and_a_saved_model_predicts_alike(data, tmp_path):
    model = trained(data, "amount")
    predictions = numbers(model.predict(data))
    np.testing.assert_allclose(numbers(model.predict_contributions(data)).sum(axis=1), predictions[:, 0], atol=1e-4)
    assert {"a", "group.q", "group.missing(NA)"} <= {row[0] for row in model.varimp()}
    path = h2o.save_model(model, str(tmp_path))
    h2o.remove(model)
    np.testing.assert_array_equal(numbers(h2o.load_model(path).predict(data)), predictions)


def test_a_resumed_model_is_the_one_trained_at_once(data):
    resumed = trained(data, "flag", checkpoint=trained(data, "flag", ntrees=3))
    np.testing.assert_allclose(numbers(resumed.predict(data)), numbers(trained(data, "flag").predict(data)), atol=1e-5)


def test_folds_stop_early_and_set_the_length(data):
    model = trained(data, "amount", ntrees=500, nfolds=3, stopping_rounds=2, score_tree_interval=2)
    lengths = [fold.ntrees_actual() for fold in model.cross_validation_models()]
    assert model.ntrees_actual() == sum(lengths) // 3 < 100


@pytest.mark.parametrize(("parameters", "method"), [({}, "exact"), ({"max_bins": 16}, "hist")])
def test_wide_data_is_split_exactly_unless_bins_are_asked_for(data, parameters, method):
    wide = h2o.H2OFrame(np.random.default_rng(1).normal(size=(10, 20)))
    model = H2OXGBoostEstimator(ntrees=1, **parameters).train(y=0, training_frame=wide)
    assert model.actual_params["tree_method"] == method
    assert trained(data, "amount").actual_params["tree_method"] == "hist"


def test_monotone_constraints_hold(data):
    model = trained(data, "amount", monotone_constraints={"b": -1})
    line = h2o.H2OFrame({"a": [1.0] * 21, "b": list(np.linspace(-2, 2, 21)), "group": ["p"] * 21})
    assert (np.diff(numbers(model.predict(line))[:, 0]) <= 0).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"eta": 0.1, "learn_rate": 0.2}, "another name"),
        ({"booster": "gblinear"}, "does not support"),
        ({"tree_method": "exact", "grow_policy": "lossguide"}, "needs tree_method"),
    ],
)
def test_refusals(data, parameters, message):
    with pytest.raises(H2OResponseError, match=message):
        trained(data, "amount", **parameters)


def test_two_classes_may_be_called_multinomial(data):
    assert trained(data, "flag", distribution="multinomial").auc() == trained(data, "flag").auc()
