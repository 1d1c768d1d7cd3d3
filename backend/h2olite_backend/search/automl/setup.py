"""Checking a request for AutoML, and settling what all its models share."""

import dataclasses
import itertools
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from h2olite_backend.algorithms import registry
from h2olite_backend.algorithms.contract import Problem
from h2olite_backend.algorithms.sampling import generator
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Values, check_values
from h2olite_backend.core.random import resolve_seed
from h2olite_backend.core.store import Store
from h2olite_backend.distributions.distribution import DEFAULT_SHAPES
from h2olite_backend.frames.frame import Frame
from h2olite_backend.models.encoding import scorable
from h2olite_backend.search.automl.parameters import PARAMETERS
from h2olite_backend.search.automl.plan import Step, choose_steps
from h2olite_backend.search.automl.project import AutoML, Event, project_key
from h2olite_backend.search.leaderboard import resolve_sort_metric, timing_sample
from h2olite_backend.training.request import Request, prepare

FRAMES = ("training_frame", "validation_frame", "leaderboard_frame", "blending_frame")
_DEFAULT_SECONDS, DEFAULT_FOLDS, _SPLIT_SHARE = 3600.0, 5, 0.1
_CELLS_PER_THREAD_SECOND = 1e5  # past this, cross-validation would leave time for too few models
_KEPT = tuple(f"keep_cross_validation_{name}" for name in ("predictions", "models", "fold_assignment"))
_PASSED_ON = (
    *("training_frame", "validation_frame", "response_column", "ignored_columns", "fold_column", "weights_column"),
    *("nfolds", "balance_classes", "class_sampling_factors", "max_after_balance_size", *_KEPT[1:]),
    *("distribution", "tweedie_power", "quantile_alpha", "huber_alpha", "monotone_constraints"),
    *("stopping_metric", "stopping_rounds", "stopping_tolerance"),
)
_NATURAL = ("AUTO", "bernoulli", "multinomial", "gaussian")
_GLM_FAMILIES = ("poisson", "gamma", "tweedie")
_ROWS_PER_NETWORK, _TREES_WITHOUT_STOPPING = 2_000_000, 100

_runs = itertools.count(1)


