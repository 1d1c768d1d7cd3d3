"""Training a stacked ensemble: the level-one frame, the metalearner, and the metrics."""

import dataclasses
import json
import time
from collections import ChainMap, Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from h2olite_backend.algorithms import registry
from h2olite_backend.algorithms.contract import Problem
from h2olite_backend.algorithms.sampling import generator
from h2olite_backend.algorithms.stackedensemble.parameters import SPEC
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.executor import Executor, Report
from h2olite_backend.core.parameters import Values, check_values
from h2olite_backend.core.random import resolve_seed
from h2olite_backend.core.store import Store, new_key
from h2olite_backend.core.table import Table
from h2olite_backend.distributions.distribution import DEFAULT_SHAPES
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.models.encoding import Encoding, scorable
from h2olite_backend.models.ensemble import Ensemble, level_one_columns, level_one_names, predict_frame
from h2olite_backend.models.model import Model
from h2olite_backend.models.row_outputs import without_row_outputs
from h2olite_backend.models.scoring import evaluate, performance
from h2olite_backend.search import base_models
from h2olite_backend.training.build import build, exported
from h2olite_backend.training.request import prepare

_AUTO: Values = {"non_negative": True, "lambda_search": True, "standardize": False}
_PASSED_ON = ("seed", "weights_column", "offset_column", "max_runtime_secs", "auc_type", "gainslift_bins")
_FOLDS = ("nfolds", "fold_assignment", "fold_column")
_SET_BY_ENSEMBLE = {"model_id", "training_frame", "validation_frame", "response_column", *_FOLDS}
_SHAPE = ("distribution", *DEFAULT_SHAPES)


@dataclass(frozen=True)
class Stacking:
    """A checked request for an ensemble."""

    given: Values
    parameters: Values
    models: tuple[Model, ...]
    encoding: Encoding
    metalearner: Values  # its parameters, but for the frames
    train: Frame
    valid: Frame | None
    blend: Frame | None
    warnings: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return str(self.parameters["model_id"])


def prepare_stacking(store: Store, asked: Mapping[str, Any]) -> Stacking:
    given = check_values(SPEC.parameters, asked)
    given["training_frame"] = given["training_frame"] or given["blending_frame"]
    if given["training_frame"] is None:
        raise InvalidParameter("training_frame", "is required, unless there is a blending_frame.")
    train = store.get(given["training_frame"], Frame)
    valid, blend = (store.get(given[n], Frame) if given[n] else None for n in ("validation_frame", "blending_frame"))
    models = base_models.look_up(store, given["base_models"] or ())
    encoding = base_models.joint_encoding(models, given)
    if blend is None:
        base_models.check_holdouts(models, train)
    for name, frame in (("training_frame", train), ("validation_frame", valid), ("blending_frame", blend)):
        if frame is not None and not scorable(encoding.with_classes_of(frame).encode(frame)).any():
            raise InvalidParameter(name, "has no row with a known response and a positive weight.")

    key = given["model_id"] or new_key(f"{SPEC.key_prefix}_model")
    keys = [model.key for model in models]
    store.check_free("model_id", key, Model)
    if key in keys:
        raise InvalidParameter("model_id", f"{key!r} is the key of a base model; choose another.")
    shapes = [{name: model.parameters[name] for name in _SHAPE if name in model.parameters} for model in models]
    shapes = [shape for shape in shapes if shape and encoding.classes is None]
    agreed = dict(ChainMap(*shapes)) if len({shape["distribution"] for shape in shapes}) == 1 else {}
    settled = {"model_id": key, "base_models": keys, "weights_column": encoding.weights}
    problem = Problem(models[0].category, encoding.features, encoding.classes, train.nrows, None)
    parameters = SPEC.resolve(given | settled | agreed | {"seed": resolve_seed(given["seed"])}, problem)
    return Stacking(given, parameters, models, encoding, _metalearner_values(given, parameters), train, valid, blend)


