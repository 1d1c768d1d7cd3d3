"""Each parameter's effect, through the public API."""

import numpy as np
import pandas as pd
import pytest
from h2o.estimators import H2ODeepLearningEstimator, H2OGeneralizedLinearEstimator
from h2o.exceptions import H2OResponseError

import h2o

pytestmark = pytest.mark.usefixtures("backend")
X = ["a", "b", "c", "colour"]
MANUAL = {"adaptive_rate": False, "rate": 0.01}


def table(rows, seed):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows))
    colour = random.choice(["red", "green", "blue"], rows)
    signal = 2 * a * b + a + (colour == "red")
    return pd.DataFrame(
        {"a": a, "b": b * 50 + 200, "c": np.where(random.random(rows) < 0.1, np.nan, c), "colour": colour}
        | {"label": np.where(signal + random.logistic(size=rows) / 2 > 0, "yes", "no")}
        | {"kind": np.array(["low", "middle", "high"])[np.digitize(signal, [-0.5, 1.5])]}
        | {"amount": 10 + signal + random.normal(size=rows) / 2, "count": random.poisson(np.exp(a / 2 + 1)) + 1}
    )


@pytest.fixture(scope="module")
def train(backend):
    return h2o.H2OFrame(table(1500, 1))


@pytest.fixture(scope="module")
def holdout(backend):
    return h2o.H2OFrame(table(800, 2))


def fit(frame, y="label", x=X, valid=None, **options):
    defaults = {"hidden": [16, 16], "epochs": 10, "seed": 1, "reproducible": True, "export_weights_and_biases": True}
    model = H2ODeepLearningEstimator(**(defaults | options))
    model.train(x=x, y=None if options.get("autoencoder") else y, training_frame=frame, validation_frame=valid)
    return model


def weights(model, layer=0):
    return model.weights(layer).as_data_frame().to_numpy()


def predicted(model, frame):
    return model.predict(frame).as_data_frame().iloc[:, -1].to_numpy()


@pytest.mark.parametrize("activation", ["Rectifier", "Tanh", "Maxout"])
@pytest.mark.parametrize("dropout", ["", "WithDropout"])
def test_every_activation_learns_an_interaction(train, holdout, activation, dropout):
    model = fit(train, activation=activation + dropout, hidden=[64, 64], epochs=120)
    assert model.model_performance(holdout).auc() > 0.9


def test_three_classes_and_hogwild_threads(holdout):
    model = fit(h2o.H2OFrame(table(20_000, 3)), "kind", reproducible=False)
    assert model.model_performance(holdout).mean_per_class_error() < 0.05


@pytest.mark.parametrize("distribution", ["gaussian", "poisson", "gamma", "tweedie", "laplace", "huber"])
def test_every_distribution_predicts_on_the_scale_of_the_response(train, holdout, distribution):
    rows = holdout.as_data_frame()
    errors = predicted(fit(train, "count", distribution=distribution), holdout) - (np.exp(rows["a"] / 2 + 1) + 1)
    assert np.abs(errors).mean() < 0.6


@pytest.mark.parametrize("alpha", [0.1, 0.8])
def test_quantile_alpha_sets_the_share_of_responses_below_the_prediction(train, holdout, alpha):
    model = fit(train, "amount", loss="Quantile", quantile_alpha=alpha, epochs=30)
    assert (holdout.as_data_frame()["amount"] < predicted(model, holdout)).mean() == pytest.approx(alpha, abs=0.06)


