"""Work that outlives its request: started on a thread, polled and cancelled by key."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from h2olite_backend.core.errors import Cancelled, NotFound, UserError
from h2olite_backend.core.store import new_key

FINISHED_JOBS_KEPT = 1000


@dataclass(eq=False)
class Job:
    description: str
    destination: str
    destination_type: str  # "Frame", "Model", "Grid", ...
    key: str = field(default_factory=lambda: new_key("job"))
    status: Literal["RUNNING", "DONE", "FAILED", "CANCELLED"] = "RUNNING"
    progress: float = 0.0
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    started: float = field(default_factory=time.time)
    ended: float | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)

    def report(self, progress: float) -> None:
        """Record progress from 0 to 1; raises `Cancelled` once the user has cancelled."""
        if self.cancelled.is_set():
            raise Cancelled("The job was cancelled.")
        self.progress = min(1.0, max(self.progress, progress))

    def wait_briefly(self) -> None:
        """A job that ends this soon is reported as done at once, which saves the client a poll."""
        self.finished.wait(0.25)

    def run(self, work: Callable[["Job"], object]) -> None:
        try:
            work(self)
            self.progress, self.status = 1.0, "DONE"
        except Cancelled:
            self.status = "CANCELLED"
        except UserError as error:
            self.error, self.status = str(error), "FAILED"
        except BaseException as error:  # Polars panics are not Exceptions
            logging.getLogger(__name__).exception("%s failed", self.description)
            self.error, self.status = f"Internal error in h2olite: {error!r}", "FAILED"
        self.ended = time.time()
        self.finished.set()


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, job: Job, work: Callable[[Job], object]) -> Job:
        with self._lock:
            if len(self._jobs) >= 2 * FINISHED_JOBS_KEPT:
                finished = [key for key, old in self._jobs.items() if old.finished.is_set()]
                for key in finished[:-FINISHED_JOBS_KEPT]:
                    del self._jobs[key]
            self._jobs[job.key] = job
        threading.Thread(target=job.run, args=(work,), name=job.key, daemon=True).start()
        return job

    def get(self, key: str) -> Job:
        if (job := self._jobs.get(key)) is None:
            raise NotFound(f"There is no job with the key {key!r}.")
        return job

    def all(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())