@dataclass(frozen=True)
class Setup:
    id: str  # ends each model's key
    given: Values
    values: Values  # with every default settled
    problem: Problem
    inputs: Store  # the frames, which the user may remove while the run lasts
    steps: list[Step]
    project: AutoML  # as the run starts

    def frame(self, name: str) -> Frame | None:
        return self.inputs.get(self.values[name], Frame) if self.values[name] else None

    def request(self, step: Step, values: Values) -> Request:
        request = prepare(self.inputs, step.algorithm, values)
        shapes = {name: self.values[name] for name in DEFAULT_SHAPES}  # so that a forest's deviance can be compared
        return dataclasses.replace(
            request,
            parameters=shapes | request.parameters if step.algorithm == "drf" else request.parameters,
            holdout_only=not self.values["keep_cross_validation_predictions"],
        )

    def model_values(self, step: Step, own: Values) -> Values:
        """The parameters of one model: the run's that its algorithm has, and the step's `own`."""
        values = _common(self.values, step.algorithm) | own
        if step.family == "GLM":  # its lambda search has a stopping rule of its own
            values = {name: value for name, value in values.items() if not name.startswith("stopping_")}
            if (family := self.values["distribution"]) in _GLM_FAMILIES:
                powers = {"tweedie_variance_power": self.values["tweedie_power"], "tweedie_link_power": 0}
                values |= {"family": family} | {"tweedie": powers, "gamma": {"link": "log"}}.get(family, {})
        elif step.family == "DeepLearning":
            values["epochs"] = min(200, max(3, _ROWS_PER_NETWORK // self.problem.rows))
        elif not self.values["stopping_rounds"] and step.kind != "refinement":
            values["ntrees"] = _TREES_WITHOUT_STOPPING
        if step.kind != "default" and self.given["stopping_tolerance"] is None:
            values["stopping_tolerance"] = self.values["stopping_tolerance"] / 10  # these learn in smaller steps
        if self.problem.category == "Multinomial" and self.values["stopping_metric"] in ("AUC", "AUCPR"):
            values["auc_type"] = "WEIGHTED_OVR"
        return values


def set_up(store: Store, asked: Mapping[str, Any], threads: int) -> Setup:
    """Raises a `UserError` for anything wrong with `asked`, and stores nothing."""
    given = check_values(PARAMETERS, {name: value for name, value in asked.items() if name != "modeling_plan"})
    if given["training_frame"] is None:
        raise InvalidParameter("training_frame", "is required.")
    inputs, events = Store(), list[Event]()
    for key in filter(None, map(given.get, FRAMES)):
        inputs.put(key, store.get(key, Frame))
    train = inputs.get(given["training_frame"], Frame)
    run_id = f"AutoML_{next(_runs)}_{time.strftime('%Y%m%d_%H%M%S')}"
    name = given["project_name"] or run_id
    key = project_key(name, given["response_column"] or "")
    earlier = None if store.find(key) is None else store.get(key, AutoML)
    # Rows that a project's models have trained on cannot be split off to rank them.
    would_leak = bool(earlier and earlier.saw_every_row and earlier.scores and not given["leaderboard_frame"])
    values = _settled(given, train, threads, would_leak)

    def warn(message: str) -> None:
        events.append(Event("WARN", "Validation", message))

    # GBM takes every parameter that is passed on, so a request for one checks them all.
    request = prepare(inputs, "gbm", _common(values, "gbm"))
    for role in ("leaderboard_frame", "blending_frame"):
        frame = inputs.get(given[role], Frame) if given[role] else None
        if frame is not None and not scorable(request.encoding.with_classes_of(frame).encode(frame)).any():
            raise InvalidParameter(role, "has no row with a known response and a positive weight.")
    for message in request.warnings:
        warn(message)
    response = values["response_column"]
    if request.problem.classes is None and train[response].values.drop_nulls().n_unique() == 2:
        warn(f"{response!r} is numeric, so these are regression models. For two classes, convert it to a factor.")
    splits = {} if values["nfolds"] or values["fold_column"] else _split(values, given, inputs, run_id)
    values |= splits
    if splits and would_leak:
        warn("Earlier models trained on the rows that now rank them. Give a leaderboard_frame, or leave nfolds at -1.")
    if splits:
        events.append(
            Event("INFO", "DataImport", f"Without cross-validation, the rows are split: {', '.join(splits)}.")
        )
    steps = _usable(choose_steps(values, asked.get("modeling_plan"), warn), values, events)

    category = request.problem.category
    if earlier and earlier.scores and (earlier.category, earlier.response) != (category, response):
        raise InvalidParameter("project_name", f"{name!r} has {earlier.category} models of {earlier.response!r}.")
    project = AutoML(
        name,
        response,
        category,
        resolve_sort_metric(given["sort_metric"], category),
        {frame: values[frame] for frame in FRAMES},
        timing_sample(inputs.get(values["leaderboard_frame"] or values["training_frame"], Frame)),
        saw_every_row="leaderboard_frame" not in splits or bool(earlier and earlier.saw_every_row),
        splits=list(dict.fromkeys(splits.values())),
        events=events,
    )
    if earlier:
        project = dataclasses.replace(
            project, scores=earlier.scores, splits=earlier.splits + project.splits, events=earlier.events + events
        )
    return Setup(run_id, given, values, request.problem, inputs, steps, project)


def _settled(given: Values, train: Frame, threads: int, needs_folds: bool) -> Values:
    seconds = given["max_runtime_secs"] or (math.inf if given["max_models"] else _DEFAULT_SECONDS)
    nfolds, tolerance, ratio = given["nfolds"], given["stopping_tolerance"], given["exploitation_ratio"]
    if given["fold_column"]:
        nfolds = 0  # as in H2O, the column wins
    elif nfolds == -1:
        cells = train.nrows * (train.ncols - len(given["ignored_columns"] or ()))
        is_large = cells > _CELLS_PER_THREAD_SECOND * seconds * threads
        nfolds = 0 if is_large and not needs_folds and not any(map(given.get, _KEPT)) else DEFAULT_FOLDS
    return given | {
        "max_runtime_secs": seconds,
        "max_runtime_secs_per_model": given["max_runtime_secs_per_model"] or math.inf,
        "max_models": given["max_models"] or math.inf,
        "nfolds": nfolds,
        "seed": resolve_seed(-1 if given["seed"] is None else given["seed"]),
        "stopping_tolerance": min(0.05, max(0.001, max(train.nrows, 1) ** -0.5)) if tolerance is None else tolerance,
        "exploitation_ratio": ratio if ratio != -1 else 0.0 if given["max_models"] else 1 / 3,
    }


def _common(values: Values, algorithm: str) -> Values:
    declared = {parameter.name for parameter in registry.spec(algorithm).parameters}
    common = {name: values[name] for name in _PASSED_ON if name in declared}
    if values["nfolds"]:
        common["fold_assignment"] = "Modulo"
    return common | {"keep_cross_validation_predictions": True}


def _split(values: Values, given: Values, inputs: Store, run_id: str) -> Values:
    """Take a tenth of the training rows for each of the frames that are needed without cross-validation."""
    train = inputs.get(values["training_frame"], Frame)
    keys = {name: f"{run_id}_{name}" for name in ("leaderboard_frame", "validation_frame") if not given[name]}
    if keys:
        size = math.ceil(_SPLIT_SHARE * train.nrows)
        # The same rows in every run, so that a project never ranks an earlier model on rows that it has seen.
        order = generator(0).permutation(train.nrows)
        parts = np.split(order, [size, 2 * size][: len(keys)])
        keys["training_frame"] = f"{run_id}_training_frame"
        for key, rows in zip(keys.values(), parts):
            inputs.put(key, train.take(np.sort(rows)))
    if given["nfolds"] == -1 and not given["blending_frame"]:
        values["blending_frame"] = keys.get("validation_frame", given["validation_frame"])
    return keys


def _usable(steps: list[Step], values: Values, events: list[Event]) -> list[Step]:
    left_out = {}
    if values["distribution"] not in (*_NATURAL, *_GLM_FAMILIES):
        left_out = dict.fromkeys(("GLM", "XGBoost"), f"it has no {values['distribution']} distribution")
    if not (values["nfolds"] or values["fold_column"] or values["blending_frame"]):
        left_out["StackedEnsemble"] = "it needs cross-validation or a blending_frame"
    for family in sorted(left_out.keys() & {step.family for step in steps}):
        events.append(Event("WARN", "Workflow", f"Leaving out {family}: {left_out[family]}."))
    usable = [step for step in steps if step.family not in left_out]
    if not usable:
        raise InvalidParameter("include_algos", "with exclude_algos and modeling_plan, this leaves nothing to train.")
    return usable