@pytest.mark.parametrize(
    ("base", "change"),
    [
        ({}, {"seed": 2}),
        ({}, {"rho": 0.9}),
        ({}, {"epsilon": 1e-6}),
        ({}, {"input_dropout_ratio": 0.2}),
        ({}, {"loss": "Quadratic"}),
        ({}, {"fast_mode": False}),
        ({}, {"standardize": False}),
        ({"activation": "TanhWithDropout"}, {"hidden_dropout_ratios": [0.1, 0.1]}),
        ({"fast_mode": False}, {"shuffle_training_data": True}),
        ({"fast_mode": False}, {"mini_batch_size": 10}),
        ({"y": "count", "distribution": "tweedie"}, {"tweedie_power": 1.2}),
        ({"y": "amount", "distribution": "huber"}, {"huber_alpha": 0.3}),
        (MANUAL, {"rate_annealing": 0.01}),
        (MANUAL, {"momentum_start": 0.9}),
        (MANUAL | {"momentum_ramp": 100}, {"momentum_stable": 0.9}),
        (MANUAL | {"momentum_stable": 0.9}, {"momentum_ramp": 100}),
        (MANUAL | {"momentum_start": 0.9}, {"nesterov_accelerated_gradient": False}),
    ],
    ids=str,
)
def test_a_run_repeats_bit_for_bit_until_a_parameter_changes(train, base, change):
    first, again, changed = (weights(fit(train, **({"epochs": 1} | base | extra))) for extra in ({}, {}, change))
    assert (first == again).all()
    assert np.abs(first - changed).max() > 1e-3


def test_rate_and_rate_decay_scale_each_layers_steps(train):
    start, still = fit(train, epochs=0), fit(train, adaptive_rate=False, rate=0, epochs=1)
    first_only = fit(train, **MANUAL, rate_decay=0, epochs=1)
    np.testing.assert_allclose(weights(still), weights(start), atol=1e-6)
    np.testing.assert_allclose(weights(first_only, 1), weights(start, 1), atol=1e-6)
    assert np.abs(weights(first_only) - weights(start)).max() > 0.01


def test_penalties_and_the_cap_shrink_the_weights(train):
    free = weights(fit(train), 1)
    assert (np.abs(weights(fit(train, l1=0.01), 1)) < 0.01).mean() > 3 * (np.abs(free) < 0.01).mean()
    assert np.square(weights(fit(train, l2=0.05), 1)).sum() < np.square(free).sum() / 2
    assert np.square(weights(fit(train, max_w2=0.5), 1)).sum(axis=1).max() <= 0.5001 < np.square(free).sum(axis=1).max()


@pytest.mark.parametrize(("name", "deviation"), [("Normal", 0.3), ("Uniform", 0.3 / 3**0.5), ("UniformAdaptive", 0.1)])
def test_initial_weight_distributions(train, name, deviation):
    model = fit(train, hidden=[100, 100], epochs=0, initial_weight_distribution=name, initial_weight_scale=0.3)
    assert weights(model, 1).std() == pytest.approx(deviation, rel=0.05)


@pytest.mark.parametrize("activation", ["Rectifier", "Maxout"])
def test_exported_weights_and_biases_rebuild_the_model(train, holdout, activation):
    model = fit(train, activation=activation)
    given = {f"initial_{part}": [getattr(model, part)(layer) for layer in range(3)] for part in ("weights", "biases")}
    copy = fit(train, activation=activation, epochs=0, seed=9, **given)
    assert (predicted(copy, holdout) == predicted(model, holdout)).all()


def test_the_inputs_follow_the_options_for_levels(train):
    colours = ["colour.blue", "colour.green", "colour.red", "colour.missing(NA)"]
    assert fit(train, epochs=1).weights(0).names == [*colours, "a", "b", "c"]
    assert fit(train, epochs=1, use_all_factor_levels=False).weights(0).names == [*colours[1:], "a", "b", "c"]
    assert fit(train, epochs=1, max_categorical_features=2).weights(0).ncol == 5


def test_sparse_scales_without_centring(train):
    assert fit(train, epochs=1).normsub()[1] == pytest.approx(200, abs=5)
    assert fit(train, epochs=1, sparse=True).normsub() == [0, 0, 0]


def test_skip_trains_on_complete_rows_only(train):
    complete = train.nrow - train["c"].nacnt()[0]
    assert fit(train, epochs=1, missing_values_handling="Skip").model_performance().nobs() == complete


