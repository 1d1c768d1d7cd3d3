"""Full log-likelihoods of GLM's families for numbers. A weight scales the precision where there is a dispersion."""

import math

import numpy as np
from scipy.special import gammaln

from h2olite_backend.core.arrays import Floats
from h2olite_backend.distributions.families import GlmFamily
from h2olite_backend.distributions.links import bounded_log

_MOST_SERIES_TERMS = 2000


def log_likelihood(
    family: GlmFamily, actual: Floats, mean: Floats, weights: Floats, dispersion: float, series_floor: float
) -> float:
    """`series_floor` is the share of its largest term at which the Tweedie series is cut off."""
    # Each density is the one at a perfect fit, less half the scaled deviance.
    half_deviance = family.deviance(actual, mean) / 2
    if family.power in (None, 1):
        return float(weights @ (_perfect_count(family, actual) - half_deviance))
    scale = dispersion / weights
    if family.power == 0:
        perfect = -np.log(2 * np.pi * scale) / 2
    elif family.power == 2:
        perfect = -np.log(scale) / scale - 1 / scale - gammaln(1 / scale) - np.log(actual)
    else:
        perfect, positive = np.zeros_like(actual), actual > 0
        perfect[positive] = _perfect_tweedie(actual[positive], scale[positive], family.shape, series_floor)
    return float((perfect - half_deviance / scale).sum())


def _perfect_count(family: GlmFamily, actual: Floats) -> Floats:
    common = actual * bounded_log(actual) - gammaln(actual + 1)
    # Below this theta the log-gamma terms cancel to noise, and the distribution is Poisson to as many digits.
    if family.power == 1 or family.shape < 1e-8:
        return common - actual
    size = 1 / family.shape
    rising = gammaln(actual + size) - gammaln(size) - actual * math.log(size)
    return common + rising - (actual + size) * np.log1p(actual / size)


def _perfect_tweedie(actual: Floats, scale: Floats, power: float, floor: float) -> Floats:
    """Dunn and Smyth's series over the number of gamma summands, outwards from its largest term."""
    shape = (2 - power) / (power - 1)
    rate = shape * np.log(actual / (power - 1)) - (1 + shape) * np.log(scale) - math.log(2 - power)
    peak = np.maximum(np.round(actual ** (2 - power) / (scale * (2 - power))), 1)
    # The terms form a bell; where it is many terms wide, every few of them sum to the same.
    stride = np.maximum(np.floor(np.sqrt(peak / (1 + shape)) / 4), 1)

    def log_term(count: Floats) -> Floats:
        return count * rate - gammaln(count + 1) - gammaln(count * shape)

    largest, series = log_term(peak), np.ones_like(actual)
    for direction in (1, -1):
        for distance in range(1, _MOST_SERIES_TERMS):
            count = peak + direction * distance * stride
            term = np.where(count >= 1, np.exp(log_term(np.maximum(count, 1)) - largest), 0)
            series += term
            if term.max(initial=0) < floor:
                break
    exponent = actual ** (2 - power) / ((1 - power) * (2 - power) * scale)
    return largest + np.log(series * stride / actual) + exponent
