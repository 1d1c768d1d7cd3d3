"""How a dataset's columns become those of a design."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from h2olite_backend.algorithms.dataset import Dataset, Feature, largest_factors_first, level_totals
from h2olite_backend.algorithms.design.matrix import Design, block_rows
from h2olite_backend.algorithms.scaling import Scaling, moments
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.threads import over_items, over_ranges

_BLOCKS_AT_ONCE = 4


@dataclass(frozen=True)
class Factor:
    """A categorical predictor's columns."""

    source: int  # its position among the features
    first: int  # the first level with a column: 0 or 1
    width: int
    fill: int  # the level that stands in for a missing one, or -1 for none


@dataclass(frozen=True)
class Layout:
    """The factors' columns, then one for each numeric predictor."""

    factors: tuple[Factor, ...]
    scaling: Scaling

    @classmethod
    def fit(cls, data: Dataset, transform: str, all_levels: bool, threads: int) -> "Layout":
        """Missing cells will take the mean or the commonest level. `transform` is as in PCA's parameter."""
        columns = [data.columns[position] for position in data.numeric]
        mean, spread = moments(columns, data.weights, threads)
        if transform == "NORMALIZE":
            spread = np.array([np.fmax.reduce(each) - float(np.fmin.reduce(each)) for each in columns])
        shift = mean if transform in ("STANDARDIZE", "NORMALIZE", "DEMEAN") else np.zeros_like(mean)
        scaled = (spread > 0) & (transform not in ("NONE", "DEMEAN"))
        order, first = largest_factors_first(data), int(not all_levels)

        def factor(at: int) -> Factor:
            counts = level_totals(data, order[at])
            return Factor(order[at], first, max(len(counts) - first, 0), int(counts.argmax()) if len(counts) else -1)

        factors = over_items(factor, len(order), threads if data.rows > 100_000 else 1)
        return cls(tuple(factors), Scaling(mean, shift, 1 / np.where(scaled, spread, 1)))

    @property
    def sparse_width(self) -> int:
        return sum(factor.width for factor in self.factors)

    @property
    def width(self) -> int:
        return self.sparse_width + len(self.scaling.fill)

    @property
    def spans(self) -> list[slice]:
        """Each factor's columns."""
        ends = itertools.accumulate(factor.width for factor in self.factors)
        return [slice(end - factor.width, end) for factor, end in zip(self.factors, ends)]

    def keeping_missing(self) -> "Layout":
        """A missing number stays NaN, and a missing level has no column."""
        factors = tuple(replace(factor, fill=-1) for factor in self.factors)
        return Layout(factors, replace(self.scaling, fill=np.full_like(self.scaling.fill, np.nan)))

    def with_all_levels(self) -> "Layout":
        return replace(self, factors=tuple(replace(one, first=0, width=one.first + one.width) for one in self.factors))

    def names(self, features: Sequence[Feature]) -> list[str]:
        levels = [
            f"{features[factor.source].name}.{level}"
            for factor in self.factors
            for level in (features[factor.source].levels or ())[factor.first :]
        ]
        return levels + [feature.name for feature in features if feature.levels is None]

    def is_sound(self, features: Sequence[Feature]) -> bool:
        sizes = {at: len(feature.levels) for at, feature in enumerate(features) if feature.levels is not None}
        return (
            sorted(factor.source for factor in self.factors) == list(sizes)
            and self.scaling.fits(len(features) - len(sizes))
            and all(
                each.first in (0, 1)
                and each.width == max(sizes[each.source] - each.first, 0)
                and -1 <= each.fill < sizes[each.source]
                for each in self.factors
            )
        )

    def design(self, data: Dataset, threads: int, constant: bool = False) -> Design:
        """With `constant`, a last column of ones."""
        dense = np.empty((data.rows, len(self.scaling.fill) + constant))
        self.scaling.apply(data, dense, threads)
        positions, spare = np.empty((data.rows, len(self.factors)), np.uint32), self.sparse_width
        tables = []
        for factor, span in zip(self.factors, self.spans):
            # By level, and last for the code -1.
            table = np.full(factor.first + factor.width + 1, spare, np.uint32)
            table[factor.first : -1] = np.arange(span.start, span.stop)
            table[-1] = table[factor.fill]
            tables.append(table)
        size = block_rows(len(self.factors))

        def write(first: int, last: int) -> None:
            for start in range(first, last, size):
                rows = slice(start, min(start + size, last))
                for column, (factor, table) in enumerate(zip(self.factors, tables)):
                    positions[rows, column] = table.take(data.columns[factor.source][rows])
                dense[rows, len(self.scaling.fill) :] = 1

        over_ranges(write, data.rows, threads, size)
        return Design(positions, np.empty((data.rows, 0)), dense, spare, threads)


def by_blocks(data: Dataset, outputs: int, threads: int, work: Callable[[Dataset], Floats]) -> Floats:
    """Stack `work` over blocks of rows, so that scoring never holds a design of the whole frame."""
    size = _BLOCKS_AT_ONCE * block_rows(len(data.features) + outputs)
    if data.rows <= size:
        return work(data)
    out = np.empty((data.rows, outputs))

    def fill(block: int) -> None:
        rows = slice(block * size, (block + 1) * size)
        out[rows] = work(data.take(rows))

    over_items(fill, -(-data.rows // size), threads)
    return out