def test_missing_numbers_are_the_mean_and_unseen_levels_are_missing(train):
    model = fit(train)
    rows = pd.DataFrame({"a": 1.0, "b": 180.0, "c": [np.nan, model.normsub()[2]], "colour": ["mauve", None]})
    with pytest.warns(UserWarning, match="mauve"):
        first, second = predicted(model, h2o.H2OFrame(rows))
    assert first == pytest.approx(second, abs=1e-6)


def test_weights_and_offsets(train):
    rows = train.as_data_frame()
    both = pd.concat([rows.assign(w=3.0, amount=4.0), rows.assign(w=1.0, amount=0.0)])
    assert predicted(fit(h2o.H2OFrame(both), "amount", weights_column="w"), train).mean() == pytest.approx(3, abs=0.15)
    shifted = rows.assign(shift=np.random.default_rng(1).normal(0, 50, len(rows)))
    shifted["amount"] += shifted["shift"]
    assert fit(h2o.H2OFrame(shifted), "amount", offset_column="shift").rmse() < 1


def test_scoring_follows_its_options(train, holdout):
    def events(**options):
        return len(fit(train, stopping_rounds=0, overwrite_with_best_model=False, **options).scoring_history()) - 1

    assert events() == 2
    assert events(score_each_iteration=True) == 10
    assert events(score_each_iteration=True, train_samples_per_iteration=750) == 20
    assert events(score_interval=0, score_duty_cycle=1) == 10
    assert 2 < events(score_interval=0, score_duty_cycle=0.2) < 10
    sampled = fit(train, "kind", valid=holdout, score_training_samples=100, score_validation_samples=90)
    assert (sampled.model_performance().nobs(), sampled.model_performance(valid=True).nobs()) == (100, 90)
    even = fit(train, "kind", valid=holdout, score_validation_samples=90, score_validation_sampling="Stratified")
    assert [sum(row[:3]) for row in even.model_performance(valid=True).confusion_matrix().cell_values[:3]] == [30] * 3


@pytest.mark.parametrize(
    "rule",
    [
        {"stopping_rounds": 2, "stopping_tolerance": 0.05},
        {"classification_stop": 0.2},
        {"y": "amount", "regression_stop": 1.0},
        {"max_runtime_secs": 0.2},
    ],
    ids=str,
)
def test_each_stopping_rule_ends_a_run_that_would_go_on_for_days(train, rule):
    model = fit(train, **({"epochs": 1e8, "stopping_rounds": 0, "score_interval": 0.05} | rule))
    assert 0 < model.scoring_history()["epochs"].max() < 1e6


def test_the_best_model_replaces_an_overfitted_last_one(train, holdout):
    options = {"hidden": [64, 64], "epochs": 1000, "stopping_rounds": 0, "score_each_iteration": True}
    options |= {"classification_stop": -1, "valid": holdout}
    best, last = (fit(train[:100, :], overwrite_with_best_model=keep, **options) for keep in (True, False))
    assert best.logloss(valid=True) == pytest.approx(best.scoring_history()["validation_logloss"].min())
    assert best.model_performance(holdout).logloss() < 0.8 * last.model_performance(holdout).logloss()


def test_importances_and_diagnostics_can_be_turned_off(train):
    full, bare = fit(train, l1=1e-3, epochs=30), fit(train, variable_importances=False, diagnostics=False)
    assert {row[0] for row in full.varimp()[:2]} == {"a", "b"}
    assert "mean_weight" in full.summary().col_header
    assert bare._model_json["output"]["variable_importances"] is None
    assert "mean_weight" not in bare.summary().col_header


