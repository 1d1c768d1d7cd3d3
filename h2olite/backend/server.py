"""Starting a backend on this machine, or finding the one that `h2olite serve` runs."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from h2olite.checks import check_type
from h2olite.exceptions import H2OStartupError

# -P keeps the script's folder off the backend's path, where a file such as `random.py` would break it.
BACKEND_COMMAND = [sys.executable, "-P", "-m", "h2olite_backend"]

_START_TIMEOUT = 120.0
_STOP_TIMEOUT = 5.0
_LOG_TAIL_BYTES = 2000


def _open_log(log_dir: str | None) -> IO[bytes]:
    if log_dir is None:
        return tempfile.TemporaryFile()
    os.makedirs(log_dir, exist_ok=True)
    return tempfile.NamedTemporaryFile(dir=log_dir, prefix="h2olite-", suffix=".log", delete=False)


def _last_words(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
    text = log.read().decode(errors="replace").strip()
    return f" Its last output was:\n{text}" if text else ""


def _await_details(file: Path, process: subprocess.Popen[bytes], log: IO[bytes]) -> dict[str, Any]:
    deadline = time.monotonic() + _START_TIMEOUT
    while True:
        has_ended = process.poll() is not None
        if file.exists():
            details: dict[str, Any] = json.loads(file.read_bytes())
            if "error" in details:
                raise H2OStartupError(f"The backend could not start: {details['error']}")
            return details
        if has_ended or time.monotonic() > deadline:
            what = f"ended with status {process.returncode}" if has_ended else f"is not up after {_START_TIMEOUT:.0f} s"
            raise H2OStartupError(f"The backend {what}.{_last_words(log)}")
        time.sleep(0.002)


class H2OLocalServer:
    """A backend on this machine. A private one was started by this process and ends with it."""

    def __init__(self, details: dict[str, Any], process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self.url: str = details["url"]
        self.token: str | None = details.get("token")
        self.pid: int = details["pid"]
        self.is_private: bool = details["private"]
        address = urlsplit(self.url)
        self.scheme, self.ip, self.port = address.scheme, address.hostname, address.port
        self._process = process
        self._parent = os.getpid()
        self._log = log

    @staticmethod
    def _launch(options: list[str], log_dir: str | None = None) -> H2OLocalServer | None:
        log = _open_log(log_dir)
        with tempfile.TemporaryDirectory(prefix="h2olite-") as folder:
            file = Path(folder, "connection.json")
            command = [*BACKEND_COMMAND, "--connection-file", str(file), "--parent", str(os.getpid()), *options]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            try:
                for module in ("h2olite.backend.transport", "msgspec.json"):  # while there is nothing else to do
                    import_module(module)
                details = _await_details(file, process, log)
            except BaseException:
                process.kill()
                process.wait()
                log.close()
                raise
        if not details.get("private"):
            process.wait()
            log.close()
        return H2OLocalServer(details, process, log) if details else None

    @staticmethod
    def start(
        nthreads: int = -1,
        max_mem_size: int | str | None = None,
        port: int | None = None,
        log_dir: str | None = None,
    ) -> H2OLocalServer:
        """This user's `h2olite serve` if one is running (on `port`, if given), or else a new private backend."""
        check_type("nthreads", nthreads, int)
        options = ["--port", str(port)] if port else []
        if nthreads > 0:
            options += ["--nthreads", str(nthreads)]
        if max_mem_size:
            options += [f"--max-mem-size={max_mem_size}"]
        server = H2OLocalServer._launch(options, log_dir)
        assert server is not None
        return server

    @staticmethod
    def find(port: int | None = None) -> H2OLocalServer | None:
        """This user's `h2olite serve`, if one is running (on `port`, if given)."""
        return H2OLocalServer._launch(["--find-only", *(["--port", str(port)] if port else [])])

    @property
    def _is_our_child(self) -> bool:
        return self.is_private and self._parent == os.getpid()

    def is_running(self) -> bool:
        """Whether the process is alive."""
        if self._is_our_child:
            return self._process.poll() is None
        import psutil

        return psutil.pid_exists(self.pid)

    def obituary(self) -> str | None:
        """What to tell the user if the process has died."""
        if not self._is_our_child:
            return None
        try:
            status = self._process.wait(0.2)  # its sockets close a moment before it can be waited for
        except subprocess.TimeoutExpired:
            return None
        cause = " The system kills a process like that when memory runs out." if status == -9 else ""
        return (
            f"The backend has died (exit status {status}), and its frames and models are gone.{cause} "
            f"Call h2o.init() to start a new one.{_last_words(self._log)}"
        )

    def shutdown(self) -> None:
        """Stop a backend that this process started, and wait for it to go."""
        if self._is_our_child:
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_STOP_TIMEOUT)
            self._process.kill()
            self._process.wait()
