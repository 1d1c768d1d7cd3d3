"""The values of the `distribution` parameter: each one's link and deviance."""

import enum
from dataclasses import dataclass

import numpy as np

from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.quantiles import neighbours
from h2olite_backend.distributions.links import IDENTITY, LOG, LOGIT, Link, bounded_log


class Family(enum.IntEnum):
    """Kernels branch on these numbers."""

    gaussian = 0
    bernoulli = 1
    quasibinomial = 2
    multinomial = 3
    poisson = 4
    gamma = 5
    tweedie = 6
    laplace = 7
    quantile = 8
    huber = 9


_LINKS = {"bernoulli": LOGIT, "quasibinomial": LOGIT, "multinomial": LOG, "poisson": LOG, "gamma": LOG, "tweedie": LOG}
_SHAPE_PARAMETERS = {"tweedie": "tweedie_power", "quantile": "quantile_alpha", "huber": "huber_alpha"}
DEFAULT_SHAPES = {"tweedie_power": 1.5, "quantile_alpha": 0.5, "huber_alpha": 0.9}


@dataclass(frozen=True)
class Distribution:
    name: str = "gaussian"
    shape: float = 0.0  # tweedie_power, quantile_alpha or huber_alpha

    @classmethod
    def of(cls, parameters: Values) -> "Distribution":
        """From a model's parameters, once AUTO is settled. An algorithm that has none is gaussian."""
        name = parameters.get("distribution", "gaussian")
        shape = _SHAPE_PARAMETERS.get(name)  # a forest has no parameter for it
        return cls(name, parameters.get(shape, DEFAULT_SHAPES[shape]) if shape else 0.0)

    @property
    def family(self) -> Family:
        return Family[self.name]

    @property
    def link(self) -> Link:
        return _LINKS.get(self.name, IDENTITY)

    def huber_delta(self, residuals: Floats, weights: Floats | None = None) -> float:
        """The size of residual at which the Huber loss turns from squared to linear."""
        return weighted_quantile(np.abs(residuals), weights, self.shape)

    def deviance(self, actual: Floats, mean: Floats, weights: Floats | None = None) -> Floats:
        """Each row's unweighted deviance; `weights` only set Huber's delta."""
        residual = actual - mean
        match self.name:
            case "bernoulli" | "quasibinomial":
                return -2 * (actual * bounded_log(mean) + (1 - actual) * bounded_log(1 - mean))
            case "poisson":
                return 2 * (actual * (bounded_log(actual) - bounded_log(mean)) - residual)
            case "gamma":
                return 2 * (bounded_log(mean) - bounded_log(actual) + actual / np.exp(bounded_log(mean)) - 1)
            case "tweedie":
                low, high, floored = 1 - self.shape, 2 - self.shape, np.exp(bounded_log(mean))
                return 2 * (actual**high / (low * high) - actual * floored**low / low + floored**high / high)
            case "laplace":
                return np.abs(residual)
            case "quantile":
                return residual * np.where(residual > 0, self.shape, self.shape - 1)
            case "huber":
                size, delta = np.abs(residual), self.huber_delta(residual, weights)
                return np.where(size <= delta, size * size, (2 * size - delta) * delta)
        return residual * residual


def weighted_quantile(values: Floats, weights: Floats | None, probability: float) -> float:
    if weights is None:
        return float(np.quantile(values, probability))  # which need not sort
    (low,), (high,), (share,) = neighbours(values, weights, [probability])
    return float(low + (high - low) * share)
