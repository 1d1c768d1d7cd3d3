"""Frames and their columns. Both are immutable, and frames share the columns that they have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.errors import InvalidInput, suggest
from h2olite_backend.core.threads import over_items

Kind = Literal["numeric", "enum", "string", "time", "uuid"]
_ROWS_WORTH_FILLING = 30_000


@dataclass(eq=False)
class Column:
    """A Polars series with H2O's meaning. A missing cell is null, never NaN; the series' own name is unused.

    | kind         | values                                                               |
    |--------------|----------------------------------------------------------------------|
    | numeric      | Float64, or any integer type: narrow to save memory, Int64 for exact |
    | enum         | integer positions in `levels`                                        |
    | time         | Int64 milliseconds since 1970, UTC                                   |
    | string, uuid | String                                                               |

    Only `workers` assigns to `values`, to swap in an equal series that is mapped from a shared file.
    """

    kind: Kind
    values: pl.Series
    levels: tuple[str, ...] = ()

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> "Column":
        """A numeric column; NaN is missing."""
        if numbers.dtype.kind == "f":
            return cls("numeric", pl.Series(numbers.astype(np.float64, order="C", copy=False), nan_to_null=True))
        return cls("numeric", pl.Series(numbers.astype(np.int8) if numbers.dtype == bool else numbers))

    @classmethod
    def of_codes(cls, codes: NDArray[np.integer[Any]], levels: Sequence[str]) -> "Column":
        """A categorical column; a negative code is missing."""
        values = pl.Series(codes.astype(np.int32, copy=False))
        if len(codes) and codes.min() < 0:
            values = values.set(values < 0, None)
        return cls("enum", values, tuple(levels))

    @classmethod
    def of_strings(cls, strings: Iterable[str | None]) -> "Column":
        return cls("string", pl.Series(list(strings), dtype=pl.String))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def type(self) -> str:
        """The type that H2O's clients show: int, real, enum, string, time or uuid."""
        if self.kind != "numeric":
            return self.kind
        if self.values.dtype.is_integer():
            return "int"
        # The first rows nearly always settle it.
        if any(cell and not cell.is_integer() for cell in self.values.head(64).to_list()):
            return "real"
        return "int" if ((self.values.abs() < 2.0**63) & (self.values.floor() == self.values)).all() else "real"

    @cached_property
    def is_constant(self) -> bool:
        """Whether every cell is the same; a missing cell differs from a value."""
        if missing := self.values.null_count():
            return missing == len(self)
        return all(part.min() == part.max() for part in (self.values.head(64), self.values))

    def numbers(self) -> NDArray[np.float64]:
        """Values, codes or milliseconds, with NaN for missing. Treat the result as read-only."""
        values = self.values.cast(pl.Float64)
        if len(values) > _ROWS_WORTH_FILLING and values.has_nulls():
            values = values.fill_null(np.nan)  # five times as fast as leaving it to `to_numpy`
        return values.to_numpy()

    def codes(self) -> NDArray[np.int32]:
        """A categorical column's codes, with -1 for missing. Treat the result as read-only."""
        codes = self.values.cast(pl.Int32)
        return (codes.fill_null(-1) if codes.has_nulls() else codes).to_numpy()

    def labels(self) -> pl.Series:
        """A categorical column's cells as text."""
        return pl.Series(self.levels, dtype=pl.String).gather(self.values)

    def with_values(self, values: pl.Series) -> "Column":
        return Column(self.kind, values, self.levels)


@dataclass(frozen=True, eq=False)
class Frame:
    names: tuple[str, ...]
    columns: tuple[Column, ...]

    @classmethod
    def of(cls, columns: Mapping[str, Column]) -> "Frame":
        return cls(tuple(columns), tuple(columns.values()))

    @property
    def nrows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def ncols(self) -> int:
        return len(self.columns)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in reversed(list(enumerate(self.names)))}

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.position(name)]

    def position(self, name: str) -> int:
        if name not in self._positions:
            raise InvalidInput(f"The frame has no column {name!r}. {suggest(name, self.names)}")
        return self._positions[name]

    def items(self) -> Iterator[tuple[str, Column]]:
        return zip(self.names, self.columns)

    def select(self, names: Iterable[str]) -> "Frame":
        return Frame.of({name: self[name] for name in names})

    def to_polars(self) -> pl.DataFrame:
        """The raw values, named "0", "1", ... because Polars reads some names as patterns."""
        return pl.DataFrame([column.values.alias(str(position)) for position, column in enumerate(self.columns)])

    def with_values(self, values: pl.DataFrame) -> "Frame":
        """The same names, kinds and levels over other rows."""
        return Frame(self.names, tuple(column.with_values(new) for column, new in zip(self.columns, values)))

    def take(self, rows: NDArray[np.integer[Any]] | pl.Series) -> "Frame":
        """The rows at these positions; a null position gives a row of missing cells."""
        positions = pl.Series(rows)
        if len(positions) <= max(self.nrows // 16, 20_000):
            return self.with_values(self.to_polars()[positions]) if self.columns else self
        positions = positions.cast(pl.UInt32).rechunk()

        def gather(index: int) -> Column:
            # Copying a parsed column's many chunks into one first is ten times faster than gathering across them.
            column = self.columns[index]
            return column.with_values(column.values.rechunk().to_frame()[positions].to_series())

        return Frame(self.names, tuple(over_items(gather, self.ncols, pl.thread_pool_size())))
