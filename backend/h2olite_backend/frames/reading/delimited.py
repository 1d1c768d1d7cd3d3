"""CSV and its relatives.

Polars' reader is several times faster when told the types, so it is tried with those that a sample suggests, then
with wider ones, then with text. What it refuses or might misread goes to the general splitter in `tokens`.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.threads import over_items
from h2olite_backend.frames import convert
from h2olite_backend.frames.build import Spelling, build, is_text, lost_rows
from h2olite_backend.frames.frame import Kind
from h2olite_backend.frames.reading.layout import Layout, guess_decimal_mark, guess_layout
from h2olite_backend.frames.reading.sources import Source
from h2olite_backend.frames.reading.table import Options, Table, stack
from h2olite_backend.frames.reading.tokens import Irregularities

SAMPLE_BYTES = 4 << 20
_PIECE_BYTES = 1 << 20
_FEW_CELLS = 1000  # Python is done with so many before a Polars query has started

DataType = pl.DataType | type[pl.DataType]

_NOT_UTF8 = (
    "The file is not UTF-8, so some letters show as codes like <0xE9>. Pass its encoding, such as encoding='cp1252' "
    "for one saved on Windows."
)
_WHOLE = re.compile(r"(?:-?[0-9]{1,18}|NA|)(?:\n(?:-?[0-9]{1,18}|NA|))*")
_REAL = re.compile(r"(?:(?:[-+]?[0-9]{0,18}(?:[.][0-9]*)?(?:[eE][-+]?[0-9]+)?|NA|NaN|nan)\n)*")


@dataclass(frozen=True)
class Block:
    """Some whole lines of a file."""

    source: Source
    skipped_lines: int = 0  # a title and header at its start
    lines_before: int = 0

    def occurrences(self, character: str) -> int:
        with self.source.open() as file:
            above = sum(file.readline().count(character.encode()) for _ in range(self.skipped_lines))
        parts = (np.frombuffer(part, np.uint8) for part in self.source.blocks())
        return sum(int(np.count_nonzero(part == ord(character))) for part in parts) - above

    def final_blank_lines(self) -> int:
        with self.source.open() as file:
            file.seek(max(self.source.size - 4096, 0))
            end = file.read()
        return max(end[len(end.rstrip(b"\r\n")) :].count(b"\n") - 1, 0)

    def pieces(self, quote: str) -> Iterator["Block"]:
        """The lines of data in smaller blocks, cut where no quote is open."""
        lines = self.lines_before + self.skipped_lines
        with self.source.open() as file:
            for _ in range(self.skipped_lines):
                file.readline()
            while data := file.read(_PIECE_BYTES) + file.readline():
                parts, quotes = [data], data.count(quote.encode())
                while quotes % 2 and (line := file.readline()):
                    parts.append(line)
                    quotes += line.count(quote.encode())
                data = b"".join(parts)
                yield Block(Source(self.source.name, data), 0, lines)
                lines += data.count(b"\n")


@dataclass(eq=False, kw_only=True)
class DelimitedTable(Table):
    source: Source
    layout: Layout
    skipped_lines: int
    is_whole: bool  # whether the sample holds every row
    has_na: bool  # whether it holds the text NA
    irregularities: Irregularities = field(default_factory=Irregularities)

    def read(self, kinds: Sequence[Kind | None]) -> list[pl.Series]:
        columns = self.sample
        if not self.is_whole or any(
            kind not in ("numeric", None) and not is_text(c) for kind, c in zip(kinds, columns)
        ):
            factors = [position for position, kind in enumerate(kinds) if kind == "enum"]
            columns = self.cells(self.source, list(map(_tightest_type, kinds, self.sample)), factors)
        self.notes += self.irregularities.notes()
        return columns

    def cells(self, source: Source, dtypes: list[DataType], factors: Sequence[int] = ()) -> list[pl.Series]:
        self.irregularities = Irregularities()
        whole = Block(source, self.skipped_lines)
        # In pieces, a few odd lines slow down only their own part of the file.
        is_large = source.size > 2 * _PIECE_BYTES
        if columns := self._read_regular(whole, dtypes, factors, patient=not is_large):
            return columns
        parts = []
        for piece in whole.pieces(self.layout.dialect.quote):
            columns = (is_large and self._read_regular(piece, dtypes, (), patient=True)) or self._read_irregular(piece)
            parts.append(list(map(self._as_numbers, columns, dtypes)) if is_large else columns)
        return [stack(list(column)) for column in zip(*parts)] or [pl.Series(dtype=pl.String)] * len(dtypes)

    def _as_numbers(self, cells: pl.Series, wanted: DataType) -> pl.Series:
        """Text as numbers where that loses nothing, so that the other pieces need not become text."""
        if not wanted.is_numeric() or not is_text(cells):
            return cells
        column = build(cells, "numeric", Spelling(self.decimal_mark))
        # A sample's decimal mark is not known yet, so only plain numbers will do.
        is_plain = cells.cast(pl.Float64, strict=False).count() >= column.values.count()
        return column.values if is_plain and not len(lost_rows(cells, column)) else cells

    def _read_irregular(self, block: Block) -> list[pl.Series]:
        text = decode(block.source.read(), self.notes)
        return self.layout.dialect.split(text, self.layout.width, block.lines_before + 1, self.irregularities)

    def _read_regular(
        self, block: Block, dtypes: list[DataType], factors: Sequence[int], patient: bool
    ) -> list[pl.Series] | None:
        """None if Polars' reader cannot be trusted with this block; or, unless `patient`, if the types are wrong."""
        escape = self.layout.dialect.escape
        if escape and block.occurrences(escape):
            return None
        for attempt, na_is_missing in _widening(dtypes, self.has_na):
            if self.decimal_mark == "," and pl.Float64 in attempt:  # 1.234 is no fraction in such a file
                continue
            try:
                columns = self._read_with_polars(block, attempt, na_is_missing)
            except pl.exceptions.PolarsError:
                if patient:
                    continue
                return None
            if not any(map(_may_be_rounded, columns)):
                _factorize(columns, factors)
                return self._if_regular(block, columns)
        return None

    def _read_with_polars(self, block: Block, dtypes: list[DataType], na_is_missing: bool) -> list[pl.Series]:
        schema = {str(position): dtype for position, dtype in enumerate(dtypes)}
        read = partial(
            pl.read_csv,
            block.source.content,
            has_header=False,
            skip_lines=block.skipped_lines,
            separator=self.separator,
            quote_char=self.layout.dialect.quote,
            schema=schema,
            glob=False,
        )
        null_values = {name: "NA" for name, dtype in schema.items() if dtype.is_numeric() and na_is_missing}
        cells = read(null_values=null_values or None)
        # With `null_values`, Polars takes an empty text in quotes for a missing one too.
        gappy = [int(column.name) for column in cells if null_values and is_text(column) and column.has_nulls()]
        if gappy and block.occurrences(self.layout.dialect.quote):
            cells = cells.with_columns(read(columns=gappy))
        return cells.get_columns()

    def _if_regular(self, block: Block, columns: list[pl.Series]) -> list[pl.Series] | None:
        """The columns without blank lines, or None if the file has something that Polars reads differently from us."""
        dialect = self.layout.dialect
        texts = {position: _distinct_if_known(column) for position, column in enumerate(columns) if is_text(column)}
        if 0 in texts and _any_starts_with(texts[0], dialect.comment_markers):
            return None
        padded = [position for position, text in texts.items() if _any_is_padded(text)]
        if dialect.separator == " " and any(column.has_nulls() for column in columns):
            return None
        if (padded or len(columns) == 1) and block.occurrences(dialect.quote):
            return None
        for position in padded:
            columns[position] = columns[position].cast(pl.String).str.strip_chars(" \t\r").replace("", None)
        if not columns[-1].has_nulls():
            return columns
        # Polars fills blank and short lines with nulls. Counting separators shows whether there were any.
        rows = max(len(columns[0]) - block.final_blank_lines(), 0)
        columns = [column.head(rows) for column in columns]
        if len(columns) == 1:
            return None if columns[0].has_nulls() else columns
        separators = block.occurrences(self.separator)
        for position, text in texts.items():
            if text.str.contains(self.separator, literal=True).any():
                separators -= int(
                    columns[position].cast(pl.String).str.count_matches(self.separator, literal=True).sum()
                )
        return columns if separators == rows * (len(columns) - 1) else None


