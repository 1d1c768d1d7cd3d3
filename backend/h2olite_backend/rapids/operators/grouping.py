"""Summaries by group, counts and distinct values. Groups are ordered by key, the missing one first."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.convert import to_enum, value_range
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.columns import (
    choice,
    collect,
    double_text,
    frame_of,
    is_text,
    level_totals,
    pick,
    used_levels,
)
from h2olite_backend.rapids.limits import check_join_size
from h2olite_backend.rapids.operators.reshaping import spread
from h2olite_backend.rapids.positions import column_position, column_positions
from h2olite_backend.rapids.table import Word, as_frame, as_integer, as_text, operator
from h2olite_backend.rapids.values import Value

_AGGREGATES: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "nrow": lambda cells: cells.count(),
    "sum": lambda cells: cells.cast(pl.Float64).sum(),
    "sumSquares": lambda cells: cells.cast(pl.Float64).pow(2).sum(),
    "mean": lambda cells: cells.mean(),
    "min": lambda cells: cells.min(),
    "max": lambda cells: cells.max(),
    "median": lambda cells: cells.median(),
    "mode": lambda cells: cells.drop_nulls().mode().min(),
    "var": lambda cells: cells.var(),
    "sdev": lambda cells: cells.std(),
}
_ALIASES = {"sd": "sdev", "ss": "sumSquares", "count": "nrow"}
_WIDEST_COUNTED_RANGE = 1_000_000  # H2O heads the counts differently for integers that it can index directly


def aggregate(frame: Frame, by: list[int], wanted: Sequence[tuple[str, int, str]]) -> Frame:
    """One row for each group, with a column for each (function, column position, treatment of missing cells)."""
    used = sorted({*by, *(position for _, position, _ in wanted)})
    table = pl.DataFrame([frame.columns[position].values.alias(str(position)) for position in used]).lazy()
    keys = [pl.col(str(position)).alias(f"key{number}") for number, position in enumerate(by)]
    results = [
        _expression(function, pl.col(str(position)), missing, frame.columns[position]).alias(f"result{number}")
        for number, (function, position, missing) in enumerate(wanted)
    ]
    grouped = table.group_by(keys).agg(results).sort(pl.col("^key.*$")) if by else table.select(results)
    series = collect(grouped, frame.nrows)
    columns = [frame.columns[position].with_values(values) for position, values in zip(by, series)]
    columns += [Column("numeric", part.fill_nan(None) if part.dtype.is_float() else part) for part in series[len(by) :]]
    names = [name if name == "nrow" else f"{name}_{frame.names[position]}" for name, position, _ in wanted]
    return frame_of(columns, [*(frame.names[position] for position in by), *names])


def _expression(function: str, cells: pl.Expr, missing: str, column: Column) -> pl.Expr:
    """ "rm" drops missing cells, "ignore" counts them but adds nothing for them, and "all" lets them spread."""
    compute = _AGGREGATES[function]
    if function == "nrow":
        return (compute(cells) if missing == "rm" else pl.len()).cast(pl.Int64)
    if missing == "rm" or function == "mode" or not column.values.has_nulls():
        return compute(cells)
    if missing == "ignore":
        return compute(cells.fill_null(0) if function in ("mean", "var", "sdev") else cells)
    return pl.when(cells.null_count() == 0).then(compute(cells))


@operator("GB")
def group_by(frame: Frame, by: Value, *triples: Word) -> Frame:
    if len(triples) % 3:
        raise InvalidInput("Each summary needs a function, a column and a treatment of missing values.")
    wanted = []
    for function, column, missing in zip(triples[::3], triples[1::3], triples[2::3]):
        name = choice(_ALIASES.get(as_text(function), as_text(function)), _AGGREGATES, "The summary")
        position = column_position(frame, column)
        if name == "nrow" or not is_text(frame.columns[position]):  # the clients warn of these
            wanted.append((name, position, choice(as_text(missing), ("all", "ignore", "rm"), "na")))
    return aggregate(frame, column_positions(frame, by), wanted)


@operator("table")
def count_values(first: Frame, *second_and_dense: Value) -> Frame:
    *others, dense = second_and_dense or (1,)
    frames = [first, *map(as_frame, others)]
    keys = frame_of([one for part in frames for one in part.columns], [name for part in frames for name in part.names])
    if keys.ncols not in (1, 2) or frames[-1].nrows != first.nrows:
        raise InvalidInput("A table is of one column, or of two that have equally many rows.")
    *values, counts = _distinct_rows_and_counts(keys)
    columns = [
        Column("numeric", part) if column.kind == "time" else column.with_values(part)
        for column, part in zip(keys.columns, values)
    ]
    tally = Column("numeric", counts.cast(pl.Int64))
    if keys.ncols == 2 and not as_integer(dense):
        rows, headings, cells = spread(columns[0], columns[1], tally)
        labels = headings.values.to_list()
        titles = [
            headings.levels[one] if headings.levels else one if is_text(headings) else double_text(one)
            for one in labels
        ]
        return frame_of(
            [rows, *(Column.of_numbers(np.nan_to_num(cell.numbers())) for cell in cells)], [keys.names[0], *titles]
        )
    is_indexed = keys.ncols == 1 and columns[0].type in ("enum", "int") and _span(columns[0]) <= _WIDEST_COUNTED_RANGE
    return frame_of([*columns, tally], [*keys.names, "Count" if is_indexed else "Counts"])


def _distinct_rows_and_counts(keys: Frame) -> list[pl.Series]:
    if keys.ncols == 1 and keys.columns[0].kind == "enum":
        totals = level_totals(keys.columns[0])
        return [pl.Series(np.flatnonzero(totals).astype(np.int32)), pl.Series(totals[totals > 0])]
    table = keys.to_polars()
    return collect(table.lazy().drop_nulls().group_by(table.columns).len().sort(table.columns), keys.nrows)


def _span(column: Column) -> float:
    low, high = value_range(column.values)
    return high - low + 1


@operator("unique")
def distinct_values(column: Column, include_missing: bool = False) -> Frame:
    with_missing = include_missing and column.values.has_nulls()
    if column.kind == "enum":
        levels = used_levels(column)
        return frame_of(
            [Column.of_codes(np.array([*range(len(levels)), *[-1] * with_missing], dtype=np.int32), levels)]
        )
    values = column.values.unique().sort(nulls_last=True)
    return frame_of([column.with_values(values if with_missing else values.drop_nulls())])


@operator("grouped_permute")
def pair_debits_with_credits(frame: Frame, account: Value, by: Value, side: Value, amount: Value) -> Frame:
    """Within each group, pairs every account whose side is "D" with every other one, each with its summed amount."""
    keys = pick(frame, column_positions(frame, by))
    accounts, sides, amounts = (frame.columns[column_position(frame, one)] for one in (account, side, amount))
    if is_text(amounts) or not keys.ncols:
        raise InvalidInput("The amounts must be numbers, and there must be a column to group by.")
    names = keys.to_polars().columns
    totals = (
        keys.to_polars()
        .with_columns(account=accounts.values, debit=to_enum(sides).labels() == "D", amount=amounts.values)
        .group_by(*names, "account", "debit")
        .agg(pl.col("amount").cast(pl.Float64).sum())
    )
    debits, credits = totals.filter(pl.col("debit")), totals.filter(~pl.col("debit"))
    check_join_size(debits, credits, names, keys.ncols + 4)
    pairs = debits.join(credits, on=names).sort(*names, "account", "account_right")
    columns = [
        *keys.with_values(pairs.select(names)).columns,
        *(accounts.with_values(pairs[name]) for name in ("account", "account_right")),
        *(Column("numeric", pairs[name]) for name in ("amount", "amount_right")),
    ]
    return frame_of(columns, [*keys.names, "In", "Out", "InAmnt", "OutAmnt"])
