"""What every algorithm gets from `training`, shown on networks."""

import numpy as np
import pandas as pd
import pytest
from h2o.estimators import H2ODeepLearningEstimator, H2OGradientBoostingEstimator
from h2o.exceptions import H2OResponseError

import h2o
from h2olite_backend.frames.folds import stratified_folds

pytestmark = pytest.mark.usefixtures("backend")
ROWS = 900
KEEP_ALL = {"keep_cross_validation_predictions": True, "keep_cross_validation_fold_assignment": True}


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(3)
    x, shop = random.normal(size=ROWS), random.integers(0, 12, ROWS)
    rare = random.random(ROWS) < 1 / (1 + np.exp(3 - 2 * x - shop % 2))
    return pd.DataFrame(
        {"x": x, "shop": [f"s{index:02}" for index in shop], "y": np.where(rare, "yes", "no")}
        | {"amount": x + 3 * (shop % 2), "same": 1, "group": np.arange(ROWS) % 3 * 10}
    )


@pytest.fixture(scope="module")
def frame(backend, rows):
    return h2o.H2OFrame(rows)


def fit(frame, y="y", x=("x", "shop"), valid=None, **options):
    model = H2ODeepLearningEstimator(**({"hidden": [8], "epochs": 10, "seed": 1, "reproducible": True} | options))
    model.train(x=list(x), y=y, training_frame=frame, validation_frame=valid)
    return model


def column(frame, name=None):
    table = frame.as_data_frame()
    return table[name or table.columns[-1]].to_numpy()


def test_holdout_predictions_come_from_the_fold_that_did_not_see_the_row(frame):
    model = fit(frame, nfolds=3, **KEEP_ALL)
    folds, holdout = column(model.cross_validation_fold_assignment()), model.cross_validation_holdout_predictions()
    for number, (fold, own) in enumerate(zip(model.cross_validation_models(), model.cross_validation_predictions())):
        assert fold.model_performance().nobs() == (folds != number).sum()
        np.testing.assert_allclose(column(holdout)[folds == number], column(fold.predict(frame))[folds == number])
        np.testing.assert_allclose(column(own), np.where(folds == number, column(holdout), 0))
    assert model.logloss(xval=True) == pytest.approx(h2o.make_metrics(holdout["yes"], frame["y"]).logloss())
    summary = model.cross_validation_metrics_summary().as_data_frame().set_index("").loc["logloss"]
    each = [fold.logloss(valid=True) for fold in model.cross_validation_models()]
    assert list(summary) == pytest.approx([np.mean(each), np.std(each, ddof=1), *each])


