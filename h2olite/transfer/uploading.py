"""From Python objects to frames."""

from __future__ import annotations

import csv
import io
import json
import warnings
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from h2olite.column_options import ColumnOptions, ColumnTypes, NaStrings, resolve
from h2olite.connection import api, is_h2olite, segment, temporary_key
from h2olite.exceptions import H2OResponseError, H2OValueError
from h2olite.transfer.columns import Cells, columns_of
from h2olite.transfer.mailbox import mailbox

_FEW_CELLS = 100_000


def upload(
    python_obj: Any,
    destination_frame: str | None = None,
    header: int = 0,
    column_names: Sequence[str] | None = None,
    column_types: ColumnTypes | None = None,
    na_strings: NaStrings | None = None,
    skipped_columns: Sequence[int] | None = None,
    force_col_types: bool = False,
) -> str:
    """Make a frame of `python_obj` and return its key. The arguments are `H2OFrame`'s."""
    names, columns = columns_of(python_obj, header == 1)
    if not columns:
        raise H2OValueError("There are no columns to make a frame of.")
    options = resolve(names, column_names, column_types, na_strings, skipped_columns)
    key = destination_frame or temporary_key()
    if not is_h2olite():
        return _upload_csv(key, columns, options, force_col_types)
    endpoint, request = f"POST /h2olite/frames/{segment(key)}/columns", {"force_col_types": force_col_types}
    if len(columns) * len(columns[0].values) < _FEW_CELLS:
        reply = api(endpoint, request, body=b"".join(_message(columns, options)))
    else:
        with mailbox() as path:
            with open(path, "r+b") as file:
                file.writelines(_message(columns, options))
            try:
                reply = api(endpoint, {**request, "mailbox": path}, body=b"")
            except H2OResponseError as error:
                if error.args[0].http_status != 404:
                    raise
                reply = api(endpoint, request, filename=path)  # the backend is elsewhere
    for warning in reply["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return key


def _message(columns: list[Cells], options: ColumnOptions) -> Iterator[bytes | memoryview]:
    described = [
        {"name": options.names[position], "type": options.types[position], "na_strings": options.na_strings[position]}
        | {field: getattr(columns[position], field) for field in ("dtype", "levels", "missing", "clock")}
        for position in options.kept
    ]
    header = json.dumps({"rows": len(columns[0].values), "columns": described}, ensure_ascii=False)
    encoded = header.encode(errors="backslashreplace")
    encoded += b" " * (-(4 + len(encoded)) % 8)
    yield len(encoded).to_bytes(4, "little") + encoded
    for position in options.kept:
        values = columns[position].values
        data = memoryview(values if isinstance(values, array) else values.ravel().view("u1")).cast("B")
        yield data
        if len(data) % 8:
            yield bytes(-len(data) % 8)


def _upload_csv(key: str, columns: list[Cells], options: ColumnOptions, force_col_types: bool) -> str:
    from h2olite.files import parse_raw, parse_setup

    def cells(column: Cells) -> list[Any]:
        values = [None if value == column.missing or value != value else value for value in column.values.tolist()]
        if column.levels is None:
            return values
        return [None if code is None else column.levels[code] for code in values]

    text = io.StringIO()
    rows = zip(*(cells(columns[position]) for position in options.kept))
    csv.writer(text, lineterminator="\n").writerows([[options.names[position] for position in options.kept], *rows])
    raw_key = api("POST /3/PostFile", body=text.getvalue().encode())["destination_frame"]
    types = [options.types[position] or ("time" if columns[position].clock else None) for position in options.kept]
    na_strings = [options.na_strings[position] for position in options.kept]
    parse_raw(parse_setup(raw_key, key, 1, ",", None, types, na_strings, None, force_col_types))
    return key
