"""A fitted GLM: predictions and metrics."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from h2olite_backend.algorithms.contract import Learned
from h2olite_backend.algorithms.dataset import Dataset, Feature
from h2olite_backend.algorithms.design.layout import by_blocks
from h2olite_backend.algorithms.design.matrix import Design, block_rows
from h2olite_backend.algorithms.glm.terms import Terms
from h2olite_backend.core.arrays import Floats
from h2olite_backend.distributions.families import GlmFamily
from h2olite_backend.distributions.links import bounded_log, cumulative_logit, softmax
from h2olite_backend.frames.frame import Column
from h2olite_backend.metrics.result import Metrics


@dataclass(frozen=True)
class Step:
    """The fit at one alpha and lambda. Deviances are per unit of weight."""

    alpha: float
    strength: float
    coefficients: Floats
    train_deviance: float
    valid_deviance: float | None = None
    # Standard errors, z values and p-values: a line each, with a number per coefficient.
    tests: Floats | None = None


@dataclass(frozen=True)
class Agreement:
    """What the folds of a cross-validation found together, for each alpha and lambda."""

    alphas: Floats
    strengths: Floats
    deviances: Floats
    errors: Floats

    @property
    def best(self) -> int:
        return int(np.nan_to_num(self.deviances, nan=np.inf).argmin())

    @property
    def lambda_1se(self) -> float:
        """The strongest penalty that does within one standard error of the best."""
        near = (self.alphas == self.alphas[self.best]) & (self.deviances <= (self.deviances + self.errors)[self.best])
        return float(self.strengths[near].max(initial=self.strengths[self.best]))


@dataclass(frozen=True)
class Glm(Learned):
    family: GlmFamily
    terms: Terms
    # Standardised, with a row per column of `terms`, and a column per class if there are three or more. An ordinal
    # model's columns differ only in the intercept, and the last is 0.
    coefficients: Floats
    null_intercepts: Floats
    skips_missing: bool
    has_intercept: bool
    class_values: Floats | None = None  # quasibinomial: the number that each class stands for
    dispersion: float = 1.0
    series_floor: float | None = None  # tweedie_epsilon, if the log-likelihood is wanted
    covariance_root: Floats | None = None  # times its transpose, the coefficients' covariance
    path: tuple[Step, ...] = ()
    null_deviances: tuple[float, float | None] = (math.nan, None)  # of the training and validation rows
    agreement: Agreement | None = None

    @property
    def original(self) -> Floats:
        """The coefficients of the predictors as given."""
        return self.terms.original(self.coefficients)

    @property
    def active(self) -> int:
        """The number of non-zero coefficients besides intercepts."""
        return int(np.count_nonzero(self.scoring_coefficients[:-1]))

    @property
    def scoring_coefficients(self) -> Floats:
        """Those that make the scores."""
        return self.coefficients[:, :1] if self.family.name == "ordinal" else self.coefficients

    def predict(self, data: Dataset, threads: int) -> Floats:
        def predict_block(block: Dataset) -> Floats:
            predictions = self.predict_design(self.terms.design(block, 1), block.offset)
            if self.skips_missing:
                predictions[~block.complete()] = np.nan
            return predictions

        return by_blocks(data, self._outputs, threads, predict_block)

    def predict_design(self, design: Design, offset: Floats | None) -> Floats:
        out = np.empty((design.rows, self._outputs))

        def fill(blocks: Iterator[tuple[slice, Design]]) -> None:
            for rows, block in blocks:
                out[rows] = self.from_scores(
                    block.times(self.scoring_coefficients), None if offset is None else offset[rows]
                )

        design.on_threads(fill, self._outputs)
        return out

    def from_scores(self, scores: Floats, offset: Floats | None) -> Floats:
        scores = scores if offset is None else scores + offset[:, None]
        if self.family.name == "multinomial":
            return softmax(scores)
        if self.family.name == "ordinal":
            return cumulative_logit(scores[:, 0], self.coefficients[-1, :-1] - self.coefficients[-1, 0])
        with np.errstate(all="ignore"):
            mean = self.family.link.mean(scores)
        return np.hstack([1 - mean, mean]) if self._is_binary else mean

    def actual(self, data: Dataset) -> Floats:
        return data.y if self.class_values is None else self.class_values[data.y.astype(np.intp)]

    def deviance(self, data: Dataset, predictions: Floats) -> float:
        """`predictions` may be one row that holds for all."""
        actual, size, total = self.actual(data), block_rows(1), 0.0
        for start in range(0, data.rows, size):
            rows = slice(start, start + size)
            part = predictions if len(predictions) == 1 else predictions[rows]
            if part.shape[1] > 2:
                deviances = -2 * bounded_log(np.take_along_axis(part, actual[rows, None].astype(np.intp), axis=1)[:, 0])
            else:
                with np.errstate(all="ignore"):
                    deviances = self.family.deviance(actual[rows], part[:, -1])
            total += float(deviances.sum() if data.weights is None else deviances @ data.weights[rows])
        return total

    def null_deviance(self, data: Dataset) -> float:
        null = replace(self, coefficients=self.null_intercepts[None, :])
        return self.deviance(data, null.from_scores(null.scoring_coefficients, data.offset))

    def metrics(self, data: Dataset, predictions: Floats, standard: Metrics | None) -> Metrics:
        assert standard is not None
        deviance, ordinal = self.deviance(data, predictions), self.family.name == "ordinal"
        rank = self.active + self.has_intercept * (self.coefficients.shape[1] - ordinal)
        values = standard.values | {
            "residual_deviance": deviance,
            "null_deviance": self.null_deviance(data),
            "null_degrees_of_freedom": data.rows - self.has_intercept,
            "residual_degrees_of_freedom": data.rows - rank,
        }
        if data.rows:
            values |= self._information(data, predictions, deviance, rank)
        if data.rows and standard.kind == "Regression":
            values["mean_residual_deviance"] = deviance / data.total_weight
        return replace(standard, kind=f"{'Ordinal' if ordinal else standard.kind}GLM", values=values)

    def extra_columns(self, data: Dataset, predictions: Floats) -> dict[str, Column]:
        columns = {}
        if self.family.name == "fractionalbinomial":
            columns = {"p0": Column.of_numbers(1 - predictions[:, 0]), "p1": Column.of_numbers(predictions[:, 0])}
        if (root := self.covariance_root) is not None:
            errors = by_blocks(
                data, 1, 1, lambda block: np.linalg.norm(self.terms.design(block, 1).times(root), axis=1, keepdims=True)
            )
            columns["StdErr"] = Column.of_numbers(np.where(np.isnan(predictions[:, 0]), np.nan, errors[:, 0]))
        return columns

    def awaits_other_folds(self) -> bool:
        return len(self.path) > 1 and self.agreement is None

    def is_sound(self, features: Sequence[Feature], classes: int) -> bool:
        several = self.family.name in ("multinomial", "ordinal")
        shape = (self.terms.width, classes if several else 1)
        root = self.covariance_root
        return (
            self.terms.is_sound(features)
            and (classes > 2 if several else classes == 2 * self._is_binary)
            and all(each.shape == shape for each in (self.coefficients, *(step.coefficients for step in self.path)))
            and self.null_intercepts.shape == shape[1:]
            and (self.class_values is None or self.class_values.shape == (classes,))
            and (root is None or (root.ndim == 2 and len(root) == shape[0]))
        )

    @property
    def _outputs(self) -> int:
        return 2 if self._is_binary else int(self.coefficients.shape[1])

    @property
    def _is_binary(self) -> bool:
        return self.family.name in ("binomial", "quasibinomial")

    def _information(self, data: Dataset, predictions: Floats, deviance: float, rank: int) -> dict[str, float]:
        """The AIC, which H2O leaves out for some families unless the log-likelihood is wanted too."""
        family, wanted = self.family, self.series_floor is not None
        if family.name == "gaussian" and not wanted:
            spread = math.log(2 * math.pi * deviance / data.rows) if deviance else -math.inf
            return {"AIC": data.rows * (spread + 1) + 2 * (rank + 1)}
        if family.is_logistic or (wanted and predictions.shape[1] > 2):
            likelihood = -deviance / 2
        elif wanted or family.name in ("poisson", "negativebinomial"):
            from h2olite_backend.distributions.densities import log_likelihood  # loads scipy.special

            weights = np.ones(data.rows) if data.weights is None else data.weights
            mean = predictions[:, 0]
            likelihood = log_likelihood(family, data.y, mean, weights, self.dispersion, self.series_floor or 0.0)
        else:
            return {}
        count = rank + (wanted and family.has_dispersion and predictions.shape[1] == 1)
        return {"AIC": 2 * (count - likelihood)} | ({"loglikelihood": likelihood} if wanted else {})
