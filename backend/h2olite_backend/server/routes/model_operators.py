"""The Rapids operators that take models, which `rapids` cannot import. Loading this module registers them."""

import dataclasses
import math

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.explain.fairness import Fairness
from h2olite_backend.explain.permutation import permutation_importance
from h2olite_backend.explain.residuals import predicted_vs_actual
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.frames.groups import row_labels
from h2olite_backend.models.model import Model
from h2olite_backend.models.scoring import predict, with_threshold
from h2olite_backend.rapids.operators import keys
from h2olite_backend.rapids.session import Session
from h2olite_backend.rapids.table import operator
from h2olite_backend.search.automl.project import AutoML
from h2olite_backend.search.grid import Grid
from h2olite_backend.search.leaderboard import Leaderboard, ranking_metrics, resolve_sort_metric
from h2olite_backend.search.segments import SegmentModels
from h2olite_backend.server.routes.keys import with_dependents
from h2olite_backend.server.routes.trees import trees_of


@operator("model.reset.threshold")
def reset_threshold(session: Session, model: Model, threshold: float) -> Frame:
    """Returns the threshold that it replaces."""
    session.store.put(model.key, with_threshold(model, threshold))
    return Frame.of({"C1": Column.of_numbers(np.array([model.threshold], dtype=np.float64))})


@operator("rename")
def rename(session: Session, old: str, new: str) -> float:
    """Extends the operator for frames."""
    store = session.store
    if not isinstance(model := store.find(old), Model):
        return keys.rename(session, old, new)
    store.check_free("model_id", new, Model)
    store.remove(old)
    store.put(new, dataclasses.replace(model, key=new, parameters=model.parameters | {"model_id": new}))
    for grid in store.items(Grid).values():
        if old in grid.digests:
            digests = {new if key == old else key: digest for key, digest in grid.digests.items()}
            store.put(grid.key, dataclasses.replace(grid, digests=digests))
    for project in store.items(AutoML).values():
        if old in project.scores:
            scores = {new if key == old else key: metrics for key, metrics in project.scores.items()}
            store.put(project.key, dataclasses.replace(project, scores=scores))
    return math.nan


@operator("rm")
def remove(session: Session, key: str) -> float:
    """Extends the operator to what a model or grid owns."""
    for owned in with_dependents(session.store, [key]) - {key}:
        session.store.remove(owned)
    return keys.remove(session, key)


@operator("transform")
def transform(session: Session, model: Model, frame: Frame) -> Frame:
    """A low-rank model's coordinates for each row."""
    return predict(model, frame, pl.thread_pool_size(), "representation")


@operator("PermutationVarImp")
def permutation(
    model: Model, frame: Frame, metric: str, n_samples: int, n_repeats: int, features: list[str] | None, seed: int
) -> Frame:
    threads = pl.thread_pool_size()
    return permutation_importance(model, frame, metric, n_samples, n_repeats, features or [], seed, threads)


@operator("segment_models_as_frame")
def segment_summary(models: SegmentModels) -> Frame:
    return models.summary


@operator("fairnessMetrics")
def fairness_metrics(
    model: Model, frame: Frame, protected_columns: list[str], reference: list[str] | None, favorable_class: str
) -> dict[str, Frame]:
    return Fairness(model, frame, protected_columns, reference or [], favorable_class, pl.thread_pool_size()).frames()


@operator("disparate.analysis")
def disparate_analysis(
    session: Session,
    leaderboard: Frame,
    frame: Frame,
    protected_columns: list[str],
    reference: list[str] | None,
    favorable_class: str,
    air_metric: str,
    alpha: float,
) -> Frame:
    rows = []
    for (key,) in row_labels(leaderboard.select(["model_id"])):
        model = session.store.get(str(key), Model)
        groups = Fairness(model, frame, protected_columns, reference or [], favorable_class, pl.thread_pool_size())
        rows.append({"num_of_features": len(model.encoding.predictors), **groups.disparity(air_metric, alpha)})
    added = {each.name: Column.of_numbers(each.to_numpy()) for each in pl.DataFrame(rows)}
    return Frame.of(dict(leaderboard.items()) | added)


@operator("makeLeaderboard")
def make_leaderboard(
    session: Session, keys: list[str], frame_key: str, sort_metric: str, extras: list[str], scoring_data: str
) -> Frame:
    models = [session.store.get(key, Model) for key in dict.fromkeys(keys)]
    if len({(model.category, model.encoding.classes) for model in models}) != 1:
        raise InvalidInput("A leaderboard needs at least one model, and all must predict the same kind of response.")
    frame, threads = session.store.get(frame_key, Frame) if frame_key else None, pl.thread_pool_size()
    metric = resolve_sort_metric(sort_metric, models[0].category)
    scored = [(model, ranking_metrics(model, frame, threads, scoring_data.lower())) for model in models]
    timed_on = frame or session.store.find(models[0].parameters.get("training_frame") or "")
    board = Leaderboard.of(models[0].category, metric, scored)
    table = board.table("", extras, timed_on if isinstance(timed_on, Frame) else None, threads)
    return Frame.of(
        {
            each.heading: Column.of_strings(each.values)
            if each.type == "string"
            else Column.of_numbers(np.array(each.values))
            for each in table.columns[1:]
        }
    )


@operator("tree.update.weights")
def update_tree_weights(session: Session, model: Model, frame: Frame, weights_column: str) -> str:
    """Make contributions relative to the rows of `frame`."""
    weights = frame[weights_column].numbers()
    if not (weights >= 0).all() or not 0 < weights.sum() < 1e38:
        raise InvalidInput(f"The weights in {weights_column!r} must be present, at least 0, and not all 0.")
    learned = trees_of(model).reweighted(model.encoding.encode(frame, labelled=False), weights)
    session.store.put(model.key, dataclasses.replace(model, learned=learned))
    return "OK"


operator("predicted.vs.actual.by.var")(predicted_vs_actual)
