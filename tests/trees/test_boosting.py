"""Each GBM parameter's effect, through the public API."""

import numpy as np
import pandas as pd
import pytest
from h2o.estimators import H2OGradientBoostingEstimator, H2ORandomForestEstimator
from h2o.exceptions import H2OResponseError
from h2o.tree import H2OTree
from tree_data import X, fit, predicted, table

import h2o


def summary(model, heading):
    return model.summary()[heading][0]


def branches(node, above=()):
    """The features on each way from the root to a leaf."""
    if not hasattr(node, "split_feature"):
        return [set(above)]
    above = (*above, node.split_feature)
    return branches(node.left_child, above) + branches(node.right_child, above)


@pytest.mark.parametrize(
    ("y", "metric", "bound"), [("amount", "mse", 0.5), ("label", "logloss", 0.45), ("kind", "logloss", 0.5)]
)
def test_learns_and_reports_its_own_loss(either, holdout, y, metric, bound):
    model = fit(either, y, ntrees=40, valid=holdout)
    assert getattr(model, metric)(valid=True) < bound
    assert model.mse(valid=True) == pytest.approx(model.model_performance(holdout).mse())
    assert model.mse() == pytest.approx(model.model_performance(either).mse())
    assert model.varimp()[-1][0] == "c"


@pytest.mark.parametrize(
    "option",
    [
        {"nbins_top_level": 20},
        {"nbins_cats": 4},
        {"histogram_type": "Random"},
        {"histogram_type": "QuantilesGlobal"},
        {"histogram_type": "RoundRobin"},
        {"sample_rate": 0.5},
        {"sample_rate_per_class": [1, 0.3]},
        {"col_sample_rate": 0.5},
        {"col_sample_rate_per_tree": 0.5},
        {"col_sample_rate_change_per_level": 0.5},
        {"pred_noise_bandwidth": 0.3},
        {"weights_column": "weight"},
    ],
    ids=str,
)
def test_option_gives_another_good_model(either, holdout, option):
    usual, changed = (fit(either, "label", ntrees=6, **options) for options in ({}, option))
    assert not np.allclose(predicted(usual, holdout), predicted(changed, holdout), atol=1e-4)
    assert changed.model_performance(holdout).auc() > 0.75


def test_nbins_limits_the_cuts(either):
    def root_cuts(bins):
        model = fit(either, x=["a"], max_depth=1, learn_rate=1, nbins=bins, nbins_top_level=bins)
        return {H2OTree(model, index).thresholds[0] for index in range(10)}

    assert len({cut for cut in root_cuts(3) if cut == cut}) <= 2 < len(root_cuts(200))


def test_robust_bins_see_past_an_outlier(backend):
    x = np.append(np.linspace(0, 1, 999), 1e9)
    frame = h2o.H2OFrame({"x": x.tolist(), "amount": (x > 0.5).astype(float).tolist()})
    options = {"x": ["x"], "ntrees": 1, "max_depth": 1, "learn_rate": 1}
    assert fit(frame, histogram_type="UniformRobust", **options).mse() < 0.01 < 0.2 < fit(frame, **options).mse()


def test_limits_on_a_tree(either):
    assert summary(fit(either, ntrees=1, max_depth=2), "max_leaves") == 4
    assert summary(fit(either, ntrees=1, max_depth=0, min_rows=1), "max_depth") > 12
    assert summary(fit(either, ntrees=1, min_split_improvement=0.9), "max_leaves") == 1
    model = fit(either, ntrees=1, max_depth=14, min_rows=7)
    assert model.predict_leaf_node_assignment(either).as_data_frame().value_counts().min() == 7
    assert model.mse() == pytest.approx(model.model_performance(either).mse())
    capped = H2OTree(fit(either, ntrees=1, max_abs_leafnode_pred=0.01), 0)
    leaves = [value for value, feature in zip(capped.predictions, capped.features) if feature is None]
    assert np.abs(leaves).max() == pytest.approx(0.01)


def test_rate_and_annealing_scale_the_trees(train):
    def first_steps(**options):
        return predicted(fit(train, ntrees=1, **options), train) - train["amount"].mean()[0]

    assert first_steps(learn_rate=0.2) == pytest.approx(2 * first_steps(), abs=1e-6)
    assert first_steps(learn_rate_annealing=0.8) == pytest.approx(first_steps() / 0.8, abs=1e-6)
    assert fit(train, ntrees=1000, learn_rate_annealing=0.5).ntrees_actual() == 18


@pytest.mark.parametrize("name", ["gaussian", "poisson", "gamma", "tweedie", "laplace", "quantile", "huber"])
def test_each_distribution_lowers_its_deviance(train, name):
    history = fit(train, "size", distribution=name, ntrees=20).scoring_history()["training_deviance"]
    assert (np.diff(history) < 0).all()
    assert history.iloc[-1] < 0.7 * history.iloc[0]