def stack(request: Stacking, executor: Executor, report: Report, threads: int | None = None) -> Model:
    """The caller publishes the model."""
    started, threads, parameters = time.time(), threads or executor.threads, request.parameters
    level_one_key, inputs = f"levelone_training_{request.key}", Store()
    inputs.put(level_one_key, level_one := _level_one(request, request.blend, threads, report))
    values = request.metalearner | {"training_frame": level_one_key}
    level_one_valid = None if request.valid is None else _level_one(request, request.valid, threads, report)
    if level_one_valid is not None:
        values["validation_frame"] = f"levelone_validation_{request.key}"
        inputs.put(values["validation_frame"], level_one_valid)
    values["keep_cross_validation_predictions"] = True
    keeps_predictions = request.metalearner["keep_cross_validation_predictions"]
    prepared = prepare(inputs, parameters["metalearner_algorithm"], values)
    trained = build(dataclasses.replace(prepared, holdout_only=not keeps_predictions), executor, report, threads)
    metalearner = trained if keeps_predictions else without_row_outputs(trained)

    members = tuple(map(without_row_outputs, request.models))
    logit = parameters["metalearner_transform"] == "Logit"
    learned = Ensemble(members, metalearner, logit, _used(members, metalearner), request.encoding.offset)
    kept = {level_one_key: level_one} if parameters["keep_levelone_frame"] else {}
    strategy = "cross_validation" if request.blend is None else "blending"
    summaries = {name: table for name, table in metalearner.tables.items() if name.startswith("cross_validation")}
    model = Model(
        request.key,
        SPEC.name,
        metalearner.category,
        request.given,
        parameters,
        request.encoding,
        learned,
        tables=summaries | {"model_summary": _summary(learned, request.given, strategy)},
        values={"stacking_strategy": strategy},
        references={"metalearner": [metalearner.key]} | ({"levelone_frame_id": [level_one_key]} if kept else {}),
        children={metalearner.key: metalearner, **kept},
        warnings=[text for text in trained.warnings if text not in prepared.warnings],
        started=started,
    )
    labels = Encoding((), request.encoding.response, request.encoding.weights, metalearner.encoding.offset)
    training, validation, pooled = performance(model, _sample(request.train, parameters), threads), None, None
    if request.valid is not None and request.encoding.with_classes_of(request.valid) is not request.encoding:
        validation = performance(model, request.valid, threads)
    elif level_one_valid is not None:
        validation = evaluate(model, labels.encode(level_one_valid), predict_frame(trained, level_one_valid, threads))
    if trained.cross_validation_metrics:
        pooled = evaluate(model, labels.encode(level_one), base_models.holdout_of(trained))
        pooled = dataclasses.replace(pooled, description=trained.cross_validation_metrics.description)
    model = dataclasses.replace(
        model,
        training_metrics=training,
        validation_metrics=validation,
        cross_validation_metrics=pooled,
        threshold=(validation or training).threshold,
        ended=time.time(),
    )
    return exported(model, parameters["export_checkpoints_dir"])


