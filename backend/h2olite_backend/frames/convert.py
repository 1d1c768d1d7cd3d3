"""Conversions between numbers, text and levels, by H2O's rules."""

import decimal
import math
from collections.abc import Sequence

import polars as pl

from h2olite_backend.frames.frame import Column

# Floats hold every whole number below this.
EXACT_LIMIT = 2**53

_FEW_ROWS = 1000  # up to here, Python is done before Polars has planned its queries
_LEVELS_SAMPLE = 10_000
_INTEGER_TYPES = (
    (pl.Int8, -(2**7), 2**7),
    (pl.UInt8, 0, 2**8),
    (pl.Int16, -(2**15), 2**15),
    (pl.Int32, -(2**31), 2**31),
    (pl.Int64, -(2**63), 2**63),
)
_MAY_BE_NUMBER = "^[^A-Za-z0-9]*[0-9][^A-DF-Za-df-z]*$"
GROUPED_NUMBER = r"^[-+]?[$]?[1-9][0-9]{0,2}(?:[,'’ \u00a0\u202f][0-9]{3})+(?:[.][0-9]*)?$"


def integer_type(low: float, high: float) -> type[pl.DataType]:
    """The narrowest type for whole numbers in this range."""
    return next((dtype for dtype, start, stop in _INTEGER_TYPES if start <= low and high < stop), pl.Float64)


def value_range(values: pl.Series) -> tuple[float, float]:
    """The least and greatest number; zeros if there is none."""
    return values.min() or 0, values.max() or 0  # type: ignore[return-value]


def numeric_column(values: pl.Series) -> Column:
    """Any Polars numbers as a column: NaN is missing, and whole numbers take the narrowest type."""
    if not values.dtype.is_integer():
        values = values.cast(pl.Float64)
        if math.isnan(values.sum()):
            values = values.fill_nan(None)
        has_fraction = any(value is not None and not value.is_integer() for value in values.head(8).to_list())
        if has_fraction or not (values.floor() == values).all():
            return Column("numeric", values)
    low, high = value_range(values)
    if values.dtype.is_float() and max(-low, high) > EXACT_LIMIT:
        return Column("numeric", values)
    return Column("numeric", _narrowed(values, low, high))


def enum_column(codes: pl.Series, levels: Sequence[str]) -> Column:
    """A categorical column with its codes in the narrowest type."""
    return Column("enum", _narrowed(codes, 0, len(levels) - 1), tuple(levels))


