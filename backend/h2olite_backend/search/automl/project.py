"""What the store holds for AutoML: one leaderboard and its event log, over any number of runs."""

import time
from dataclasses import dataclass, field

from h2olite_backend.core.errors import NotFound
from h2olite_backend.core.store import Store
from h2olite_backend.frames.frame import Frame
from h2olite_backend.metrics.result import Metrics
from h2olite_backend.models.model import Model
from h2olite_backend.search.automl.plan import Step
from h2olite_backend.search.leaderboard import Leaderboard

LEVELS = ("DEBUG", "INFO", "WARN", "ERROR")


@dataclass(frozen=True)
class Event:
    level: str
    stage: str
    message: str
    name: str = ""  # named values make up the clients' training_info
    value: str = ""
    time: float = field(default_factory=time.time)


@dataclass(frozen=True)
class AutoML:
    name: str
    response: str
    category: str
    sort_metric: str
    frames: dict[str, str | None]  # the latest run's keys, by parameter name
    timed_on: Frame  # the rows that prediction times are measured on
    saw_every_row: bool  # whether some run split off no rows for the leaderboard
    scores: dict[str, Metrics] = field(default_factory=dict)  # by model key, in the order that the models started
    splits: list[str] = field(default_factory=list)  # keys of the frames split off the training frame
    events: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)  # those that gave a model
    started: float = field(default_factory=time.time)

    @property
    def key(self) -> str:
        return project_key(self.name, self.response)

    @property
    def owned_keys(self) -> list[str]:
        return [*self.scores, *self.splits]

    def leaderboard(self, store: Store) -> Leaderboard:
        """Of the models that have not been removed."""
        found = [
            (model, metrics) for key, metrics in self.scores.items() if isinstance(model := store.find(key), Model)
        ]
        return Leaderboard.of(self.category, self.sort_metric, found)


def project_key(name: str, response: str) -> str:
    """Clients put this in a URL as it is."""
    return (
        f"{name}@@{''.join(each if (each.isalnum() and each.isascii()) or each in '._-' else '_' for each in response)}"
    )


def find_project(store: Store, name: str) -> AutoML:
    """By its key, or else the latest with this project name."""
    found = [project for key, project in store.items(AutoML).items() if name in (key, project.name)]
    if not found:
        raise NotFound(f"There is no AutoML project called {name!r}.")
    return max(found, key=lambda project: project.started)
