import numpy as np
import pytest
from h2o.automl import H2OAutoML, get_automl, get_leaderboard
from h2o.exceptions import H2OResponseError, H2OValueError

import h2o
from h2olite_backend.search.automl import budget
from h2olite_backend.search.automl.plan import STEPS, explore

X = ["a", "group", "b"]


def run(data, y, frames=None, **parameters):
    project = H2OAutoML(**{"nfolds": 2, "seed": 1} | parameters)
    project.train(X, y, data, **frames or {})
    return project


def names(project):
    return [key.partition("_AutoML")[0] for key in project.leaderboard.as_data_frame()["model_id"]]


@pytest.fixture(scope="module")
def project(data):
    return run(data, "flag", max_models=5, exclude_algos=["DeepLearning"], project_name="flags")


def test_the_leaderboard_ranks_the_models_and_both_ensembles(project, data):
    board = get_leaderboard(project, "ALL").as_data_frame()
    metrics = ["auc", "logloss", "aucpr", "mean_per_class_error", "rmse", "mse"]
    assert list(board) == ["model_id", *metrics, "training_time_ms", "predict_time_per_row_ms", "algo"]
    base = {"XGBoost_1", "XGBoost_2", "GLM_1", "GBM_1", "DRF_1"}
    assert set(names(project)) == {*base, "StackedEnsemble_AllModels_1", "StackedEnsemble_BestOfFamily_1"}
    assert board["auc"].is_monotonic_decreasing
    assert (project.leader.key, project.leader.auc(xval=True)) == (board["model_id"][0], board["auc"][0])
    assert project.predict(data).names == ["predict", "no", "yes"]
    assert "duration_secs" in project.training_info
    assert "Project: flags" in project.event_log.as_data_frame()["message"].tolist()
    assert get_automl("flags")["leader"].key == project.leader.key


def test_a_gbm_whose_leaves_would_hold_most_rows_is_skipped(data):
    project = run(data[:280, :], "flag", max_models=1, include_algos=["GBM"])
    assert project.leader.actual_params["min_rows"] == 10
    assert any("min_rows=100" in message for message in project.event_log.as_data_frame()["message"])


def test_get_best_model(project):
    board = project.get_leaderboard("algo").as_data_frame()
    boosted = board[board["algo"] == "XGBoost"].sort_values("logloss")
    assert project.get_best_model("XGBoost", "logloss").key == boosted["model_id"].iloc[0]
    assert project.get_best_model("basemodel").cross_validation_holdout_predictions() is None
    assert project.get_best_model("deeplearning") is None
    with pytest.raises(H2OValueError, match="no 'mae'"):
        project.get_best_model(criterion="mae")


def test_a_seeded_run_repeats_exactly_also_from_its_own_steps(project, data):
    again = run(data, "flag", max_models=5, exclude_algos=["DeepLearning"])
    assert names(again) == names(project)
    np.testing.assert_array_equal(*(each.leaderboard[1:].as_data_frame() for each in (again, project)))
    assert sorted(names(run(data, "flag", modeling_plan=project.modeling_steps))) == sorted(names(project))


def test_make_leaderboard_scores_a_frame(project, data):
    board = h2o.make_leaderboard([project, project.leader], data, "logloss", "algo").as_data_frame()
    assert (len(board), board.columns[1], board.columns[-1]) == (7, "logloss", "algo")
    assert board["logloss"][0] == h2o.get_model(board["model_id"][0]).model_performance(data).logloss()
    with pytest.raises(H2OResponseError, match="no valid metrics"):
        h2o.make_leaderboard(project, scoring_data="valid")


def test_leaderboard_and_blending_frames(data):
    train, blend, test = data.split_frame([0.5, 0.25], seed=1)
    frames = {"blending_frame": blend, "leaderboard_frame": test, "weights_column": "weight"}
    plan = ["GLM", ("GBM", ["def_1"]), ("DeepLearning", "defaults"), "StackedEnsemble"]
    project = run(train, "kind", frames, nfolds=0, max_models=3, sort_metric="logloss", modeling_plan=plan)
    assert sorted(names(project)) == ["DeepLearning_1", "GBM_1", "GLM_1", "StackedEnsemble_BestOfFamily_1"]
    assert project.get_best_model("stackedensemble").stacking_strategy() == "blending"
    assert project.leaderboard[0, "logloss"] == pytest.approx(project.leader.model_performance(test).logloss())


