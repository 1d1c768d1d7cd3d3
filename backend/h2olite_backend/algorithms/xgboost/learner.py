"""Fitting with XGBoost: the rounds, their scoring and early stopping, and the model's tables."""

import dataclasses
import math
import time
from typing import TYPE_CHECKING

import numpy as np

from h2olite_backend.algorithms.contract import Fitted, Run
from h2olite_backend.algorithms.gbm.learner import Boosted
from h2olite_backend.algorithms.importance import importance_table
from h2olite_backend.algorithms.trees.calibration import calibrate
from h2olite_backend.algorithms.trees.format import Trees
from h2olite_backend.algorithms.trees.rounds import INTERVAL_SECONDS, planned_rounds
from h2olite_backend.algorithms.xgboost.matrix import OneHot
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.table import Table
from h2olite_backend.distributions.distribution import Distribution

if TYPE_CHECKING:
    from h2olite_backend.algorithms.xgboost.library import Booster

# H2O's pace is estimated, so that seeded runs score at the same rounds.
_SECONDS_PER_ROUND, _SECONDS_PER_CELL = 0.01, 5e-8


def fit(run: Run) -> Fitted:
    # A worker's first import of the library could use up a short time limit, so it does not count.
    started = time.monotonic()
    from h2olite_backend.algorithms.xgboost.library import Booster

    grace = time.monotonic() - started
    start, layout = _starting_model(run), OneHot(run.train.features)
    booster = Booster(run, start, layout)
    kept = _boost(run, booster, start, grace)
    added = booster.trees().part(0, (kept - start.rounds) * start.outputs)
    if not np.isfinite(added.value).all():
        raise InvalidInput("XGBoost diverged. Lower learn_rate, or set max_abs_leafnode_pred.")
    model = dataclasses.replace(start, trees=Trees.joined([start.trees, added] if start.rounds else [added]))
    native = {"": [""] * len(booster.parameters), "Name": list(booster.parameters)}
    native["Value"] = [str(value) for value in booster.parameters.values()]
    return Fitted(
        dataclasses.replace(model, calibration=calibrate(run, model)),
        tables={
            "model_summary": Table.of_row("Model Summary", {"Number of Trees": model.rounds}),
            "scoring_history": run.monitor.history(),
            "native_parameters": Table.of("Native XGBoost Parameters", native),
            **_importances(model.trees, layout),
        },
        values={"sparse": False},
        parameters={"ntrees": model.rounds},
    )


def _starting_model(run: Run) -> Boosted:
    if isinstance(earlier := run.models.get("checkpoint"), Boosted):
        return earlier
    classes, distribution = len(run.problem.classes or ()), Distribution.of(run.parameters)
    # As in H2O, a row starts at its offset or else at one half. Poisson's capped steps would be slow from there.
    mean = np.average(run.train.y, weights=run.train.weights) if distribution.name == "poisson" else 0.5
    initial = 0.0 if classes or run.train.offset is not None else float(distribution.link.score(np.array(mean)))
    return Boosted(Trees.joined([]), classes if classes > 2 else 1, classes, distribution.name, initial)


def _boost(run: Run, booster: "Booster", start: Boosted, grace: float) -> int:
    """Returns how many rounds to keep."""
    parameters, monitor = run.parameters, run.monitor
    wanted, may_stop = planned_rounds(run, start)
    # A fold goes back to its best round, which the main model takes its length from. Dart has reweighed that past.
    goes_back = may_stop and run.whole is not None and parameters["booster"] != "dart"
    seconds = _SECONDS_PER_ROUND + _SECONDS_PER_CELL * run.train.rows * len(run.train.features) * start.outputs
    pace = math.ceil(INTERVAL_SECONDS / seconds)
    interval = 1 if parameters["score_each_iteration"] else parameters["score_tree_interval"]

    def record(count: int) -> None:
        sides = zip(filter(None, (run.train, run.valid)), booster.predictions())
        monitor.record({"Number of Trees": count}, *(monitor.scores(*side) for side in sides))

    if "checkpoint" not in run.models:
        record(0)
    best = start.rounds + 1
    for count in range(start.rounds + 1, wanted + 1):
        booster.add_round(count - 1)
        monitor.progress(count / wanted)
        is_last = count == wanted or monitor.seconds_left() + grace <= 0
        if is_last or count % (interval or (1 if count < pace else pace)) == 0:
            record(count)
            best = count if not goes_back or monitor.latest_is_best() else best
            if is_last:
                return count
            if may_stop and monitor.converged():
                return best
    return start.rounds


def _importances(trees: Trees, layout: OneHot) -> dict[str, Table]:
    """As in H2O, by one-hot column, and only for the columns that some split uses."""
    splits = np.flatnonzero(trees.feature >= 0)
    used, columns = np.unique(layout.columns_of(trees, splits), return_inverse=True)
    names = [layout.names[column] for column in used]
    measures = {"": trees.gain, "_cover": trees.weight, "_frequency": np.ones_like(trees.gain)}
    totals = {suffix: np.bincount(columns, each[splits], len(used)) for suffix, each in measures.items()}
    return {
        f"variable_importances{suffix}": importance_table(names, total.astype(np.float64))
        for suffix, total in totals.items()
    }


LEARNED = Boosted