def test_each_way_of_assigning_folds(frame, rows):
    def assigned(**options):
        return column(fit(frame, epochs=1, **KEEP_ALL, **options).cross_validation_fold_assignment())

    assert (assigned(nfolds=4, fold_assignment="Modulo") == np.arange(ROWS) % 4).all()
    assert (assigned(nfolds=4) == column(frame.kfold_column(4, seed=1))).all()
    stratified = stratified_folds((rows["y"] == "yes").to_numpy(np.int32), 2, 4, seed=1)
    assert (assigned(nfolds=4, fold_assignment="Stratified") == stratified).all()
    assert (assigned(fold_column="group") == rows["group"] // 10).all()


def test_the_main_model_runs_as_long_as_its_folds_did(frame):
    model = fit(frame, nfolds=3, epochs=1e6, stopping_rounds=2, stopping_tolerance=0.01, score_each_iteration=True)
    histories = [fold.scoring_history() for fold in model.cross_validation_models()]
    best = np.mean([history["epochs"][history["validation_logloss"].idxmin()] for history in histories])
    assert model.actual_params["epochs"] == pytest.approx(best)
    assert model.scoring_history()["epochs"].max() == pytest.approx(best, abs=0.01)


def test_folds_are_kept_only_on_request_and_go_with_their_model(frame):
    assert (
        fit(frame, nfolds=2, keep_cross_validation_models=False)._model_json["output"]["cross_validation_models"]
        is None
    )
    model = fit(frame, nfolds=2, model_id="with_folds", **KEEP_ALL)
    assert sum("with_folds" in key for key in h2o.ls()["key"]) == 7
    h2o.remove(model)
    assert not any("with_folds" in key for key in h2o.ls()["key"])


def test_balancing_evens_the_classes_and_corrects_the_probabilities(frame, rows):
    def counts(model):
        return [sum(row) for row in model.confusion_matrix().to_list()]

    no, yes = rows["y"].value_counts()[["no", "yes"]]
    balanced = fit(frame, balance_classes=True, epochs=30)
    assert counts(balanced) == [no, no]
    assert column(balanced.predict(frame)).mean() == pytest.approx(yes / ROWS, abs=0.03)
    assert counts(fit(frame, balance_classes=True, class_sampling_factors=[1, 2])) == [no, 2 * yes]
    assert counts(fit(frame, balance_classes=True, max_after_balance_size=0.5)) == [ROWS / 4] * 2


@pytest.mark.parametrize(
    ("scheme", "inputs", "sample"),
    [
        ("OneHotInternal", 14, "shop.s03"),
        ("OneHotExplicit", 14, "shop.missing(NA)"),
        ("Binary", 5, "shop:3"),
        ("Eigen", 2, "shop.Eigen"),
        ("LabelEncoder", 2, "shop"),
        ("SortByResponse", 14, "shop.s03"),
        ("EnumLimited", 13, "shop.top_10_levels.other"),
    ],
)
def test_each_encoding_shapes_the_inputs_and_survives_saving(frame, tmp_path, scheme, inputs, sample):
    model = fit(frame, "amount", categorical_encoding=scheme, export_weights_and_biases=True)
    names = model.weights(0).names
    assert (len(names), sample in names) == (inputs, True)
    if scheme == "SortByResponse":
        assert [int(name[-2:]) % 2 for name in names[:12]] == [0] * 6 + [1] * 6
    before = column(model.predict(frame))
    path = h2o.save_model(model, str(tmp_path))
    h2o.remove(model)
    few = h2o.H2OFrame(frame.as_data_frame()[5:8], column_types={"shop": "enum"})
    np.testing.assert_allclose(column(h2o.load_model(path).predict(few)), before[5:8], atol=1e-6)


@pytest.mark.parametrize(
    ("y", "metric", "heading", "pick"),
    [
        *(("amount", name, name.lower(), min) for name in ("deviance", "RMSE", "MAE")),
        ("amount", "MSE", "rmse", min),
        ("y", "logloss", "logloss", min),
        ("y", "AUC", "auc", max),
        ("y", "AUCPR", "pr_auc", max),
        ("y", "lift_top_group", "lift", max),
        ("y", "misclassification", "classification_error", min),
    ],
)
def test_the_stopping_metric_ends_the_run_and_picks_the_model(frame, y, metric, heading, pick):
    rules = {"stopping_metric": metric, "stopping_rounds": 2, "stopping_tolerance": 0.05, "score_each_iteration": True}
    history = fit(frame[:450, :], y, valid=frame[450:, :], epochs=1e6, regression_stop=-1, **rules).scoring_history()
    scores = list(history[f"validation_{heading}"][1:])
    assert 4 <= len(scores) < 200
    assert scores[-1] == pick(scores)


@pytest.mark.parametrize(("y", "metric"), [("y", "mean_per_class_error"), ("group", "RMSLE")])
def test_metrics_outside_the_history_stop_a_run_too(frame, y, metric):
    rules = {"stopping_metric": metric, "stopping_rounds": 2, "stopping_tolerance": 0.05, "score_each_iteration": True}
    assert len(fit(frame, y, epochs=1e6, **rules).scoring_history()) < 200


def test_constant_columns_are_dropped_with_a_warning_unless_asked_for(frame):
    with pytest.warns(Warning, match="same"):
        assert "same" not in [row[0] for row in fit(frame, x=["x", "same"]).varimp()]
    assert "same" in [row[0] for row in fit(frame, x=["x", "same"], ignore_const_cols=False).varimp()]


def test_the_threshold_is_the_best_f1_on_validation_or_else_on_training(frame):
    for valid in (None, frame[600:, :]):
        model = fit(frame[:600, :], valid=valid)
        threshold = model.model_performance(valid=valid is not None).find_threshold_by_max_metric("f1")
        predictions = model.predict(frame)
        assert ((column(predictions, "predict") == "yes") == (column(predictions) >= threshold)).all()


def test_a_factor_that_arrives_as_numbers_is_matched_and_numeric_labels_get_a_p(backend):
    frame = h2o.H2OFrame({"z": [10, 20, 30] * 30, "y": [7, 8, 9] * 30}, column_types={"z": "enum", "y": "enum"})
    predictions = fit(frame, x=["z"], epochs=100).predict(h2o.H2OFrame({"z": [20]}))
    assert predictions.names == ["predict", "p7", "p8", "p9"]
    assert column(predictions, "predict") == [8]


def test_export_checkpoints_dir_keeps_a_hostile_id_inside_the_folder(frame, tmp_path):
    model = fit(frame, model_id="..", export_checkpoints_dir=str(tmp_path / "saved"))
    (file,) = (tmp_path / "saved").iterdir()
    assert h2o.load_model(str(file)).logloss() == model.logloss()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nfolds": 1}, "nfolds"),
        ({"nfolds": 2, "fold_column": "group"}, "not both"),
        ({"weights_column": "shop", "x": ["x"]}, "numeric"),
        ({"y": "same"}, "constant"),
        ({"class_sampling_factors": [1, 2]}, "balance_classes"),
    ],
    ids=str,
)
def test_requests_that_cannot_work_are_refused_before_training(frame, options, message):
    with pytest.raises(H2OResponseError, match=message):
        fit(frame, **options)


