"""Rows as algorithms see them: encoded like the training frame, one array per column."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.errors import InvalidInput


@dataclass(frozen=True)
class Feature:
    name: str
    levels: tuple[str, ...] | None = None  # None for a number


@dataclass(frozen=True, eq=False)
class Dataset:
    """Arrays are contiguous and may be read-only views of a frame.

    A numeric column is float64 with NaN for missing, or any integer type when nothing is missing. A categorical
    column is int32, with -1 for a missing or unseen level.
    """

    features: tuple[Feature, ...]
    columns: tuple[Array[Any], ...]
    rows: int
    response: Floats | None = None  # the value, or the class's position
    weights: Floats | None = None
    offset: Floats | None = None

    @property
    def numeric(self) -> list[int]:
        return [position for position, feature in enumerate(self.features) if feature.levels is None]

    @property
    def categorical(self) -> list[int]:
        return [position for position, feature in enumerate(self.features) if feature.levels is not None]

    @property
    def y(self) -> Floats:
        """The response, where there must be one."""
        assert self.response is not None
        return self.response

    @property
    def total_weight(self) -> float:
        return float(self.rows if self.weights is None else self.weights.sum())

    def take(self, rows: slice | Array[np.integer[Any]]) -> "Dataset":
        """Some of the rows; a slice makes no copy."""
        count = len(range(self.rows)[rows]) if isinstance(rows, slice) else len(rows)
        response, weights, offset = (
            None if array is None else array[rows] for array in (self.response, self.weights, self.offset)
        )
        return Dataset(self.features, tuple(column[rows] for column in self.columns), count, response, weights, offset)

    def where(self, keep: Array[np.bool_]) -> "Dataset":
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def complete(self) -> Array[np.bool_]:
        """Which rows have no missing predictor."""
        complete = np.ones(self.rows, dtype=bool)
        for feature, column in zip(self.features, self.columns):
            if feature.levels is not None:
                complete &= column >= 0
            elif column.dtype.kind == "f":
                complete &= ~np.isnan(column)
        return complete


def level_totals(data: Dataset, source: int, values: Floats | None = None) -> Floats:
    """Per level of a categorical predictor: the weighted sum of `values`, or else the weight."""
    weights = data.weights if values is None else values if data.weights is None else values * data.weights
    size = len(data.features[source].levels or ())
    return np.bincount(data.columns[source] + 1, weights, size + 1)[1:].astype(np.float64)


def complete_rows(data: Dataset, advice: str) -> Dataset:
    if not (kept := data.where(data.complete())).rows:
        raise InvalidInput(f"Every training row has a missing predictor; {advice}.")
    return kept


def largest_factors_first(data: Dataset) -> list[int]:
    """The categorical predictors in the order that H2O's exchange sort leaves, which is not a stable one."""
    order: Array[np.intp] = np.array(data.categorical, np.intp)
    sizes = np.array([len(feature.levels or ()) for feature in data.features])
    for start in range(len(order)):
        records = start + np.flatnonzero(np.diff(np.maximum.accumulate(sizes[order[start:]]), prepend=-1))
        order[records] = np.roll(order[records], 1)
    return list(map(int, order))
