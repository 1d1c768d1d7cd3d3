"""Sorting, ranking and joining. Missing values come first in either direction, and ties keep their order."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.convert import to_enum, value_range
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.columns import choice, collect, frame_of, is_blank, is_text, pick, require, unify
from h2olite_backend.rapids.limits import check_join_size
from h2olite_backend.rapids.positions import column_position, column_positions
from h2olite_backend.rapids.table import operator
from h2olite_backend.rapids.values import Value


def sorted_rows(keys: pl.DataFrame, descending: list[bool] | None = None) -> pl.Series:
    descending = descending or [False] * keys.width
    if all(dtype.is_integer() for dtype in keys.dtypes):
        ranges = [value_range(key) for key in keys]
        if math.prod(int(high - low) + 2 for low, high in ranges) << len(keys).bit_length() < 2**63:
            return _sorted_by_packing(keys, ranges, descending)
    elif keys.dtypes == [pl.Float64]:
        return _sorted_doubles(keys.to_series() * (-1 if descending[0] else 1))
    return keys.select(pl.arg_sort_by(keys.columns, descending=descending, maintain_order=True)).to_series()


def _sorted_by_packing(keys: pl.DataFrame, ranges: list[tuple[float, float]], descending: list[bool]) -> pl.Series:
    packed = np.zeros(len(keys), dtype=np.int64)
    for key, (low, high), is_descending in zip(keys, ranges, descending):
        steps = high - key.cast(pl.Int64) if is_descending else key.cast(pl.Int64) - low
        packed *= int(high - low) + 2
        packed += (steps.fill_null(-1) if steps.has_nulls() else steps).to_numpy() + 1
    return pl.Series(_order_by_high_bits(packed << len(keys).bit_length()))


def _order_by_high_bits(keys: NDArray[np.int64]) -> NDArray[np.uint32]:
    """The row number replaces the low bits, since sorting values is several times faster than sorting positions."""
    low_bits = 2 ** len(keys).bit_length() - 1
    packed = keys & ~low_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= low_bits
    return packed.astype(np.uint32)


def _sorted_doubles(values: pl.Series) -> pl.Series:
    numbers = values.to_numpy() + 0.0  # makes -0 equal to 0
    bits = numbers.view(np.int64)
    keys = bits ^ ((bits >> 63) & np.iinfo(np.int64).max)  # these integers are in the doubles' order
    keys[np.isnan(numbers)] = np.iinfo(np.int64).min
    nearly = _order_by_high_bits(keys)
    return pl.Series(nearly[np.argsort(keys[nearly], kind="stable")])  # quick on keys that are nearly in order


def _descending(directions: list[float], count: int) -> list[bool]:
    if not count:
        raise InvalidInput("Name at least one column to sort by.")
    if directions and len(directions) != count:
        raise InvalidInput(f"Got {len(directions)} directions for {count} columns.")
    return [direction <= 0 for direction in directions or [1] * count]


@operator("sort")
def sort(frame: Frame, by: Value, directions: list[float] | None = None) -> Frame:
    keys = pick(frame, column_positions(frame, by))
    return frame.take(sorted_rows(keys.to_polars(), _descending(directions or [], keys.ncols)))


@operator("rank_within_groupby")
def rank_within_groups(
    frame: Frame, groups: Value, by: Value, directions: list[float], name: str, sort_result: bool = False
) -> Frame:
    """Rows with a missing sort key get no rank."""
    grouping, ordering = column_positions(frame, groups), column_positions(frame, by)
    descending = _descending(directions, len(ordering))
    if not grouping:
        raise InvalidInput("Name at least one column to group by.")
    keys = pick(frame, grouping + ordering).to_polars()
    order = sorted_rows(keys, [False] * len(grouping) + descending)
    keys, group_keys, sort_keys = keys[order], keys.columns[: len(grouping)], keys.columns[len(grouping) :]
    ranked = pl.all_horizontal(pl.col(sort_keys).is_not_null())
    ranks = keys.select(pl.when(ranked).then(ranked.cast(pl.Int32).cum_sum().over(group_keys))).to_series()
    if sort_result:
        again = sorted_rows(keys.select(sort_keys), descending)
        order, ranks = order.gather(again), ranks.gather(again)
    return frame_of([*frame.take(order).columns, Column("numeric", ranks)], [*frame.names, name])


@operator("topn")
def extreme_values(frame: Frame, column: Value, percent: float, direction: int) -> Frame:
    if not 0 <= percent <= 100:
        raise InvalidInput(f"The percentage must be from 0 to 100, not {percent:g}.")
    chosen = require(pick(frame, [column_position(frame, column)]), "numeric", "time")
    count = math.floor(percent * 0.01 * frame.nrows + 0.5)
    cells = chosen.to_polars().with_row_index().lazy().drop_nulls()
    rows, values = collect(cells.sort(["0", "index"], descending=[direction > 0, False]).head(count), frame.nrows)
    columns = [Column("numeric", rows.cast(pl.Int64)), chosen.columns[0].with_values(values)]
    return frame_of(columns, ["Original_Row_Indices", *chosen.names])


def comparable_keys(ours: Frame, theirs: Frame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Key columns whose raw values are equal where the cells are. Factors take the codes of `theirs`."""
    if ours.ncols != theirs.ncols or not ours.ncols:
        raise InvalidInput(f"The frames need equally many key columns, but have {ours.ncols} and {theirs.ncols}.")
    pairs = []
    for (name, one), other in zip(ours.items(), theirs.columns):
        is_wordy = {column.kind == "enum" or is_text(column) for column in (one, other) if not is_blank(column)}
        if len(is_wordy) > 1:
            raise InvalidInput(
                f"The key {name!r} is {one.type} in one frame and {other.type} in the other. "
                "Convert one with asfactor() or asnumeric()."
            )
        pairs.append(unify([to_enum(other), to_enum(one)] if "enum" in (one.kind, other.kind) else [other, one]))
    return frame_of(pair[1] for pair in pairs).to_polars(), frame_of(pair[0] for pair in pairs).to_polars()


