"""A fitted GLRM: finding X for new rows, and the cells that X and the archetypes stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from h2olite_backend.algorithms.contract import Learned
from h2olite_backend.algorithms.dataset import Dataset, Feature
from h2olite_backend.algorithms.design.components import numbered_frame
from h2olite_backend.algorithms.design.layout import Layout
from h2olite_backend.algorithms.design.matrix import block_rows
from h2olite_backend.algorithms.glrm.cells import Cells, Columns
from h2olite_backend.algorithms.glrm.parameters import BINARY_LOSSES, LEVEL_LOSSES, NUMBER_LOSSES, REGULARIZERS
from h2olite_backend.algorithms.glrm.regularizers import Regularizer
from h2olite_backend.core.arrays import Floats
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.metrics.result import Metrics

SETTLED = 1e-7  # an iteration's gain, as a share of the objective
_MOST_ITERATIONS, _LEAST_STEP = 300, 1e-4


@dataclass(frozen=True)
class Glrm(Learned):
    layout: Layout
    losses: tuple[str, ...]  # per predictor
    period: int
    archetypes: Floats  # k rows, with the layout's columns
    regularizer: Regularizer  # of X
    imputes_original: bool

    def columns(self, features: Sequence[Feature]) -> Columns:
        return Columns(features, self.layout, self.losses, self.period)

    def predict(self, data: Dataset, threads: int) -> Floats:
        """Per predictor, its number on the scale of `transform`, or its level."""
        return self.reconstruct(data.features, self.represent(data, threads))

    def represent(self, data: Dataset, threads: int) -> Floats:
        """X: each row's best mixture of the archetypes."""
        if not data.rows:
            return np.zeros((0, len(self.archetypes)))
        cells = Cells(self.columns(data.features), data, threads)
        return np.concatenate(cells.map(lambda _, targets: self._solve_rows(cells.columns, targets)))

    def first_rows(self, columns: Columns, targets: Floats) -> Floats:
        """X by least squares on scores that would fit the targets."""
        curvature, pulls = (
            2 * self.archetypes @ self.archetypes.T,
            2 * columns.ideal_scores(targets) @ self.archetypes.T,
        )
        free = Regularizer("None", 0.0).minimize(curvature, pulls, np.zeros_like(pulls))
        return self.regularizer.minimize(curvature, pulls, self.regularizer.project(free))

    def reconstruct(self, features: Sequence[Feature], rows: Floats) -> Floats:
        columns, size = self.columns(features), block_rows(self.layout.width)
        starts = range(0, max(len(rows), 1), size)
        return np.concatenate([columns.imputed(rows[start : start + size] @ self.archetypes) for start in starts])

    def transform(self, kind: str, data: Dataset, options: Mapping[str, Any], threads: int) -> Frame:
        if kind == "representation":
            return numbered_frame("Arch", self.represent(data, threads))
        original = self.imputes_original if kind == "predict" else bool(options.get("reverse_transform"))
        if kind == "project_archetypes":
            return self._frame(data, self.reconstruct(data.features, np.eye(len(self.archetypes))), "", original)
        if kind in ("predict", "reconstruct_train"):
            return self._frame(data, self.predict(data, threads), "reconstr_", original)
        return super().transform(kind, data, options, threads)

    def metrics(self, data: Dataset, predictions: Floats, standard: Metrics | None) -> Metrics:
        gaps = predictions[:, data.numeric] - self.layout.design(data, 1).dense
        gaps = gaps / self.layout.scaling.factor if self.imputes_original else gaps
        levels = [(data.columns[at], predictions[:, at]) for at in data.categorical]
        values = {
            "numerr": float(np.nansum(gaps**2)),
            "numcnt": int(np.count_nonzero(~np.isnan(gaps))),
            "caterr": float(sum(np.count_nonzero((actual >= 0) & (actual != fitted)) for actual, fitted in levels)),
            "catcnt": int(sum(np.count_nonzero(actual >= 0) for actual, _ in levels)),
        }
        return Metrics("GLRM", values | {"nobs": data.rows})

    def is_sound(self, features: Sequence[Feature], classes: int) -> bool:
        return (
            self.layout.is_sound(features)
            and self.archetypes.shape[1:] == (self.layout.width,)
            and len(self.losses) == len(features)
            and all(self.losses[at] in NUMBER_LOSSES for at, feature in enumerate(features) if feature.levels is None)
            and all(
                self.losses[each.source] in LEVEL_LOSSES + (BINARY_LOSSES if each.width == 1 else ()) and each.width
                for each in self.layout.factors
            )
            and self.regularizer.name in REGULARIZERS
            and self.period > 0
        )

    def _solve_rows(self, columns: Columns, targets: Floats) -> Floats:
        """Proximal steps, with a step size for each row, so that no row's result depends on the others."""
        curvature = 2 * self.archetypes @ self.archetypes.T
        rows = self.first_rows(columns, targets)
        losses, slopes = columns.terms(rows @ self.archetypes, targets)
        losses, gradients = losses + self.regularizer.values(rows), slopes @ self.archetypes.T
        # Rows with the same step share a curvature, so steps are powers of 2.
        powers, open_rows = np.zeros(len(rows), int), np.arange(len(rows))
        for _ in range(_MOST_ITERATIONS):
            trial, own = rows[open_rows], powers[open_rows]
            for power in np.unique(own):
                alike, scaled = own == power, curvature / 2.0**power
                pulls = trial[alike] @ scaled - gradients[open_rows[alike]]
                trial[alike] = self.regularizer.minimize(scaled, pulls, trial[alike])
            reached, slopes = columns.terms(trial @ self.archetypes, targets[open_rows])
            gains = losses[open_rows] - (reached := reached + self.regularizer.values(trial))
            better, kept = gains > 0, open_rows[gains > 0]
            rows[kept], losses[kept], gradients[kept] = (
                trial[better],
                reached[better],
                slopes[better] @ self.archetypes.T,
            )
            powers[open_rows] += np.where(better, 1, -2)
            settled = (abs(gains) <= SETTLED * losses[open_rows]) & (own <= 0)
            if not len(open_rows := open_rows[~settled & (2.0 ** powers[open_rows] > _LEAST_STEP)]):
                break
        return rows

    def _frame(self, data: Dataset, cells: Floats, prefix: str, original: bool) -> Frame:
        if original:
            cells[:, data.numeric] = cells[:, data.numeric] / self.layout.scaling.factor + self.layout.scaling.shift
        return Frame.of(
            {
                prefix + each.name: Column.of_codes(values.astype(np.int32), each.levels)
                if each.levels
                else Column.of_numbers(values)
                for each, values in zip(data.features, cells.T)
            }
        )
