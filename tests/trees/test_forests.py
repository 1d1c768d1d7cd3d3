"""Random and isolation forests, through the public API."""

import numpy as np
import pandas as pd
import pytest
from h2o.estimators import H2OIsolationForestEstimator, H2ORandomForestEstimator
from h2o.tree import H2OTree
from tree_data import fit, predicted, table

import h2o


def forest(frame, y="amount", **options):
    return fit(frame, y, H2ORandomForestEstimator, **options)


def isolation(frame, **options):
    return fit(frame, None, H2OIsolationForestEstimator, x=["u", "v", "w"], **{"ntrees": 30} | options)


@pytest.fixture(scope="module")
def spotted(backend):
    points = np.random.default_rng(0).normal(size=(1000, 3))
    points[:20] *= 8 / np.linalg.norm(points[:20], axis=1, keepdims=True)
    return h2o.H2OFrame(pd.DataFrame(points, columns=["u", "v", "w"]).assign(odd=["yes"] * 20 + ["no"] * 980))


@pytest.mark.parametrize("y", ["amount", "label", "kind"])
def test_out_of_bag_loss_is_like_holdout_loss(train, holdout, y):
    model = forest(train, y, ntrees=40, valid=holdout)
    assert model.model_performance(train).mse() < model.mse() / 2
    assert model.mse() == pytest.approx(model.mse(valid=True), rel=0.3)
    assert model.mse(valid=True) < 0.7 * forest(train, y, min_split_improvement=1).mse()


def test_out_of_bag_rows_are_those_that_a_tree_did_not_see(train):
    model = forest(train, ntrees=1, sample_rate=0.8)
    unseen = model.row_to_tree_assignment(train).as_data_frame()["tree_1"] == 0
    errors = (predicted(model, train) - table(1200)["amount"])[unseen]
    assert unseen.mean() == pytest.approx(0.2, abs=0.04)
    assert model.mse() == pytest.approx((errors**2).mean())


def test_mtries(train):
    def roots(mtries):
        model = forest(train, mtries=mtries, sample_rate=0.99, ntrees=20, max_depth=1)
        return {H2OTree(model, index).features[0] for index in range(20)}

    assert len(roots(-2)) == 1
    assert len(roots(1)) == 5


def test_binomial_double_trees(train, holdout):
    model = forest(train, "label", binomial_double_trees=True)
    assert model.summary()["number_of_internal_trees"][0] == 20
    assert model.model_performance(holdout).auc() > forest(train, "label").model_performance(holdout).auc() - 0.03


def test_extremely_randomised_trees_cut_elsewhere(train):
    def cuts(kind):
        model = forest(train, x=["a"], histogram_type=kind, nbins_top_level=20, sample_rate=0.999, max_depth=1)
        return {H2OTree(model, index).thresholds[0] for index in range(10)}

    assert len(cuts("UniformAdaptive")) == 1 < 3 < len(cuts("Random"))


def test_a_checkpoint_keeps_the_out_of_bag_sums(train):
    resumed = forest(train, "kind", checkpoint=forest(train, "kind", ntrees=4).model_id)
    assert resumed.mse() == pytest.approx(forest(train, "kind").mse())


def test_outliers_score_highest(spotted):
    model = isolation(spotted)
    found = model.predict(spotted).as_data_frame()
    assert list(found) == ["predict", "mean_length"]
    assert (found["predict"].min(), found["predict"].max()) == (0, 1)
    assert found["predict"][:20].min() > found["predict"][20:].quantile(0.95)
    assert sum(row[1] for row in model.varsplits()) == pytest.approx(30 * (model.summary()["mean_leaves"][0] - 1))


def test_contamination_labels_that_share(spotted):
    found = isolation(spotted, contamination=0.05).predict(spotted).as_data_frame()
    assert list(found) == ["predict", "score", "mean_length"]
    assert found["predict"].mean() == pytest.approx(0.05, abs=0.005)


def test_labelled_validation(spotted):
    options = {"validation_response_column": "odd", "stopping_rounds": 3, "stopping_metric": "AUC", "ntrees": 5000}
    model = isolation(spotted, valid=spotted, **options)
    assert model.model_performance(valid=True).auc() > 0.95
    assert model.summary()["number_of_trees"][0] < 100
    assert set(model.predict(spotted).as_data_frame()["predict"]) == {"no", "yes"}


def test_the_size_of_an_isolation_tree(spotted):
    def leaves(**options):
        return isolation(spotted, **{"max_depth": 0, "mtries": -2} | options).summary()["mean_leaves"][0]

    assert leaves(sample_size=50) == pytest.approx(50, rel=0.1)
    assert leaves(sample_rate=0.2) == pytest.approx(200, rel=0.1)
    assert leaves(max_depth=2) <= 4
    assert leaves(min_rows=64) <= 4


def test_a_forest_without_held_out_rows_says_so(train):
    with pytest.warns(match="no row is out of bag"):
        model = forest(train, "label", sample_rate=1)
    assert model.model_performance(train).auc() > 0.99


def test_a_forests_deviance_has_the_usual_shape(train):
    model = forest(train, distribution="quantile", ntrees=5)
    assert model.mean_residual_deviance() == pytest.approx(model.mae() / 2)


def test_a_fold_that_stopped_early_reports_the_trees_that_it_kept(train):
    model = forest(train, ntrees=200, nfolds=2, stopping_rounds=3, stopping_tolerance=0.01, score_tree_interval=1)
    for fold in model.cross_validation_models():
        history = fold.scoring_history().set_index("number_of_trees")
        assert fold.rmse() == pytest.approx(history["training_rmse"][fold.ntrees_actual()])