def test_shapes_of_distributions(train):
    amounts = table(1200)["amount"]
    high = predicted(fit(train, distribution="quantile", quantile_alpha=0.9, ntrees=30), train)
    assert (amounts < high).mean() == pytest.approx(0.9, abs=0.03)
    for name, parameter, values in (("tweedie", "tweedie_power", (1.1, 1.9)), ("huber", "huber_alpha", (0.1, 0.9))):
        one, other = (predicted(fit(train, "size", distribution=name, **{parameter: each}), train) for each in values)
        assert not np.allclose(one, other, atol=1e-3)


def test_quasibinomial_takes_any_two_numbers(train):
    frame = train.cbind((train["label"] == "yes").ifelse(7, -2).set_names(["code"]))
    assert fit(frame, "code", distribution="quasibinomial").logloss() == pytest.approx(fit(train, "label").logloss())


def test_an_offset_is_not_learned_again(either):
    frame = either.cbind((either["amount"] + either["shift"]).set_names(["moved"]))
    moved = predicted(fit(frame, "moved", offset_column="shift", ntrees=3), frame)
    expected = predicted(fit(either, ntrees=3), either) + either["shift"].as_data_frame()["shift"]
    assert moved == pytest.approx(expected.to_numpy(), abs=1e-5)


@pytest.mark.parametrize("y", ["amount", "label"])
@pytest.mark.parametrize("direction", [1, -1])
def test_monotone_constraints(either, y, direction):
    rows, frame = table(15, seed=4)[X], either[:, :]
    frame["a"] = direction * frame["a"]
    grid = h2o.H2OFrame(pd.concat([rows.assign(a=a) for a in np.linspace(-3, 3, 40)]))

    def slopes(**options):
        return direction * np.diff(predicted(fit(frame, y, **options), grid).reshape(40, -1), axis=0)

    constrained = slopes(monotone_constraints={"a": direction})
    assert slopes().min() < constrained.min() == 0 < constrained.max()


def test_interaction_constraints(either):
    groups = [["a", "b"], ["steps", "colour"]]
    model = fit(either, interaction_constraints=groups, max_depth=10, min_rows=30, learn_rate=0.5, ntrees=4)
    used = [branch for index in range(4) for branch in branches(H2OTree(model, index).root_node)]
    assert all(any(branch <= set(group) for group in groups) for branch in used)
    assert set.union(*used) == {"a", "b", "steps", "colour"}


@pytest.mark.parametrize("rows", [4000, 20_000])
def test_subsets_missing_and_unseen_levels(backend, rows):
    random = np.random.default_rng(0)
    codes = random.integers(0, 600, rows)
    high = random.random(600) < 0.3
    missing = random.random(rows) < 0.05
    levels = pd.Series([f"v{code}" for code in codes]).mask(missing)
    frame = h2o.H2OFrame(
        pd.DataFrame({"f": levels, "amount": (high[codes] | missing) * 1.0}), column_types={"f": "enum"}
    )
    model = fit(frame, x=["f"], ntrees=1, max_depth=1, learn_rate=1)
    assert model.mse() < 1e-12
    with pytest.warns(match="level"):
        assert predicted(model, h2o.H2OFrame({"f": ["new"]})) == pytest.approx(1)


def test_early_stopping_and_the_scoring_interval(train, holdout):
    model = fit(train, valid=holdout, ntrees=10_000, stopping_rounds=2, score_tree_interval=7)
    assert 28 <= model.ntrees_actual() < 300
    assert list(model.scoring_history()["number_of_trees"]) == list(range(0, int(model.ntrees_actual()) + 1, 7))


def test_folds_choose_the_main_models_length(train):
    model = fit(train, ntrees=10_000, nfolds=3, stopping_rounds=2, learn_rate=0.5)
    assert model.ntrees_actual() == sum(fold.ntrees_actual() for fold in model.cross_validation_models()) // 3


def test_the_time_limit_keeps_the_trees_so_far(train):
    assert 1 <= fit(train, ntrees=100_000, max_runtime_secs=0.05).ntrees_actual() < 100_000


def test_a_checkpoint_resumes_exactly(either):
    first = fit(either, "label", ntrees=3, sample_rate=0.7)
    resumed = fit(either, "label", ntrees=6, sample_rate=0.7, checkpoint=first.model_id)
    assert predicted(resumed, either) == pytest.approx(
        predicted(fit(either, "label", ntrees=6, sample_rate=0.7), either)
    )
    with pytest.raises(OSError, match="more than the 3 trees"):
        fit(either, "label", ntrees=3, sample_rate=0.7, checkpoint=first.model_id)


