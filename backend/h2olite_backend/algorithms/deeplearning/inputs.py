"""A network's inputs, in H2O's order: every level of each factor, largest factor first, then the numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from h2olite_backend.algorithms.dataset import Dataset, Feature, largest_factors_first
from h2olite_backend.algorithms.deeplearning.layout import Singles
from h2olite_backend.algorithms.deeplearning.parameters import MAX_LEVELS
from h2olite_backend.algorithms.deeplearning.simd import LANES
from h2olite_backend.algorithms.sampling import generator
from h2olite_backend.algorithms.scaling import Scaling
from h2olite_backend.core.arrays import Array, Ints
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.threads import over_ranges

# Rows whose records stay in cache while their columns are filled in one by one.
_BAND_CELLS = 100_000


class Records(NamedTuple):
    """Rows as the kernels read them: numbers, each factor's input, the response and the offset."""

    flat: Singles  # with room after the last row, since kernels read whole vectors
    matrix: Singles

    @classmethod
    def zeros(cls, rows: int, width: int) -> "Records":
        flat = np.zeros(rows * width + LANES, np.float32)
        return cls(flat, flat[:-LANES].reshape(rows, width))

    def __reduce__(self) -> tuple[Any, ...]:
        return _records_of, (self.flat, self.matrix.shape)  # so that the two views travel as one array

    def band(self, rows: slice) -> "Records":
        return Records(self.flat[rows.start * self.matrix.shape[1] :], self.matrix[rows])

    def take(self, rows: Array[np.intp]) -> "Records":
        taken = Records.zeros(len(rows), self.matrix.shape[1])
        self.matrix.take(rows, axis=0, out=taken.matrix, mode="clip")  # the default mode copies twice
        return taken


def _records_of(flat: Singles, shape: tuple[int, int]) -> Records:
    return Records(flat, flat[: shape[0] * shape[1]].reshape(shape))


@dataclass(frozen=True)
class Inputs:
    scaling: Scaling
    factors: list[int]  # positions among the features
    level_inputs: list[Ints]  # per factor: each level's input or -1, and last the one for missing
    levels: int
    hashed: bool

    @classmethod
    def fit(cls, data: Dataset, parameters: Values, threads: int) -> "Inputs":
        factors = largest_factors_first(data)
        skipped = 0 if parameters["use_all_factor_levels"] or parameters["autoencoder"] else 1
        level_inputs, levels = [], 0
        for position in factors:
            count = len(data.features[position].levels or ()) + 1 - skipped
            level_inputs.append(np.concatenate([[-1] * skipped, levels + np.arange(count)]).astype(np.int32))
            levels += count
        if hashed := levels > parameters["max_categorical_features"]:
            slots = generator(parameters["seed"]).permutation(levels) % parameters["max_categorical_features"]
            level_inputs = [np.append(slots, -1)[inputs].astype(np.int32) for inputs in level_inputs]
            levels = parameters["max_categorical_features"]
        return cls(_scaling(data, parameters, threads), factors, level_inputs, levels, hashed)

    @property
    def numbers(self) -> int:
        return len(self.scaling.fill)

    def names(self, features: Sequence[Feature]) -> list[str]:
        numbers = [feature.name for feature in features if feature.levels is None]
        if self.hashed:
            return [f"hashed_level_{slot}" for slot in range(self.levels)] + numbers
        return [
            f"{features[position].name}.{level}"
            for position, inputs in zip(self.factors, self.level_inputs)
            for level, slot in zip([*(features[position].levels or ()), "missing(NA)"], inputs)
            if slot >= 0
        ] + numbers

    def records(self, data: Dataset, threads: int) -> Records:
        """The response and the offset are left at 0."""
        width = self.numbers + len(self.factors) + 2
        records = Records.zeros(data.rows, width)
        matrix = self.scaling.apply(data, records.matrix, threads)
        lookups = [inputs.astype(np.float32) for inputs in self.level_inputs]
        band = max(4096, _BAND_CELLS // width)

        def write_codes(first: int, last: int) -> None:
            for start in range(first, last, band):
                rows = slice(start, min(start + band, last))
                for column, (position, lookup) in enumerate(zip(self.factors, lookups), self.numbers):
                    matrix[rows, column] = lookup.take(data.columns[position][rows])

        over_ranges(write_codes, data.rows, threads, grain=50_000)
        return records

    def dense(self, matrix: Singles) -> Singles:
        """Records as the vectors that an autoencoder reconstructs."""
        vectors = np.zeros((len(matrix), self.levels + self.numbers), np.float32)
        vectors[:, self.levels :] = matrix[:, : self.numbers]
        for codes in matrix[:, self.numbers : -2].T.astype(np.intp):
            vectors[np.arange(len(matrix)), codes] += codes >= 0
        return vectors

    def fits(self, features: Sequence[Feature]) -> bool:
        factors = [position for position, feature in enumerate(features) if feature.levels is not None]
        return (
            self.scaling.fits(len(features) - len(factors))
            and sorted(self.factors) == factors
            and len(self.level_inputs) == len(factors)
            and 0 <= self.levels <= MAX_LEVELS
            and all(
                inputs.shape == (len(features[position].levels or ()) + 1,)
                and -1 <= inputs.min() <= inputs.max() < self.levels
                for position, inputs in zip(self.factors, self.level_inputs)
            )
        )


def _scaling(data: Dataset, parameters: Values, threads: int) -> Scaling:
    scaling = Scaling.fit(data, parameters["standardize"], threads)
    if parameters["standardize"] and parameters["autoencoder"]:
        # Within the range, not the deviation, so that a tanh can reach every value.
        columns = [data.columns[position] for position in data.numeric]
        ranges = np.array([float(np.fmax.reduce(column)) - float(np.fmin.reduce(column)) for column in columns])
        return Scaling(scaling.fill, scaling.shift, 1 / np.where(np.isfinite(ranges) & (ranges > 0), ranges, 1))
    if parameters["sparse"]:
        return Scaling(scaling.fill, np.zeros_like(scaling.shift), scaling.factor)
    return scaling
