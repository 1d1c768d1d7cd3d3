"""Telling formats apart by their content, and reading all but delimited text."""

import io
import itertools
import re
from collections.abc import Callable

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput, Unsupported
from h2olite_backend.frames.frame import Kind
from h2olite_backend.frames.guess import guess_text_kind
from h2olite_backend.frames.reading.delimited import decode, open_delimited
from h2olite_backend.frames.reading.layout import LINES_EXAMINED, find_header
from h2olite_backend.frames.reading.sources import Source
from h2olite_backend.frames.reading.table import Options, Table
from h2olite_backend.frames.reading.tokens import Dialect, Irregularities

_NUMBER = r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?"
_SVMLIGHT_LINE = re.compile(rf"[ \t]*{_NUMBER}(?:[ \t]+(?:[0-9]+|qid):{_NUMBER})*\s*(?:#.*)?")
_ARFF_START = re.compile(r"(?:\s*%.*\n)*\s*@(?:relation|attribute)\s", re.IGNORECASE)
_ARFF_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.I | re.M)
_ARFF_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("numeric", "real", "integer", "int"), "numeric"),
    **dict.fromkeys(("date", "time"), "time"),
    "string": "string",
    "enum": "enum",
    "uuid": "uuid",
}
_NOT_TABLES = {"<!doctype html": "a web page", "<html": "a web page", "%pdf-": "a PDF file", "<?xml": "XML"}


def open_table(source: Source, options: Options, limit: int) -> Table:
    """`limit` is the most memory, in bytes, that a sparse file may fill."""
    start = source.read(65536)
    if start.startswith(b"PAR1\x15"):
        return _typed(source, "PARQUET", lambda: pl.read_parquet(source.content, glob=False, hive_partitioning=False))
    if re.match(rb"ORC[\x00-\x08\x0a\x11-\x1f]|ORC.{0,8}\x00", start, re.DOTALL) and b"\0" in start:
        return _typed(source, "ORC", lambda: _read_orc(source))
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(source, options)
    if options.encoding != "utf-8":
        try:
            source = Source(source.name, source.read().decode(options.encoding).encode())
        except (LookupError, UnicodeError) as error:
            raise InvalidInput(f"Cannot read {source.name} with encoding={options.encoding!r}: {error}") from None
        start = source.read(65536)
    if b"\0" in start[:1024]:
        raise InvalidInput(
            f"{source.name} is not UTF-8 text. If it was saved as Unicode text, pass encoding='utf-16'. "
            "The binary formats that h2olite reads are Parquet, ORC and Excel."
        )
    text = decode(start, [])
    for opening, what in _NOT_TABLES.items():
        if text.lstrip()[:20].lower().startswith(opening):
            raise InvalidInput(f"{source.name} is {what}, not a table. Use the address or file of the data itself.")
    if _ARFF_START.match(text):
        return _arff(source)
    lines = [line for line in text[:8192].splitlines()[:10] if line.strip() and line[0] != "#"]
    whole_lines = lines[:-1] or [line.rpartition(" ")[0] for line in lines]
    if options.separator is None and ":" in "".join(whole_lines) and all(map(_SVMLIGHT_LINE.fullmatch, whole_lines)):
        return open_svmlight(source, limit)
    return open_delimited(source, options, [])


def _typed(source: Source, format_name: str, read: Callable[[], pl.DataFrame]) -> Table:
    try:
        cells = read()
        columns = list(map(_storable, cells))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise InvalidInput(f"Cannot read {source.name} as {format_name}; is it cut short? {error}") from None
    declared = [guess_text_kind(column.head(50_000)) if column.dtype == pl.String else None for column in columns]
    declared = [
        "enum" if column.dtype in (pl.Enum, pl.Categorical) else kind for column, kind in zip(columns, declared)
    ]
    return Table(source.name, format_name, cells.columns, columns, [], declared)


def _storable(cells: pl.Series) -> pl.Series:
    """Whole numbers past 64 bits become text, and so do bytes: in hexadecimal, unless they spell some."""
    if cells.dtype == pl.UInt64 or (isinstance(cells.dtype, pl.Decimal) and not cells.dtype.scale):
        whole = cells.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == cells.null_count() else cells.cast(pl.String)
    try:
        return cells.cast(pl.String) if cells.dtype == pl.Binary else cells
    except pl.exceptions.PolarsError:
        return cells.bin.encode("hex")


def _read_orc(source: Source) -> pl.DataFrame:
    from pyarrow import orc

    with source.open() as file:
        return pl.DataFrame(orc.read_table(file))


