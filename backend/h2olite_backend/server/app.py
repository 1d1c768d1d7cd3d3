"""The ASGI application: check access, find the route, read the body, run the handler on a thread."""

import asyncio
import importlib
import logging
import pkgutil
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from h2olite_backend.core.errors import NotFound
from h2olite_backend.server import routes
from h2olite_backend.server.access import check_access
from h2olite_backend.server.backend import Backend
from h2olite_backend.server.bodies import form_values, read_body
from h2olite_backend.server.routing import Json, Request, Route
from h2olite_backend.server.shapes.common import encode
from h2olite_backend.server.shapes.errors import error_json

# Held job polls each occupy a thread, so there are many; they start on demand.
MAX_CONCURRENT_REQUESTS = 256
# In the order that a script needs them. Modules not named here follow.
LOADED_FIRST = ("cluster", "jobs", "keys", "rapids", "files", "frames", "transfer", "model_operators", "exchange")

Match = tuple[Route, dict[str, str]]


class Router:
    """Imports the route modules one by one, so that the first requests need not wait for Polars and NumPy."""

    def __init__(self) -> None:
        found = [module.name for module in pkgutil.iter_modules(routes.__path__)]
        self._pending = [name for name in dict.fromkeys([*LOADED_FIRST, *found]) if name in found]
        self._routes: dict[tuple[str, int], list[tuple[list[str], Route]]] = {}
        self._lock = threading.Lock()

    def load_next(self) -> bool:
        """Import one more module; False when none is left."""
        with self._lock:
            if not self._pending:
                return False
            name = self._pending.pop(0)
            try:
                module = importlib.import_module(f"{routes.__name__}.{name}")
            except Exception:  # a broken dependency should cost only the routes that need it
                logging.getLogger(__name__).exception("The %s routes could not be loaded", name)
                return True
            for route in getattr(module, "ROUTES", ()):
                segments = _segments(route.path)
                alike = [*self._routes.get((route.method, len(segments)), []), (segments, route)]
                self._routes[route.method, len(segments)] = sorted(alike, key=lambda pair: pair[1].path.count("{"))
            return True

    def match(self, method: str, path: str) -> Match | None:
        segments = _segments(path)
        for pattern, route in self._routes.get((method, len(segments)), ()):
            if all(wanted == given or wanted[0] == "{" for wanted, given in zip(pattern, segments)):
                return route, {name[1:-1]: unquote(given) for name, given in zip(pattern, segments) if name[0] == "{"}
        return None

    def load_and_match(self, method: str, path: str) -> Match:
        more = True
        while (match := self.match(method, path)) is None:
            if not more:
                raise NotFound(f"h2olite does not support {method} {path}.")
            more = self.load_next()
        return match


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


class App:
    def __init__(self, backend: Backend, token: str | None) -> None:
        self.backend = backend
        self.token = token
        self.router = Router()
        self._threads = ThreadPoolExecutor(MAX_CONCURRENT_REQUESTS, thread_name_prefix="request")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(HttpRequest(scope, receive))
        except ClientDisconnect:
            return
        except Exception as error:
            response = _error_response(error, scope["path"])
        await response(scope, receive, send)

    async def _answer(self, http: HttpRequest) -> Response:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in http.scope["headers"]}
        check_access(headers, self.token)
        loop = asyncio.get_running_loop()
        # The raw path, because a key may hold an escaped slash.
        target = "GET" if http.method == "HEAD" else http.method, http.scope["raw_path"].decode(errors="replace")
        route, in_path = self.router.match(*target) or await loop.run_in_executor(
            self._threads, self.router.load_and_match, *target
        )
        request = Request(self.backend, form_values(http.scope["query_string"]) | in_path, headers)
        try:
            await read_body(http, route.body, request)
            # This is run_in_executor without its chain of callbacks, which a small request would notice.
            reply: asyncio.Future[Response] = loop.create_future()
            self._threads.submit(
                lambda: loop.call_soon_threadsafe(reply.set_result, _handle(route, request, http.scope["path"]))
            )
            return await reply
        finally:
            if route.body == "file":
                request.file.unlink(missing_ok=True)


def _handle(route: Route, request: Request, path: str) -> Response:
    try:
        reply = route.handler(request)
        return reply if isinstance(reply, Response) else _json_response(reply, 200)
    except BaseException as error:  # Polars panics are not Exceptions
        return _error_response(error, path)


def _json_response(reply: Json, status: int) -> Response:
    return Response(encode(reply), status, media_type="application/json; charset=utf-8")


def _error_response(error: BaseException, path: str) -> Response:
    reply = error_json(error, path)
    response = _json_response(reply, reply["http_status"])
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = 'Basic realm="h2olite"'
    return response
