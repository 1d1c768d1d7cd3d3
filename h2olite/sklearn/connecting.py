"""A backend for wrappers that find none, as in scikit-learn's worker processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from h2olite.connection import current
from h2olite.session import ensure_connection


@contextmanager
def h2o_connection(**init_args: Any) -> Iterator[None]:
    """Be connected for the length of a `with` block. A backend that this starts, with `h2o.init`, ends with it."""
    opened = current() if ensure_connection(**init_args) else None
    try:
        yield
    finally:
        if opened is not None:
            opened.close()
            if opened.local_server:
                opened.local_server.shutdown()
