"""Ranking models of any algorithms by one metric."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from h2olite_backend.algorithms import registry
from h2olite_backend.core.errors import InvalidInput, InvalidParameter, suggest
from h2olite_backend.core.table import Table, TableColumn
from h2olite_backend.frames.frame import Frame
from h2olite_backend.metrics.result import Metrics
from h2olite_backend.metrics.summary import larger_is_better, value_of
from h2olite_backend.models.model import Model
from h2olite_backend.models.scoring import performance, predict

# The first is the default to sort by.
METRICS = {
    "Binomial": ("auc", "logloss", "aucpr", "mean_per_class_error", "rmse", "mse"),
    "Multinomial": ("mean_per_class_error", "logloss", "rmse", "mse"),
    "Regression": ("rmse", "mse", "mae", "rmsle", "mean_residual_deviance"),
}
EXTRA_COLUMNS = ("training_time_ms", "predict_time_per_row_ms", "algo")
_SOURCES = {"xval": "cross_validation_metrics", "valid": "validation_metrics", "train": "training_metrics"}
_TIMED_ROWS = 10_000


def resolve_sort_metric(name: str, category: str) -> str:
    if category not in METRICS:
        raise InvalidInput(f"A leaderboard ranks classifiers and regressions, not {category} models.")
    metric = {"auto": METRICS[category][0], "deviance": "mean_residual_deviance"}.get(name.lower(), name.lower())
    if metric not in METRICS[category]:
        advice = " For classes, convert the response with asfactor()." if category == "Regression" else ""
        raise InvalidParameter(
            "sort_metric", f"{name} does not apply to {category} models; use {', '.join(METRICS[category])}.{advice}"
        )
    return metric


def ranking_metrics(model: Model, frame: Frame | None, threads: int, source: str = "auto") -> Metrics:
    """On `frame`, or else the model's own: by default from cross-validation, validation or training, in that order."""
    if frame is not None:
        return performance(model, frame, threads)
    if source != "auto" and source not in _SOURCES:
        raise InvalidParameter("scoring_data", f"must be AUTO, {', '.join(_SOURCES)}; got {source!r}.")
    for name, field in _SOURCES.items():
        if source in ("auto", name) and (metrics := getattr(model, field)):
            return metrics
    raise InvalidParameter("scoring_data", f"the model {model.key!r} has no {source} metrics; give a frame to score.")


@dataclass(frozen=True)
class Leaderboard:
    category: str
    metric: str
    rows: list[tuple[Model, Metrics]]  # best first

    @classmethod
    def of(cls, category: str, metric: str, scored: Sequence[tuple[Model, Metrics]]) -> "Leaderboard":
        """Ties keep their order."""
        return cls(category, metric, sorted(scored, key=lambda row: loss(row[1], metric)))

    @property
    def models(self) -> list[Model]:
        return [model for model, _ in self.rows]

    def table(self, title: str, extras: Sequence[str] = (), timed_on: Frame | None = None, threads: int = 1) -> Table:
        columns = [
            TableColumn("", "string", [str(rank) for rank in range(len(self.rows))], "%s"),
            TableColumn("model_id", "string", [model.key for model in self.models], "%s"),
        ]
        for name in dict.fromkeys([self.metric, *METRICS[self.category]]):
            columns.append(TableColumn(name, "double", [value_of(metrics, name) for _, metrics in self.rows], "%.6f"))
        for name in _checked_extras(extras):
            if name == "algo":
                families = [registry.spec(model.algorithm).key_prefix for model in self.models]
                columns.append(TableColumn(name, "string", families, "%s"))
            elif name == "training_time_ms":
                spans = [round(1000 * (model.ended - model.started)) for model in self.models]
                columns.append(TableColumn(name, "long", spans, "%d"))
            else:
                times = [_milliseconds_per_row(model, timed_on, threads) for model in self.models]
                columns.append(TableColumn(name, "double", times, "%.6f"))
        return Table(title, columns, f"models sorted in order of {self.metric}, best first")


def loss(metrics: Metrics, metric: str) -> float:
    """The metric, turned so that less is better."""
    score = value_of(metrics, metric)
    return math.inf if math.isnan(score) else -score if larger_is_better(metric) else score


def _checked_extras(asked: Sequence[str]) -> list[str]:
    names = [name.lower() for name in asked if name]
    for name in set(names) - {"all", *EXTRA_COLUMNS}:
        raise InvalidParameter("extra_columns", f"there is no {name!r}. {suggest(name, ['ALL', *EXTRA_COLUMNS])}")
    return list(EXTRA_COLUMNS if "all" in names else dict.fromkeys(names))


def timing_sample(frame: Frame) -> Frame:
    """A copy, which does not keep the other rows in memory."""
    return frame if frame.nrows <= _TIMED_ROWS else frame.take(np.arange(_TIMED_ROWS))


def _milliseconds_per_row(model: Model, frame: Frame | None, threads: int) -> float:
    if frame is None or not frame.nrows:
        return math.nan
    sample = timing_sample(frame)
    predict(model, sample.take(np.arange(1)), threads)  # loads the kernels
    started = time.perf_counter()
    predict(model, sample, threads)
    return 1000 * (time.perf_counter() - started) / sample.nrows
