"""How a route is declared and how its handler reads the request.

    def show(request: Request) -> Json:
        frame = request.store.get(request.text("frame_id"), Frame)
        return meta("FramesV3") | {"rows": min(frame.nrows, request.integer("row_count", 10))}

    ROUTES = [get("/3/Frames/{frame_id}", show)]

A handler is a plain function that runs on its own thread and may block. It returns a dict, which is sent as JSON
(NumPy values and non-finite numbers included), or a Starlette `Response`. It fails by raising a `UserError`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar, overload
from urllib.parse import urlsplit

from starlette.responses import Response

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.parameters import Parameter
from h2olite_backend.core.store import Store
from h2olite_backend.server import forms
from h2olite_backend.server.backend import Backend

D = TypeVar("D")
Json = dict[str, Any]

_REQUIRED: Any = object()


@dataclass(eq=False)
class Request:
    backend: Backend
    # The path's `{placeholders}`, the query and the form, as text; or the typed members of a JSON body.
    values: dict[str, Any]
    headers: Mapping[str, str] = field(default_factory=dict)
    # On routes declared with body="file": the raw body, or a multipart body's file, in the scratch folder.
    # It is removed when the handler returns, so rename it to `backend.scratch_file()` to keep it.
    file: Path = Path()
    file_name: str = ""  # the name that a multipart upload gave

    @property
    def store(self) -> Store:
        return self.backend.store

    @property
    def is_from_h2olite(self) -> bool:
        """Whether the client is one of ours and not one of H2O's."""
        return "h2olite" in self.headers.get("user-agent", "")

    @overload
    def text(self, name: str) -> str: ...
    @overload
    def text(self, name: str, default: D) -> str | D: ...
    def text(self, name: str, default: Any = _REQUIRED) -> Any:
        return self._scalar(name, "string", default)

    @overload
    def integer(self, name: str) -> int: ...
    @overload
    def integer(self, name: str, default: D) -> int | D: ...
    def integer(self, name: str, default: Any = _REQUIRED) -> Any:
        return self._scalar(name, "long", default)

    @overload
    def number(self, name: str) -> float: ...
    @overload
    def number(self, name: str, default: D) -> float | D: ...
    def number(self, name: str, default: Any = _REQUIRED) -> Any:
        return self._scalar(name, "double", default)

    def flag(self, name: str, default: bool = False) -> bool:
        return self._scalar(name, "boolean", default)

    def path(self, name: str) -> Path:
        """A path on this machine, which may be written as a file: URL."""
        location = self.text(name)
        if location.startswith("file://"):
            from urllib.request import url2pathname  # slow to import

            return Path(url2pathname(urlsplit(location).path))
        if "://" in location or "\0" in location:
            raise InvalidInput(f"{name}: expected a path on the backend's machine, got {location!r}.")
        return Path(location).expanduser().absolute()

    def items(self, name: str) -> list[Any]:
        """A list, empty if absent. Its items are text, None, lists or dicts."""
        value = self.values.get(name)
        if isinstance(value, str):
            return forms.parse_list(value)
        return value if isinstance(value, list) else [] if value is None else [value]

    def texts(self, name: str) -> list[str]:
        return Parameter(name, "string[]", [], "").check([item for item in self.items(name) if item is not None])

    def integers(self, name: str) -> list[int]:
        return Parameter(name, "long[]", [], "").check(self.items(name))

    def numbers(self, name: str) -> list[float]:
        return Parameter(name, "double[]", [], "").check(self.items(name))

    def mapping(self, name: str) -> dict[str, Any]:
        """A map, empty if absent."""
        value = self.values.get(name) or {}
        parsed = forms.parse(value) if isinstance(value, str) else value
        if parsed == []:  # R's empty list
            return {}
        if not isinstance(parsed, dict):
            raise InvalidInput(f"{name}: expected names with values, got {value!r}.")
        return parsed

    def _scalar(self, name: str, kind: str, default: Any) -> Any:
        """An empty value counts as absent, and so does the NULL that H2O's R client writes out."""
        value = self.values.get(name)
        if value not in (None, "") and (value != "NULL" or self.is_from_h2olite):
            return Parameter(name, kind, None, "").check(value)
        if default is _REQUIRED:
            raise InvalidInput(f"The request needs a value for {name!r}.")
        return default


Handler = Callable[[Request], Json | Response]
Body = Literal["form", "file"]


@dataclass(frozen=True)
class Route:
    method: str
    path: str  # a `{name}` stands for one segment; a trailing slash is optional; literal paths win
    handler: Handler
    body: Body = "form"


def get(path: str, handler: Handler) -> Route:
    return Route("GET", path, handler)


def post(path: str, handler: Handler, body: Body = "form") -> Route:
    return Route("POST", path, handler, body)


def delete(path: str, handler: Handler) -> Route:
    return Route("DELETE", path, handler)
