"""Reading a request's body, within its size limit."""

import contextlib
import json
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import parse_qsl

import msgspec
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import Request as HttpRequest

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.server.routing import Body, Request
from h2olite_backend.server.shapes.errors import Refused

MAX_FORM_BYTES = 64 << 20
MAX_FORM_FIELDS = 10_000


async def read_body(http: HttpRequest, kind: Body, request: Request) -> None:
    if kind == "file":
        request.file = request.backend.scratch_file()
        request.file_name = await _save(http, request.file)
    elif body := b"".join([chunk async for chunk in _chunks(http, MAX_FORM_BYTES, "the limit for a form")]):
        is_json = request.headers.get("content-type", "").startswith("application/json")
        request.values = (_json_values(body) if is_json else form_values(body)) | request.values
    if request.is_from_h2olite:
        request.values = {name: _unescaped(value) for name, value in request.values.items()}


def _unescaped(value: Any) -> Any:
    """Our clients write lists and maps as JSON, which differs from what H2O's write only in having escapes."""
    if isinstance(value, str) and value.startswith(("[", "{")) and "\\" in value:
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def form_values(form: bytes) -> dict[str, Any]:
    if not form:
        return {}
    try:
        return dict(parse_qsl(form.decode(), keep_blank_values=True, errors="strict", max_num_fields=MAX_FORM_FIELDS))
    except ValueError as error:
        raise InvalidInput(f"The request is not a UTF-8 form of at most {MAX_FORM_FIELDS} values: {error}") from None


def _json_values(body: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"The request is not a JSON object: {error}") from None


async def _chunks(http: HttpRequest, limit: int, limit_name: str) -> AsyncIterator[bytes]:
    def check(size: int) -> None:
        if size > limit:
            raise Refused(413, f"The request is larger than {limit_name}, {limit >> 20} MB.")

    check(int(http.headers.get("content-length", 0)))
    received = 0
    async for chunk in http.stream():
        received += len(chunk)
        check(received)
        yield chunk


async def _save(http: HttpRequest, path: Path) -> str:
    """Write the upload to `path`, and return its own name if it has one."""
    content_type, options = parse_options_header(http.headers.get("content-type"))
    chunks = _chunks(http, shutil.disk_usage(path.parent).free, "the free space in the temporary folder")
    with path.open("wb") as file:
        if content_type != b"multipart/form-data":
            async for chunk in chunks:
                file.write(chunk)
            return ""
        part = _FirstPart(file)
        try:
            parser = MultipartParser(
                options.get(b"boundary", b""),
                {"on_header_value": part.header, "on_part_data": part.data, "on_part_end": part.end},
            )
            async for chunk in chunks:
                parser.write(chunk)
        except FormParserError as error:
            raise InvalidInput(f"The upload is not a valid multipart form: {error}") from None
        if not part.ended:
            raise InvalidInput("The multipart upload ended before its file did.")
        return part.name


class _FirstPart:
    """Copies the first part of a multipart form to a file."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.name = ""
        self.ended = False

    def header(self, data: bytes, start: int, end: int) -> None:
        self.name = self.name or parse_options_header(data[start:end])[1].get(b"filename", b"").decode(errors="replace")

    def data(self, data: bytes, start: int, end: int) -> None:
        if not self.ended:
            self.file.write(memoryview(data)[start:end])

    def end(self) -> None:
        self.ended = True
