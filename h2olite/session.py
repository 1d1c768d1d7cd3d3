"""Starting, joining and leaving a backend."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from h2olite.backend import H2OCluster, H2OConnection, H2OLocalServer
from h2olite.backend.address import base_url_for, is_loopback
from h2olite.backend.wire import Unauthorized, Unreachable
from h2olite.checks import check_choice, deprecated, suggest, unsupported
from h2olite.connection import api, connection, current, rapids, use
from h2olite.exceptions import H2OConnectionError, H2OUnsupportedError, H2OValueError
from h2olite.job import H2OJob
from h2olite.utils.config import read_config

if TYPE_CHECKING:
    from h2olite.frame import H2OFrame

__all__ = [
    "api", "cluster", "cluster_info", "cluster_status", "connect", "connection", "demo", "download_all_logs", "flow",
    "get_timezone", "init", "list_timezones", "log_and_echo", "network_test", "no_progress", "rapids",
    "set_timezone", "show_progress", "shutdown", "version_check",
]  # fmt: skip

_CONNECT_SETTINGS = "ip port https context_path verify_ssl_certificates cacert proxy auth cookies verbose"

# The backends that this process knows the token of, by port.
_servers: dict[int | None, H2OLocalServer] = {}


def _local_port(base_url: str) -> int | None:
    """The port, if the address could be that of a backend on this machine."""
    url = urlsplit(base_url)
    return url.port if url.scheme == "http" and is_loopback(url.hostname or "") and not url.path else None


def _open_server(server: H2OLocalServer, options: Mapping[str, Any]) -> H2OConnection:
    _servers[server.port] = server
    existing = connection()
    if existing and existing.local_server is server and existing.cluster.is_running():
        return existing
    return H2OConnection.open(server=server, **options)


def _open_address(base_url: str, options: Mapping[str, Any]) -> H2OConnection:
    port = _local_port(base_url)
    if port in _servers and _servers[port].is_running():
        return _open_server(_servers[port], options)
    try:
        return H2OConnection.open(url=base_url, **options)
    except Unauthorized:
        if port and not options["auth"] and (server := H2OLocalServer.find(port)):
            return _open_server(server, options)
        raise


def _resume_current() -> H2OConnection | None:
    """The connection to go on with when no address is given."""
    existing = connection()
    return existing if existing and existing.cluster.is_running() else None


def _running_private_server() -> H2OLocalServer | None:
    return next((server for server in _servers.values() if server.is_private and server.is_running()), None)


def init(
    url: str | None = None,
    ip: str | None = None,
    port: int | str | None = None,
    name: str | None = None,
    https: bool | None = None,
    cacert: str | None = None,
    insecure: bool | None = None,
    username: str | None = None,
    password: str | None = None,
    cookies: Sequence[str] | None = None,
    proxy: Mapping[str, str] | str | None = None,
    start_h2o: bool = True,
    nthreads: int = -1,
    ice_root: str | None = None,
    log_dir: str | None = None,
    log_level: str | None = None,
    max_log_file_size: str | None = None,
    enable_assertions: bool = True,
    max_mem_size: int | str | None = None,
    min_mem_size: int | str | None = None,
    strict_version_check: bool | None = None,
    ignore_config: bool = False,
    extra_classpath: Sequence[str] | None = None,
    jvm_custom_args: Sequence[str] | None = None,
    bind_to_localhost: bool = True,
    verbose: bool = True,
    **kwargs: Any,
) -> None:
    """Connect to a backend, starting one if need be.

    With no address this keeps the current connection, or joins your `h2olite serve`, or starts a private backend
    that ends with this process. With `url`, `ip` or `port` it connects there; a local port with nothing on it gets a
    new backend. `nthreads`, `max_mem_size` and `log_dir` apply to a new backend. Settings that are not given come
    from `.h2oconfig`, unless `ignore_config`.

    These concern the JVM and have no meaning here: `ice_root`, `log_level`, `max_log_file_size`,
    `enable_assertions`, `min_mem_size`, `extra_classpath`, `jvm_custom_args`.
    """
    check_choice("log_level", log_level, None, "TRACE", "DEBUG", "INFO", "WARN", "ERRR", "FATA")
    config = {} if ignore_config else read_config()
    if all(part is None for part in (url, ip, port, https)):
        url = config.get("init.url")
    username, password = username or config.get("init.username"), password or config.get("init.password")
    proxy = proxy or kwargs.get("proxies") or config.get("init.proxy")
    if insecure is None:
        insecure = config.get("init.verify_ssl_certificates", "").lower() == "false"
    if strict_version_check is None:
        waived = os.environ.get("H2O_DISABLE_STRICT_VERSION_CHECK", "false").lower() != "false"
        strict_version_check = config.get("init.check_version", str(not waived)).lower() != "false"
    base_url = base_url_for(url, ip, port, https) if url or ip or port or https else None
    options = {
        "name": name,
        "auth": (username, password) if username and password else None,
        "verify_ssl_certificates": not insecure,
        "cacert": cacert or config.get("init.cacert"),
        "proxy": proxy.get(urlsplit(base_url or "").scheme) if isinstance(proxy, Mapping) else proxy,
        "cookies": cookies or config.get("init.cookies"),
        "verbose": verbose,
        "strict_version_check": strict_version_check,
    }

    def start(on_port: int | None) -> H2OConnection:
        if not bind_to_localhost:
            raise H2OUnsupportedError(
                "bind_to_localhost=False is unsupported: a backend listens on this machine only. "
                "Reach it from elsewhere through an SSH tunnel to `h2olite serve`."
            )
        memory = max_mem_size or kwargs.get("max_mem_size_GB")
        server = None if on_port else _running_private_server()
        return _open_server(server or H2OLocalServer.start(nthreads, memory, on_port, log_dir), options)

    if base_url is None:
        opened = _resume_current() or (start(None) if start_h2o else _open_default(options))
    else:
        try:
            opened = _open_address(base_url, options)
        except H2OConnectionError as error:
            local_port = _local_port(base_url)
            if not (start_h2o and local_port):
                raise
            if isinstance(error, Unauthorized) and not options["auth"]:
                warnings.warn(
                    f"Port {local_port} is taken by a server that wants a password; using another.", stacklevel=2
                )
                opened = start(None)
            elif isinstance(error, Unreachable):
                opened = start(local_port)
            else:
                raise
    use(opened)
    if not opened.is_h2olite:
        opened.cluster.timezone = "UTC"  # where our backend starts
    if verbose:
        opened.cluster.show_status()


def _open_default(options: Mapping[str, Any]) -> H2OConnection:
    if server := _running_private_server() or H2OLocalServer.find():
        return _open_server(server, options)
    raise H2OConnectionError(
        "There is no backend to connect to. Call h2o.init() to start one, run `h2olite serve`, "
        "or give the `url` of a running server."
    )


def _connect_with(config: Mapping[str, Any], strict_version_check: bool) -> H2OConnection:
    settings = dict(config.get("connect_params", config))
    known = _CONNECT_SETTINGS.split()
    for name in settings.keys() - known:
        raise H2OValueError(f"Unknown setting {name!r} in `config`. {suggest(name, known)}")
    url = base_url_for(None, settings.pop("ip", None), settings.pop("port", None), settings.pop("https", None))
    path = (settings.pop("context_path", None) or "").strip("/")
    return connect(url=f"{url}/{path}", strict_version_check=strict_version_check, **settings)


def connect(
    server: H2OLocalServer | None = None,
    url: str | None = None,
    ip: str | None = None,
    port: int | str | None = None,
    https: bool | None = None,
    verify_ssl_certificates: bool | None = None,
    cacert: str | None = None,
    auth: Any = None,
    proxy: str | None = None,
    cookies: Sequence[str] | None = None,
    verbose: bool = True,
    config: Mapping[str, Any] | None = None,
    strict_version_check: bool = False,
) -> H2OConnection:
    """Connect to a server that is already running: with no address, the current one or your `h2olite serve`.

    `auth` is a (user, password) pair or a `requests` authentication object. `config` gives the same settings as a
    dictionary, in which `context_path` may name a path prefix.
    """
    if config:
        return _connect_with(config, strict_version_check)
    options = {
        "auth": auth,
        "verify_ssl_certificates": verify_ssl_certificates,
        "cacert": cacert,
        "proxy": proxy,
        "cookies": cookies,
        "verbose": verbose,
        "strict_version_check": strict_version_check,
    }
    if server is not None:
        opened = _open_server(server, options)
    elif url or ip or port or https:
        opened = _open_address(base_url_for(url, ip, port, https), options)
    else:
        opened = _resume_current() or _open_default(options)
    use(opened)
    if verbose:
        opened.cluster.show_status()
    return opened


def cluster() -> H2OCluster | None:
    """The server that this client is connected to, or None before `h2o.init()`."""
    existing = connection()
    return existing.cluster if existing else None


def no_progress() -> None:
    """Hide progress bars."""
    H2OJob.__PROGRESS_BAR__ = False


def show_progress() -> None:
    """Show progress bars in terminals and notebooks, as is the default."""
    H2OJob.__PROGRESS_BAR__ = True


def log_and_echo(message: object = "") -> None:
    """Write `message` into the backend's log."""
    api("POST /3/LogAndEcho", {"message": str(message)})


