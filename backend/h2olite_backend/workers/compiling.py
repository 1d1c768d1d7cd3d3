"""After an install or upgrade, compiling every kernel in the background, so that few jobs have to wait for one."""

import hashlib
import importlib
import os
import sys
import threading
from pathlib import Path

import multiprocess
import psutil

from h2olite_backend.core.cache import kernel_cache

_PACKAGE = Path(__file__).parents[1]
_ALGORITHMS = _PACKAGE / "algorithms"
if sys.platform == "win32":
    _LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS
else:
    _LOW_PRIORITY = 10


def compile_in_background() -> None:
    """Start a process that ends with this one, or sooner when it is done. The next backend carries on after it."""
    sources = sorted((str(path), path.stat().st_mtime) for path in _PACKAGE.rglob("*.py"))
    finished = kernel_cache() / f"finished-{hashlib.sha256(f'{sys.version}{sources}'.encode()).hexdigest()[:16]}"
    if not finished.exists():
        multiprocess.get_context("spawn").Process(target=_compile_all, args=(finished,), daemon=True).start()


def _compile_all(finished: Path) -> None:
    import filelock

    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        with filelock.FileLock(kernel_cache() / "background.lock", blocking=False):
            psutil.Process().nice(_LOW_PRIORITY)
            from h2olite_backend.algorithms import registry
            from h2olite_backend.core.kernels import compile_declared

            for name in registry.NAMES:
                if (_ALGORITHMS / name / "learner.py").exists():  # ensembles and imported models borrow others'
                    registry.learner(name)
                    compile_declared()
            importlib.import_module("h2olite_backend.rapids.similarity_kernels")
            compile_declared()
            finished.touch()
    except OSError:  # another backend is at it, or the cache cannot be written
        return


def _end_with_parent() -> None:
    multiprocess.parent_process().join()
    os._exit(0)
