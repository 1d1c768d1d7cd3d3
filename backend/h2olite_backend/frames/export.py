"""Frames out to files. Each is written under another name first, so a failure leaves the old file as it was."""

import bz2
import contextlib
import gzip
import hashlib
import io
import json
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, BinaryIO

import msgspec
import polars as pl

from h2olite_backend.core.errors import InvalidInput, NotFound, Unsupported
from h2olite_backend.core.files import file_name, replacing
from h2olite_backend.frames import convert, times
from h2olite_backend.frames.frame import Column, Frame, Kind

_COMPRESSORS: dict[str, Any] = {"gzip": gzip, "bzip2": bz2}
_PARQUET_CODECS = ("uncompressed", "snappy", "gzip", "brotli", "lz4", "zstd")
_SAVED_FORMAT = "h2olite frame 1"


@dataclass(frozen=True)
class CsvStyle:
    separator: str = ","
    header: bool = True
    quote_header: bool = True


class _SavedColumn(msgspec.Struct):
    name: str
    kind: Kind
    levels: tuple[str, ...]

    def column(self, cells: pl.Series) -> Column:
        """Kernels index by a factor's codes, so a file's word is not taken for them."""
        if self.kind in ("string", "uuid"):
            fits = cells.dtype == pl.String
        elif self.kind != "enum":
            fits = cells.dtype.is_integer() or (self.kind == "numeric" and cells.dtype == pl.Float64)
        elif fits := cells.dtype.is_integer():
            low, high = convert.value_range(cells)
            fits = not cells.count() or 0 <= low <= high < len(self.levels)
        if not fits:
            raise ValueError(f"the cells of column {self.name!r} do not fit its type")
        return Column(self.kind, cells, self.levels)


def write_csv(frame: Frame, file: IO[bytes], style: CsvStyle = CsvStyle()) -> None:
    """As H2O writes it: text in quotes, nothing for a missing cell, times as milliseconds."""

    def heading(name: str) -> str:
        needs_quotes = style.quote_header or any(mark in name for mark in (style.separator, '"', "\n", "\r"))
        return '"' + name.replace('"', '""') + '"' if needs_quotes else name

    if style.header:
        file.write((style.separator.join(map(heading, frame.names)) + "\n").encode())
        file.flush()
    if frame.nrows:
        # A row of one missing cell would be a blank line, which readers skip.
        missing = '""' if frame.ncols == 1 else ""
        _plain(frame).write_csv(
            file, include_header=False, separator=style.separator, quote_style="non_numeric", null_value=missing
        )


def export_csv(frame: Frame, path: Path, force: bool, style: CsvStyle, compression: str | None, parts: int) -> None:
    """One file, or for `parts` other than 1 a folder of them; -1 leaves the number to us."""
    if compression not in (None, "none", *_COMPRESSORS):
        raise Unsupported(f"compression: CSV files can be compressed with gzip or bzip2, not {compression!r}.")
    if parts < 1 and parts != -1:
        raise InvalidInput(f"parts: expected a positive number or -1, got {parts}.")

    def write(part: Frame, target: Path) -> None:
        with _new_file(target, force) as file:
            if (codec := _COMPRESSORS.get(compression or "")) is None:
                return write_csv(part, file, style)
            text = io.BytesIO()
            write_csv(part, text, style)
            file.write(codec.compress(text.getbuffer(), 6))

    if parts == 1:
        return write(frame, path)
    with _new_folder(path, force) as folder:
        parts = max(1, min(parts, frame.nrows))
        for index in range(parts):
            start, stop = frame.nrows * index // parts, frame.nrows * (index + 1) // parts
            write(frame.with_values(frame.to_polars()[start:stop]), folder / f"part-m-{index:05d}")


