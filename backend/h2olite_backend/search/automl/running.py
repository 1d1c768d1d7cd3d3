"""Running AutoML.

Models train side by side. Their keys, seeds and threads follow from the order in which they start, which is the
plan's, so under a count of models the result does not depend on which one finishes first.
"""

import dataclasses
import functools
import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from h2olite_backend.core.errors import Cancelled, UserError
from h2olite_backend.core.executor import Executor, Report
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.store import Store
from h2olite_backend.metrics.result import Metrics
from h2olite_backend.models.model import Model
from h2olite_backend.models.row_outputs import without_row_outputs
from h2olite_backend.search.automl.budget import Budget
from h2olite_backend.search.automl.ensembles import ensemble_name, ensemble_values, members
from h2olite_backend.search.automl.plan import EARLY_ENSEMBLE, USUAL_WEIGHT, Step, explore
from h2olite_backend.search.automl.project import Event
from h2olite_backend.search.automl.refining import refinement
from h2olite_backend.search.automl.setup import Setup
from h2olite_backend.search.base_models import HOLDOUT_FIELD
from h2olite_backend.search.leaderboard import loss, ranking_metrics
from h2olite_backend.search.stacking import prepare_stacking, stack
from h2olite_backend.training.build import build, exported

POLL_SECONDS = 0.05
MOST_FAILURES_IN_A_ROW = 20
MODELS_PER_STOPPING_ROUND = 20
_MOST_SIDE_BY_SIDE, _MOST_CELLS_SIDE_BY_SIDE = 8, 50_000_000
_MODELS_FOR_EARLY_ENSEMBLE = 2
_FEWEST_LEAVES = 4  # a GBM that cannot grow these would be nearly constant in its folds


@dataclasses.dataclass
class _Attempt:
    step: Step
    key: str
    progress: float = 0.0


