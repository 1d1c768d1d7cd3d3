"""Choosing columns and rows, and asking about a frame's shape and types."""

import math

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.columns import (
    choice,
    filter_rows,
    frame_of,
    is_blank,
    is_text,
    logical_as_flags,
    pick,
    require,
    slice_rows,
)
from h2olite_backend.rapids.positions import column_positions, positions, row_mask
from h2olite_backend.rapids.table import operator, row_operator
from h2olite_backend.rapids.values import Ranges, Value


@operator("cols", cellwise=True)
def select_columns(frame: Frame, columns: Value) -> Frame:
    return pick(frame, column_positions(frame, columns))


@operator("cols_py", cellwise=True)
def select_columns_from_either_end(frame: Frame, columns: Value) -> Frame:
    return pick(frame, column_positions(frame, columns, negative_from_end=True))


@operator("rows")
def select_rows(frame: Frame, rows: Value) -> Frame:
    if isinstance(rows, Frame):
        return filter_rows(frame, row_mask(frame, rows))
    if isinstance(rows, Ranges) and len(rows.spans) == 1:
        start, count, stride = rows.below(frame.nrows).spans[0]
        if stride == 1 and start >= 0:
            return slice_rows(frame, int(start), int(count))
    return frame.take(positions(rows, frame.nrows, "row"))


@operator("na.omit")
def complete_rows(frame: Frame) -> Frame:
    return frame.with_values(frame.to_polars().drop_nulls())


@operator("dropdup")
def drop_duplicates(frame: Frame, columns: Value, keep: str) -> Frame:
    keys = pick(frame, column_positions(frame, columns)).to_polars()
    if not keys.width:
        raise InvalidInput("Name at least one column to compare.")
    rows = pl.struct(pl.all()) if keys.width > 1 else pl.first()
    kept = rows.is_first_distinct() if choice(keep, ("first", "last"), "keep") == "first" else rows.is_last_distinct()
    return filter_rows(frame, keys.select(kept).to_series())


@operator("which")
def rows_that_hold(condition: Frame) -> Frame:
    require(condition, "numeric", "enum")
    if condition.nrows == 1 and condition.ncols > 1:
        truth = np.array([bool(column.values[0]) for column in condition.columns])
        return frame_of([Column.of_numbers(np.flatnonzero(truth))])
    if condition.ncols != 1:
        raise InvalidInput(f"Expected one column or one row, but the frame has {condition.ncols} columns.")
    return frame_of([Column("numeric", (logical_as_flags(condition.columns[0]).values != 0).arg_true().cast(pl.Int64))])


@operator("flatten")
def flatten(frame: Frame) -> Value:
    if frame.nrows != 1 or frame.ncols != 1:
        return frame
    column = frame.columns[0]
    cell = column.values[0]
    if column.kind == "enum" or is_text(column):
        return "NA" if cell is None else column.levels[cell] if column.kind == "enum" else cell
    return math.nan if cell is None else cell


@operator("getrow")
def row_as_list(frame: Frame) -> list[float]:
    if frame.nrows != 1:
        raise InvalidInput(f"Expected a single row, but the frame has {frame.nrows}.")
    cells = [column.values[0] if column.kind in ("numeric", "time") else None for column in frame.columns]
    return [math.nan if cell is None else float(cell) for cell in cells]


@row_operator("getrow", "flatten")
def _same_rows(rows: Frame) -> Frame:
    return rows


@operator("nrow")
def count_rows(frame: Frame) -> float:
    return frame.nrows


@operator("ncol", cellwise=True)
def count_columns(frame: Frame) -> float:
    return frame.ncols


@operator("is.factor")
def which_are_factors(frame: Frame) -> list[float]:
    return [float(column.kind == "enum") for column in frame.columns]


@operator("is.numeric")
def which_are_numeric(frame: Frame) -> list[float]:
    return [float(column.kind == "numeric") for column in frame.columns]


@operator("is.character")
def which_are_text(frame: Frame) -> list[float]:
    return [float(column.kind == "string") for column in frame.columns]


@operator("any.factor")
def has_factor(frame: Frame) -> float:
    return int(any(which_are_factors(frame)))


@operator("columnsByType")
def columns_by_type(frame: Frame, column_type: str) -> list[float]:
    wanted = choice(column_type, ("numeric", "categorical", "string", "time", "uuid", "bad"), "The type")
    kind = "enum" if wanted == "categorical" else wanted
    return [
        float(position)
        for position, column in enumerate(frame.columns)
        if (is_blank(column) if kind == "bad" else column.kind == kind)
    ]


@operator("naCnt")
def count_missing(frame: Frame) -> list[float]:
    return [float(column.values.null_count()) for column in frame.columns]


@operator("filterNACols")
def columns_with_few_missing(frame: Frame, fraction: float) -> list[float]:
    return [
        float(position) for position, missing in enumerate(count_missing(frame)) if missing < fraction * frame.nrows
    ]
