"""The ways in which an expression picks columns and rows."""

from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.frame import Frame
from h2olite_backend.rapids.columns import logical_as_flags, only_column, or_false
from h2olite_backend.rapids.values import Ranges, Value, expected


def _numbers(selector: Value, size: int, noun: str) -> NDArray[np.int64]:
    if isinstance(selector, Ranges):
        numbers = selector.below(size).expand()
    elif isinstance(selector, int | float) or (isinstance(selector, list) and not _is_names(selector)):
        numbers = np.array(selector, dtype=float, ndmin=1)
    else:
        raise expected(f"{noun} numbers", selector)
    if (outside := ~((numbers >= -size) & (numbers < size))).any():
        raise InvalidInput(
            f"There is no {noun} at position {numbers[outside][0]:.0f}: the frame has {size}, counted from 0."
        )
    return numbers.astype(np.int64)


def _is_names(selector: Value) -> bool:
    return isinstance(selector, str) or (isinstance(selector, list) and bool(selector) and isinstance(selector[0], str))


def positions(selector: Value, size: int, noun: str) -> NDArray[np.int64]:
    """Positions from 0, where `-(i + 1)` leaves position `i` out."""
    numbers = _numbers(selector, size, noun)
    if not (negative := numbers < 0).any():
        return numbers
    if not negative.all():
        raise InvalidInput(f"Positive and negative {noun} numbers cannot be mixed.")
    return np.delete(np.arange(size), -numbers - 1)


def column_positions(frame: Frame, selector: Value, negative_from_end: bool = False) -> list[int]:
    if _is_names(selector):
        return [
            frame.position(name) for name in ([selector] if isinstance(selector, str) else cast(list[str], selector))
        ]
    if type(selector) is int and 0 <= selector < frame.ncols:
        return [selector]
    if negative_from_end:
        return (_numbers(selector, frame.ncols, "column") % frame.ncols).tolist()
    return positions(selector, frame.ncols, "column").tolist()


def column_position(frame: Frame, selector: Value) -> int:
    chosen = column_positions(frame, selector)
    if len(chosen) != 1:
        raise expected("one column", selector)
    return chosen[0]


def row_mask(frame: Frame, condition: Frame) -> pl.Series:
    """The rows where `condition` is 1. A two-level factor counts by its codes."""
    column = only_column(condition)
    if len(column) != frame.nrows:
        raise InvalidInput(f"The condition has {len(column)} rows, but the frame has {frame.nrows}.")
    if column.values.dtype == pl.String:
        raise InvalidInput("Rows are chosen with a column of 0 and 1, not of text.")
    return or_false(logical_as_flags(column).values == 1)