def test_training_resumes_from_a_saved_model_in_a_fresh_frame(train, tmp_path):
    early = fit(train, epochs=2)
    path, before = h2o.save_model(early, str(tmp_path)), early.logloss()
    h2o.remove(early)
    resumed = fit(h2o.H2OFrame(table(1500, 1)), epochs=6, checkpoint=h2o.load_model(path))
    assert list(resumed.scoring_history()["epochs"].drop_duplicates()) == [0, 0.2, 2, 6]
    assert resumed.logloss() < before
    with pytest.raises(H2OResponseError, match="hidden"):
        fit(train, epochs=9, hidden=[3], checkpoint=resumed)
    with pytest.raises(OSError, match="must exceed the checkpoint"):
        fit(train, epochs=6, checkpoint=resumed)


def test_an_autoencoder_reconstructs_and_finds_anomalies(train):
    model = fit(
        train, x=["a", "amount", "count", "colour"], autoencoder=True, activation="Tanh", hidden=[12], epochs=50
    )
    rows = h2o.H2OFrame({"a": [0.0, 40.0], "amount": [10.0, 10.0], "count": [4, 4], "colour": ["red", "red"]})
    usual, odd = model.anomaly(rows).as_data_frame()["Reconstruction.MSE"]
    assert odd > 20 * usual
    assert model.anomaly(rows, per_feature=True).as_data_frame().iloc[1].mean() == pytest.approx(odd, rel=1e-5)
    assert model.predict(rows)[0, "reconstr_amount"] == pytest.approx(10, abs=1)
    assert model.deepfeatures(rows, 0).names == [f"DF.L1.C{unit}" for unit in range(1, 13)]


def test_sparsity_pulls_the_mean_activation_to_its_aim(train):
    options = {
        "autoencoder": True,
        "activation": "Tanh",
        "hidden": [8],
        "epochs": 30,
        "overwrite_with_best_model": False,
    }
    model = fit(train, sparsity_beta=1, average_activation=-0.6, **options)
    assert model.deepfeatures(train, 0).as_data_frame().to_numpy().mean() == pytest.approx(-0.6, abs=0.1)


def test_a_pretrained_autoencoder_supplies_the_hidden_layers(train):
    encoder = fit(train, autoencoder=True, activation="Tanh")
    model = fit(train, activation="Tanh", pretrained_autoencoder=encoder.model_id, epochs=0, seed=7)
    assert (weights(model, 1) == weights(encoder, 1)).all()


def test_a_diverging_run_names_what_to_change(train):
    with pytest.raises(OSError, match=r"unstable.*lower rate"):
        fit(train, "amount", adaptive_rate=False, rate=50)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden": [0]}, "hidden"),
        ({"hidden": [10**6, 10**6]}, "weights"),
        ({"hidden_dropout_ratios": [0.5, 0.5]}, "RectifierWithDropout"),
        ({"distribution": "poisson"}, "does not fit"),
        ({"y": "amount", "loss": "CrossEntropy"}, "asfactor"),
        ({"y": "amount", "stopping_metric": "AUC"}, "Regression"),
        ({"custom_metric_func": "python:key=Metric"}, "not support"),
    ],
    ids=str,
)
def test_bad_parameters_are_refused_with_the_cause(train, options, message):
    with pytest.raises(H2OResponseError, match=message):
        fit(train, **options)


def test_no_hidden_layer_gives_a_linear_model(train, holdout):
    model = fit(train, "amount", hidden=[], epochs=200, stopping_rounds=0)
    linear = H2OGeneralizedLinearEstimator(lambda_=0).train(X, "amount", train)
    assert model.actual_params["hidden"] == [] and model.weights(0).nrows == 1
    assert model.model_performance(holdout).mse() == pytest.approx(linear.model_performance(holdout).mse(), rel=0.02)


def test_a_column_that_is_constant_in_training_is_not_scaled():
    rows = table(700, 1).assign(flat=0.1)
    model = fit(h2o.H2OFrame(rows), "amount", x=["a", "flat"], ignore_const_cols=False)
    assert model.model_performance(h2o.H2OFrame(rows.assign(flat=0.2))).rmse() < 10
