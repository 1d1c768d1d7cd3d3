"""How work is handed to other processes. The implementations are in `workers`."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")

# Takes progress from 0 to 1. It raises `Cancelled` to stop the work, as `Job.report` does.
Report = Callable[[float], None]


class Node(NamedTuple):
    address: str
    threads: int


class Nodes(Protocol):
    """The machines of a cluster, for a task that can use several."""

    count: int
    threads: int  # on each

    def place(self, values: Sequence[object]) -> None:
        """Send one value to each node, to stay there."""

    def call_each(self, function: Callable[..., T], arguments: Sequence[tuple[Any, ...]]) -> list[T]:
        """Run `function(value, *arguments)` on every node. A lost node's part is repeated on another."""


@dataclass(frozen=True)
class Context:
    """What a task is given where it runs."""

    threads: int
    report: Report
    nodes: Nodes | None = None


class Executor(Protocol):
    @property
    def threads(self) -> int:
        """The budget that all running tasks share."""

    def run(self, task: Callable[[Context], T], threads: int, report: Report) -> T:
        """Wait for `threads` of the budget, run the picklable `task` elsewhere and return its result.

        Call this from several threads to run tasks side by side. `report` is called at least ten times a second.
        """

    def close(self) -> None: ...


def split_report(report: Report, count: int) -> list[Report]:
    """One for each of `count` equal parts of the work, which may run side by side."""
    done, total, lock = [0.0] * count, 0.0, threading.Lock()

    def report_part(part: int, fraction: float) -> None:
        nonlocal total
        with lock:
            total, done[part] = total + fraction - done[part], fraction
        report(min(total / count, 1.0))

    return [functools.partial(report_part, part) for part in range(count)]