def export_parquet(frame: Frame, path: Path, force: bool, compression: str | None, checksum: bool, local: bool) -> None:
    """A folder of one file, as H2O's export is a folder. With `local`, times are written as clocks here show them."""
    codec: Any = {None: "snappy", "none": "uncompressed"}.get(compression, compression)
    if codec not in _PARQUET_CODECS:
        raise Unsupported(f"compression: choose from {', '.join(_PARQUET_CODECS)} for Parquet, not {compression!r}.")
    columns = []
    for name, column, values in zip(frame.names, frame.columns, _plain(frame)):
        if column.kind == "time":
            values = (
                times.to_local(values).dt.replace_time_zone(None) if local else values.cast(pl.Datetime("ms", "UTC"))
            )
        elif values.dtype.is_integer():
            values = values.cast(pl.Int64)  # a narrow type would overflow in the reader's arithmetic
        columns.append(values.alias(name))
    with _new_folder(path, force) as folder:
        target = folder / "part-m-00000.parquet"
        _write_parquet(pl.DataFrame(columns), target, compression=codec)
        if checksum:
            with target.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            (folder / f".{target.name}.sha256").write_text(f"{digest}  {target.name}\n")


def save(frame: Frame, key: str, folder: Path, force: bool) -> None:
    """Keep everything about a frame, for `load`: Parquet with names, kinds and levels in its metadata."""
    columns = [{"name": name, "kind": column.kind, "levels": column.levels} for name, column in frame.items()]
    with _new_file(_saved_path(key, folder), force) as target:
        _write_parquet(frame.to_polars(), target, compression="lz4", metadata={_SAVED_FORMAT: json.dumps(columns)})


def load(key: str, folder: Path) -> Frame:
    path = _saved_path(key, folder)
    if not path.is_file():
        raise NotFound(f"{folder} holds no frame saved as {key!r} by h2olite. From H2O, export it as CSV or Parquet.")
    try:
        with path.open("rb") as file:
            described = msgspec.json.decode(pl.read_parquet_metadata(file)[_SAVED_FORMAT], type=list[_SavedColumn])
        values = pl.read_parquet(path, glob=False, hive_partitioning=False)
        return Frame.of({about.name: about.column(cells) for about, cells in zip(described, values, strict=True)})
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, LookupError, ValueError) as error:
        raise InvalidInput(f"{path} is damaged or was not saved by h2olite: {error}") from None


def _write_parquet(values: pl.DataFrame, target: Path | BinaryIO, **options: Any) -> None:
    try:
        values.write_parquet(target, **options)
    except pl.exceptions.ComputeError as error:  # which is how Polars reports a full disk here
        raise OSError(str(error)) from error


def _saved_path(key: str, folder: Path) -> Path:
    return folder / f"{file_name(key)}.h2olite-frame"


def _plain(frame: Frame) -> pl.DataFrame:
    def plain(column: Column) -> pl.Series:
        if column.kind == "enum":
            return column.labels()
        if column.type == "int" and column.values.dtype.is_float():
            whole = column.values.cast(pl.Int64, strict=False)
            return whole if whole.null_count() == column.values.null_count() else column.values
        return column.values

    return pl.DataFrame([plain(column).alias(str(position)) for position, column in enumerate(frame.columns)])


@contextlib.contextmanager
def _new_file(path: Path, force: bool) -> Iterator[BinaryIO]:
    check_replaceable(path, force, as_folder=False)
    with replacing(path.resolve()) as file:
        if path.exists():
            shutil.copymode(path, file.name)
        yield file


@contextlib.contextmanager
def _new_folder(path: Path, force: bool) -> Iterator[Path]:
    """A folder to fill, which takes the place of `path` once it is complete."""
    check_replaceable(path, force, as_folder=True)
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".h2olite-", dir=path.parent) as workspace:
            draft = Path(workspace, "new")
            draft.mkdir()
            yield draft
            if path.exists():
                shutil.copymode(path, draft)
                path.replace(Path(workspace, "old"))
            draft.replace(path)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror or error}.") from None


def check_replaceable(path: Path, force: bool, as_folder: bool) -> None:
    if not path.exists():
        return
    if not (path.is_dir() if as_folder else path.is_file()):
        wanted = "a folder, because this export has parts" if as_folder else "a file"
        raise InvalidInput(f"Cannot export to {path}: it must name {wanted}.")
    contents = list(path.iterdir()) if as_folder else [path]
    if as_folder and any(not file.name.lstrip(".").startswith("part-m-") for file in contents):
        raise InvalidInput(f"The folder {path} holds files that are not an earlier export. Name a new or empty folder.")
    if contents and not force:
        raise InvalidInput(f"{path} already exists. Pass force=True to overwrite it.")
