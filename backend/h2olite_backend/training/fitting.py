"""The task that a worker runs: one model, on the whole training frame or on all but one fold."""

import dataclasses
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from h2olite_backend.algorithms import registry
from h2olite_backend.algorithms.contract import Fitted, Learned, Run
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.sampling import corrected, generator, resample_classes
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.executor import Context
from h2olite_backend.core.parameters import Values
from h2olite_backend.metrics.result import Metrics
from h2olite_backend.models.encoding import scorable
from h2olite_backend.models.model import Model
from h2olite_backend.models.scoring import evaluate, performance, predict_rows
from h2olite_backend.training.categorical import derive_features
from h2olite_backend.training.monitor import TrainingMonitor
from h2olite_backend.training.request import Request


@dataclass(frozen=True)
class Folds:
    """What the main model takes from cross-validation."""

    learned: Sequence[Learned]
    metrics: Sequence[Metrics]
    holdout_predictions: Floats


def fit_main(request: Request, folds: Folds | None, context: Context) -> Model:
    warnings = list(request.warnings)
    data = request.encoding.encode(request.train, warnings=warnings)
    valid = None if request.valid is None else request.encoding.encode(request.valid, warnings=warnings)
    model = _fit(
        dataclasses.replace(request, warnings=warnings), context, data, valid, None, folds.learned if folds else ()
    )
    if request.valid is not None and request.encoding.with_classes_of(request.valid) is not request.encoding:
        model = dataclasses.replace(model, validation_metrics=performance(model, request.valid, context.threads))
    if folds is None:
        return model
    if request.encoding.response is None:
        return dataclasses.replace(model, cross_validation_metrics=model.learned.pooled_metrics(folds.metrics))
    description = f"{len(folds.learned)}-fold cross-validation, scored on the pooled predictions for held-out rows"
    pooled = dataclasses.replace(evaluate(model, data, folds.holdout_predictions), description=description)
    return dataclasses.replace(model, cross_validation_metrics=pooled)


def fit_fold(
    request: Request, held_out: Array[np.bool_], folds: Sequence[Learned], context: Context
) -> tuple[Model, Floats]:
    """The fold's model, and its predictions for the held-out rows."""
    if request.parameters.get("categorical_encoding") == "SortByResponse" and not request.models:
        request = _ordered_without(request, held_out)
    data = request.encoding.encode(request.train)
    valid = data.where(held_out)
    model = _fit(request, context, data.where(~held_out), valid, data.where(scorable(data)), folds)
    return model, predict_rows(model, valid, context.threads)


def _ordered_without(request: Request, held_out: Array[np.bool_]) -> Request:
    """An order of levels that knew the held-out responses would give them away."""
    plain, rows = dataclasses.replace(request.encoding, derived=()), request.train.take(np.flatnonzero(~held_out))
    encoding = dataclasses.replace(plain, derived=derive_features("SortByResponse", plain, rows))
    problem = dataclasses.replace(request.problem, features=encoding.features)
    return dataclasses.replace(request, encoding=encoding, problem=problem)


def _fit(
    request: Request,
    context: Context,
    train: Dataset,
    valid: Dataset | None,
    whole: Dataset | None,
    folds: Sequence[Learned],
) -> Model:
    started, parameters = time.time(), request.parameters
    train = train.where(scorable(train))
    if not train.rows:
        raise InvalidInput("No training row has both a response and a positive weight.")
    if valid is not None and not (valid := valid.where(scorable(valid))).rows:
        if whole is None:
            raise InvalidInput("No row of the validation frame has a known response and a positive weight.")
        valid = None
    correction = None
    if parameters.get("balance_classes") and request.problem.classes:
        train, correction = _balanced(train, parameters, len(request.problem.classes))

    earlier = request.models["checkpoint"].events if "checkpoint" in request.models else []
    monitor = TrainingMonitor(parameters, request.problem, context.report, correction, earlier)
    run = Run(
        parameters,
        request.problem,
        train,
        valid,
        context.threads,
        monitor,
        request.frames,
        {name: model.learned for name, model in request.models.items()},
        lambda frame: request.encoding.encode(frame, labelled=_has_response(request, frame.names)),
        whole,
        folds,
        context.nodes,
    )
    fitted = registry.learner(request.algorithm).fit(run)
    model = Model(
        request.key,
        request.algorithm,
        fitted.category or request.problem.category,
        request.given,
        parameters | fitted.parameters,
        request.encoding,
        fitted.learned,
        fitted.tables,
        fitted.values,
        references={field: list(frames) for field, frames in fitted.frames.items()},
        children={key: frame for frames in fitted.frames.values() for key, frame in frames.items()},
        class_correction=correction,
        events=monitor.events,
        warnings=request.warnings + fitted.warnings,
        started=started,
    )
    return _scored(model, run, fitted)


def _has_response(request: Request, names: Sequence[str]) -> bool:
    return request.encoding.response is None or request.encoding.response.name in names


def _scored(model: Model, run: Run, fitted: Fitted) -> Model:
    def metrics_on(data: Dataset | None, scored: tuple[Dataset, Floats] | None) -> Metrics | None:
        if data is None or not run.parameters.get("compute_metrics", True):
            return None
        data, predictions = scored or (data, model.learned.predict(data, run.threads))
        return evaluate(model, data, corrected(predictions, model.class_correction))

    training, validation = metrics_on(run.train, fitted.train_scored), metrics_on(run.valid, fitted.valid_scored)
    if training and fitted.train_description:
        training = dataclasses.replace(training, description=fitted.train_description)
    thresholds = [metrics.threshold for metrics in (validation, training) if metrics and metrics.threshold is not None]
    return dataclasses.replace(
        model,
        training_metrics=training,
        validation_metrics=validation,
        threshold=thresholds[0] if thresholds else None,
        ended=time.time(),
    )


def _balanced(train: Dataset, parameters: Values, classes: int) -> tuple[Dataset, Floats]:
    """Resampled rows, and the factors that take probabilities back to the true class shares."""
    labels = train.y.astype(np.intp)
    counts = np.bincount(labels, minlength=classes)
    factors = parameters["class_sampling_factors"]
    wanted = counts.max() * (counts > 0) if factors is None else counts * np.array(factors)
    wanted = wanted * min(1.0, parameters["max_after_balance_size"] * train.rows / wanted.sum())
    rows = resample_classes(labels, wanted, generator(parameters["seed"]))
    return train.take(rows), counts / np.maximum(np.bincount(labels[rows], minlength=classes), 1)
