"""GLM's columns: the predictors, their interactions and the intercept.

Fitting always sees standardised numbers, which keeps it well conditioned; `standardize` only changes the penalty.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from h2olite_backend.algorithms.dataset import Dataset, Feature, level_totals
from h2olite_backend.algorithms.design.layout import Layout
from h2olite_backend.algorithms.design.matrix import Design
from h2olite_backend.algorithms.glm.parameters import uses_all_levels
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.parameters import Values


@dataclass(frozen=True)
class Interaction:
    """Two features by position. Of a number and a factor, the number is `left`."""

    left: int
    right: int
    pairs: Array[np.int64] | None = None  # of two factors: the ascending codes, left * levels + right, with a column
    scales: Floats | None = None  # of a number and a factor: per column, one over its deviation


@dataclass(frozen=True)
class Terms:
    """Columns, in order: the factors' levels, slopes within levels, products, numbers, and ones."""

    layout: Layout  # over the features that `_joined` gives
    interactions: tuple[Interaction, ...]
    fills: Floats  # per feature: the number or level that an interaction takes for a missing cell
    first_level: int

    @classmethod
    def fit(cls, data: Dataset, parameters: Values, plugs: Dataset | None, centre: bool, threads: int) -> "Terms":
        transform, all_levels = "STANDARDIZE" if centre else "DESCALE", uses_all_levels(parameters)
        layout = _plugged(Layout.fit(data, transform, all_levels, threads), plugs)
        fills = np.zeros(len(data.features))
        fills[data.numeric] = layout.scaling.fill
        fills[[factor.source for factor in layout.factors]] = [factor.fill for factor in layout.factors]
        terms = cls(layout, (), fills, int(not all_levels))
        if not (pairs := _chosen_pairs(data.features, parameters)):
            return terms
        terms = replace(terms, interactions=tuple(terms._interaction(data, *pair) for pair in pairs))
        layout = Layout.fit(terms._joined(data), transform, all_levels, threads)
        return replace(terms, layout=_plugged(layout, None if plugs is None else terms._joined(plugs)))

    @property
    def width(self) -> int:
        return self.layout.width + sum(len(scales) for _, scales in self._slopes) + 1

    def names(self, features: Sequence[Feature]) -> list[str]:
        names, split = self.layout.names(self._joined_features(features)), self.layout.sparse_width
        slopes = [
            f"{features[each.left].name}_{features[each.right].name}.{level}"
            for each, _ in self._slopes
            for level in (features[each.right].levels or ())[self.first_level :]
        ]
        return [*names[:split], *slopes, *names[split:], "Intercept"]

    @property
    def scales(self) -> Floats:
        """Per column: what its values are multiplied by."""
        slopes = [scales for _, scales in self._slopes]
        return np.concatenate([np.ones(self.layout.sparse_width), *slopes, self.layout.scaling.factor, [1.0]])

    def original(self, standardized: Floats) -> Floats:
        """Coefficients, a row per column, for the predictors as given."""
        coefficients = standardized * self.scales[:, None]
        coefficients[-1] -= self._at_centre(coefficients)
        return coefficients

    def standardized(self, original: Floats) -> Floats:
        coefficients = original / self.scales[:, None]
        coefficients[-1] += self._at_centre(original)
        return coefficients

    def design(self, data: Dataset, threads: int) -> Design:
        design = self.layout.design(self._joined(data), threads, constant=True)
        if not self._slopes:
            return design
        start, spare = design.sparse_width, self.width - design.dense.shape[1]
        positions, slopes = [np.where(design.positions == start, spare, design.positions)], []
        for each, scales in self._slopes:
            column = np.maximum(self._filled(data, each.right) - self.first_level, -1).astype(np.intp)
            positions.append(np.where(column < 0, spare, start + column))
            slopes.append(self._filled(data, each.left) * np.append(scales, 0)[column])
            start += len(scales)
        stacked = np.ascontiguousarray(np.column_stack(positions), np.uint32)
        return Design(stacked, np.column_stack(slopes), design.dense, spare, threads)

    def is_sound(self, features: Sequence[Feature]) -> bool:
        sizes = [None if feature.levels is None else len(feature.levels) for feature in features]
        if self.first_level not in (0, 1) or self.fills.shape != (len(sizes),):
            return False
        if not all(size is None or -1 <= fill < size for size, fill in zip(sizes, self.fills)):
            return False
        for each in self.interactions:
            left, right = sizes[each.left], sizes[each.right]
            kinds = (each.pairs is not None, each.pairs is not None or each.scales is not None)
            if kinds != (left is not None, right is not None) or (left is not None and each.scales is not None):
                return False
            if each.scales is not None and each.scales.shape != (max((right or 0) - self.first_level, 0),):
                return False
            if each.pairs is not None and each.pairs.ndim != 1:
                return False
        return self.layout.is_sound(self._joined_features(features))

    @property
    def _slopes(self) -> list[tuple[Interaction, Floats]]:
        return [(each, each.scales) for each in self.interactions if each.scales is not None]

    def _at_centre(self, original: Floats) -> Floats:
        shift = self.layout.scaling.shift
        return shift @ original[-1 - len(shift) : -1]

    def _filled(self, data: Dataset, source: int) -> Floats:
        column = data.columns[source].astype(np.float64)
        column[np.isnan(column) if data.features[source].levels is None else column < 0] = self.fills[source]
        return column

    def _pair_codes(self, data: Dataset, left: int, right: int) -> Array[np.int64]:
        """-1 where either level has no column of its own."""
        lefts, rights = self._filled(data, left), self._filled(data, right)
        codes = lefts * len(data.features[right].levels or ()) + rights
        return np.where(np.minimum(lefts, rights) < self.first_level, -1, codes).astype(np.int64)

    def _interaction(self, data: Dataset, left: int, right: int) -> Interaction:
        if data.features[right].levels is None:
            return Interaction(left, right)
        if data.features[left].levels is not None:
            codes = np.unique(self._pair_codes(data, left, right))
            return Interaction(left, right, pairs=codes[codes >= 0])
        levels = replace(data, features=(data.features[right],), columns=(self._filled(data, right).astype(np.int32),))
        numbers, weight = self._filled(data, left), level_totals(levels, 0).sum()
        mean, square = (level_totals(levels, 0, numbers**power)[self.first_level :] / weight for power in (1, 2))
        variance = (square - mean**2) * data.rows / max(data.rows - 1, 1)
        return Interaction(left, right, scales=1 / np.sqrt(np.where(variance > 1e-14 * square, variance, 1)))

    def _joined_features(self, features: Sequence[Feature]) -> tuple[Feature, ...]:
        """Products, the features, and paired factors, whose first level is the pairs without a column."""
        products, paired = [], []
        for each in self.interactions:
            left, right = features[each.left], features[each.right]
            name, lefts, rights = f"{left.name}_{right.name}", left.levels or (), right.levels or ()
            if each.pairs is not None:
                levels = [f"{lefts[code // len(rights)]}_{rights[code % len(rights)]}" for code in each.pairs.tolist()]
                paired.append(Feature(name, ("",) * self.first_level + tuple(levels)))
            elif each.scales is None:
                products.append(Feature(name))
        return (*products, *features, *paired)

    def _joined(self, data: Dataset) -> Dataset:
        if not self.interactions:
            return data
        products, paired = [], []
        for each in self.interactions:
            if each.pairs is not None:
                codes = self._pair_codes(data, each.left, each.right)
                found = np.searchsorted(each.pairs, codes)
                known = np.append(each.pairs, -2)[found] == codes
                paired.append(np.where(known, found + self.first_level, self.first_level - 1).astype(np.int32))
            elif each.scales is None:
                products.append(self._filled(data, each.left) * self._filled(data, each.right))
        columns = (*products, *data.columns, *paired)
        return replace(data, features=self._joined_features(data.features), columns=columns)


def _chosen_pairs(features: Sequence[Feature], parameters: Values) -> list[tuple[int, int]]:
    positions = {feature.name: position for position, feature in enumerate(features)}
    asked = [*itertools.combinations(parameters["interactions"] or [], 2), *(parameters["interaction_pairs"] or [])]
    pairs: dict[frozenset[str], tuple[int, int]] = {}
    for names in asked:
        left, right = sorted((positions[name] for name in names), key=lambda at: features[at].levels is not None)
        pairs.setdefault(frozenset(names), (left, right))
    return list(pairs.values())


def _plugged(layout: Layout, plugs: Dataset | None) -> Layout:
    if plugs is None:
        return layout
    factors = tuple(replace(factor, fill=int(plugs.columns[factor.source][0])) for factor in layout.factors)
    numbers = np.array([plugs.columns[position][0] for position in plugs.numeric], np.float64)
    return Layout(factors, replace(layout.scaling, fill=numbers))