def open_delimited(source: Source, options: Options, notes: list[str]) -> DelimitedTable:
    start = source.read(SAMPLE_BYTES + 1)
    is_whole = len(start) <= SAMPLE_BYTES or b"\n" not in start
    if len(start) > SAMPLE_BYTES:
        start = source.read() if is_whole else start[: start.rfind(b"\n") + 1]
    problems: list[str] = []
    text = decode(start, problems)
    if problems:
        return open_delimited(Source(source.name, decode(source.read(), notes).encode()), options, notes)
    if text.index("\n") == len(text) - 1 and "\r" in text[:-2]:  # as old Macs end lines
        return open_delimited(Source(source.name, source.read().replace(b"\r", b"\n")), options, notes)
    layout = guess_layout(text, options, notes)
    if not layout.width:
        raise InvalidInput(f"{source.name} holds no data.")
    table = DelimitedTable(
        source.name,
        "CSV",
        layout.names,
        [],
        notes,
        separator=layout.dialect.separator,
        decimal_mark=options.decimal_mark or ".",
        source=source,
        layout=layout,
        skipped_lines=text.count("\n", 0, layout.start),
        is_whole=is_whole,
        has_na=b"NA" in start,
    )
    first_cells = zip(*([*row, *[""] * layout.width][: layout.width] for row in layout.rows or [()]))
    dtypes = [_type_of(cells) for cells in first_cells]
    sample = Source(source.name, start)
    table.sample = table.cells(sample, dtypes)
    if options.decimal_mark is None and table.separator != "," and "," in text:
        cells = [cell for column in table.sample for cell in _with_marks(column)]
        table.decimal_mark = guess_decimal_mark(table.separator, cells, notes)
        if table.decimal_mark == "," and any(column.dtype.is_float() for column in table.sample):
            table.sample = table.cells(sample, [pl.String] * layout.width)
    return table


