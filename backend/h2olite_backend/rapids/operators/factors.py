"""Changing a column's type, and working with levels."""

import itertools
import math

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput, suggest
from h2olite_backend.frames import convert
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.blocks import transform
from h2olite_backend.rapids.columns import (
    Doubles,
    double_text,
    frame_of,
    is_text,
    level_numbers,
    level_totals,
    logical_as_flags,
    map_columns,
    only_column,
    present,
    require,
    to_numeric,
    used_levels,
    with_levels,
)
from h2olite_backend.rapids.limits import MAX_BINS
from h2olite_backend.rapids.session import Session
from h2olite_backend.rapids.table import as_numbers, as_texts, operator
from h2olite_backend.rapids.values import Value


@operator("as.factor")
def as_factor(frame: Frame) -> Frame:
    def convert_column(column: Column) -> Column:
        factor = convert.to_enum(column)
        if column.type != "real":
            return factor.with_values(factor.values)
        levels = (double_text(float(level)) if level.lstrip("-").isdigit() else level for level in factor.levels)
        return Column("enum", factor.values, tuple(levels))

    return map_columns(frame, convert_column)


@operator("as.numeric", cellwise=True)
def as_numeric(frame: Frame) -> Frame:
    for name, column in frame.items():
        # Codes in place of numbers would pass unnoticed.
        if any(level[-1:].isdigit() and not level[:1].isalpha() for level in column.levels):
            levels = pl.Series(used_levels(column), dtype=pl.String)
            words = levels.filter(convert.text_to_numbers(levels).is_null())
            if len(words) and (2 * len(words) <= len(levels) or column.levels[0].lstrip("-").isdigit()):
                raise InvalidInput(
                    f"The column {name!r} has numbers as levels, but also {words[0]!r}. "
                    "Convert it to text first, and such cells become missing."
                )
    return map_columns(frame, to_numeric)


@operator("as.character", cellwise=True)
def as_character(frame: Frame) -> Frame:
    return map_columns(frame, lambda column: Column("string", _texts(column)))


def _texts(column: Column) -> pl.Series:
    return transform(convert.numbers_to_text, column.values) if column.kind == "numeric" else convert.to_text(column)


@operator("levels")
def levels_of(frame: Frame) -> Frame:
    rows = np.arange(max((len(column.levels) for column in frame.columns), default=0))
    return frame_of(
        Column.of_codes(np.where(rows < len(column.levels), rows, -1), column.levels)
        if column.kind == "enum"
        else Column.of_numbers(np.full(len(rows), np.nan))
        for column in frame.columns
    )


@operator("nlevels")
def count_levels(column: Column) -> float:
    return len(column.levels)


def _only_factor(frame: Frame) -> Column:
    return only_column(require(frame, "enum"))


def _code_of(column: Column, level: str) -> int:
    if level not in column.levels:
        raise InvalidInput(f"The column has no level {level!r}. {suggest(level, column.levels)}")
    return column.levels.index(level)


def _relabel(session: Session, frame: Frame, in_place: bool, labels: list[str]) -> Frame:
    """Labels that repeat become one level."""
    old = frame.columns[0]
    new = with_levels(Column("enum", old.values, tuple(labels)), list(dict.fromkeys(labels)))
    if in_place:
        session.change_in_place({old: new})
    return Frame(frame.names, (new,))


@operator("setDomain")
def set_levels(session: Session, frame: Frame, in_place: bool, levels: list[str]) -> Frame:
    if len(levels) != (needed := len(_only_factor(frame).levels)):
        raise InvalidInput(f"The column has {needed} levels, so it needs {needed} new names, not {len(levels)}.")
    return _relabel(session, frame, in_place, levels)


@operator("appendLevels")
def append_levels(session: Session, frame: Frame, in_place: bool, levels: list[str]) -> Frame:
    return _relabel(session, frame, in_place, [*_only_factor(frame).levels, *levels])


@operator("setLevel")
def fill_with_level(frame: Frame, level: str) -> Frame:
    column = _only_factor(frame)
    return Frame(frame.names, (Column.of_codes(np.full(len(column), _code_of(column, level)), column.levels),))


@operator("relevel")
def move_level_first(frame: Frame, level: str) -> Frame:
    column = _only_factor(frame)
    code = _code_of(column, level)
    return Frame(frame.names, (with_levels(column, [level, *column.levels[:code], *column.levels[code + 1 :]]),))