@operator("merge")
def merge(left: Frame, right: Frame, all_x: bool, all_y: bool, by_x: Value, by_y: Value, method: str = "auto") -> Frame:
    """A missing key matches nothing. Rows are ordered by key, unless the method is "hash"."""
    keeps_order = choice(method, ("auto", "radix", "hash"), "method") == "hash"
    if all_x and all_y:
        raise InvalidInput("all_x and all_y cannot both be true. Merge once each way and bind the rows.")
    if by_x == [] and by_y == []:
        by_x = by_y = [name for name in left.names if name in right]
        if not by_x:
            raise InvalidInput("The frames have no column name in common. Give by_x and by_y.")
    sides = [(left, column_positions(left, by_x)), (right, column_positions(right, by_y))]
    (lead, lead_keys), (other, other_keys) = reversed(sides) if all_y else sides
    lead_rows, other_rows = _matching_rows(
        pick(lead, lead_keys), pick(other, other_keys), all_x or all_y, keeps_order, left.ncols + right.ncols
    )
    joined = pick(other, _rest(other, other_keys)).take(other_rows)
    led = lead.take(lead_rows)
    keys, rest = pick(led, lead_keys), pick(led, _rest(lead, lead_keys))
    parts = [keys, joined, rest] if all_y else [keys, rest, joined]
    return frame_of([one for part in parts for one in part.columns], [name for part in parts for name in part.names])


def _rest(frame: Frame, keys: list[int]) -> list[int]:
    return [position for position in range(frame.ncols) if position not in keys]


def _matching_rows(
    lead: Frame, other: Frame, keep_unmatched: bool, keeps_order: bool, ncols: int
) -> tuple[pl.Series, pl.Series]:
    ours, theirs = comparable_keys(lead, other)
    names = ours.columns
    # H2O treats a level that the other frame lacks as missing, which puts those rows first.
    ours = ours.with_columns(
        pl.when(pl.col(name) < len(column.levels)).then(name)
        for name, column in zip(names, other.columns)
        if column.kind == "enum"
    )
    if theirs.is_duplicated().any():
        check_join_size(ours, theirs, names, ncols)
    ours = ours.with_row_index("lead")
    if not keeps_order:
        ours = ours[sorted_rows(ours.select(names))]
    pairs = ours.join(
        theirs.with_row_index("other"), on=names, how="left" if keep_unmatched else "inner", maintain_order="left_right"
    )
    return pairs["lead"], pairs["other"]
