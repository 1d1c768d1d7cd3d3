"""Column statistics, computed when first asked for and kept as long as the column."""

import math
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from h2olite_backend.core.quantiles import sorted_neighbours
from h2olite_backend.frames.frame import Column

EXTREMES = 5
PERCENTILES = (0.001, 0.01, 0.1, 0.2, 0.25, 0.3, 1 / 3, 0.4, 0.5, 0.6, 2 / 3, 0.7, 0.75, 0.8, 0.9, 0.99, 0.999)
_BINS = 1000
_MAX_LEVEL_BINS = 10_000


@dataclass(frozen=True)
class Summary:
    """Statistics of a column's values, codes or milliseconds. `mins` and `maxs` leave out infinities."""

    missing: int
    zeros: int = 0
    positive_infinities: int = 0
    negative_infinities: int = 0
    mins: tuple[float, ...] = (math.nan,) * EXTREMES
    maxs: tuple[float, ...] = (math.nan,) * EXTREMES
    mean: float = math.nan
    sigma: float = math.nan


@dataclass(frozen=True)
class Distribution:
    """Counts in equal bins, and the values at `PERCENTILES`."""

    base: float
    stride: float
    counts: list[int]
    percentiles: list[float]


_summaries: WeakKeyDictionary[Column, Summary] = WeakKeyDictionary()


def summarize(column: Column) -> Summary:
    if (summary := _summaries.get(column)) is None:
        summary = _summaries[column] = _summarize(column)
    return summary


def distribution(column: Column) -> Distribution | None:
    """None for a column without numbers."""
    summary = summarize(column)
    low, high = summary.mins[0], summary.maxs[0]
    if math.isnan(low):
        return None
    values = np.sort(_present(column).astype(np.float64))
    values = values[summary.negative_infinities : len(values) - summary.positive_infinities]
    if column.kind == "enum" and len(column.levels) <= _MAX_LEVEL_BINS:
        low, stride, bins = 0.0, 1.0, len(column.levels)
    elif low == high or (column.type != "real" and high - low < _BINS):
        stride, bins = 1.0, int(high - low) + 1
    else:
        stride, bins = high / _BINS - low / _BINS, _BINS
    counts = np.diff(values.searchsorted(low + stride * np.arange(1, bins)), prepend=0, append=len(values))
    below, above, shares = sorted_neighbours(values, PERCENTILES)
    return Distribution(low, stride, counts.tolist(), (below + (above - below) * shares).tolist())


def _present(column: Column) -> NDArray[Any]:
    return (column.values.drop_nulls() if column.values.has_nulls() else column.values).to_numpy()


def _summarize(column: Column) -> Summary:
    missing = column.values.null_count()
    if column.kind in ("string", "uuid") or missing == len(column):
        return Summary(missing)
    values = finite = _present(column)
    with np.errstate(all="ignore"):
        mean = float(values.sum(dtype=np.float64)) / len(values)
    positive = negative = 0
    if not math.isfinite(mean):
        finite = values[np.isfinite(values)]
        positive, negative = int((values == math.inf).sum()), int((values == -math.inf).sum())
    sigma = column.values.std() if len(values) > 1 else 0.0
    if len(column.levels) > 2:  # only a two-level factor has a meaningful mean
        mean = sigma = math.nan
    mins, maxs = _extremes(finite)
    zeros = int(np.count_nonzero(values == 0))
    return Summary(missing, zeros, positive, negative, mins, maxs, mean, sigma)  # type: ignore[arg-type]


def _extremes(values: NDArray[Any]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    # Few values lie beyond the extremes of a sample, so only those need sorting.
    ordered = np.sort(values[:: len(values) // 4096 + 1])
    least, greatest = ordered[:EXTREMES], ordered[-EXTREMES:]
    if len(ordered) < len(values):
        least = np.sort(np.append(values[values < least[-1]], least[-1].repeat(EXTREMES)))[:EXTREMES]
        greatest = np.sort(np.append(values[values > greatest[0]], greatest[0].repeat(EXTREMES)))[-EXTREMES:]
    padding = (math.nan,) * (EXTREMES - len(least))
    return (*map(float, least), *padding), (*map(float, greatest[::-1]), *padding)