def decode(data: bytes, notes: list[str]) -> str:
    """Text that ends with a line break. Bytes that are not UTF-8 are spelled out as H2O spells them, and reported."""
    text = data.decode("utf-8-sig", "h2olite.hex")
    if not data.isascii() and text.count("<0x") > data.count(b"<0x"):
        notes.append(_NOT_UTF8)
    return text if text.endswith("\n") else text + "\n"


def _as_hex(error: Any) -> tuple[str, int]:
    return f"<0x{error.object[error.start : error.end].hex().upper()}>", error.end


codecs.register_error("h2olite.hex", _as_hex)


def _any_starts_with(text: pl.Series, marks: str) -> bool:
    if len(text) <= _FEW_CELLS:
        return any(cell[0] in marks for cell in text.to_list() if cell)
    return any(text.str.starts_with(mark).any() for mark in marks)


def _any_is_padded(text: pl.Series) -> bool:
    if len(text) <= _FEW_CELLS:
        return any(cell != cell.strip(" \t\r") for cell in text.to_list() if cell)
    return (text.str.strip_chars(" \t\r") != text).any()


def _type_of(cells: Sequence[str]) -> DataType:
    joined = "\n".join(cells)
    if any(cells) and _WHOLE.fullmatch(joined):
        return pl.Int64
    is_real = re.search("[0-9]", joined) and _REAL.fullmatch(joined + "\n")
    return pl.Float64 if is_real else pl.String


def _tightest_type(kind: Kind | None, sample: pl.Series) -> DataType:
    """The type that is quickest to read and will probably hold the whole column."""
    if kind not in ("numeric", None) or is_text(sample):
        return pl.String
    if sample.dtype.is_float():
        return pl.Float64
    low, high = convert.value_range(sample)
    return pl.Int16 if max(-low, high) < 2**8 else pl.Int32 if max(-low, high) < 2**20 else pl.Int64


def _widening(dtypes: list[DataType], has_na: bool) -> Iterator[tuple[list[DataType], bool]]:
    """Types to try, and whether to look out for NA among the numbers."""
    yield dtypes, has_na
    wider: list[DataType] = [pl.Float64 if dtype.is_numeric() else pl.String for dtype in dtypes]
    if pl.Float64 in wider:
        if wider != dtypes or not has_na:
            yield wider, True
        yield [pl.String] * len(dtypes), False


def _factorize(columns: list[pl.Series], positions: Sequence[int]) -> None:
    """Encode these columns in place and side by side, so that later checks need look at their levels only."""

    def encode(index: int) -> None:
        columns[positions[index]] = convert.factorize(columns[positions[index]])

    over_items(encode, len(positions), pl.thread_pool_size())


def _may_be_rounded(cells: pl.Series) -> bool:
    """Whether floats hold what may be long whole numbers."""
    if not cells.dtype.is_float() or any(value and not value.is_integer() for value in cells.head(8).to_list()):
        return False
    low, high = convert.value_range(cells)
    return convert.EXACT_LIMIT <= max(-low, high) < float("inf")


def _distinct_if_known(cells: pl.Series) -> pl.Series:
    return cells.dtype.categories if isinstance(cells.dtype, pl.Enum) else cells


def _with_marks(column: pl.Series) -> list[str]:
    text = column.head(5000).cast(pl.String)
    return text.filter(text.str.contains("^[-+]?[0-9]+[.,]")).to_list()
