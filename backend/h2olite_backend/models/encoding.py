"""How a model reads frames: the columns that it was trained on, matched by name and level."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from h2olite_backend.algorithms.dataset import Dataset, Feature
from h2olite_backend.core.arrays import Array, Floats, Ints
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.threads import over_items
from h2olite_backend.frames.convert import to_text
from h2olite_backend.frames.frame import Column, Frame

_ROWS_WORTH_THREADS = 200_000
MAX_CLASSES = 1000
_LEVELS_SHOWN = 10


@dataclass(frozen=True)
class Derived:
    """A feature made from the predictor at `source` by a categorical encoding; unchanged if nothing else is set."""

    feature: Feature
    source: int
    by_level: Floats | None = None  # a value or code per level, and last the one for missing
    indicator_of: int | None = None  # 1 where the predictor has this code
    zero_is_missing: bool = False  # as in an XGBoost model that H2O trained on a sparse matrix

    def of(self, column: Array[Any]) -> Array[Any]:
        if self.indicator_of is not None:
            return (column == self.indicator_of).astype(np.uint8)
        if self.by_level is None:
            return np.where(column == 0, np.nan, column) if self.zero_is_missing else column
        return (self.by_level if self.feature.levels is None else self.by_level.astype(np.int32))[column]


@dataclass(frozen=True)
class Encoding:
    predictors: tuple[Feature, ...]
    response: Feature | None = None
    weights: str | None = None
    offset: str | None = None
    derived: tuple[Derived, ...] = field(default=())  # empty when the predictors are the features

    @property
    def features(self) -> tuple[Feature, ...]:
        return tuple(each.feature for each in self.derived) or self.predictors

    @property
    def classes(self) -> tuple[str, ...] | None:
        return self.response.levels if self.response else None

    @property
    def column_names(self) -> list[str]:
        """Every column that is read, in H2O's order."""
        special = (self.weights, self.offset, self.response.name if self.response else None)
        return [predictor.name for predictor in self.predictors] + [name for name in special if name]

    def with_classes_of(self, frame: Frame) -> "Encoding":
        """This encoding itself, unless the response in `frame` has more classes. Two classes cannot become three."""
        if not (response := self.response) or not response.levels or response.name not in frame:
            return self
        column = frame[response.name]
        if column.levels == response.levels:
            return self
        unknown = pl.Series(_read(response, frame, []) < 0)
        labels = to_text(column.with_values(column.values.filter(unknown).drop_nulls().unique()))
        if not (unseen := labels.sort().to_list()):
            return self
        if len(response.levels) == 2 or len(response.levels) + len(unseen) > MAX_CLASSES:
            raise InvalidInput(
                f"The response {response.name!r} has the class {unseen[0]!r}, which is not in the training frame. "
                "Leave out those rows, or rename the class."
            )
        return replace(self, response=Feature(response.name, (*response.levels, *unseen)))

    def encode(self, frame: Frame, labelled: bool = True, warnings: list[str] | None = None) -> Dataset:
        """Read `frame`, with its response and weights if `labelled`; what had to be assumed goes into `warnings`."""
        warnings = [] if warnings is None else warnings
        if self.predictors and not any(predictor.name in frame for predictor in self.predictors):
            expected = ", ".join(predictor.name for predictor in self.predictors[:_LEVELS_SHOWN])
            raise InvalidInput(f"The frame has no columns in common with the training frame, which has: {expected}.")
        assumed: list[list[str]] = [[] for _ in self.predictors]
        threads = pl.thread_pool_size() if frame.nrows >= _ROWS_WORTH_THREADS else 1
        columns = over_items(lambda at: _read(self.predictors[at], frame, assumed[at]), len(assumed), threads)
        warnings.extend(text for texts in assumed for text in texts)
        if self.derived:
            columns = [each.of(columns[each.source]) for each in self.derived]
        response = weights = offset = None
        if labelled and self.response:
            response = _as_floats(_required(self.response, "response", frame, warnings), self.response)
        if labelled and self.weights and self.weights in frame:
            weights = _read(Feature(self.weights), frame, warnings).astype(np.float64, copy=False)
            if not (np.isfinite(weights) & (weights >= 0)).all():
                raise InvalidInput(f"The weights in {self.weights!r} must be present, finite and not negative.")
        if self.offset:
            offset = _required(Feature(self.offset), "offset", frame, warnings).astype(np.float64, copy=False)
        return Dataset(self.features, tuple(columns), frame.nrows, response, weights, offset)


