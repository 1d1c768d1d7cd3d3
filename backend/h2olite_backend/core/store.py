"""The key store. Values are immutable, so a job keeps what it read even if the key is removed meanwhile."""

import itertools
import threading
import time
from collections.abc import Mapping
from typing import TypeVar

from h2olite_backend.core.errors import InvalidInput, InvalidParameter, NotFound

T = TypeVar("T")

_STARTED_MS = int(time.time() * 1000)
_serial = itertools.count(1)


def new_key(prefix: str) -> str:
    """A key that no other call returns, such as `GBM_model_1700000000000_3`."""
    return f"{prefix}_{_STARTED_MS}_{next(_serial)}"


class Store:
    def __init__(self) -> None:
        self._values: dict[str, object] = {}
        self._lock = threading.Lock()

    def put(self, key: str, value: object) -> None:
        self.put_all({key: value})

    def put_all(self, values: Mapping[str, object]) -> None:
        """Store all of these at once, or none."""
        with self._lock:
            self._values.update(values)

    def find(self, key: str) -> object | None:
        return self._values.get(key)

    def get(self, key: str, kind: type[T]) -> T:
        value = self.find(key)
        wanted = kind.__name__.lower()
        if value is None:
            raise NotFound(f"There is no {wanted} with the key {key!r}. It may have been removed; ls() lists the keys.")
        if not isinstance(value, kind):
            raise InvalidInput(f"The key {key!r} holds a {type(value).__name__.lower()}, not a {wanted}.")
        return value

    def check_free(self, parameter: str, key: str, kind: type) -> None:
        """Refuse a key for a new `kind` of value if that would replace a value of another."""
        if (value := self.find(key)) is not None and not isinstance(value, kind):
            raise InvalidParameter(
                parameter, f"{key!r} is the key of a {type(value).__name__.lower()}; choose another."
            )

    def remove(self, key: str) -> object | None:
        """Forget `key` and return what it held, if anything."""
        with self._lock:
            return self._values.pop(key, None)

    def items(self, kind: type[T]) -> dict[str, T]:
        """A snapshot of every value of this type, by key; `object` gives all."""
        with self._lock:
            return {key: value for key, value in self._values.items() if isinstance(value, kind)}
