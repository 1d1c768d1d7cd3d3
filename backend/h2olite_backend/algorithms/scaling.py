"""Numeric predictors as one standardised row-major matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from h2olite_backend.algorithms import scaling_kernels
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.threads import over_ranges

# Columns of any type pass through a float64 tile, so each kernel needs one signature.
_TILE_COLUMNS, _TILE_ROWS = 16, 16_384
_CELLS_PER_THREAD = 100_000


@dataclass(frozen=True)
class Scaling:
    """Per numeric predictor: a missing value becomes `fill`, then each is `(value - shift) * factor`."""

    fill: Floats
    shift: Floats
    factor: Floats

    @classmethod
    def fit(cls, data: Dataset, standardize: bool, threads: int) -> "Scaling":
        """Fill with the weighted mean and, if asked, bring each column to mean 0 and deviation 1."""
        mean, deviation = moments([data.columns[position] for position in data.numeric], data.weights, threads)
        if not standardize:
            return cls(mean, np.zeros_like(mean), np.ones_like(mean))
        return cls(mean, mean, 1 / np.where(deviation > 0, deviation, 1))

    def fits(self, count: int) -> bool:
        return self.fill.shape == self.shift.shape == self.factor.shape == (count,)

    def apply(self, data: Dataset, out: Array[Any], threads: int) -> Array[Any]:
        """Write the numeric predictors into the first columns of `out`, a float32 or float64 matrix."""
        write = scaling_kernels.write_singles if out.dtype == np.float32 else scaling_kernels.write_doubles

        def write_tile(tile: Floats, first: int, last: int, start: int, stop: int) -> None:
            write(tile, self.fill[first:last], self.shift[first:last], self.factor[first:last], out[start:stop], first)

        _over_tiles([data.columns[position] for position in data.numeric], write_tile, threads)
        return out


def moments(columns: Sequence[Array[Any]], weights: Floats | None, threads: int) -> tuple[Floats, Floats]:
    """Each column's weighted mean and sample deviation over its finite values; 0 where there are too few."""
    ones = np.ones(_TILE_ROWS)
    parts: dict[int, Floats] = {}

    def add_tile(tile: Floats, first: int, last: int, start: int, stop: int) -> None:
        part = parts.setdefault(start, np.zeros((len(columns), 4)))
        scaling_kernels.moments(
            tile, ones[: stop - start] if weights is None else weights[start:stop], part[first:last]
        )

    _over_tiles(columns, add_tile, threads)
    if not parts:
        return np.zeros(len(columns)), np.zeros(len(columns))
    counts, totals, means, squares = np.stack([parts[start] for start in sorted(parts)]).T
    count, total = counts.sum(axis=1), np.maximum(totals.sum(axis=1), np.finfo(float).tiny)
    mean = (totals * means).sum(axis=1) / total
    spread = (squares + totals * (means - mean[:, None]) ** 2).sum(axis=1)
    deviation = np.sqrt(spread / total * count / np.maximum(count - 1, 1))
    deviation[deviation <= 1e-14 * np.abs(mean)] = 0  # a constant column's is rounding error
    return mean, deviation


def _over_tiles(
    columns: Sequence[Array[Any]], work: Callable[[Floats, int, int, int, int], None], threads: int
) -> None:
    rows = len(columns[0]) if columns else 0

    def run(first_band: int, last_band: int) -> None:
        tile = np.empty((_TILE_COLUMNS, min(rows, _TILE_ROWS)))
        for start in range(first_band * _TILE_ROWS, last_band * _TILE_ROWS, _TILE_ROWS):
            stop = min(start + _TILE_ROWS, rows)
            for first in range(0, len(columns), _TILE_COLUMNS):
                group = columns[first : first + _TILE_COLUMNS]
                for line, column in enumerate(group):
                    tile[line, : stop - start] = column[start:stop]
                work(tile, first, first + len(group), start, stop)

    over_ranges(run, -(-rows // _TILE_ROWS), threads if rows * len(columns) > _CELLS_PER_THREAD else 1, grain=1)
