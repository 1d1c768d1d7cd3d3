"""Fitting and scoring Naive Bayes, a column at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from h2olite_backend.algorithms.contract import Fitted, Learned, Run
from h2olite_backend.algorithms.dataset import Dataset, Feature, largest_factors_first
from h2olite_backend.algorithms.design.matrix import require_finite
from h2olite_backend.algorithms.naivebayes import kernels
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.table import Table
from h2olite_backend.core.threads import over_items

_BLOCK_CELLS = 65_536
_ROWS_FOR_THREADS = 20_000
# H2O takes the exponential first, so a density this far below its peak is 0 there, and is floored.
_UNDERFLOW = math.log(math.ulp(0.0))


@dataclass(frozen=True)
class NaiveBayes(Learned):
    priors: Floats
    # Per predictor, a row per class: each level's probability, or else the mean and deviation.
    conditionals: tuple[Floats, ...]
    min_sdev: float
    eps_sdev: float
    min_prob: float
    eps_prob: float

    def predict(self, data: Dataset, threads: int) -> Floats:
        classes, numeric, floor = len(self.priors), data.numeric, math.log(self.min_prob)
        normals = self._normals(np.array([self.conditionals[at] for at in numeric]).reshape(-1, classes, 2))
        # The last column is for the code -1.
        by_level = {
            at: np.pad(np.log(np.where(table > self.eps_prob, table, self.min_prob)), ((0, 0), (0, 1)))
            for at, table in ((at, self.conditionals[at]) for at in data.categorical)
        }
        with np.errstate(divide="ignore"):
            log_priors = np.log(self.priors)[:, None]
        out, size = np.empty((data.rows, classes)), max(_BLOCK_CELLS // classes, 1024)

        def predict_block(block: int) -> None:
            rows = slice(block * size, min((block + 1) * size, data.rows))
            scores = np.repeat(log_priors, rows.stop - rows.start, axis=1)
            for at, normal in zip(numeric, normals):
                kernels.add_log_densities(data.columns[at][rows].astype(np.float64, copy=False), normal, floor, scores)
            for at, table in by_level.items():
                scores += table.take(data.columns[at][rows], axis=1)
            scores -= scores.max(axis=0)
            np.exp(scores, out=scores)
            scores /= scores.sum(axis=0)
            out[rows] = scores.T

        over_items(predict_block, -(-data.rows // size), threads)
        return out

    def is_sound(self, features: Sequence[Feature], classes: int) -> bool:
        shapes = [(classes, 2 if feature.levels is None else len(feature.levels)) for feature in features]
        return classes > 1 and self.priors.shape == (classes,) and [each.shape for each in self.conditionals] == shapes

    def _normals(self, moments: Floats) -> Floats:
        """Per numeric predictor, what `kernels.add_log_densities` takes. A class with too few rows is N(0, 1)."""
        mean, deviation = np.nan_to_num(moments[..., 0]), np.nan_to_num(moments[..., 1], nan=1.0)
        deviation[moments[..., 1] <= self.eps_sdev] = self.min_sdev
        peak = -np.log(deviation * math.sqrt(2 * math.pi))
        least = np.maximum(peak + _UNDERFLOW, math.log(self.eps_prob) if self.eps_prob else -np.inf)
        return np.stack([mean, 0.5 / deviation**2, peak, least], axis=2)


LEARNED = NaiveBayes


def fit(run: Run) -> Fitted:
    data, classes, laplace = run.train, run.problem.classes or (), run.parameters["laplace"]
    complete = data.complete()
    if not complete.any():
        raise InvalidInput(
            "Every training row has a missing predictor; impute them, or leave out the emptiest columns."
        )
    # Incomplete rows go to a spare class, which saves copying the others.
    labels = np.where(complete, data.y.astype(np.uint16), np.uint16(len(classes)))
    counts, first = np.bincount(labels, minlength=len(classes) + 1)[:-1, None], int(complete.argmax())

    def conditional(at: int) -> Floats:
        column, levels = data.columns[at], data.features[at].levels
        with np.errstate(divide="ignore", invalid="ignore"):
            if levels is None:
                return _moments(column.astype(np.float64, copy=False), labels, float(column[first]), counts)
            cells = np.multiply(labels, len(levels), dtype=np.intp) + np.maximum(column, 0)
            joint = np.bincount(cells, minlength=(len(classes) + 1) * len(levels)).reshape(-1, len(levels))
            return (joint[:-1] + laplace) / (counts + laplace * len(levels))

    conditionals = over_items(conditional, len(data.columns), run.threads if data.rows > _ROWS_FOR_THREADS else 1)
    priors = (counts[:, 0] + laplace) / (counts.sum() + laplace * len(classes))
    floors = (run.parameters[name] for name in ("min_sdev", "eps_sdev", "min_prob", "eps_prob"))
    summary = {
        "Number of Response Levels": len(classes),
        "Min Apriori Probability": priors.min(),
        "Max Apriori Probability": priors.max(),
    }
    tables = {
        "model_summary": Table.of_row("Model Summary", summary),
        "apriori": Table.of_row("A Priori Response Probabilities", dict(zip(classes, priors))),
    }
    for number, at in enumerate(largest_factors_first(data) + data.numeric):
        feature = data.features[at]
        columns = dict(zip(feature.levels or ("Mean", "Std_Dev"), conditionals[at].T))
        tables[f"pcond/{number}"] = Table.of(feature.name, {f"Y_by_{feature.name}": classes} | columns)
    return Fitted(NaiveBayes(priors, tuple(conditionals), *floors), tables, {"levels": list(classes)})


def _moments(column: Floats, labels: Array[np.uint16], shift: float, counts: Array[np.intp]) -> Floats:
    sums = np.zeros((len(counts) + 1, 2))
    kernels.add_moments(column, labels, shift, sums)
    require_finite(sums[:-1])
    mean = sums[:-1, :1] / counts
    spread = sums[:-1, 1:] - counts * mean**2
    # What is left of a class with one value is rounding error.
    spread[spread <= 1e-14 * sums[:-1, 1:]] = 0
    return np.hstack([mean + shift, np.sqrt(spread / (counts - 1))])