def factorize(text: pl.Series) -> pl.Series:
    """String, Categorical or Enum as an Enum of the values that occur, in order of their UTF-8 bytes."""
    if text.dtype == pl.String and len(text) > 10 * _LEVELS_SAMPLE:
        # A sample usually holds every level, which saves a pass.
        levels = text.gather_every(len(text) // _LEVELS_SAMPLE).unique().drop_nulls()
        if len(levels) < _LEVELS_SAMPLE // 10:
            coded = text.cast(pl.Enum(levels.sort()), strict=False)
            if coded.null_count() == text.null_count():
                return coded
            others = text.filter(coded.is_null()).unique().drop_nulls()
            return text.cast(pl.Enum(levels.append(others).sort()), strict=False)
    distinct = text.head(_LEVELS_SAMPLE).unique().drop_nulls()
    has_all = isinstance(text.dtype, pl.Enum) and len(distinct) == len(text.dtype.categories)
    if len(text) > _LEVELS_SAMPLE and not has_all:
        distinct = text.unique().drop_nulls()
    dtype = pl.Enum(distinct.cast(pl.String).sort())
    if text.dtype == dtype:
        return text
    if isinstance(text.dtype, pl.Enum):  # recode the levels, not every cell
        return text.dtype.categories.cast(dtype, strict=False).gather(text.to_physical())
    return text.cast(dtype, strict=False)


def text_to_enum(text: pl.Series) -> Column:
    """The levels are those of `factorize`."""
    if len(text) <= _FEW_ROWS:
        cells = text.to_list()
        codes = {level: code for code, level in enumerate(sorted(set(cells) - {None}))}
        return Column(
            "enum", pl.Series(list(map(codes.get, cells)), dtype=integer_type(0, len(codes) - 1)), tuple(codes)
        )
    coded = factorize(text)
    assert isinstance(coded.dtype, pl.Enum)
    return enum_column(coded.to_physical(), coded.dtype.categories.to_list())


def numbers_to_enum(values: pl.Series) -> Column:
    """The levels are the numbers that occur, in numeric order."""
    distinct = values.unique().drop_nulls().sort()
    codes = distinct.search_sorted(values)
    if values.has_nulls():
        codes = codes.set(values.is_null(), None)
    return enum_column(codes, numbers_to_text(distinct).to_list())


def to_enum(column: Column) -> Column:
    if column.kind == "enum":
        return column
    return text_to_enum(column.values) if column.values.dtype == pl.String else numbers_to_enum(column.values)


def to_text(column: Column) -> pl.Series:
    """Any column's cells as text; times are milliseconds."""
    if column.kind == "enum":
        return column.labels()
    return column.values if column.values.dtype == pl.String else numbers_to_text(column.values)


def number_to_text(number: float) -> str:
    """A number as H2O prints it: 2, 0.5, 1.0E-5, Infinity."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if number == int(number) and abs(number) < 2**63:
        return str(int(number))
    if 1e-3 <= abs(number) < 1e7:
        return repr(float(number))
    return scientific_text(number)


def scientific_text(number: float) -> str:
    mantissa, exponent = f"{decimal.Decimal(repr(float(number))).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def numbers_to_text(values: pl.Series) -> pl.Series:
    """`number_to_text` for a series."""
    text = values.cast(pl.String)
    if values.dtype.is_integer():
        return text
    text = text.str.strip_suffix(".0")
    unusual = (~values.abs().is_between(1e-3, 1e7, closed="left")).arg_true()
    if unusual.is_empty():
        return text
    return text.scatter(unusual, [number_to_text(number) for number in values.gather(unusual).to_list()])


def text_to_numbers(text: pl.Series, decimal_mark: str = ".") -> pl.Series:
    """Float64, or Int64 for whole numbers that floats would round. Other text and NaN become null."""
    if decimal_mark == ",":
        grouped = text.str.contains(r"^ *[-+]?[1-9][0-9]{0,2}(?:[.][0-9]{3})+(?:,[0-9]*)? *$").fill_null(False)
        text = text.str.replace_all(".", "", literal=True).zip_with(grouped, text).str.replace(",", ".", literal=True)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() > text.null_count():
        plausible = text.str.contains(_MAY_BE_NUMBER)
        if plausible.any() and len(rest := (plausible & numbers.is_null()).arg_true()):
            numbers = numbers.scatter(rest, _decorated_numbers(text.gather(rest)))
    if math.isnan(numbers.sum()):
        numbers = numbers.fill_nan(None)
    low, high = value_range(numbers)
    if max(-low, high) >= EXACT_LIMIT:
        whole = text.str.strip_chars().cast(pl.Int64, strict=False)
        if whole.null_count() == numbers.null_count():
            return whole
    return numbers


def _narrowed(values: pl.Series, low: float, high: float) -> pl.Series:
    # The range is known to fit, and wrapping spares Polars a slow check.
    return values.rechunk().cast(integer_type(low, high), wrap_numerical=True)


def _decorated_numbers(text: pl.Series) -> pl.Series:
    """Numbers with padding, a dollar or percent sign, or grouped thousands."""
    cell = pl.first().str.strip_chars().str.replace("−", "-", literal=True)
    cell = pl.when(cell.str.contains(GROUPED_NUMBER)).then(cell.str.replace_all("[^-0-9.]", "")).otherwise(cell)
    plain = cell.str.replace("^([-+]?)[$]", "${1}").str.replace(" ?%$", "e-2")
    return text.to_frame().select(plain.cast(pl.Float64, strict=False)).to_series()