def test_a_second_run_adds_to_the_project_and_removal_takes_all(data, tmp_path):
    project = H2OAutoML(
        max_models=1,
        include_algos=["GBM", "StackedEnsemble"],
        keep_cross_validation_predictions=True,
        distribution={"type": "tweedie", "tweedie_power": 1.2},
        monotone_constraints={"a": 1},
        export_checkpoints_dir=tmp_path,
    )
    for _ in range(2):
        project.train(X, "count", data, fold_column="fold")
    assert sorted(names(project)) == ["GBM_1", "GBM_1", "StackedEnsemble_AllModels_1"]
    assert project.get_best_model("gbm").actual_params["tweedie_power"] == 1.2
    keys = set(project.leaderboard.as_data_frame()["model_id"])
    assert {path.name for path in tmp_path.iterdir()} == keys
    h2o.remove(project)
    assert keys.isdisjoint(h2o.ls()["key"])


def test_exploitation_lowers_the_learning_rate(data):
    project = run(data, "amount", max_models=2, include_algos=["GBM"], exploitation_ratio=0.5)
    keys = sorted(project.leaderboard.as_data_frame()["model_id"])
    assert keys[1].startswith("GBM_lr_annealing_selection")
    assert [h2o.get_model(key).actual_params["learn_rate"] for key in keys] == [0.1, 0.025]


def test_however_short_the_time_there_is_a_leader(data):
    assert names(run(data, "amount", max_runtime_secs=1e-9, include_algos=["GLM", "GBM"])) == ["GLM_1"]


def test_the_budget_keeps_time_for_the_ensembles(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(budget, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    values = {"max_models": np.inf, "max_runtime_secs": 90, "max_runtime_secs_per_model": 40, "exploitation_ratio": 0.5}
    shares = budget.Budget(values, has_ensembles=True)
    shares.reserve(18)
    assert (shares.seconds_for(10), shares.is_for_refining(3)) == (30, False)
    now[0] = 70
    assert (shares.seconds_for(10), shares.is_for_refining(3), shares.is_overdue(False)) == (2, True, False)
    now[0] = 80
    assert (shares.is_overdue(is_ensemble=False), shares.is_overdue(is_ensemble=True)) == (True, False)


def test_grids_take_turns_by_weight():
    steps = explore([step for step in STEPS if step.kind == "grid"], seed=1)
    families = [next(steps)[0].family for _ in range(100)]
    assert [families.count(name) for name in ("XGBoost", "GBM", "DeepLearning")] == [30, 40, 30]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"sort_metric": "AUC"}, "asfactor"),
        ({"include_algos": ["GBM"], "exclude_algos": ["GLM"]}, "not both"),
        ({"include_algos": ["SVM"]}, "not one of"),
        ({"nfolds": 1}, "nfolds"),
        ({"preprocessing": ["target_encoding"]}, "does not support"),
        ({"modeling_plan": [{"steps": []}]}, "modeling_plan"),
    ],
)
def test_refusals(data, parameters, message):
    with pytest.raises(H2OResponseError, match=message):
        run(data, "amount", **parameters)


def test_a_forest_is_ranked_by_the_runs_own_deviance(data):
    shape = {"distribution": {"type": "quantile", "quantile_alpha": 0.9}, "sort_metric": "deviance"}
    forest = run(data, "amount", max_models=1, include_algos=["DRF"], **shape).leader
    residuals = (data["amount"] - forest.predict(data)).as_data_frame().to_numpy()
    expected = (residuals * np.where(residuals > 0, 0.9, -0.1)).mean()
    assert forest.model_performance(data).mean_residual_deviance() == pytest.approx(expected)


def test_a_later_run_does_not_rank_models_on_their_training_rows(data):
    run(data, "flag", max_models=1, include_algos=["DRF"], project_name="twice")
    hurried = run(data, "flag", nfolds=-1, max_runtime_secs=0.001, include_algos=["GLM"], project_name="twice")
    assert not any("the rows are split" in message for message in hurried.event_log.as_data_frame()["message"])
