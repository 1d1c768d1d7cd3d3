"""Work on long columns in blocks of rows: on every thread, and with temporaries that stay in the processor's cache."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.threads import over_items
from h2olite_backend.frames.frame import Column

T = TypeVar("T")
_BLOCK = 65536


def in_parallel(work: Callable[[int], T], count: int) -> list[T]:
    def quietly(index: int) -> T:
        with np.errstate(all="ignore"):  # each thread has its own setting
            return work(index)

    return over_items(quietly, count, pl.thread_pool_size())


def over_blocks(work: Callable[[int, int], T], nrows: int) -> list[T]:
    """`work(start, count)` for each block."""
    if nrows <= _BLOCK:
        return [work(0, nrows)]
    return in_parallel(lambda block: work(block * _BLOCK, _BLOCK), -(-nrows // _BLOCK))


def compute(formula: Callable[..., NDArray[Any]], columns: Sequence[Column], dtype: type = float) -> Column:
    """`formula` of the columns' numbers, row by row. A column of one cell stands for all rows."""
    nrows = next((len(column) for column in columns if len(column) != 1), 1)
    results: NDArray[Any] = np.empty(nrows, dtype)

    def fill(start: int, count: int) -> None:
        parts = (one if len(one) <= count else one.with_values(one.values.slice(start, count)) for one in columns)
        results[start : start + count] = formula(*(part.numbers() for part in parts))

    over_blocks(fill, nrows)
    return Column.of_numbers(results)


def transform(change: Callable[[pl.Series], pl.Series], values: pl.Series) -> pl.Series:
    """`change(values)`, for a `change` that treats each cell on its own."""
    parts = over_blocks(lambda start, count: change(values.slice(start, count)), len(values))
    return parts[0] if len(parts) == 1 else pl.concat(parts, rechunk=False)