def scorable(data: Dataset) -> Array[np.bool_]:
    """The rows that count in training and in metrics: those with a response, an offset and some weight."""
    keep = np.ones(data.rows, dtype=bool)
    for values in (data.response, data.offset):
        if values is not None:
            keep &= ~np.isnan(values)
    return keep if data.weights is None else keep & (data.weights > 0)


def _required(feature: Feature, role: str, frame: Frame, warnings: list[str]) -> Array[Any]:
    if feature.name not in frame:
        raise InvalidInput(f"The frame lacks the {role} column {feature.name!r}.")
    return _read(feature, frame, warnings)


def _as_floats(values: Array[Any], feature: Feature) -> Floats:
    floats = values.astype(np.float64, copy=False)
    if feature.levels is not None:
        floats[values < 0] = np.nan
    return floats


def _read(feature: Feature, frame: Frame, warnings: list[str]) -> Array[Any]:
    if feature.name not in frame:
        warnings.append(f"The frame lacks the column {feature.name!r}, which is treated as missing in every row.")
    elif (column := frame[feature.name]).values.null_count() < len(column):
        return _numbers(feature, column) if feature.levels is None else _codes(feature, column, warnings)
    return np.full(frame.nrows, np.nan) if feature.levels is None else np.full(frame.nrows, -1, np.int32)


def _numbers(feature: Feature, column: Column) -> Array[Any]:
    if column.kind not in ("numeric", "time"):
        raise InvalidInput(
            f"The column {feature.name!r} has the type {column.type} here but was numeric in training. "
            "Convert it with ascharacter().asnumeric(), or set its type when importing."
        )
    return column.numbers() if column.values.has_nulls() else column.values.to_numpy()


def _codes(feature: Feature, column: Column, warnings: list[str]) -> Ints:
    assert feature.levels is not None
    if column.kind == "enum" and column.levels == feature.levels:
        return column.codes()
    found: list[Any]
    known: list[Any] = list(feature.levels)
    if column.kind == "enum":
        found, codes = list(column.levels), column.codes()
    else:
        distinct = column.values.drop_nulls().unique().sort()
        found = distinct.to_list()
        codes = (column.values.rank("dense").cast(pl.Int32) - 1).fill_null(-1).to_numpy()
        if distinct.dtype.is_numeric():
            known = [_as_number(level) for level in known]
            if known and not any(number is not None for number in known):
                raise InvalidInput(
                    f"The column {feature.name!r} is numeric here but was categorical in training, with levels such "
                    f"as {feature.levels[0]!r}. Check that it is the same column."
                )
    positions = {level: position for position, level in reversed(list(enumerate(known)))}
    mapping = np.array([*(positions.get(level, -1) for level in found), -1], dtype=np.int32)
    if (mapping[:-1] < 0).any():
        used = np.bincount(codes + 1, minlength=len(found) + 1)[1:] > 0
        if unseen := [str(found[position]) for position in np.flatnonzero(used & (mapping[:-1] < 0))]:
            shown = ", ".join(unseen[:_LEVELS_SHOWN]) + (", ..." if len(unseen) > _LEVELS_SHOWN else "")
            warnings.append(f"The column {feature.name!r} has levels not trained on, treated as missing: {shown}")
    return mapping[codes]


def _as_number(level: str) -> float | None:
    try:
        return int(level) if level.lstrip("-").isdecimal() else float(level)
    except ValueError:
        return None
