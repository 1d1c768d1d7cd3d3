"""Small operations on columns that many operators need."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames import convert
from h2olite_backend.frames.build import distinct_names
from h2olite_backend.frames.frame import Column, Frame

Doubles = NDArray[np.float64]
_ROWS_WORTH_THREADS = 20_000


def is_text(column: Column) -> bool:
    return column.kind in ("string", "uuid")


def constant(value: float | str, nrows: int) -> Column:
    if isinstance(value, str):
        return Column("string", pl.Series([value]).new_from_index(0, nrows))
    if math.isnan(value):
        return Column("numeric", pl.Series([None], dtype=pl.Int8).new_from_index(0, nrows))
    dtype = convert.integer_type(value, value) if isinstance(value, int) else pl.Float64
    return Column("numeric", pl.Series([value], dtype=dtype).new_from_index(0, nrows))


def flags(truth: pl.Series) -> Column:
    return Column("numeric", truth.cast(pl.Int8))


def logical_as_flags(column: Column) -> Column:
    """A factor whose levels are true and false as 1 and 0, whatever their codes; any other column as it is."""
    if not 0 < len(column.levels) <= 2 or not {"true", "false"}.issuperset(map(str.lower, column.levels)):
        return column
    return flags(pl.Series([level.lower() == "true" for level in column.levels]).gather(column.values))


def or_false(truth: pl.Series) -> pl.Series:
    return truth & truth.is_not_null() if truth.has_nulls() else truth


def frame_of(columns: Iterable[Column], names: Iterable[str] | None = None) -> Frame:
    """A frame whose names are made distinct, or are C1, C2, ..."""
    columns = tuple(columns)
    given = tuple(names) if names is not None else tuple(f"C{number}" for number in range(1, len(columns) + 1))
    return Frame(given if len(set(given)) == len(given) else distinct_names(given), columns)


def frame_of_matrix(cells: NDArray[Any], names: Iterable[str] | None = None) -> Frame:
    nrows, ncols = cells.shape
    whole = Column.of_numbers(cells.T.ravel()).values  # slicing it is far quicker than making a series for each
    return frame_of((Column("numeric", whole.slice(at * nrows, nrows)) for at in range(ncols)), names)


def map_columns(frame: Frame, change: Callable[[Column], Column]) -> Frame:
    return Frame(frame.names, tuple(map(change, frame.columns)))


def pick(frame: Frame, positions: Sequence[int]) -> Frame:
    return frame_of([frame.columns[at] for at in positions], [frame.names[at] for at in positions])


def filter_rows(frame: Frame, keep: pl.Series) -> Frame:
    if frame.nrows < _ROWS_WORTH_THREADS or not frame.ncols:
        return map_columns(frame, lambda column: column.with_values(column.values.filter(keep)))
    return frame.with_values(frame.to_polars().filter(keep))


def collect(query: pl.LazyFrame, nrows: int) -> list[pl.Series]:
    """The columns of a query over `nrows` rows. Starting the streaming engine takes longer than a small one."""
    return query.collect(engine="in-memory" if nrows < _ROWS_WORTH_THREADS else "auto").get_columns()


def slice_rows(frame: Frame, start: int, count: int) -> Frame:
    return map_columns(frame, lambda column: column.with_values(column.values.slice(start, count)))


def only_column(frame: Frame) -> Column:
    if frame.ncols != 1:
        raise InvalidInput(f"Expected a single column, but the frame has {frame.ncols}. Select one first.")
    return frame.columns[0]


def require(frame: Frame, *kinds: str) -> Frame:
    """`frame`, provided that every column is of one of these kinds."""
    for name, column in frame.items():
        if column.kind not in kinds:
            fix = {"numeric": "asnumeric()", "enum": "asfactor()", "string": "ascharacter()"}.get(kinds[0])
            raise InvalidInput(
                f"The column {name!r} is of type {column.type}, but must be {' or '.join(kinds)}. "
                f"Leave it out{f', or convert it with {fix}' if fix else ''}."
            )
    return frame


def choice(value: str, allowed: Iterable[str], what: str) -> str:
    """The allowed word that `value` spells, in any case."""
    by_lower = {word.lower(): word for word in allowed}
    if value.lower() not in by_lower:
        raise InvalidInput(f"{what} must be one of {', '.join(by_lower.values())}, not {value!r}.")
    return by_lower[value.lower()]


def matrix(frame: Frame) -> Doubles:
    """Rows by columns, with each column contiguous. Factors give their codes."""
    cells = np.empty((frame.nrows, frame.ncols), order="F")
    for position, column in enumerate(require(frame, "numeric", "time", "enum").columns):
        cells[:, position] = column.numbers()
    return cells


def present(column: Column) -> Doubles:
    """The numbers that are not missing."""
    values = column.values
    return (values.filter(values.is_not_null()) if values.has_nulls() else values).cast(pl.Float64).to_numpy()


def code_points(texts: pl.Series) -> tuple[NDArray[np.int32], NDArray[np.uint32]]:
    """The characters of all texts end to end, and how many each text has."""
    lengths = texts.str.len_chars()
    letters = np.frombuffer(texts.str.join().item().encode("utf-32-le"), dtype=np.int32)
    return letters, (lengths.fill_null(0) if lengths.has_nulls() else lengths).to_numpy()


def double_text(number: float) -> str:
    """A number as Java prints a double, which H2O uses in names and levels: 2.0, 1.0E7."""
    if not float(number).is_integer():
        return convert.number_to_text(number)
    if abs(number) < 1e7:
        return f"{number:.1f}"
    return convert.scientific_text(number)


def with_levels(column: Column, levels: Sequence[str]) -> Column:
    """The same cells coded by other levels; a cell whose level is not among them becomes missing."""
    return _recoded([column], tuple(levels))[0]


def _recoded(columns: Sequence[Column], levels: tuple[str, ...]) -> list[Column]:
    alike = [column.levels == levels for column in columns]
    code_of = {} if all(alike) else {level: code for code, level in enumerate(levels)}

    def codes(column: Column) -> pl.Series:
        table = pl.Series(list(map(code_of.get, column.levels)), dtype=convert.integer_type(0, len(levels)))
        return table.gather(column.values)

    return [Column("enum", one.values if same else codes(one), levels) for one, same in zip(columns, alike)]


def level_totals(column: Column, weights: Doubles | None = None) -> NDArray[Any]:
    """How many rows, or how much weight, each level has."""
    return np.bincount(column.codes() + 1, weights, len(column.levels) + 1)[1:]


def used_levels(column: Column) -> list[str]:
    return [column.levels[code] for code in np.flatnonzero(level_totals(column))]


def is_blank(column: Column) -> bool:
    return column.kind == "numeric" and column.values.null_count() == len(column)


def unify(columns: Sequence[Column]) -> list[Column]:
    """The columns in the one kind, set of levels and Polars type that can hold them all."""
    kinds = {column.kind for column in columns if not is_blank(column)} or {"numeric"}
    if kinds & {"string", "uuid"}:
        return [Column("uuid" if kinds == {"uuid"} else "string", convert.to_text(column)) for column in columns]
    if "enum" in kinds:
        factors = [convert.to_enum(column) for column in columns]
        levels = tuple(dict.fromkeys(level for factor in factors for level in factor.levels))
        columns = _recoded(factors, levels)
    elif "time" in kinds:
        return [Column("time", column.values.cast(pl.Int64, strict=False)) for column in columns]
    dtypes = {column.values.dtype for column in columns}
    if len(dtypes) == 1:
        return list(columns)
    widest = _common_type(frozenset(dtypes))
    return [column.with_values(column.values.cast(widest)) for column in columns]


@functools.cache
def _common_type(dtypes: frozenset[pl.DataType]) -> pl.DataType:
    return pl.concat([pl.DataFrame(schema={"": dtype}) for dtype in dtypes], how="vertical_relaxed").dtypes[0]


def stack(columns: Sequence[Column]) -> Column:
    """The columns end to end."""
    alike = unify(columns)
    return alike[0].with_values(pl.concat([column.values for column in alike], rechunk=True))


def where(condition: pl.Series, yes: Column, no: Column) -> Column:
    """`yes` or `no` for each row, and missing where the condition is. A column of one cell stands for all rows."""
    no, yes = unify([no, yes])
    first, second = (
        side.values if len(side) == len(condition) else side.values.new_from_index(0, len(condition))
        for side in (yes, no)
    )
    chosen = first.zip_with(condition, second)
    return no.with_values(chosen.set(condition.is_null(), None) if condition.has_nulls() else chosen)


def level_numbers(factor: Column) -> pl.Series:
    """The number that each level spells, or null."""
    return convert.text_to_numbers(pl.Series(factor.levels, dtype=pl.String))


def to_numeric(column: Column) -> Column:
    """Text as numbers; a factor as the numbers that its levels spell, or else as its codes."""
    if is_text(column := logical_as_flags(column)):
        return convert.numeric_column(convert.text_to_numbers(column.values))
    if column.kind == "enum":
        spelled = level_numbers(column)
        if spelled.null_count() < len(spelled):
            numbers = convert.numeric_column(spelled).values.gather(column.values)
            if numbers.null_count() == column.values.null_count():
                return Column("numeric", numbers)
    return Column("numeric", column.values)