@operator("relevel.by.freq")
def order_levels_by_frequency(frame: Frame, weights_column: str | None, top_n: int) -> Frame:
    if top_n != -1 and top_n < 1:
        raise InvalidInput(f"top_n must be positive, or -1 for all levels, not {top_n}.")
    weights = None
    if weights_column is not None:
        weights = np.nan_to_num(only_column(require(frame.select([weights_column]), "numeric")).numbers())

    def reorder(column: Column) -> Column:
        if column.kind != "enum":
            return column
        leading = np.argsort(-level_totals(column, weights), kind="stable")[: None if top_n == -1 else top_n]
        return with_levels(column, list(dict.fromkeys([*(column.levels[code] for code in leading), *column.levels])))

    return map_columns(frame, reorder)


@operator("match", cellwise=True)
def match(column: Column, table: Value, no_match: float | None = None, start: int | None = None) -> Frame:
    """The position of each cell in `table`, counted from `start`."""
    if abs(start or 0) >= 2**31:
        raise InvalidInput(f"start_index is too large: {start}.")
    has_text = isinstance(table, str) or (isinstance(table, list) and any(isinstance(item, str) for item in table))
    wanted: pl.Series
    if has_text:
        wanted = pl.Series(as_texts(table), dtype=pl.String)
        if column.kind != "enum" and not is_text(column):
            wanted = convert.text_to_numbers(wanted)
    else:
        wanted = pl.Series(numbers := as_numbers(table), dtype=pl.Int64 if _all_whole(numbers) else pl.Float64)
        if (column := logical_as_flags(column)).kind == "enum":
            column = Column("numeric", level_numbers(column).gather(column.values))
        elif is_text(column):
            wanted = convert.numbers_to_text(wanted)
    found = _first_places(column, wanted, 1 if start is None else start)
    return frame_of([Column("numeric", found if no_match is None else found.fill_null(no_match))])


def _first_places(column: Column, wanted: pl.Series, start: int) -> pl.Series:
    cells = column.values
    if wanted.dtype != pl.String:
        common = pl.Int64 if cells.dtype.is_integer() and wanted.dtype.is_integer() else pl.Float64
        cells, wanted = cells.cast(common), wanted.cast(common)
    places = {item: place for place, item in reversed(list(enumerate(wanted.to_list(), start))) if item is not None}
    if column.kind == "enum":
        return pl.Series(list(map(places.get, column.levels)), dtype=pl.Int64).gather(cells)
    old, new = pl.Series(list(places), dtype=wanted.dtype), pl.Series(list(places.values()), dtype=pl.Int64)
    return cells.replace_strict(old, new, default=None, return_dtype=pl.Int64)


def _all_whole(numbers: list[float]) -> bool:
    return all(isinstance(number, int) for number in numbers)


@operator("cut")
def cut(
    frame: Frame, breaks: list[float], labels: list[str] | None, include_lowest: bool, right: bool, digits: int
) -> Frame:
    column = only_column(require(frame, "numeric", "time"))
    edges = np.sort(np.array(breaks, dtype=float)) if len(breaks) != 1 else _equal_edges(column, breaks[0])
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise InvalidInput("breaks must be a number of intervals, or at least two numbers that all differ.")
    if labels is None:
        labels = _interval_names(edges.tolist(), include_lowest, right, digits)
    elif len(labels) != len(edges) - 1:
        raise InvalidInput(f"The breaks make {len(edges) - 1} intervals, but there are {len(labels)} labels.")
    numbers = column.numbers()
    codes = edges.searchsorted(numbers, side="left" if right else "right") - 1
    if include_lowest:
        codes[numbers == edges[0]] = 0
    codes[codes == len(labels)] = -1
    return Frame(frame.names, (with_levels(Column.of_codes(codes, labels), list(dict.fromkeys(labels))),))


def _equal_edges(column: Column, count: float) -> Doubles:
    if not 2 <= count <= MAX_BINS:
        raise InvalidInput(f"The number of intervals must be from 2 to {MAX_BINS:,}, not {count:g}.")
    numbers = present(column)
    if not len(numbers) or not 0 < np.ptp(numbers) < math.inf:
        raise InvalidInput("The column has no finite range to divide. Give the breaks as a list.")
    edges = np.linspace(numbers.min(), numbers.max(), int(count) + 1)
    edges[[0, -1]] += np.ptp(numbers) * np.array([-0.001, 0.001])
    return edges


def _interval_names(edges: list[float], include_lowest: bool, right: bool, digits: int) -> list[str]:
    shown = edges
    for places in range(min(max(digits, 0), 12), 13):  # more places, if that is what tells the edges apart
        rounded = (np.floor(np.array(edges) * 10**places + 0.5) / 10**places).tolist()
        if len(set(rounded)) == len(edges):
            shown = rounded
            break
    texts = [double_text(edge) for edge in shown]
    names = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in itertools.pairwise(texts)]
    if include_lowest:
        names[0] = "[" + names[0][1:]
    return names