@deprecated("Use h2o.cluster().shutdown().")
def shutdown(prompt: bool = False) -> None:
    """Stop the backend."""
    current().cluster.shutdown(prompt)


@deprecated("Use h2o.cluster().show_status().")
def cluster_info() -> None:
    """Print the backend's status."""
    current().cluster.show_status()


@deprecated("Use h2o.cluster().show_status(True).")
def cluster_status() -> None:
    """Print the backend's status in detail."""
    current().cluster.show_status(True)


@deprecated("Use h2o.cluster().network_test().")
def network_test() -> None:
    """Print how long a round trip to the backend takes."""
    current().cluster.network_test()


@deprecated("Use h2o.cluster().timezone.")
def get_timezone() -> str:
    """The backend's time zone."""
    return current().cluster.timezone


@deprecated("Assign to h2o.cluster().timezone.")
def set_timezone(value: str) -> None:
    """Set the backend's time zone."""
    current().cluster.timezone = value


@deprecated("Use h2o.cluster().list_timezones().")
def list_timezones() -> H2OFrame:
    """A frame of the known time zones."""
    return current().cluster.list_timezones()


@deprecated("Use h2o.cluster().check_version().")
def version_check() -> None:
    """Raise if the server is another version of H2O than this client speaks."""
    current().cluster.check_version(strict=True)


@unsupported("There is no web interface; use a notebook.")
def flow() -> None:
    """Open H2O Flow."""


@unsupported("See the scripts in the project's examples folder.")
def demo(funcname: str, interactive: bool = True, echo: bool = True, test: bool = False) -> None:
    """Run one of H2O's guided demonstrations."""


def download_all_logs(dirname: str = ".", filename: str | None = None, container: str | None = None) -> str:
    """Write the backend's log into `dirname`, as a "ZIP" (the default) or plain "LOG" file, and return its path."""
    check_choice("container", container, None, "ZIP", "LOG")
    suffix = f"/{container}" if container else ""
    return api(f"GET /3/Logs/download{suffix}", save_to=os.path.join(dirname, filename or ""))


def ensure_connection(show_progress: bool | None = None, **init_args: Any) -> bool:
    """Call `init` unless connected, and say whether that was needed."""
    if (existing := connection()) is not None and existing.connected:
        return False
    init(**{"verbose": False, **init_args})
    if show_progress is not None:
        H2OJob.__PROGRESS_BAR__ = show_progress
    return True
