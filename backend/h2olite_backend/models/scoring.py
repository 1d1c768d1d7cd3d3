"""The one path from a frame to a model's predictions and metrics."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.sampling import corrected
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.distributions.distribution import Distribution
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.metrics.result import Metrics
from h2olite_backend.metrics.supervised import full_metrics
from h2olite_backend.models.encoding import scorable
from h2olite_backend.models.model import Model


def predict(
    model: Model,
    frame: Frame,
    threads: int,
    kind: str = "predict",
    options: Mapping[str, Any] | None = None,
    warnings: list[str] | None = None,
) -> Frame:
    """Predictions, or the output that `kind` names by its REST flag, with the request's other values as `options`."""
    data = model.encoding.encode(frame, labelled=False, warnings=warnings)
    if kind != "predict" or model.encoding.response is None:
        options = {**(options or {}), "class_correction": model.class_correction}
        if isinstance(background := options.get("background_frame"), Frame):
            options["background_frame"] = model.encoding.encode(background, labelled=False)
        return model.learned.transform(kind, data, options, threads)
    predictions = model.learned.predict(data, threads)
    columns = prediction_columns(model, corrected(predictions, model.class_correction))
    # A calibrated probability is named after the column that it corrects.
    names = dict(zip(("cal_p0", "cal_p1"), (f"cal_{name}" for name in list(columns)[1:])))
    extra = model.learned.extra_columns(data, predictions)
    return Frame.of(columns | {names.get(name, name): column for name, column in extra.items()})


def performance(model: Model, frame: Frame, threads: int, auc_type: str | None = None) -> Metrics:
    """As in H2O, rows of a class that the model lacks count as errors, which leaving them out would hide."""
    encoding = model.encoding.with_classes_of(frame)
    data = encoding.encode(frame)
    if auc_type not in (None, "AUTO"):
        model = dataclasses.replace(model, parameters=model.parameters | {"auc_type": auc_type})
    predictions = predict_rows(model, data, threads)
    if encoding is model.encoding:
        return evaluate(model, data, predictions)
    padded = np.pad(predictions, ((0, 0), (0, len(encoding.classes or ()) - predictions.shape[1])))
    return _standard_metrics(dataclasses.replace(model, encoding=encoding), *_scored_rows(data, padded))


def predict_rows(model: Model, data: Dataset, threads: int) -> Floats:
    return corrected(model.learned.predict(data, threads), model.class_correction)


def prediction_columns(model: Model, predictions: Floats) -> dict[str, Column]:
    if (classes := model.encoding.classes) is None:
        return {"predict": Column.of_numbers(predictions[:, 0])}
    if len(classes) == 2:
        labels = (predictions[:, 1] >= (0.5 if model.threshold is None else model.threshold)).astype(np.int32)
    else:
        labels = predictions.argmax(axis=1).astype(np.int32)
    labels[np.isnan(predictions[:, 0])] = -1
    columns = {"predict": Column.of_codes(labels, classes)}
    for position, label in enumerate(classes):
        name = f"p{label}" if label.lstrip("-").isdecimal() else label
        while name in columns:
            name += "0"
        columns[name] = Column.of_numbers(predictions[:, position])
    return columns


def evaluate(model: Model, data: Dataset, predictions: Floats) -> Metrics:
    """Metrics over the rows that have a response and a prediction."""
    data, predictions = _scored_rows(data, predictions)
    standard = None if model.encoding.response is None else _standard_metrics(model, data, predictions)
    return model.learned.metrics(data, predictions, standard)


def _scored_rows(data: Dataset, predictions: Floats) -> tuple[Dataset, Floats]:
    keep = scorable(data) & ~np.isnan(predictions[:, 0])
    return (data, predictions) if keep.all() else (data.where(keep), predictions[keep])


def _standard_metrics(model: Model, data: Dataset, predictions: Floats) -> Metrics:
    return full_metrics(
        predictions,
        data.y,
        data.weights,
        model.encoding.classes,
        Distribution.of(model.parameters),
        model.parameters.get("auc_type", "AUTO"),
        model.parameters.get("gainslift_bins", -1),
    )


def with_threshold(model: Model, threshold: float) -> Model:
    if model.category != "Binomial" or not 0 <= threshold <= 1:
        raise InvalidInput("Only a binomial model has a threshold, and it lies between 0 and 1.")
    return dataclasses.replace(model, threshold=threshold)
