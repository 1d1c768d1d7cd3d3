"""Sums, means and other summaries: of a whole frame, of each column, or of each row."""

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.threads import over_items
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.blocks import compute
from h2olite_backend.rapids.columns import (
    Doubles,
    frame_of,
    is_text,
    logical_as_flags,
    map_columns,
    matrix,
    pick,
    require,
)
from h2olite_backend.rapids.operators.maths import check_axis
from h2olite_backend.rapids.table import as_frame, as_numbers, operator, row_operator
from h2olite_backend.rapids.values import Value

Statistic = Callable[[pl.Series], Any]  # skipping the missing cells
RowStatistic = Callable[..., Any]
_ROWS_WORTH_THREADS = 2_000_000


_known: WeakKeyDictionary[Column, dict[Statistic, float]] = WeakKeyDictionary()


def _remembered(column: Column, statistic: Statistic) -> float:
    """Scripts ask for the same statistics again and again."""
    known = _known.setdefault(column, {})
    if statistic not in known:
        result = statistic(logical_as_flags(column).values)
        known[statistic] = math.nan if result is None else float(result)
    return known[statistic]


def _is_summable(column: Column) -> bool:
    """A factor of two levels counts as 0 and 1."""
    return column.kind in ("numeric", "time") or (column.kind == "enum" and len(column.levels) <= 2)


def _declare_total(name: str, statistic: Statistic, combine: np.ufunc, *skipping_names: str) -> None:
    """An operator over every cell of all its arguments, and its twin that skips missing cells."""
    has_identity = combine.identity is not None

    def total(parts: tuple[Value, ...], skip_missing: bool) -> float:
        partial = []
        for part in parts:
            for column in part.columns if isinstance(part, Frame) else [Column.of_numbers(np.array(as_numbers(part)))]:
                usable = _is_summable(column) if has_identity else not is_text(column)
                if not usable or (column.values.has_nulls() and not skip_missing):
                    return math.nan
                if column.values.null_count() < len(column):
                    partial.append(_remembered(column, statistic))
        return float(combine.reduce(partial)) if partial or has_identity else math.nan

    def total_by_row(parts: tuple[Value, ...], skip_missing: bool) -> Frame:
        cells = [matrix(as_frame(part)) for part in parts]
        step = combine
        if skip_missing and has_identity:
            cells = [np.where(np.isnan(block), combine.identity, block) for block in cells]
        elif skip_missing:
            step = np.fmin if combine is np.minimum else np.fmax
        totals = np.broadcast_arrays(*(step.reduce(block, axis=1) for block in cells))
        return frame_of([Column.of_numbers(step.reduce(totals))])

    def declare(names: tuple[str, ...], skip_missing: bool) -> None:
        @operator(*names)
        def of_all(first: Value, *others: Value) -> float:
            return total((first, *others), skip_missing)

        @row_operator(*names)
        def of_each_row(first: Value, *others: Value) -> Frame:
            return total_by_row((first, *others), skip_missing)

    declare((name,), skip_missing=False)
    declare(skipping_names, skip_missing=True)


def _sum(values: pl.Series) -> float:
    return values.cast(pl.Float64).sum()  # type: ignore[return-value]  # integers would overflow


_declare_total("sum", _sum, np.add, "sumNA")
_declare_total("prod", lambda values: values.cast(pl.Float64).product(), np.multiply, "prod.na", "prodNA")
_declare_total("min", pl.Series.min, np.minimum, "minNA")
_declare_total("max", pl.Series.max, np.maximum, "maxNA")


def _has_true(values: pl.Series) -> bool:
    return (values != 0).any()


def _has_false(values: pl.Series) -> bool:
    return (values == 0).any()


@operator("any")
def any_true_or_missing(frame: Frame) -> float:
    return int(any(column.values.has_nulls() for column in frame.columns) or any_true(frame))


@operator("any.na", "anyNA")
def any_true(frame: Frame) -> float:
    return int(any(not is_text(column) and _remembered(column, _has_true) for column in frame.columns))


@operator("all", "allNA")
def all_true_or_missing(frame: Frame) -> float:
    return int(not any(_remembered(one, _has_false) for one in require(frame, "numeric", "enum", "time").columns))


@row_operator("any")
def _any_by_row(rows: Frame) -> Frame:
    return frame_of([Column.of_numbers((matrix(rows) != 0).any(axis=1))])


@row_operator("all")
def _all_by_row(rows: Frame) -> Frame:
    return frame_of([Column.of_numbers((matrix(rows) != 0).all(axis=1))])


def _of_column(column: Column, statistic: Statistic, skip_missing: bool) -> float:
    return _remembered(column, statistic) if skip_missing or not column.values.has_nulls() else math.nan


def _of_rows(frame: Frame, statistic: RowStatistic, skip_missing: bool) -> Column:
    """`statistic` is one of NumPy's that skip NaN."""

    def of_block(*columns: Doubles) -> Doubles:
        cells = np.array(columns)
        results = statistic(cells, axis=0)
        return results if skip_missing else np.where(np.isnan(cells).any(axis=0), np.nan, results)

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # for rows with nothing in them
        return compute(of_block, require(frame, "numeric", "time", "enum").columns)