def test_levels_are_sorted_without_the_held_out_responses():
    random = np.random.default_rng(1)
    noise = h2o.H2OFrame({"id": [f"k{row // 2}" for row in range(2000)], "y": random.choice(["no", "yes"], 2000)})
    noise["id"] = noise["id"].asfactor()
    model = H2OGradientBoostingEstimator(ntrees=5, categorical_encoding="sort_by_response", nbins_cats=16, nfolds=5)
    assert model.train(["id"], "y", noise).auc(xval=True) < 0.6


def test_a_checkpoint_that_cannot_be_written_does_not_cost_the_model(frame, tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(Warning, match="checkpoint was not exported"):
        model = fit(frame, export_checkpoints_dir=str(tmp_path / "file"))
    assert model.predict(frame).nrows == ROWS


def test_a_resumed_network_learns_from_new_rows(rows):
    first = fit(h2o.H2OFrame(rows.assign(amount=rows["x"])), "amount", x=["x"])
    noise = np.random.default_rng(1).normal(size=ROWS) / 2
    other = h2o.H2OFrame(rows.assign(amount=noise - rows["x"]))
    assert fit(other, "amount", x=["x"], checkpoint=first, epochs=100).model_performance(other).mse() < 0.5


def test_a_checkpoint_fixes_the_balance_and_reports_new_levels(frame, rows):
    first = fit(frame, balance_classes=True)
    with pytest.raises(H2OResponseError, match="balance_classes: cannot change"):
        fit(frame, checkpoint=first, epochs=30)
    with pytest.warns(Warning, match="levels not trained on, treated as missing: new"):
        fit(h2o.H2OFrame(rows.replace("s00", "new")), checkpoint=first, epochs=30, balance_classes=True)


def test_rows_of_a_class_that_was_never_trained_on_count_as_errors(frame, rows):
    with pytest.warns(Warning, match="levels not trained on"):
        model = fit(h2o.H2OFrame(rows[rows["shop"] != "s00"]), "shop", x=["amount"], valid=frame)
    for metrics in (model.model_performance(frame), model.model_performance(valid=True)):
        assert metrics.nobs() == ROWS and metrics.confusion_matrix()["Error"][-2] == 1
    renamed = h2o.H2OFrame(rows.replace("no", "maybe"))
    for score in (fit(frame).model_performance, lambda valid: fit(frame, valid=valid)):
        with pytest.raises(H2OResponseError, match="the class 'maybe'"):
            score(renamed)
