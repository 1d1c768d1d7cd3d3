"""Scoring history, early stopping and the time limit of one fit."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from h2olite_backend.algorithms.contract import Problem, Scores
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.sampling import corrected
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.executor import Report
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.table import Table
from h2olite_backend.distributions.distribution import Distribution
from h2olite_backend.metrics.supervised import headline
from h2olite_backend.models.model import ScoringEvent
from h2olite_backend.training.stopping import STOPPING_METRICS, has_converged

_HEADINGS = {"logloss": "LogLoss", "r2": "r2", "pr_auc": "pr_auc"} | {
    key: key.upper() for key in ("mse", "rmse", "mae", "auc")
}
_USUAL_SCORES = {
    "Binomial": ("rmse", "logloss", "auc", "pr_auc", "lift", "classification_error"),
    "Multinomial": ("rmse", "logloss", "classification_error", "auc", "pr_auc"),
    "Regression": ("rmse", "mae", "deviance"),
}


class TrainingMonitor:
    """The `Monitor` that algorithms are given."""

    def __init__(
        self,
        parameters: Values,
        problem: Problem,
        report: Report,
        class_correction: Floats | None,
        earlier: Sequence[ScoringEvent],
    ) -> None:
        self.events = list(earlier)
        self._first_own = len(earlier)  # a checkpoint's scores may be of other rows, so they decide nothing
        self._parameters = parameters
        self._problem = problem
        self._report = report
        self._class_correction = class_correction
        self._started = time.time()
        self._trained_before = earlier[-1].duration if earlier else 0.0
        self._limit = parameters.get("max_runtime_secs") or math.inf
        self._metric = STOPPING_METRICS[parameters.get("stopping_metric", "MSE")]

    def progress(self, fraction: float) -> None:
        self._report(max(fraction, (time.time() - self._started) / self._limit))

    def seconds_left(self) -> float:
        return self._started + self._limit - time.time()

    def scores(self, data: Dataset, predictions: Floats) -> Scores:
        return headline(
            corrected(predictions, self._class_correction),
            data.y,
            data.weights,
            self._problem.classes,
            Distribution.of(self._parameters),
            self._parameters.get("auc_type", "AUTO"),
        )

    def record(self, position: Mapping[str, Any], train: Scores, valid: Scores | None = None) -> None:
        now = time.time()
        self.events.append(ScoringEvent(now, self._trained_before + now - self._started, dict(position), train, valid))

    def converged(self) -> bool:
        rounds, tolerance = self._parameters.get("stopping_rounds", 0), self._parameters.get("stopping_tolerance", 0.0)
        latest = self.events[self._first_own :][-2 * rounds - 1 :]
        return has_converged(self._watched(latest), rounds, tolerance, self._metric.direction)

    def latest_is_best(self) -> bool:
        *earlier, latest = (self._metric.direction * score for score in self._watched(self.events[self._first_own :]))
        return not any(score >= latest for score in earlier)

    def history(self, keys: Sequence[str] | None = None) -> Table:
        events = self.events
        columns: dict[str, list[Any]] = {
            "": [""] * len(events),
            "Timestamp": [time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event.time)) for event in events],
            "Duration": [f"{event.duration:6.3f} sec" for event in events],
        }
        columns |= {heading: [event.position.get(heading) for event in events] for heading in events[-1].position}
        sides = {"Training": [event.train for event in events]}
        if any(event.valid is not None for event in events):
            sides["Validation"] = [event.valid or {} for event in events]
        for side, scores in sides.items():
            for key in _USUAL_SCORES.get(self._problem.category, ()) if keys is None else keys:
                heading = _HEADINGS.get(key, key.replace("_", " ").title())
                columns[f"{side} {heading}"] = [each.get(key, math.nan) for each in scores]
        return Table.of("Scoring History", columns)

    def _watched(self, events: Sequence[ScoringEvent]) -> list[float]:
        validated = self.events[-1].valid is not None
        return [
            ((event.valid or {}) if validated else event.train).get(self._metric.score, math.nan) for event in events
        ]
