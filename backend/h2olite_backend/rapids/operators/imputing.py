"""Filling missing cells."""

import math

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.convert import text_to_numbers
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.columns import choice, constant, frame_of, is_text, matrix, pick, present, require, where
from h2olite_backend.rapids.operators.assignment import cell_for
from h2olite_backend.rapids.operators.grouping import aggregate
from h2olite_backend.rapids.operators.maths import check_axis
from h2olite_backend.rapids.operators.ordering import comparable_keys
from h2olite_backend.rapids.operators.reductions import most_frequent
from h2olite_backend.rapids.operators.statistics import quantiles
from h2olite_backend.rapids.positions import column_position, column_positions
from h2olite_backend.rapids.session import Session
from h2olite_backend.rapids.table import Word, as_numbers, as_texts, is_nothing, operator
from h2olite_backend.rapids.values import Value


@operator("h2o.fillna")
def fill_from_neighbours(frame: Frame, method: str, axis: int, limit: int) -> Frame:
    check_axis(axis)
    forward = choice(method, ("forward", "backward"), "method") == "forward"
    if limit < 0:
        raise InvalidInput(f"maxlen cannot be negative, but is {limit}.")
    if axis == 0:
        filled = pl.all().fill_null(strategy="forward" if forward else "backward", limit=min(limit, frame.nrows))
        return frame_of(frame.with_values(frame.to_polars().select(filled)).columns)
    cells = matrix(require(frame, "numeric", "time"))
    last, gap = np.full(frame.nrows, np.nan), np.zeros(frame.nrows, dtype=np.int32)
    for column in cells.T if forward else cells.T[::-1]:
        missing = np.isnan(column)
        last, gap = np.where(missing, last, column), (gap + 1) * missing
        np.copyto(column, last, where=gap <= limit)
    return frame_of(map(Column.of_numbers, cells.T))


@operator("h2o.impute")
def impute(
    session: Session,
    frame: Frame,
    column: Value,
    method: str,
    combine: str,
    by: Value,
    table: Frame | None,
    given: Word,
) -> Value:
    """Changes the frame in place, and returns what was filled in. Factors always get their mode."""
    method = choice(method, ("mean", "median", "mode"), "method")
    keys = column_positions(frame, by)
    if keys and not is_nothing(given):
        raise InvalidInput("Give either values or columns to group by, not both.")
    if keys and method == "median" and combine.lower() in ("low", "lo", "high", "hi"):
        raise InvalidInput(f"A group's median lies between its middle values; it cannot be the {combine} one.")
    if column == -1:
        targets = [at for at, one in enumerate(frame.columns) if one.kind in ("numeric", "enum") and at not in keys]
    else:
        targets = [column_position(frame, column)]
    methods = {at: "mode" if frame.columns[at].kind == "enum" else method for at in targets}
    fills: dict[int, Column]
    result: Value
    if not is_nothing(given) and not keys:
        fills = _given_values(frame, given)
        result = _as_list(frame, fills)
    else:
        require(pick(frame, targets), "numeric", "enum", "time")
        if table is None and not keys:
            fills = {at: _typical(frame.columns[at], methods[at], combine) for at in targets}
            result = _as_list(frame, fills)
        else:
            result = table or aggregate(frame, keys, [(methods[at], at, "rm") for at in targets])
            fills = _by_group(frame, keys or [frame.position(result.names[0])], targets, result)
    old = {frame.columns[at]: fill for at, fill in fills.items() if frame.columns[at].values.has_nulls()}
    session.change_in_place({one: where(one.values.is_null(), fill, one) for one, fill in old.items()})
    return result


def _as_list(frame: Frame, fills: dict[int, Column]) -> list[float]:
    numbers = {at: float(fill.numbers()[0]) for at, fill in fills.items() if not is_text(fill)}
    return [numbers.get(at, math.nan) for at in range(frame.ncols)]


def _like(column: Column, numbers: Column) -> Column:
    """Numbers as cells of `column`; for a factor they are codes."""
    if column.kind != "enum" or numbers.kind == "enum":
        return numbers
    codes = numbers.values.cast(pl.Float64)
    if not (codes.is_between(0, len(column.levels) - 1) & (codes % 1 == 0)).all():
        raise InvalidInput(f"A factor is imputed with level numbers, here from 0 to {len(column.levels) - 1}.")
    return column.with_values(codes.cast(column.values.dtype))


def _typical(column: Column, method: str, combine: str) -> Column:
    if column.values.null_count() == len(column):
        return constant(math.nan, 1)
    if method == "mode":
        return _like(column, constant(most_frequent(column), 1))
    numbers = present(column)
    return Column.of_numbers(quantiles(numbers, [0.5], combine) if method == "median" else numbers.mean(keepdims=True))


def _given_values(frame: Frame, given: Value) -> dict[int, Column]:
    """R sends them all as text if one is."""
    is_wordy = isinstance(given[0] if isinstance(given, list) else given, str)
    values: list[str | float] = [*as_texts(given)] if is_wordy else [*as_numbers(given)]
    if len(values) != frame.ncols:
        raise InvalidInput(f"Got {len(values)} values for {frame.ncols} columns.")
    fills = {}
    for at, ((name, column), value) in enumerate(zip(frame.items(), values)):
        if not isinstance(value, str):
            fills[at] = _like(column, constant(value, 1))
        elif column.kind in ("numeric", "time") and (number := text_to_numbers(pl.Series([value]))[0]) is not None:
            fills[at] = constant(number, 1)
        else:
            fills[at] = cell_for(name, column, value)
    return fills


def _by_group(frame: Frame, keys: list[int], targets: list[int], table: Frame) -> dict[int, Column]:
    """`table` has the keys and then a value for each target."""
    targets = [at for at in targets if at not in keys]
    if table.ncols != len(keys) + len(targets):
        raise InvalidInput(f"The group frame needs {len(keys)} key columns and {len(targets)} of values.")
    ours, theirs = comparable_keys(pick(frame, keys), pick(table, range(len(keys))))
    groups = theirs.with_row_index().unique(theirs.columns, keep="first")
    rows = ours.join(groups, on=ours.columns, how="left", nulls_equal=True, maintain_order="left")["index"]
    fills = (_like(frame.columns[at], one) for at, one in zip(targets, table.columns[len(keys) :]))
    return {at: fill.with_values(fill.values.gather(rows)) for at, fill in zip(targets, fills)}
