"""A trained model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from h2olite_backend.algorithms.contract import Learned, Scores
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.store import Store
from h2olite_backend.core.table import Table
from h2olite_backend.frames.frame import Frame
from h2olite_backend.metrics.result import Metrics
from h2olite_backend.models.encoding import Encoding


@dataclass(frozen=True)
class ScoringEvent:
    time: float  # seconds since 1970
    duration: float  # seconds of training so far
    position: dict[str, Any]
    train: Scores
    valid: Scores | None


@dataclass(frozen=True, eq=False)
class Model:
    """Change one with `dataclasses.replace` and store the result."""

    key: str
    algorithm: str
    category: str  # Binomial, Multinomial, Regression, Clustering, ...
    given: Values  # every parameter, as asked for
    parameters: Values  # every parameter, as used
    encoding: Encoding
    learned: Learned
    # The rest of H2O's model output, by field name.
    tables: dict[str, Table] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    references: dict[str, list[str]] = field(default_factory=dict)  # keys of children; one key if it ends in "_id"
    children: dict[str, "Frame | Model"] = field(default_factory=dict)  # stored, saved and removed with this model
    training_metrics: Metrics | None = None
    validation_metrics: Metrics | None = None
    cross_validation_metrics: Metrics | None = None
    threshold: float | None = None  # the second class is predicted from this probability up
    class_correction: Floats | None = None  # undoes class balancing: true share over resampled share
    events: list[ScoringEvent] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    started: float = 0.0
    ended: float = 0.0

    @property
    def owned_keys(self) -> list[str]:
        nested = [key for child in self.children.values() if isinstance(child, Model) for key in child.owned_keys]
        return [*self.children, *nested]

    @property
    def frame_keys(self) -> list[str]:
        return [key for name in ("training_frame", "validation_frame") if (key := self.parameters.get(name))]

    def publish(self, store: Store) -> None:
        """Put the model and its children under their keys."""
        store.put_all(self._family())

    def _family(self) -> dict[str, object]:
        family: dict[str, object] = {}
        for key, child in self.children.items():
            family |= child._family() if isinstance(child, Model) else {key: child}
        return family | {self.key: self}


def first_of_each_family(models: Sequence[Model]) -> list[Model]:
    """Extremely randomised trees are a family apart from other forests."""
    firsts: dict[tuple[str, bool], Model] = {}
    for model in models:
        is_extreme = model.algorithm == "drf" and model.parameters.get("histogram_type") == "Random"
        firsts.setdefault((model.algorithm, is_extreme), model)
    return list(firsts.values())