def _declare_along_axis(name: str, heading: str, by_column: Statistic, by_row: Callable[..., pl.Series]) -> None:
    def of_column(column: Column, skip_missing: bool) -> Column:
        result = _of_column(column, by_column, skip_missing) if _is_summable(column) else math.nan
        return _as_kind(Column.of_numbers(np.array([result])), column)

    @operator(name)
    def along_axis(frame: Frame, skip_missing: bool = False, axis: int = 0) -> Frame:
        check_axis(axis)
        if axis == 1:
            return of_each_row(frame, skip_missing)
        threads = pl.thread_pool_size() if frame.nrows >= _ROWS_WORTH_THREADS else 1
        cells = over_items(lambda at: of_column(frame.columns[at], skip_missing), frame.ncols, threads)
        return Frame(frame.names, tuple(cells))

    @row_operator(name)
    def of_each_row(frame: Frame, skip_missing: bool = False, axis: int = 0) -> Frame:
        """Of the numeric columns, or failing those of the times. A lone row has one axis only."""
        for kind in ("numeric", "time"):
            if chosen := [position for position, column in enumerate(frame.columns) if column.kind == kind]:
                cells = map_columns(pick(frame, chosen), lambda one: one.with_values(one.values.cast(pl.Float64)))
                results = Column("numeric", by_row(cells.to_polars(), ignore_nulls=skip_missing).fill_nan(None))
                return Frame((heading,), (_as_kind(results, frame.columns[chosen[0]]),))
        return Frame((heading,), (Column.of_numbers(np.full(frame.nrows, np.nan)),))


def _as_kind(result: Column, source: Column) -> Column:
    return Column("time", result.values.cast(int, strict=False)) if source.kind == "time" else result


def _row_means(cells: pl.DataFrame, ignore_nulls: bool) -> pl.Series:
    """Polars' own takes three times as long."""
    missing = sum(one.is_null().to_numpy() for one in cells if one.has_nulls())
    return cells.sum_horizontal(ignore_nulls=ignore_nulls) / pl.Series(np.atleast_1d(cells.width - missing))


_declare_along_axis("mean", "mean", pl.Series.mean, _row_means)
_declare_along_axis("sumaxis", "sum", _sum, pl.DataFrame.sum_horizontal)


def _declare_position(name: str, find: Callable[[pl.Series], int | None], beats: np.ufunc) -> None:
    @operator(name)
    def along_axis(frame: Frame, skip_missing: bool = True, axis: int = 0) -> Frame:
        check_axis(axis)
        if axis == 1:
            return of_each_row(frame, skip_missing)
        found = (
            find(column.values) if skip_missing or not column.values.has_nulls() else None
            for column in require(frame, "numeric", "time", "enum").columns
        )
        return Frame(frame.names, tuple(Column("numeric", pl.Series([row], dtype=pl.Int64)) for row in found))

    @row_operator(name)
    def of_each_row(frame: Frame, skip_missing: bool = True, axis: int = 0) -> Frame:
        def of_block(*columns: Doubles) -> NDArray[np.int32]:
            best = functools.reduce(beats, columns, np.array([np.nan]))
            passed, found = np.ones(len(best), dtype=bool), np.zeros(len(best), dtype=np.int32)
            for numbers in columns:
                passed &= numbers != best
                found += passed
            for numbers in () if skip_missing else columns:
                passed |= np.isnan(numbers)
            found[passed] = -1
            return found

        places = compute(of_block, require(frame, "numeric", "time", "enum").columns, np.int32).values
        return Frame((name,), (Column("numeric", places.set(places < 0, None)),))


_declare_position("which.max", pl.Series.arg_max, np.fmax)
_declare_position("which.min", pl.Series.arg_min, np.fmin)


def _declare_per_column(name: str, statistic: Statistic, by_row: RowStatistic | None = None) -> None:
    @operator(name)
    def per_column(frame: Frame, skip_missing: bool = False) -> list[float]:
        return [
            _of_column(column, statistic, skip_missing) if column.kind == "numeric" else math.nan
            for column in frame.columns
        ]

    if by_row:

        @row_operator(name)
        def of_each_row(rows: Frame, skip_missing: bool = False) -> Frame:
            return frame_of([_of_rows(rows, by_row, skip_missing)])


def deviation(values: pl.Series) -> Any:
    """Exactly 0 for a constant column, where rounding would leave a little."""
    spread: Any = values.std()
    return spread * (values.min() != values.max()) if spread else spread


_declare_per_column("median", pl.Series.median, np.nanmedian)
_declare_per_column("sd", deviation, functools.partial(np.nanstd, ddof=1))
_declare_per_column("skewness", pl.Series.skew)
_declare_per_column("kurtosis", functools.partial(pl.Series.kurtosis, fisher=False))


@operator("mode")
def most_frequent(column: Column) -> float:
    """The commonest code or number; the least of them in a tie."""
    require(frame_of([column]), "enum", "numeric", "time")
    modes = column.values.drop_nulls().mode().sort()
    return modes[0] if len(modes) else math.nan
