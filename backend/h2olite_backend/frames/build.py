"""Turning the cells of a file or of a client's table into a column of the kind that was asked for or guessed."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from h2olite_backend.core.errors import InvalidInput, suggest
from h2olite_backend.frames import convert, times
from h2olite_backend.frames.frame import Column, Kind
from h2olite_backend.frames.guess import MISSING_WORDS, UUID, guess_kind, guess_text_kind

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("numeric", "int", "long", "real", "float", "double"), "numeric"),
    **dict.fromkeys(("enum", "factor", "categorical"), "enum"),
    "string": "string",
    "time": "time",
    "uuid": "uuid",
}
_ROWS_GUESSED_FROM = 50_000


@dataclass(frozen=True)
class Spelling:
    """How numbers and dates are written."""

    decimal_mark: str = "."
    day_first: bool | None = None


def kind_named(type_name: str | None) -> Kind | None:
    """The kind for one of the clients' many type names; None asks for a guess."""
    if not type_name or type_name.lower() in ("unknown", "bad", "none"):
        return None
    if type_name.lower() not in _KINDS:
        raise InvalidInput(f"{type_name!r} is not a column type. {suggest(type_name, _KINDS)}")
    return _KINDS[type_name.lower()]


def is_text(cells: pl.Series) -> bool:
    return isinstance(cells.dtype, pl.String | pl.Enum | pl.Categorical)


def without(cells: pl.Series, na_strings: Sequence[str]) -> pl.Series:
    """`cells` with those that `na_strings` names made missing."""
    if not na_strings:
        return cells
    words = pl.Series(na_strings, dtype=pl.String)
    if cells.dtype.is_numeric():
        named = cells.cast(pl.Float64).is_in(words.cast(pl.Float64, strict=False).drop_nulls().implode())
    else:
        named = cells.cast(pl.String).is_in(words.implode())
    return cells.to_frame().select(pl.when(~named).then(pl.first())).to_series()


def build(cells: pl.Series, kind: Kind, spelling: Spelling = Spelling()) -> Column:
    """A column of this kind. Cells that cannot be one become missing; `lost_rows` finds them."""
    if cells.dtype == pl.Boolean:
        cells = cells.cast(pl.Int8)
        cells = pl.Series(["False", "True"]).gather(cells) if kind in ("enum", "string") else cells
    elif cells.dtype == pl.Duration:
        cells = cells.dt.total_milliseconds()
    elif cells.dtype == pl.Time:
        cells = cells.to_physical() // 1_000_000
    elif cells.dtype.is_temporal():
        as_text = kind in ("enum", "string")
        cells = cells.cast(pl.String).str.replace(r"[.]0+$", "") if as_text else times.to_milliseconds(cells)
    if is_text(cells):
        return convert.text_to_enum(cells) if kind == "enum" else _from_text(cells.cast(pl.String), kind, spelling)
    numbers = convert.numeric_column(cells)
    if kind == "numeric":
        return numbers
    if kind == "time":
        return Column("time", numbers.values.cast(pl.Int64, strict=False))
    if kind != "enum":
        return _from_text(convert.to_text(numbers), kind, spelling)
    # Levels that arrive with the data are ordered as text, unlike those of `asfactor`.
    by_value = convert.to_enum(numbers)
    return convert.text_to_enum(pl.Series(by_value.levels, dtype=pl.Enum(by_value.levels)).gather(by_value.values))


def lost_rows(cells: pl.Series, column: Column) -> list[int] | pl.Series:
    """The rows whose text said something and that are missing in `column`."""
    if not is_text(cells) or column.values.null_count() == cells.null_count():
        return []
    rows = (column.values.is_null() & cells.is_not_null()).arg_true()
    words = cells.gather(rows).cast(pl.String).str.strip_chars().str.to_lowercase()
    return rows.filter(~words.is_in(MISSING_WORDS))


def describe_loss(name: str, column: Column, cells: int, first: str, place: str) -> str:
    return (
        f"Column {name!r} is {column.kind}, so {cells:,} {'cell' if cells == 1 else 'cells'} of other text became "
        f"missing, first {first[:40]!r} in {place}. List such text as NA strings, or give the column the type 'enum'."
    )


def build_losslessly(cells: pl.Series) -> Column:
    """Guess as for a file, but keep text as text where converting would lose some of it."""
    sample = cells.head(_ROWS_GUESSED_FROM)
    kind = guess_kind(sample)
    column = build(cells, kind)
    if not is_text(cells) or kind in ("enum", "string"):
        return column
    # Leading zeros, and more digits than a number holds, mark an identifier.
    digits = r"^ *[-+]?0[0-9]" if column.values.dtype.is_integer() else r"^ *[-+]?(?:0[0-9]|[0-9]{17,} *$)"
    identifiers = kind == "numeric" and cells.unique().cast(pl.String).str.contains(digits).any()
    if identifiers or len(lost_rows(cells, column)):
        return build(cells, guess_text_kind(sample))
    return column


def forced(column: Column, type_name: str | None) -> Column:
    """What `force_col_types` does: int rounds, and real stays real even if every value is whole."""
    wanted = (type_name or "").lower()
    if wanted in ("int", "long") and column.values.dtype.is_float():
        return convert.numeric_column((column.values + 0.5).floor())
    if wanted in ("real", "float", "double"):
        column = column.with_values(column.values.cast(pl.Float64))
        column.type = "real"
    return column


def distinct_names(names: Sequence[str | None]) -> tuple[str, ...]:
    """Blank names become C1, C2, ... by position, and repeated ones gain a number."""
    given = set(names)
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        stem = candidate = name or f"C{position}"
        suffix = 0
        while candidate in distinct or (candidate != name and candidate in given):
            candidate, suffix = f"{stem}{suffix}", suffix + 1
        distinct[candidate] = None
    return tuple(distinct)


def _from_text(text: pl.Series, kind: Kind, spelling: Spelling) -> Column:
    if kind == "numeric":
        return convert.numeric_column(convert.text_to_numbers(text, spelling.decimal_mark))
    if kind == "time":
        instants = times.parse(text, spelling.day_first)
        if instants.null_count() > text.null_count():  # exported times are milliseconds
            counts = text.cast(pl.Int64, strict=False)
            compact = text.str.len_bytes() == len("yyyymmdd")
            among_dates = (compact & instants.is_not_null()).any()  # where 99999999 is no time in 1970
            instants = instants.fill_null(counts.set(compact.fill_null(False), None) if among_dates else counts)
        return Column("time", instants)
    if kind == "uuid":
        return Column("uuid", text.str.extract(f"^ *({UUID.pattern}) *$").str.to_uppercase())
    return Column("string", text)
