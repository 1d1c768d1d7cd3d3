"""Where bytes come from: files, folders, URLs and archives."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import polars as pl

from h2olite_backend.core.errors import InvalidInput, NotFound, Unsupported
from h2olite_backend.core.store import new_key
from h2olite_backend.frames.reading import remote

LOCAL_PREFIX = "nfs:/"
# An archive may always unpack to this many bytes, and beyond that to so many times its own size.
UNPACKED_ALLOWANCE = 256 << 20
MAX_COMPRESSION_RATIO = 250

_BLOCK = 1 << 20
_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ\0": lzma}


@dataclass(frozen=True, eq=False)
class Source:
    """An unparsed file: what `ImportFiles` and `PostFile` put in the store."""

    name: str  # for messages
    content: Path | bytes

    @classmethod
    def temporary(cls, name: str, path: Path) -> "Source":
        """A source whose file is deleted with it."""
        source = cls(name, path)
        weakref.finalize(source, path.unlink, missing_ok=True)
        return source

    @property
    def size(self) -> int:
        with self.open() as file:
            return file.seek(0, os.SEEK_END)

    def open(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            return self.content.open("rb")
        except OSError as error:
            raise InvalidInput(f"Cannot read {self.name}: {error.strerror}.") from None

    def read(self, size: int = -1) -> bytes:
        with self.open() as file:
            return file.read(size)

    def blocks(self) -> Iterator[bytes]:
        with self.open() as file:
            while block := file.read(_BLOCK):
                yield block


def find(location: str, pattern: str | None, limit: int) -> dict[str, Source]:
    """The files at a path or URL, by key. `pattern` is a regular expression for the names of those in a folder."""
    _matches(pattern, "")
    scheme = location.partition("://")[0].lower() if "://" in location else ""
    if scheme in ("http", "https"):
        name = remote.public_name(location)
        return {name if name == location else new_key(name): Source(name, remote.download(location, limit))}
    if scheme in ("s3", "s3a", "s3n"):
        files = remote.download_s3(location, lambda name: _matches(pattern, name), limit)
        return {url: Source(url, data) for url, data in files.items()}
    if scheme == "file":
        location = url2pathname(urlsplit(location).path)
    elif scheme == "nfs":
        location = re.sub("^/(?=[A-Za-z]:)", "", location.removeprefix(LOCAL_PREFIX))
    elif scheme:
        raise Unsupported(f"h2olite does not read {scheme}:// addresses. Use a local path, http(s):// or s3://.")
    paths = _local_files(Path(location).expanduser().absolute(), pattern)
    return {f"{LOCAL_PREFIX}/{path.as_posix().lstrip('/')}": Source(str(path), path) for path in paths}


def is_data(relative_path: str) -> bool:
    """False for what tools leave beside data: hidden files, Office's locks and Spark's markers."""
    parts = relative_path.split("/")
    return not any(part.startswith((".", "~$")) or part in ("_SUCCESS", "__MACOSX") for part in parts)


def _matches(pattern: str | None, name: str) -> bool:
    """`name` is a path below the imported folder. H2O has a slash before it, and users often do not expect one."""
    text = name.encode(errors="replace").decode()
    try:  # Polars' time is linear in the name; a pattern that stalls Python's engine would stall every client
        return not pattern or pl.Series([text, f"/{text}"]).str.contains(pattern).any()
    except pl.exceptions.PolarsError:
        raise InvalidInput(
            f"pattern: {pattern!r} is not a regular expression without look-around or back-references. Try '.*\\.csv'."
        ) from None


def _local_files(path: Path, pattern: str | None) -> list[Path]:
    if os.path.isfile(path):
        return [path]
    if os.path.isdir(path):
        found = [file for file in path.rglob("*") if is_data(file.relative_to(path).as_posix())]
    elif os.path.exists(path):
        raise InvalidInput(f"{path} is neither a file nor a folder.")
    elif not (found := [Path(name) for name in glob.glob(str(path))]):
        raise NotFound(f"File {path} does not exist. Check the path; a relative one starts in the working directory.")
    found = [file for file in found if file.is_file() and file.stat().st_size]
    below = (file.relative_to(path).as_posix() if file.is_relative_to(path) else file.name for file in found)
    files = sorted(file for file, name in zip(found, below) if _matches(pattern, name))
    if not files:
        matching = f" that match the regular expression {pattern!r}" if pattern else ""
        raise NotFound(f"{path} holds no data files{matching}.")
    return files


def unpack(source: Source, limit: int) -> list[Source]:
    """The files inside a gzip, bzip2, xz or zip file; any other file stands for itself."""
    start = re.sub(b"^BZh[1-9]", b"BZh9", source.read(8))
    codec = next((codec for magic, codec in _STREAMS.items() if start.startswith(magic)), None)
    if codec is None and not start.startswith(b"PK\x03\x04"):
        return [source]
    limit = min(limit, max(UNPACKED_ALLOWANCE, MAX_COMPRESSION_RATIO * source.size))
    try:
        with source.open() as file:
            if codec is None:
                return _unzip(source, zipfile.ZipFile(file), limit)
            unpacked = io.BytesIO()
            with codec.open(file) as stream:
                while block := stream.read(_BLOCK):
                    unpacked.write(block)
                    _check_size(source, unpacked.tell(), limit)
            return [Source(source.name, unpacked.getvalue())]
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InvalidInput(f"Cannot unpack {source.name}; it is damaged, cut short or encrypted: {error}") from None


def _unzip(source: Source, archive: zipfile.ZipFile, limit: int) -> list[Source]:
    members = [member for member in archive.infolist() if member.file_size and is_data(member.filename)]
    _check_size(source, sum(member.file_size for member in members), limit)  # zipfile never reads past these sizes
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # a workbook
        return [source]
    if not members:
        raise InvalidInput(f"{source.name} holds no data files.")
    files = []
    for member in members:
        with archive.open(member) as stream:
            files.append(Source(f"{member.filename} in {source.name}", stream.read(member.file_size)))
    return files


def _check_size(source: Source, size: int, limit: int) -> None:
    if size > limit:
        raise InvalidInput(
            f"{source.name} unpacks to more than {limit >> 20} MB, the limit for an archive of its size. "
            "If you trust it, unpack it yourself and import the result."
        )
