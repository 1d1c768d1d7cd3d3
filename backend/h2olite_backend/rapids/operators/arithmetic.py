"""Arithmetic, comparison and logic, cell by cell. Arithmetic is in doubles, so narrow integers never overflow."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.convert import numeric_column, to_text
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.blocks import compute
from h2olite_backend.rapids.columns import (
    Doubles,
    constant,
    flags,
    frame_of,
    is_text,
    level_numbers,
    logical_as_flags,
    or_false,
    to_numeric,
    unify,
    used_levels,
    where,
    with_levels,
)
from h2olite_backend.rapids.table import as_number, as_numbers, operator
from h2olite_backend.rapids.values import Ranges, Value

Operand = Column | float | str
Formula = Callable[[Any, Any], NDArray[Any]]


def _spread(values: list[Value]) -> tuple[Frame | None, list[tuple[Operand, ...]]]:
    """The frame that gives the result its names, and the operands for each of its columns.

    A scalar, a single column or a single row is repeated to fit; a list counts as a row.
    """
    frames = [value for value in values if isinstance(value, Frame)]
    if not frames:
        return None, [tuple(value if isinstance(value, str) else as_number(value) for value in values)]
    widest = max(frames, key=lambda frame: frame.ncols)
    heights = {frame.nrows for frame in frames if frame.nrows != 1}
    if len(heights) > 1 or any(frame.ncols not in (1, widest.ncols) for frame in frames):
        shapes = " and ".join(f"{frame.nrows} x {frame.ncols}" for frame in frames)
        raise InvalidInput(f"Frames of {shapes} cells do not fit together. They need equally many rows and columns.")
    sides = [_operands(value, widest.ncols) for value in values]
    return widest, list(zip(*sides))


def _operands(value: Value, ncols: int) -> list[Operand]:
    items: list[Operand]
    if isinstance(value, Frame):
        items = list(value.columns)
    else:
        items = list(as_numbers(value) if isinstance(value, Ranges) else value if isinstance(value, list) else [])
        items = items or [value if isinstance(value, str) else math.nan if value == [] else as_number(value)]
    if len(items) not in (1, ncols):
        raise InvalidInput(f"A list of {len(items)} values does not fit a frame of {ncols} columns.")
    return items if len(items) == ncols else items * ncols


def _numeric(operand: Operand) -> Column:
    column = _as_column(operand)
    if is_text(column):
        raise InvalidInput("Text cannot be used as a number. Convert the column with asnumeric() first.")
    return constant(math.nan, len(column)) if column.kind == "enum" else column


def _compute(formula: Formula, left: Operand, right: Operand) -> Column:
    return compute(formula, [_numeric(left), _numeric(right)])


def _is_wordy(operand: Operand) -> bool:
    return isinstance(operand, str) or (isinstance(operand, Column) and operand.kind not in ("numeric", "time"))


def _as_column(operand: Operand) -> Column:
    return operand if isinstance(operand, Column) else constant(operand, 1)


def _is_whole(operand: Operand) -> bool:
    return operand.values.dtype.is_integer() if isinstance(operand, Column) else isinstance(operand, int)


def _equal(left: Operand, right: Operand) -> pl.Series:
    """As in H2O, missing equals missing, and doubles that are neighbours are equal."""
    if not isinstance(left, Column):
        left, right = _as_column(right), left
    if _is_wordy(left) != _is_wordy(right):
        if not isinstance(right, Column | str) and math.isnan(right):
            return left.values.is_null()
        if isinstance(right, str) or is_text(left) or is_text(_as_column(right)):
            return to_text(left).eq_missing(to_text(_as_column(right)))
        factor, number = (left, right) if left.kind == "enum" else (_as_column(right), left)
        if (logical := logical_as_flags(factor)) is not factor:
            return _equal(logical, number)
        spelled = level_numbers(factor)
        if isinstance(number, Column) and spelled.null_count() == len(spelled):
            return _equal(Column("numeric", factor.values), number)
        cells = numeric_column(spelled).values.gather(factor.values)
        return _equal(Column("numeric", cells), number) & (cells.is_null() == factor.values.is_null())
    elif left.kind == "enum" and isinstance(right, str):
        return left.values.eq_missing(left.levels.index(right) if right in left.levels else -1)
    elif _is_wordy(left):
        left, other = unify([left, _as_column(right)])
        # H2O's way to find missing text is to compare with "".
        return left.values.fill_null("") == "" if right == "" else left.values.eq_missing(other.values)
    if _is_whole(left) and _is_whole(right):  # doubles would confuse large ones
        return left.values.eq_missing(_as_column(right).values)
    return compute(_nearly_equal, [_numeric(left), _numeric(right)], bool).values == 1


def _nearly_equal(first: Doubles, second: Doubles) -> NDArray[np.bool]:
    neighbours = (first.view(np.int64) - second.view(np.int64) + 1).view(np.uint64) <= 2
    return neighbours | (first == second) | (np.isnan(first) & np.isnan(second))


def _order(compare: Callable[[Any, Any], Any], left: Operand, right: Operand) -> Column:
    """A missing number is neither less nor greater. Levels have no order, except as text against text."""
    if _is_wordy(left) and _is_wordy(right):
        return flags(or_false(compare(to_text(_as_column(left)), to_text(_as_column(right)))))
    if _is_wordy(left) or _is_wordy(right):
        return _compute(np.add, left, right)  # all missing for a factor, and an error for text
    return flags(or_false(compare(_as_column(left).values, _as_column(right).values)))


def _truth(operand: Operand) -> pl.Series:
    column = _as_column(operand)
    if is_text(column):
        raise InvalidInput("Text is neither true nor false. Compare it with something first.")
    return logical_as_flags(column).values != 0


def _whole_quotient(left: Doubles, right: Doubles) -> Doubles:
    return np.where(right == 0, np.nan, np.trunc(left / right))


_BINARY: dict[str, Callable[[Operand, Operand], Column]] = {
    "+": partial(_compute, np.add),
    "-": partial(_compute, np.subtract),
    "*": partial(_compute, np.multiply),
    "/": partial(_compute, np.divide),
    "^ **": partial(_compute, np.power),
    "% %%": partial(_compute, np.fmod),
    "intDiv %/% //": partial(_compute, _whole_quotient),
    "<": partial(_order, lambda left, right: left < right),
    "<=": partial(_order, lambda left, right: left <= right),
    ">": partial(_order, lambda left, right: left > right),
    ">=": partial(_order, lambda left, right: left >= right),
    "==": lambda left, right: flags(_equal(left, right)),
    "!=": lambda left, right: flags(~_equal(left, right)),
    "& &&": lambda left, right: flags(_truth(left) & _truth(right)),
    "| ||": lambda left, right: flags(_truth(left) | _truth(right)),
}


def _declare(names: str, combine: Callable[[Operand, Operand], Column]) -> None:
    @operator(*names.split(), cellwise=True)
    def binary(left: Value, right: Value) -> Value:
        model, pairs = _spread([left, right])
        columns = [combine(*pair) for pair in pairs]
        if model is None:
            return float(columns[0].numbers()[0])
        loses_names = names in ("==", "!=") and isinstance(right, int | float)  # as in H2O
        return frame_of(columns) if loses_names else Frame(model.names, tuple(columns))


for _names, _combine in _BINARY.items():
    _declare(_names, _combine)


@operator("ifelse", cellwise=True)
def if_else(test: Value, yes: Value, no: Value) -> Value:
    if not isinstance(test, Frame):
        return math.nan if math.isnan(as_number(test)) else yes if as_number(test) else no
    nrows = max((value.nrows for value in (yes, no) if isinstance(value, Frame)), default=1)
    if test.nrows == 1:
        test = test.take(np.zeros(nrows, dtype=np.uint32))
    return frame_of(_choose(*operands) for operands in _spread([test, yes, no])[1])


def _choose(test: Operand, yes: Operand, no: Operand) -> Column:
    branches = [
        Column("enum", pl.Series([0], dtype=pl.Int8), (branch,)) if isinstance(branch, str) else _as_column(branch)
        for branch in (yes, no)
    ]
    chosen = where(_truth(test), *(to_numeric(branch) if branch.kind == "time" else branch for branch in branches))
    if chosen.kind == "enum" and (isinstance(yes, str) or isinstance(no, str)):
        return with_levels(chosen, sorted(used_levels(chosen)))
    return chosen


@operator("is.na", cellwise=True)
def is_missing(value: Value) -> Value:
    if not isinstance(value, Frame):
        return int(not isinstance(value, str) and math.isnan(as_number(value)))
    return Frame(
        tuple(f"isNA({name})" for name in value.names),
        tuple(flags(column.values.is_null()) for column in value.columns),
    )
