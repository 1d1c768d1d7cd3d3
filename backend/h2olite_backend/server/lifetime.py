"""Running the server from its first request until its parent, a signal or a client ends it."""

import logging
import logging.handlers
import os
import platform
import shutil
import signal
import socket
import tempfile
import threading
import zlib
from pathlib import Path

import psutil
import uvicorn

from h2olite_backend.core import memory
from h2olite_backend.server.app import App
from h2olite_backend.server.backend import Backend

PARENT_CHECK_SECONDS = 0.1
LOG_BYTES = 4 << 20
SHARED_MEMORY = Path("/dev/shm")


def serve(listener: socket.socket, token: str | None, threads: int, max_memory: int | None, parent: int | None) -> None:
    """Answer requests on `listener`, and return once everything that the backend made is gone."""
    memory.set_limit(max_memory := max_memory or memory.limit())
    scratch = Path(tempfile.mkdtemp(prefix=f"{_scratch_prefix()}{os.getpid()}-", dir=_scratch_parent(max_memory)))
    backend = Backend(scratch, threads, listener.getsockname()[1])
    try:
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.default_int_handler)
        _start_logging(scratch / "log")
        app = App(backend, token)
        app.router.load_next()
        threading.Thread(target=_listen, args=(app, listener), name="http", daemon=True).start()
        threading.Thread(target=_warm_up, args=(app,), name="warm-up", daemon=True).start()
        _wait_for_the_end(backend, parent)
    except (KeyboardInterrupt, psutil.NoSuchProcess):
        pass
    finally:
        backend.stopping.set()
        backend.close()
        logging.shutdown()
        shutil.rmtree(scratch, ignore_errors=True)


def _listen(app: App, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        http="httptools",
        loop="auto",
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=24 * 3600,  # closing an idle connection can race with a client's next request
    )
    try:
        uvicorn.Server(config).run([listener])
    finally:
        app.backend.stopping.set()


def _warm_up(app: App) -> None:
    while app.router.load_next():
        pass
    if not app.backend.stopping.is_set():
        _ = app.backend.executor
    _remove_abandoned_scratch(app.backend.scratch.parent)


def _wait_for_the_end(backend: Backend, parent: int | None) -> None:
    process = psutil.Process(parent)
    while not backend.stopping.wait(PARENT_CHECK_SECONDS):
        if parent is not None and (not process.is_running() or process.status() == psutil.STATUS_ZOMBIE):
            return


def _start_logging(path: Path) -> None:
    to_file = logging.handlers.RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    to_terminal = logging.StreamHandler()
    to_terminal.setLevel(logging.WARNING)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=[to_file, to_terminal])
    logging.getLogger("h2olite_backend").setLevel(logging.INFO)


def _scratch_parent(max_memory: int) -> Path:
    """Workers map frames from here, so memory is better than disk; but containers often allow only 64 MB of it."""
    if os.access(SHARED_MEMORY, os.W_OK) and shutil.disk_usage(SHARED_MEMORY).free >= max(max_memory // 4, 1 << 30):
        return SHARED_MEMORY
    return Path(tempfile.gettempdir())


def _scratch_prefix() -> str:
    # Process ids mean nothing on another machine or container that shares the temporary folder.
    return f"h2olite-{zlib.crc32(platform.node().encode()):08x}-"


def _remove_abandoned_scratch(parent: Path) -> None:
    """A backend that was killed could not remove its folder."""
    for folder in parent.glob(f"{_scratch_prefix()}*-*"):
        pid = folder.name.split("-")[2]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