class AutoMLRun:
    def __init__(self, store: Store, setup: Setup, executor: Executor) -> None:
        self._store, self._setup, self._executor, self._project = store, setup, executor, setup.project
        self._ensemble_steps = [step for step in setup.steps if step.kind == "ensemble"]
        self._budget = Budget(setup.values, bool(self._ensemble_steps))
        cells = setup.problem.rows * len(setup.problem.features)
        most = min(executor.threads, self._budget.models, _MOST_SIDE_BY_SIDE, _MOST_CELLS_SIDE_BY_SIDE // cells)
        self._side_by_side = max(1, int(most))
        self._threads = executor.threads // self._side_by_side
        self._pool = ThreadPoolExecutor(self._side_by_side, thread_name_prefix="automl")
        self._running: dict[Future[tuple[Model, Metrics]], _Attempt] = {}
        self._ended = threading.Event()
        self._order = {key: position for position, key in enumerate(setup.project.scores)}
        self._numbers: Counter[str] = Counter()
        self._durations: list[float] = []  # of the base models
        self._refined: set[str] = set()
        self._stacked: list[set[str]] = []
        self._early_ensemble_seconds = 0.0
        self._best, self._since_best = math.inf, 0
        self._failures: list[str] = []  # since the last success

    def open(self) -> None:
        """Store the project, so that it can be read while the run lasts."""
        for key in self._project.splits:
            if (frame := self._setup.inputs.find(key)) is not None:
                self._store.put(key, frame)
        self._store.put(self._project.key, self._project)
        now, values = str(int(time.time())), self._setup.values
        self._log("INFO", "Workflow", f"Project: {self._project.name}", "creation_epoch", now)
        settled = ", ".join(f"{name} {values[name]}" for name in ("seed", "nfolds", "stopping_tolerance"))
        self._log("INFO", "Workflow", f"Starting with {settled}.", "start_epoch", now)

    def run(self, report: Report) -> None:
        try:
            self._adopt_earlier_models()
            self._search(report)
            for step in self._ensemble_steps:
                if step.id != EARLY_ENSEMBLE and not self._budget.is_overdue(is_ensemble=True):
                    self._start_ensemble(step)
            while self._running:
                self._collect(report)
        finally:
            self._ended.set()
            self._pool.shutdown(wait=False, cancel_futures=True)
        if not self._project.scores:
            raise UserError(
                f"No model could be trained. {' '.join(self._failures[-1:]) or 'The plan has no base model.'}"
            )
        self._log(
            "INFO", "Workflow", f"Trained {len(self._durations)} base models.", "stop_epoch", str(int(time.time()))
        )
        seconds = self._budget.elapsed()
        self._log("INFO", "Workflow", f"Finished in {seconds:.3f} seconds.", "duration_secs", str(round(seconds)))

    def _adopt_earlier_models(self) -> None:
        """They are ranked as this run's will be."""
        models, frame = self._project.leaderboard(self._store).models, self._setup.frame("leaderboard_frame")
        for model in models:
            self._setup.inputs.put(model.key, model)
        self._update(scores={model.key: ranking_metrics(model, frame, self._executor.threads) for model in models})

    def _search(self, report: Report) -> None:
        budget, candidates = self._budget, explore(self._setup.steps, self._setup.values["seed"])
        early = [step for step in self._ensemble_steps if step.id == EARLY_ENSEMBLE and budget.seconds < math.inf]
        is_explored = False
        while self._wants_more() or self._running:
            if len(self._running) >= self._side_by_side or not self._wants_more():
                self._collect(report)
                continue
            if early and len(self._durations) >= _MODELS_FOR_EARLY_ENSEMBLE:
                self._start_ensemble(early.pop())  # which shows how much time the last ones will need
                continue
            if not is_explored and (is_explored := self._has_converged()):
                self._log("INFO", "Workflow", f"The last {self._since_best} models brought no gain; ending the search.")
            if (is_explored and self._setup.values["exploitation_ratio"]) or budget.is_for_refining(self._count()):
                if self._running and not budget.is_time_alone:  # the choice must not depend on who finishes first
                    self._collect(report)
                    continue
                if self._start_refinement(once_each=is_explored):
                    continue
            if not is_explored and (candidate := next(candidates, None)):
                self._start_model(*candidate)
            elif not is_explored:
                is_explored = True
            elif self._running:
                self._collect(report)
            else:
                return

    def _count(self) -> int:
        return len(self._durations) + sum(attempt.step.kind != "ensemble" for attempt in self._running.values())

    def _wants_more(self) -> bool:
        if self._count() >= self._budget.models or len(self._failures) >= MOST_FAILURES_IN_A_ROW:
            return False
        return not self._count() or self._budget.search_seconds_left() > min(self._durations, default=0.0)

    def _has_converged(self) -> bool:
        patience = MODELS_PER_STOPPING_ROUND * self._setup.values["stopping_rounds"]
        return self._budget.is_time_alone and 0 < patience <= self._since_best

    def _start_model(self, step: Step, own: Values) -> None:
        setup = self._setup
        is_too_small = (
            step.family == "GBM" and setup.problem.rows * own["sample_rate"] < _FEWEST_LEAVES * own["min_rows"]
        )
        if is_too_small and not setup.values["weights_column"]:
            self._log("DEBUG", "ModelTraining", f"Skipping a GBM: too few rows for min_rows={own['min_rows']}.")
            return
        if step.kind == "default":
            name = "XRT" if step.id == "XRT" else step.family
            key = f"{name}_{self._number(name)}_{setup.id}"
        else:
            name = f"{step.family}_{step.id}{'_selection' * (step.kind == 'refinement')}_{setup.id}"
            key = f"{name}_model_{self._number(name)}"
        seconds = self._budget.seconds_for(USUAL_WEIGHT if step.kind == "grid" else step.weight)
        values = setup.model_values(step, own) | self._identity(key)
        values["max_runtime_secs"] = seconds if seconds < math.inf else 0
        self._start(step, key, lambda *how: build(setup.request(step, values), *how))

    def _start_refinement(self, once_each: bool) -> bool:
        ranked = self._project.leaderboard(self._setup.inputs).models
        taken = [*self._project.steps, *(attempt.step for attempt in self._running.values())] if once_each else []
        steps = [step for step in self._setup.steps if step.kind == "refinement" and step not in taken]
        for model in ranked:
            for step in steps:
                is_open = step.algorithm == model.algorithm and model.key not in self._refined
                if is_open and (own := refinement(model, self._budget.seconds_for(step.weight))):
                    self._start_model(step, own)
                    self._refined |= {model.key, next(reversed(self._order))}
                    return True
        return False

    def _start_ensemble(self, step: Step) -> None:
        setup = self._setup
        models = members(step, self._project.leaderboard(setup.inputs).models, setup)
        if len(models) < 2 or (keys := {model.key for model in models}) in self._stacked:
            return
        self._stacked.append(keys)
        key = f"{ensemble_name(step)}_{self._number(ensemble_name(step))}_{setup.id}"
        values = ensemble_values(setup, models) | self._identity(key)
        self._start(step, key, lambda *how: stack(prepare_stacking(setup.inputs, values), *how))

    def _number(self, name: str) -> int:
        self._numbers[name] += 1
        return self._numbers[name]

    def _identity(self, key: str) -> Values:
        return {"model_id": key, "seed": self._setup.values["seed"] % 2**62 + self._numbers.total() - 1}

    def _start(self, step: Step, key: str, train: Callable[[Executor, Report, int], Model]) -> None:
        name = f"start_{step.family}_{step.id}"
        self._log("INFO", "ModelTraining", f"Starting {key}.", name, str(int(time.time())))
        self._order[key], attempt = len(self._order), _Attempt(step, key)

        def work() -> tuple[Model, Metrics]:
            model = train(self._executor, functools.partial(self._report, attempt), self._threads)
            return model, ranking_metrics(model, self._setup.frame("leaderboard_frame"), self._threads)

        self._running[self._pool.submit(work)] = attempt

    def _report(self, attempt: _Attempt, progress: float) -> None:
        # However short the time, a run ends with a model.
        if self._ended.is_set() or (self._project.scores and self._budget.is_overdue(attempt.step.kind == "ensemble")):
            raise Cancelled("The time ran out.")
        attempt.progress = progress

    def _collect(self, report: Report) -> None:
        done = wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done
        under_way = sum(each.progress for each in self._running.values() if each.step.kind != "ensemble")
        report(0.9 * min(1.0, self._budget.spent(len(self._durations) + under_way)))
        if self._store.find(self._project.key) is None:
            raise Cancelled("The project was removed.")
        for outcome in done:
            attempt = self._running.pop(outcome)
            try:
                model, metrics = outcome.result()
            except Cancelled:
                self._log("INFO", "ModelTraining", f"{attempt.key} was dropped, since the time ran out.")
            except Exception as error:  # even a bug in one algorithm should not cost the others
                self._failures.append(f"{attempt.key} failed: {error}")
                self._log("WARN", "ModelTraining", self._failures[-1])
            else:
                self._accept(attempt.step, model, metrics)

    def _accept(self, step: Step, model: Model, metrics: Metrics) -> None:
        values, shown = self._setup.values, model
        if not values["keep_cross_validation_predictions"]:
            shown = without_row_outputs(model, [HOLDOUT_FIELD])
        self._setup.inputs.put(model.key, model)
        shown.publish(self._store)
        scores = sorted((self._project.scores | {model.key: metrics}).items(), key=lambda row: self._order[row[0]])
        self._update(scores=dict(scores), steps=[*self._project.steps, *[step] * (step not in self._project.steps)])
        for failure in exported(shown, values["export_checkpoints_dir"]).warnings[len(shown.warnings) :]:
            self._log("WARN", "ModelTraining", failure)
        if step.id == EARLY_ENSEMBLE:
            self._early_ensemble_seconds = model.ended - model.started
        elif step.kind != "ensemble":
            self._failures.clear()
            self._durations.append(model.ended - model.started)
            self._note_score(model.key, loss(metrics, self._project.sort_metric))
        if self._early_ensemble_seconds:
            self._budget.reserve(self._early_ensemble_seconds * (2 + len(self._durations) / 10))

    def _note_score(self, key: str, score: float) -> None:
        gain = self._best - score
        self._since_best = (
            0 if gain > abs(score) * self._setup.values["stopping_tolerance"] / 10 else self._since_best + 1
        )
        if gain > 0:
            self._best = score
            self._log("INFO", "ModelTraining", f"Best base model: {key}, {self._project.sort_metric} {abs(score):.6g}.")

    def _log(self, *fields: Any) -> None:
        self._update(events=[*self._project.events, Event(*fields)])

    def _update(self, **changes: Any) -> None:
        self._project = dataclasses.replace(self._project, **changes)
        if self._store.find(self._project.key) is not None:
            self._store.put(self._project.key, self._project)