def _metalearner_values(given: Values, parameters: Values) -> Values:
    table = registry.spec(parameters["metalearner_algorithm"]).parameters
    declared = {parameter.name: parameter for parameter in table}
    values = {name: parameters[name] for name in (*_PASSED_ON, *_SHAPE) if name in declared and name in parameters}
    for name in ("weights_column", "offset_column"):
        if parameters[name] and name not in declared:
            raise InvalidParameter(name, f"a {parameters['metalearner_algorithm']} metalearner cannot use one.")
    if given["metalearner_algorithm"] == "AUTO":
        # Without an intercept, a mix of positive predictions stays positive.
        values |= _AUTO | {"intercept": parameters.get("distribution") not in ("poisson", "gamma", "tweedie")}
    try:
        own = json.loads(given["metalearner_params"] or "{}") or {}
        own = {"lambda" if name in ("lambda_", "Lambda") else name: value for name, value in own.items()}
    except (ValueError, AttributeError, RecursionError):
        raise InvalidParameter("metalearner_params", "must be a JSON object of parameters by name.") from None
    for name, value in own.items():
        if name in _SET_BY_ENSEMBLE:
            raise InvalidParameter("metalearner_params", f"cannot hold {name}, which the ensemble's parameters set.")
        # H2O's clients wrap every value in a list.
        is_wrapped = name in declared and not declared[name].depth and isinstance(value, list) and len(value) == 1
        values[name] = value[0] if is_wrapped else value
    values |= {name: parameters[f"metalearner_{name}"] for name in _FOLDS}
    values["model_id"] = f"metalearner_{given['metalearner_algorithm']}_{parameters['model_id']}"
    return check_values(table, {"keep_cross_validation_models": False} | values) | {
        "response_column": parameters["response_column"]
    }


def _level_one(request: Stacking, frame: Frame | None, threads: int, report: Report) -> Frame:
    """The base models' predictions for `frame`, or else those that cross-validation kept, and the response."""
    parameters, columns = request.parameters, dict[str, Column]()
    for model in request.models:
        report(0.0)
        predictions = base_models.holdout_of(model) if frame is None else predict_frame(model, frame, threads)
        columns |= level_one_columns(model, predictions, parameters["metalearner_transform"] == "Logit")
    rows, encoding = request.train if frame is None else frame, request.encoding
    labels = Encoding((), encoding.response).encode(rows).y
    roles = (parameters[role] for role in ("metalearner_fold_column", "weights_column", "offset_column"))
    carried = {name: rows[name] for name in roles if name in rows}
    carried[parameters["response_column"]] = (
        Column.of_codes(np.fmax(labels, -1).astype(np.int32), encoding.classes)
        if encoding.classes
        else Column.of_numbers(labels)
    )
    for name in columns.keys() & carried.keys():
        raise InvalidParameter("base_models", f"{name!r} names both a model and a column; rename one of them.")
    return Frame.of(columns | carried)


def _used(models: Sequence[Model], metalearner: Model) -> tuple[bool, ...]:
    table = metalearner.tables.get("variable_importances")
    interacts = metalearner.parameters.get("interactions") or metalearner.parameters.get("interaction_pairs")
    if metalearner.algorithm != "glm" or interacts or table is None:
        return (True,) * len(models)
    idle = {name for name, size in zip(table["Variable"], table["Relative Importance"]) if size == 0}
    return tuple(not idle.issuperset(level_one_names(model)) for model in models)


def _sample(frame: Frame, parameters: Values) -> Frame:
    if not 0 < (count := parameters["score_training_samples"]) < frame.nrows:
        return frame
    return frame.take(np.sort(generator(parameters["seed"]).choice(frame.nrows, count, replace=False)))


def _summary(ensemble: Ensemble, given: Values, strategy: str) -> Table:
    families = [registry.spec(model.algorithm).key_prefix for model in ensemble.base_models]
    used = Counter(family for family, is_used in zip(families, ensemble.used) if is_used)
    metalearner = ensemble.metalearner
    rows = {
        "Stacking strategy": strategy,
        "Number of base models (used / total)": f"{used.total()}/{len(families)}",
        **{f"# {name} base models (used / total)": f"{used[name]}/{all_}" for name, all_ in Counter(families).items()},
        "Metalearner algorithm": registry.spec(metalearner.algorithm).key_prefix,
        "Metalearner fold assignment scheme": metalearner.parameters["fold_assignment"] or "AUTO",
        "Metalearner nfolds": str(given["metalearner_nfolds"]),
        "Metalearner fold_column": given["metalearner_fold_column"] or "",
        "Custom metalearner hyperparameters": given["metalearner_params"] or "None",
    }
    return Table.of("Model Summary for Stacked Ensemble", {"Key": list(rows), "Value": list(rows.values())})
