"""Folds: dealing rows into them, training them side by side, and what is kept of them."""

import dataclasses
import functools
import math
from dataclasses import dataclass

import numpy as np

from h2olite_backend.algorithms.contract import Learned
from h2olite_backend.core.arrays import Floats, Ints
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.executor import Executor, Report, split_report
from h2olite_backend.core.table import Table
from h2olite_backend.core.threads import over_items
from h2olite_backend.frames.folds import modulo_folds, random_folds, stratified_folds
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.metrics.summary import cv_row
from h2olite_backend.models.model import Model
from h2olite_backend.models.scoring import prediction_columns
from h2olite_backend.training.fitting import Folds, fit_fold
from h2olite_backend.training.request import Request

MAX_FOLD_LABELS = 10_000


@dataclass(frozen=True)
class CrossValidation:
    assignment: Ints
    models: list[Model]
    holdout_predictions: Floats

    @property
    def folds(self) -> Folds:
        metrics = [model.validation_metrics for model in self.models if model.validation_metrics]
        return Folds([model.learned for model in self.models], metrics, self.holdout_predictions)

    def attach_to(self, model: Model, holdout_only: bool) -> Model:
        """The main model with the summary table and whatever its keep_cross_validation_* parameters ask for."""
        kept: dict[str, dict[str, Frame | Model]] = {}
        if model.parameters["keep_cross_validation_models"]:
            kept["cross_validation_models"] = {fold.key: fold for fold in self.models}
        if model.parameters["keep_cross_validation_predictions"] and not holdout_only:
            # As in H2O, a fold's frame covers every row, with zeros for those it was trained on.
            kept["cross_validation_predictions"] = {
                f"prediction_{fold.key}": _frame(
                    fold, np.where(self.assignment[:, None] == at, self.holdout_predictions, 0)
                )
                for at, fold in enumerate(self.models)
            }
        if model.parameters["keep_cross_validation_predictions"]:
            holdout = _frame(model, self.holdout_predictions)
            kept["cross_validation_holdout_predictions_frame_id"] = {f"cv_holdout_prediction_{model.key}": holdout}
        if model.parameters["keep_cross_validation_fold_assignment"]:
            assignment = Frame.of({"fold_assignment": Column.of_numbers(self.assignment)})
            kept["cross_validation_fold_assignment_frame_id"] = {f"cv_fold_assignment_{model.key}": assignment}
        return dataclasses.replace(
            model,
            tables=model.tables | {"cross_validation_metrics_summary": self._summary()},
            references=model.references | {field: list(children) for field, children in kept.items()},
            children=model.children | {key: child for children in kept.values() for key, child in children.items()},
        )

    def _summary(self) -> Table:
        rows = [cv_row(model.validation_metrics) if model.validation_metrics else {} for model in self.models]
        names = sorted({name for row in rows for name in row})
        values = np.array([[row.get(name, math.nan) for row in rows] for name in names]).reshape(-1, len(rows))
        with np.errstate(invalid="ignore"):
            columns = {"": names, "mean": values.mean(axis=1), "sd": values.std(axis=1, ddof=1)}
        folds = {f"cv_{number}_valid": fold for number, fold in enumerate(values.T, 1)}
        return Table.of("Cross-Validation Metrics Summary", columns | folds)


def assign_folds(request: Request) -> Ints | None:
    """Each row's fold, or None without cross-validation."""
    parameters, rows = request.parameters, request.train.nrows
    if name := parameters.get("fold_column"):
        labels, positions = np.unique(request.train[name].values.to_numpy(), return_inverse=True)
        if not 2 <= len(labels) <= MAX_FOLD_LABELS:
            raise InvalidParameter(
                "fold_column", f"needs 2 to {MAX_FOLD_LABELS} distinct values; it has {len(labels)}."
            )
        return positions.astype(np.int32)
    if not (count := parameters.get("nfolds")):
        return None
    if parameters["fold_assignment"] == "Modulo":
        return modulo_folds(rows, count)
    if parameters["fold_assignment"] == "Stratified" and (classes := request.problem.classes):
        codes = np.nan_to_num(request.encoding.encode(request.train).y, nan=-1).astype(np.int32)
        assignment = stratified_folds(codes, len(classes), count, parameters["seed"])
    else:
        assignment = random_folds(rows, count, parameters["seed"])
    if len(np.unique(assignment)) < count:
        raise InvalidParameter("nfolds", "a random fold came out empty; use fewer, or fold_assignment='Modulo'.")
    return assignment


def cross_validate(
    request: Request, assignment: Ints, executor: Executor, threads: int, report: Report
) -> CrossValidation:
    count = int(assignment.max()) + 1
    side_by_side = min(count, threads)
    changes = {"nfolds": 0, "fold_column": None, "fold_assignment": None, "export_checkpoints_dir": None}
    if limit := request.parameters.get("max_runtime_secs"):
        changes["max_runtime_secs"] = limit / (math.ceil(count / side_by_side) + 1)
    changes = {name: value for name, value in changes.items() if name in request.parameters}
    reports = split_report(report, count)
    earlier: list[Learned] = []

    def train(fold: int) -> tuple[Model, Floats]:
        parameters = request.parameters | changes | {"model_id": f"{request.key}_cv_{fold + 1}"}
        task = functools.partial(
            fit_fold, dataclasses.replace(request, parameters=parameters), assignment == fold, earlier
        )
        # The folds of a short last wave share the threads that would otherwise idle.
        in_wave = min(side_by_side, count - fold // side_by_side * side_by_side)
        result = executor.run(task, threads // in_wave, reports[fold])
        reports[fold](1.0)
        return result

    results = over_items(train, count, side_by_side)
    if results[0][0].learned.awaits_other_folds():
        earlier = [model.learned for model, _ in results]
        results = over_items(train, count, side_by_side)
    holdout = np.empty((len(assignment), results[0][1].shape[1]))
    for fold, (_, predictions) in enumerate(results):
        holdout[assignment == fold] = predictions
    return CrossValidation(assignment, [model for model, _ in results], holdout)


def _frame(model: Model, predictions: Floats) -> Frame:
    return Frame.of(prediction_columns(model, predictions))
