"""Applying a user's function to columns, rows or groups."""

import numpy as np

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.frames.groups import first_rows, row_groups
from h2olite_backend.rapids.columns import frame_of, frame_of_matrix, matrix, only_column, pick, slice_rows
from h2olite_backend.rapids.operators.assignment import as_column
from h2olite_backend.rapids.positions import column_positions
from h2olite_backend.rapids.table import as_numbers, operator
from h2olite_backend.rapids.values import EachRow, Function, Value


@operator("apply")
def apply(frame: Frame, margin: int, function: Function) -> Frame:
    if margin == 1:
        result = function.call([EachRow(frame.names, frame.columns)])
        parts: list[Value] = [frame_of([one]) for one in result.columns] if isinstance(result, Frame) else [result]
        return frame_of(as_column(part, frame.nrows) for part in parts)
    if margin != 2:
        raise InvalidInput(f"The margin must be 1 for rows or 2 for columns, not {margin}.")
    columns = [_result_column(function.call([pick(frame, [position])])) for position in range(frame.ncols)]
    if len({len(column) for column in columns}) > 1:
        raise InvalidInput("The function must give equally many rows for every column.")
    return Frame(frame.names, tuple(columns))


def _result_column(result: Value) -> Column:
    if isinstance(result, Frame):
        column = only_column(result)
        return column.with_values(column.values)  # a copy, as far as changes in place go
    return (
        Column.of_strings([result])
        if isinstance(result, str)
        else Column.of_numbers(np.array(as_numbers(result), float))
    )


@operator("ddply")
def apply_to_groups(frame: Frame, by: Value, function: Function) -> Frame:
    keys = pick(frame, column_positions(frame, by))
    if not keys.ncols:
        raise InvalidInput("Name at least one column to group by.")
    groups = row_groups(keys)
    ordered, sizes = frame.take(np.concatenate([np.empty(0, np.uint32), *groups])), list(map(len, groups))
    results = []
    for start, size in zip(np.cumsum([0, *sizes]).tolist(), sizes):
        results.append(_result_row(function.call([slice_rows(ordered, start, size)])))
    if len({len(result) for result in results}) > 1:
        raise InvalidInput("The function must give equally many numbers for every group.")
    summaries = frame_of_matrix(np.array(results, dtype=float).reshape(len(sizes), -1 if sizes else 1))
    columns = [*first_rows(keys, groups).columns, *summaries.columns]
    return frame_of(columns, [*keys.names, *(f"ddply_{name}" for name in summaries.names)])


def _result_row(result: Value) -> list[float]:
    if not isinstance(result, Frame):
        return as_numbers(result)
    if result.nrows != 1:
        raise InvalidInput(f"The function must give one row for each group, but gave {result.nrows}.")
    return matrix(result)[0].tolist()