@pytest.mark.parametrize("method", ["PlattScaling", "IsotonicRegression"])
def test_calibration(train, holdout, method):
    model = fit(train, "label", ntrees=3, calibrate_model=True, calibration_frame=holdout, calibration_method=method)
    found, actual = model.predict(holdout).as_data_frame(), table(600, seed=2)["label"] == "yes"
    assert list(found) == ["predict", "no", "yes", "cal_no", "cal_yes"]
    assert found["cal_yes"].mean() == pytest.approx(actual.mean())
    assert ((found["cal_yes"] - actual) ** 2).mean() < 0.9 * ((found["yes"] - actual) ** 2).mean()


def test_calibrated_columns_of_numeric_labels_are_named_after_the_probabilities(backend):
    frame = h2o.H2OFrame({"a": list(range(40)), "label": [3, 7, 3, 3] * 5 + [7, 7, 3, 7] * 5})
    frame["label"] = frame["label"].asfactor()
    model = fit(frame, "label", x=["a"], ntrees=2, calibrate_model=True, calibration_frame=frame)
    assert model.predict(frame).names == ["predict", "p3", "p7", "cal_p3", "cal_p7"]


@pytest.mark.parametrize("estimator", [H2OGradientBoostingEstimator, H2ORandomForestEstimator])
def test_folds_too_small_for_min_rows_are_refused(backend, estimator):
    frame = h2o.H2OFrame({"a": list(range(60)), "amount": list(range(60))})
    estimator(ntrees=1, min_rows=30).train(["a"], "amount", frame)
    with pytest.raises(OSError, match=r"no split can leave 30 .* count for 40"):
        estimator(ntrees=1, min_rows=30, nfolds=3, fold_assignment="Modulo").train(["a"], "amount", frame)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone_constraints": {"colour": 1}}, "categorical"),
        ({"monotone_constraints": {"aa": 1}}, "not a predictor"),
        ({"interaction_constraints": [["a", "nope"]]}, "not a predictor"),
        ({"min_rows": 601}, "no split can leave 601"),
        ({"nbins": 2000}, "at least nbins"),
        ({"sample_rate_per_class": [0.5, 0.5]}, "one rate for each"),
        ({"calibrate_model": True}, "two classes"),
    ],
)
def test_bad_parameters_are_named(train, options, message):
    with pytest.raises(H2OResponseError, match=message):
        fit(train, **options)


@pytest.mark.parametrize("rows", [300, 17_000])
def test_awkward_columns(backend, rows):
    random = np.random.default_rng(0)
    flag = random.random(rows) < 0.5
    columns = {"present": np.where(flag, 2.5, np.nan), "empty": np.nan, "same": 1, "tiny": random.random(rows) * 1e-310}
    columns |= {"huge": random.choice([-1e308, 1e308, np.inf], rows), "id": 2**60 + np.arange(rows)}
    frame = h2o.H2OFrame(pd.DataFrame(columns | {"amount": flag * 1e6}))
    model = fit(frame, x=list(columns), ntrees=2, learn_rate=1, max_depth=0, ignore_const_cols=False)
    assert predicted(model, frame) == pytest.approx(flag * 1e6, abs=0.1)


def test_no_trees_and_no_signal(train):
    assert predicted(fit(train, ntrees=0), train) == pytest.approx(train["amount"].mean()[0])
    frame = train.cbind((train["a"] * 0 + 3).set_names(["three"]))
    assert predicted(fit(frame, "three", check_constant_response=False), train) == pytest.approx(3)


def test_small_weights_leave_the_starting_median_alone(train):
    weighted = train.cbind((train["amount"] * 0 + 1 / train.nrows).set_names(["tiny"]))
    model = fit(weighted, "amount", distribution="laplace", weights_column="tiny", min_rows=0.01, ntrees=1)
    assert model._model_json["output"]["init_f"] == pytest.approx(train["amount"].median()[0])


def test_stages_and_contributions_undo_the_balance(train):
    model = fit(train, "label", balance_classes=True, class_sampling_factors=[1, 4])
    rows = train[:20, :]
    stages = model.staged_predict_proba(rows).as_data_frame()
    assert 1 - stages.iloc[:, -1].to_numpy() == pytest.approx(predicted(model, rows))
    parts = model.predict_contributions(rows, background_frame=rows, output_space=True).as_data_frame()
    assert parts.sum(axis=1).to_numpy() == pytest.approx(predicted(model, rows), abs=1e-6)


def test_auc_can_stop_three_classes(train):
    model = fit(train, "kind", ntrees=500, stopping_rounds=2, stopping_metric="AUC", score_tree_interval=1)
    assert model.ntrees_actual() < 500
