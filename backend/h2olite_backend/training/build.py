"""From a checked request to a finished model."""

import dataclasses
import functools
import time
from pathlib import Path

from h2olite_backend.algorithms import registry
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.executor import Executor, Report
from h2olite_backend.core.files import file_name
from h2olite_backend.models.file import save_model
from h2olite_backend.models.model import Model
from h2olite_backend.training.cross_validation import assign_folds, cross_validate
from h2olite_backend.training.fitting import fit_main
from h2olite_backend.training.request import Request


def build(request: Request, executor: Executor, report: Report, threads: int | None = None) -> Model:
    """Train on `threads` of the executor's budget, all by default. The caller publishes the model."""
    threads = threads or executor.threads
    registry.learner(request.algorithm)  # receiving the model needs it, and the first worker may still be starting
    if (assignment := assign_folds(request)) is None:
        model = executor.run(functools.partial(fit_main, request, None), threads, report)
    else:
        started, share = time.time(), 1 - 1 / (int(assignment.max()) + 2)
        folds = cross_validate(request, assignment, executor, threads, lambda done: report(share * done))
        task = functools.partial(fit_main, _with_time_left(request, started), folds.folds)
        model = executor.run(task, threads, lambda done: report(share + (1 - share) * done))
        limits = {name: value for name, value in request.parameters.items() if name == "max_runtime_secs"}
        model = folds.attach_to(model, request.holdout_only)
        model = dataclasses.replace(model, started=started, parameters=model.parameters | limits)
    return exported(model, request.parameters.get("export_checkpoints_dir"))


def exported(model: Model, folder: str | None) -> Model:
    """`model`, once saved to any `folder`. A failure to write is a warning, since an error would lose the model."""
    try:
        if folder:
            save_model(model, Path(folder) / file_name(model.key))
    except InvalidInput as error:
        return dataclasses.replace(model, warnings=[*model.warnings, f"The checkpoint was not exported. {error}"])
    return model


def _with_time_left(request: Request, started: float) -> Request:
    if not (limit := request.parameters.get("max_runtime_secs")):
        return request
    left = max(limit - (time.time() - started), limit / 10)
    return dataclasses.replace(request, parameters=request.parameters | {"max_runtime_secs": left})