def _workbook(source: Source, options: Options) -> Table:
    import fastexcel

    try:
        book = fastexcel.read_excel(source.read())
        sheets = (pl.DataFrame(book.load_sheet(name, header_row=None, dtypes="string")) for name in book.sheet_names)
        name, cells = next((name, cells) for name, cells in zip(book.sheet_names, sheets) if len(cells))
    except fastexcel.FastExcelError as error:
        raise InvalidInput(f"Cannot read {source.name} as an Excel workbook: {error}") from None
    except StopIteration:
        raise InvalidInput(f"{source.name} holds no data.") from None
    notes = [f"Read only the sheet {name!r} of {len(book.sheet_names)}."] if len(book.sheet_names) > 1 else []
    cells = cells.select(pl.all().str.strip_chars().replace("", None))
    cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    rows = cells.head(LINES_EXAMINED).fill_null("").rows() or [("",)]
    titles, has_header = find_header(rows, options.header, notes)
    skipped = titles + has_header
    names = list(rows[titles]) if has_header else None
    columns = cells.slice(skipped).get_columns()
    # As text, numbers are rounded to how a cell would show them.
    exact = pl.DataFrame(book.load_sheet(name, header_row=None, dtypes="float"))
    if len(exact) != len(cells):
        texts = pl.DataFrame(book.load_sheet(name, header_row=None, dtypes="string"))
        exact = exact.filter(texts.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series())
    for position, (text, numbers) in enumerate(zip(columns, exact.slice(skipped))):
        rounded = text.str.contains(r"^-?[0-9]+[.][0-9]+$|^-?0$") & (text.cast(pl.Float64, strict=False) != numbers)
        columns[position] = numbers.cast(pl.String).str.strip_suffix(".0").zip_with(rounded.fill_null(False), text)
    return Table(source.name, "XLS", names, columns, notes)


def _arff(source: Source) -> Table:
    notes: list[str] = []
    head, *body = re.split(r"(?im)^[ \t]*@data[ \t\r]*\n", decode(source.read(), notes), maxsplit=1)
    attributes = _ARFF_ATTRIBUTE.findall(head)
    data = "".join(body)
    if not attributes:
        raise InvalidInput(f"{source.name} starts like an ARFF file but has no @attribute lines.")
    if re.search(r"(?m)^[ \t]*\{", data):
        raise Unsupported(f"{source.name} is a sparse ARFF file, which h2olite does not read. Save it as a dense one.")
    first = next((line for line in io.StringIO(data) if line.strip() and line[0] != "%"), "")
    separator = "," if "," in first or len(attributes) == 1 else "\t" if "\t" in first else " "
    dialect = Dialect(separator, "'" if re.search("(?m)(?:^|[, \t])'", data) else '"', "\\", "%")
    found = Irregularities()
    columns = dialect.split(data or "\n", len(attributes), head.count("\n") + 2, found)
    notes += found.notes()
    kinds = [
        "enum" if declared.startswith("{") else _ARFF_KINDS.get(declared.strip().lower().partition(" ")[0])
        for _, declared in attributes
    ]
    names = [name.strip("'\"") for name, _ in attributes]
    return Table(source.name, "ARFF", names, [column.replace("?", None) for column in columns], notes, kinds)


def open_svmlight(source: Source, limit: int) -> Table:
    """The label comes first, then feature 1, 2, ...; absent features are zero."""
    cell = pl.col("cell")
    cells = (
        pl.Series("cell", decode(source.read(), []).split("\n"))
        .to_frame()
        .with_row_index("line", 1)
        .with_columns(cell.str.replace("#.*", "").str.replace(r"\sqid:\S+", "").str.extract_all(r"\S+"))
        .filter(cell.list.len() > 0)
        .with_row_index("row")
        .explode("cell")
        .with_columns(pl.when(pl.col("row").is_first_distinct()).then("0:" + cell).otherwise(cell).alias("pair"))
        .with_columns(pl.col("pair").str.splitn(":", 2).struct.rename_fields(["column", "value"]))
        .unnest("pair")
        .cast({"column": pl.UInt32, "value": pl.Float64}, strict=False)
    )
    if len(bad := cells.filter(pl.col("column").is_null() | pl.col("value").is_null())):
        raise InvalidInput(f"{source.name}, line {bad['line'][0]}: {bad['cell'][0]!r} is not SVMLight's index:value.")
    rows, columns, values = (cells[name].to_numpy() for name in ("row", "column", "value"))
    height = int(rows.max(initial=0)) + 1 if len(rows) else 0
    if np.count_nonzero(columns == 0) > height:  # features count from zero
        columns = columns + ~cells["row"].is_first_distinct().to_numpy()
    width = int(columns.max(initial=0)) + 1
    if (height * 8 + 1024) * width > limit:
        raise InvalidInput(
            f"{source.name} has {height:,} rows and {width:,} columns. h2olite stores them densely, which would take "
            f"more than its {limit >> 20:,} MB of memory."
        )
    order = np.argsort(columns, kind="stable")
    dense = []
    for start, stop in itertools.pairwise(columns[order].searchsorted(np.arange(width + 1))):
        column = np.zeros(height)
        column[rows[order[start:stop]]] = values[order[start:stop]]
        dense.append(pl.Series(column))
    return Table(source.name, "SVMLight", None, dense, [])
