"""Checking a training request against its frames, before any job starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from h2olite_backend.algorithms import registry
from h2olite_backend.algorithms.contract import Problem, Spec
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Values, check_values
from h2olite_backend.core.random import resolve_seed
from h2olite_backend.core.store import Store, new_key
from h2olite_backend.frames.frame import Frame
from h2olite_backend.models.encoding import Encoding
from h2olite_backend.models.model import Model
from h2olite_backend.training.columns import choose_columns
from h2olite_backend.training.stopping import resolve_stopping_metric

_OWN_KEYS = ("model_id", "training_frame", "validation_frame")
_OUTPUT_FRAME_KEYS = ("representation_name", "loading_name", "u_name")


@dataclass(frozen=True)
class Request:
    """Everything that training needs, with no keys left to look up."""

    algorithm: str
    given: Values
    parameters: Values
    problem: Problem
    encoding: Encoding
    train: Frame
    valid: Frame | None
    frames: dict[str, Any]
    models: dict[str, Model]
    warnings: list[str]
    holdout_only: bool = False  # of the cross-validation predictions that are kept, none for each fold

    @property
    def key(self) -> str:
        return str(self.parameters["model_id"])


def prepare(
    store: Store, algorithm: str, asked: Mapping[str, Any], parts: Mapping[str, Frame] | None = None
) -> Request:
    """Raises a `UserError` for anything wrong with `asked`, the parameters by their REST names.

    `parts` are rows to use in place of the whole "training_frame" or "validation_frame".
    """
    spec = registry.spec(algorithm)
    given = check_values(spec.parameters, asked)
    if not given.get("training_frame"):
        raise InvalidParameter("training_frame", "is required.")
    parts = parts or {role: store.get(given[role], Frame) for role in _OWN_KEYS[1:] if given.get(role)}
    train, valid = parts["training_frame"], parts.get("validation_frame")
    frames, models = _look_up(store, spec, given)

    warnings: list[str] = []
    encoding = choose_columns(spec, given, train, warnings)
    for name, earlier in models.items():
        encoding = _continued(name, earlier, encoding)
    problem = _problem(spec, given, encoding, train)
    parameters = spec.resolve(given | _settled(spec, given, problem), problem)
    _check_balancing(parameters, problem)
    _check_new_keys(store, parameters)
    if "checkpoint" in models:
        if given.get("categorical_encoding") == "AUTO":
            parameters["categorical_encoding"] = models["checkpoint"].parameters["categorical_encoding"]
        _check_checkpoint(spec, parameters, models["checkpoint"])
    if valid is not None:
        if given.get("validation_response_column"):  # labels for a model that trains without any
            frames["validation_frame"] = valid
        valid = valid.select(name for name in encoding.column_names if name in valid) if valid.nrows else valid
        if not valid.nrows:
            raise InvalidParameter("validation_frame", "has no rows, or none of the training frame's columns.")
        encoding.with_classes_of(valid).encode(valid.with_values(valid.to_polars().head(1)))
    used = [*encoding.column_names, *filter(None, [parameters.get("fold_column")])]
    return Request(algorithm, given, parameters, problem, encoding, train.select(used), valid, frames, models, warnings)


def _look_up(store: Store, spec: Spec, given: Values) -> tuple[dict[str, Any], dict[str, Model]]:
    frames: dict[str, Any] = {}
    models: dict[str, Model] = {}
    for parameter in spec.parameters:
        if (value := given[parameter.name]) is None or parameter.name in _OWN_KEYS:
            continue
        if parameter.type == "frame":
            frames[parameter.name] = store.get(value, Frame)
        elif parameter.type == "frame[]":
            frames[parameter.name] = [store.get(key, Frame) if key else None for key in value]
        elif parameter.type == "model":
            models[parameter.name] = model = store.get(value, Model)
            if model.algorithm != spec.name:
                raise InvalidParameter(parameter.name, f"{value!r} is a {model.algorithm} model, not {spec.name}.")
    return frames, models


def _continued(parameter: str, earlier: Model, encoding: Encoding) -> Encoding:
    """The earlier model's reading of the predictors, so that what it learned still lines up."""
    before = earlier.encoding
    if differing := {each.name for each in encoding.predictors} - {each.name for each in before.predictors}:
        raise InvalidParameter(parameter, f"that model was not trained on {', '.join(sorted(differing))}.")
    if absent := {each.name for each in before.predictors} - {each.name for each in encoding.predictors}:
        raise InvalidParameter(parameter, f"that model also needs the predictors {', '.join(sorted(absent))}.")
    if parameter == "checkpoint" and before.response != encoding.response:
        raise InvalidParameter(parameter, "the response and its classes must be those that the model was trained on.")
    return Encoding(before.predictors, encoding.response, encoding.weights, encoding.offset, before.derived)


