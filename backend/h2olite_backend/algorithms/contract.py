"""What an algorithm provides and what it is given.

An algorithm's package has two entry modules. `parameters` defines `SPEC` and imports no kernels, because the server
reads it at start-up. `learner` defines `fit(run: Run) -> Fitted` and `LEARNED`, the class of what it learns.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from h2olite_backend.algorithms.dataset import Dataset, Feature
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import Unsupported
from h2olite_backend.core.executor import Nodes
from h2olite_backend.core.parameters import Parameter, Values
from h2olite_backend.core.table import Table
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.metrics.result import Metrics

# The scalars of one scoring event, under the keys of `metrics.supervised.headline`, or anomaly_score.
Scores = dict[str, float]

# What H2O shows in the scoring history of a network or a GLM, by model category.
HISTORY_SCORES = {
    "Binomial": ("rmse", "logloss", "r2", "auc", "pr_auc", "lift", "classification_error"),
    "Multinomial": ("rmse", "logloss", "r2", "classification_error", "auc", "pr_auc"),
    "Regression": ("rmse", "deviance", "mae", "r2"),
    "AutoEncoder": ("rmse", "mse"),
}


@dataclass(frozen=True)
class Problem:
    """What is known about the training frame before any work starts."""

    category: str  # Binomial, Multinomial, Regression, or an unsupervised algorithm's own
    features: tuple[Feature, ...]
    classes: tuple[str, ...] | None
    rows: int
    response_range: tuple[float, float] | None
    columns: tuple[str, ...] = ()  # all that the frame has, for parameters that count them


@dataclass(frozen=True)
class Spec:
    name: str  # in REST paths: "gbm"
    title: str  # "Gradient Boosting Machine"
    summary: str  # a sentence for help pages
    key_prefix: str  # of generated model ids: "GBM"
    python_module: str  # below h2o.estimators: "gbm"
    python_class: str
    r_function: str
    parameters: tuple[Parameter, ...]  # in H2O's order
    # Checks that span parameters, raising InvalidParameter; returns the values with every AUTO settled.
    resolve: Callable[[Values, Problem], Values]
    # The model category (Clustering, DimReduction, ...) when these values train without a response.
    unsupervised: Callable[[Values], str | None] = lambda values: None
    # Whether these values make class labels of a numeric response, as GLM's family="binomial" does.
    classifies: Callable[[Values], bool] = lambda values: False
    # What a run from a checkpoint may not change, besides the columns.
    fixed_by_checkpoint: tuple[str, ...] = ()
    # Whether a column with one value and some missing cells is worth keeping, as it is for trees.
    learns_from_missing: bool = False


class Learned(ABC):
    """What fitting found. Subclasses are dataclasses, and their fields are the algorithm's part of a model file.

    A field may be a scalar, `Array[dtype]`, or a list, tuple, dict, optional or dataclass of these.
    """

    @abstractmethod
    def predict(self, data: Dataset, threads: int) -> Floats:
        """One row per row of `data`: class probabilities, the mean response, or an unsupervised model's output."""

    @abstractmethod
    def is_sound(self, features: Sequence[Feature], classes: int) -> bool:
        """Whether kernels can safely run on these fields, just read from a file. `classes` is 0 without any."""

    def transform(self, kind: str, data: Dataset, options: Mapping[str, Any], threads: int) -> Frame:
        """Any other output, by the name of its REST flag (leaf_node_assignment, ...), and unsupervised "predict"."""
        raise Unsupported(f"This kind of model has no {kind.replace('_', ' ')}.")

    def extra_columns(self, data: Dataset, predictions: Floats) -> dict[str, Column]:
        """Columns that follow a supervised prediction, such as calibrated probabilities, from `predict`'s result."""
        return {}

    def metrics(self, data: Dataset, predictions: Floats, standard: Metrics | None) -> Metrics:
        """Add to the `standard` supervised metrics. Unsupervised models get None and make their own."""
        assert standard is not None
        return standard

    def awaits_other_folds(self) -> bool:
        """Whether this fold should be fitted once more, given all the folds, so that they agree on a setting."""
        return False

    def pooled_metrics(self, folds: Sequence[Metrics]) -> Metrics:
        """An unsupervised model's cross-validation metrics, from each fold's on its held-out rows."""
        raise Unsupported("This kind of model cannot be cross-validated.")


class Monitor(Protocol):
    """Progress, the time limit, scoring history and early stopping."""

    def progress(self, fraction: float) -> None: ...

    def seconds_left(self) -> float:
        """Real time until `max_runtime_secs`; infinite without it."""

    def scores(self, data: Dataset, predictions: Floats) -> Scores: ...

    def record(self, position: Mapping[str, Any], train: Scores, valid: Scores | None = None) -> None:
        """Add a scoring event; `position` is by heading, such as {"Number of Trees": 5}.

        As in H2O, the first event is the untrained model's, and early stopping leaves it out.
        """

    def converged(self) -> bool:
        """Whether the stopping_* parameters say to stop."""

    def latest_is_best(self) -> bool: ...

    def history(self, keys: Sequence[str] | None = None) -> Table:
        """The scoring history, showing these scores, or else those that H2O shows for trees."""


@dataclass(frozen=True)
class Run:
    """One fit. `train` holds only rows with a response and a positive weight, after any class balancing."""

    parameters: Values  # resolved: model_id is the model's key, and seed is never -1
    problem: Problem
    train: Dataset
    valid: Dataset | None  # the held-out rows when this is a fold
    threads: int
    monitor: Monitor
    frames: Mapping[str, Any]  # by parameter name: a Frame, or a list of them
    models: Mapping[str, Learned]  # by parameter name, such as checkpoint
    encode: Callable[[Frame], Dataset]  # reads another frame as the training frame was read
    whole: Dataset | None = None  # for a fold: all the training rows
    folds: Sequence[Learned] = ()  # for the main model, or a fold that awaited them: the finished folds
    nodes: Nodes | None = None  # where the run was given several machines


@dataclass(frozen=True)
class Fitted:
    learned: Learned
    # Fields of H2O's model output: model_summary, scoring_history, variable_importances, init_f, ...
    tables: dict[str, Table] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)  # plain JSON values
    frames: dict[str, dict[str, Frame]] = field(default_factory=dict)  # by output field, then by the key to store at
    parameters: Values = field(default_factory=dict)  # actual values that only fitting could settle
    # Rows and predictions to report metrics on, where they are at hand, sampled or out-of-bag. Rows predicted
    # as NaN are left out. By default the model predicts all of `train` and `valid`.
    train_scored: tuple[Dataset, Floats] | None = None
    valid_scored: tuple[Dataset, Floats] | None = None
    train_description: str | None = None
    category: str | None = None  # where it is not the problem's: Ordinal
    warnings: list[str] = field(default_factory=list)
