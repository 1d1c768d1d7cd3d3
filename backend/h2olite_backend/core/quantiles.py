"""Where quantiles lie, by R's type 7."""

from collections.abc import Sequence

import numpy as np

from h2olite_backend.core.arrays import Floats


def neighbours(values: Floats, weights: Floats | None, probabilities: Sequence[float]) -> tuple[Floats, Floats, Floats]:
    """The values below and above each quantile, and how far it lies from the first to the second.

    A row of weight 2 counts twice. Weights that average below 1 are scaled up, or the rows would count as fewer.
    """
    if weights is None:
        return sorted_neighbours(np.sort(values), probabilities)
    order = np.argsort(values)
    ends = np.cumsum(weights[order] / min(1, weights.mean()))
    ranks = np.array(probabilities, dtype=float) * (ends[-1] - 1)
    places = np.floor(ends + 1e-9).searchsorted([np.floor(ranks), np.ceil(ranks)], side="right")
    low, high = values[order[np.minimum(places, len(order) - 1)]]
    return low, high, ranks % 1


def sorted_neighbours(ordered: Floats, probabilities: Sequence[float]) -> tuple[Floats, Floats, Floats]:
    ranks = np.array(probabilities, dtype=float) * (len(ordered) - 1)
    return ordered[np.floor(ranks).astype(int)], ordered[np.ceil(ranks).astype(int)], ranks % 1