def _problem(spec: Spec, given: Values, encoding: Encoding, train: Frame) -> Problem:
    classes, response_range = encoding.classes, None
    if encoding.response is None:
        category = str(spec.unsupervised(given))
    elif classes is not None:
        category = "Binomial" if len(classes) == 2 else "Multinomial"
    else:
        category = "Regression"
        response = train[encoding.response.name].values.cast(float)
        response_range = (float(response.min()), float(response.max()))  # type: ignore[arg-type]
    return Problem(category, encoding.features, classes, train.nrows, response_range, train.names)


def _settled(spec: Spec, given: Values, problem: Problem) -> Values:
    """The shared parameters whose actual value differs from the one asked for."""
    settled: Values = {"model_id": given["model_id"] or new_key(f"{spec.key_prefix}_model")}
    if "seed" in given:
        settled["seed"] = resolve_seed(given["seed"])
    if "stopping_metric" in given:
        settled["stopping_metric"] = resolve_stopping_metric(given["stopping_metric"], problem.category)
        watches_auc = given["stopping_rounds"] and settled["stopping_metric"] in ("AUC", "AUCPR")
        if watches_auc and problem.category == "Multinomial" and given.get("auc_type") in ("AUTO", "NONE"):
            settled["auc_type"] = "WEIGHTED_OVR"  # or there would be no score to watch
    if "nfolds" in given:
        nfolds, assignment = given["nfolds"], given["fold_assignment"]
        if given["fold_column"] and nfolds:
            raise InvalidParameter("nfolds", "give either nfolds or fold_column, not both.")
        if given["fold_column"] and assignment != "AUTO":
            raise InvalidParameter("fold_assignment", "has no use with a fold_column; leave it at AUTO.")
        if nfolds > problem.rows:
            raise InvalidParameter("nfolds", f"cannot exceed the number of rows, {problem.rows}.")
        settled["fold_assignment"] = None if not nfolds else "Random" if assignment == "AUTO" else assignment
    return settled


def _check_new_keys(store: Store, parameters: Values) -> None:
    store.check_free("model_id", parameters["model_id"], Model)
    for name in filter(parameters.get, _OUTPUT_FRAME_KEYS):
        store.check_free(name, parameters[name], Frame)
        if parameters[name] in map(parameters.get, _OWN_KEYS):
            raise InvalidParameter(name, f"{parameters[name]!r} is the key of this model or its data; choose another.")


def _check_balancing(parameters: Values, problem: Problem) -> None:
    if parameters.get("balance_classes") and parameters.get("weights_column") and problem.classes:
        raise InvalidParameter(
            "balance_classes", "cannot be combined with a weights_column; scale the weights instead."
        )
    if (factors := parameters.get("class_sampling_factors")) is None:
        return
    if not parameters["balance_classes"]:
        raise InvalidParameter("class_sampling_factors", "needs balance_classes=True.")
    if len(factors) != len(problem.classes or ()):
        raise InvalidParameter("class_sampling_factors", f"give one for each of {len(problem.classes or ())} classes.")


def _check_checkpoint(spec: Spec, parameters: Values, checkpoint: Model) -> None:
    if parameters.get("nfolds") or parameters.get("fold_column"):
        raise InvalidParameter("checkpoint", "cannot be cross-validated, since it has already seen every fold.")
    for name in spec.fixed_by_checkpoint:
        if parameters[name] != (before := checkpoint.parameters[name]):
            raise InvalidParameter(name, f"cannot change when resuming from a checkpoint, where it is {before!r}.")
