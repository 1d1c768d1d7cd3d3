"""Running a search.

Models train side by side but are accepted in the order of the walk. The models, their names and the point at which
the search stops are therefore those of a search that trains one at a time.
"""

import dataclasses
import hashlib
import itertools
import json
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path

from h2olite_backend.algorithms import registry
from h2olite_backend.core.errors import Cancelled, InvalidInput, InvalidParameter, UserError
from h2olite_backend.core.executor import Executor, Report
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.store import Store
from h2olite_backend.frames.frame import Frame
from h2olite_backend.models.model import Model
from h2olite_backend.search import grid_file
from h2olite_backend.search.grid import Failure, Grid, Search, score
from h2olite_backend.search.space import Point
from h2olite_backend.training.build import build
from h2olite_backend.training.request import Request, prepare
from h2olite_backend.training.stopping import STOPPING_METRICS, has_converged, resolve_stopping_metric

MOST_FAILURES_IN_A_ROW = 1000
POLL_SECONDS = 0.05


def open_grid(store: Store, key: str, search: Search) -> Grid:
    """A new grid, or the one at `key` made ready for more models."""
    training = store.get(search.common["training_frame"], Frame)
    problem = _digest([search.algorithm, _checksum(training), search.common.get("response_column")])
    grid = Grid(key, search, problem) if store.find(key) is None else store.get(key, Grid)
    if grid.problem != problem and grid.models(store):
        raise InvalidParameter(
            "grid_id", f"{key!r} holds models of another algorithm, training frame or response; choose a new id."
        )
    names = list(dict.fromkeys([*grid.hyper_names, *search.space.names])) if grid.digests else search.space.names
    return dataclasses.replace(grid, search=search, problem=problem, hyper_names=names, warnings=[])


@dataclasses.dataclass
class _Attempt:
    point: Point
    outcome: Future[Model] = dataclasses.field(default_factory=Future)
    digest: str = ""
    is_new: bool = True
    progress: float = 0.0


class GridRun:
    def __init__(self, store: Store, grid: Grid, executor: Executor) -> None:
        self._store, self._grid, self._executor = store, grid, executor
        self._search, self._criteria = grid.search, grid.search.criteria
        # The user may remove the frames while the search runs.
        self._inputs = Store()
        for key, value in grid_file.inputs_of(grid.search, store).items():
            self._inputs.put(key, value)
        validation = self._inputs.find(grid.search.common.get("validation_frame", ""))
        self._validation_checksum = _checksum(validation) if isinstance(validation, Frame) else None
        self._earlier = {grid.digests[model.key]: model for model in grid.models(store)}
        self._last_number = 0

        self._wanted = min(self._criteria["max_models"] or math.inf, grid.search.space.size)
        most = grid.search.parallelism if grid.search.parallelism > 1 else executor.threads
        self._side_by_side = int(min(most, executor.threads, self._wanted))
        self._started = time.monotonic()
        self._pending: deque[_Attempt] = deque()
        self._accepted: list[Model] = []
        self._failures_in_a_row = 0
        self._ended = threading.Event()

    def run(self, report: Report) -> None:
        if folder := self._search.recovery_folder:
            if grid_file.is_saved_by_user(self._grid, Path(folder)):
                self._disown_recovery_files()
            grid_file.save_grid(self._grid, self._store, Path(folder), True, self._inputs.items(object))
        with ThreadPoolExecutor(self._side_by_side, thread_name_prefix="grid") as pool:
            try:
                self._walk(pool, report)
            finally:
                self._ended.set()
        if folder := self._grid.search.recovery_folder:
            grid_file.remove_saved(self._grid, Path(folder), inputs_only=folder == self._search.export_folder)
            self._disown_recovery_files()

    def _disown_recovery_files(self) -> None:
        """What is saved of this grid from now on is the user's, and no search deletes it."""
        if self._store.find(self._grid.key):
            self._update(search=dataclasses.replace(self._search, recovery_folder=None))

    def _walk(self, pool: ThreadPoolExecutor, report: Report) -> None:
        points = self._points()
        while True:
            while self._pending and self._pending[0].outcome.done():
                report(self._progress())
                self._accept(self._pending.popleft())
                if self._should_stop():
                    return
            running = [attempt.outcome for attempt in self._pending if not attempt.outcome.done()]
            if len(running) < self._side_by_side and self._wants_more() and (step := next(points, None)):
                self._pending.append(self._start(*step, pool))
            elif not self._pending:
                return
            elif not self._pending[0].outcome.done():
                wait(running, POLL_SECONDS, FIRST_COMPLETED)
                report(self._progress())

    def _points(self) -> Iterator[tuple[Point, Values]]:
        search = self._search
        is_random = self._criteria["strategy"] == "RandomDiscrete"
        has_seed = any(parameter.name == "seed" for parameter in registry.spec(search.algorithm).parameters)
        for step, point in enumerate(
            search.space.at_random(search.walk_seed) if is_random else search.space.in_order()
        ):
            # As in H2O, a seeded search also seeds the models that have no seed of their own.
            seed = {"seed": search.walk_seed + step} if has_seed and self._criteria["seed"] != -1 else {}
            yield point, seed | search.common | point

    def _wants_more(self) -> bool:
        is_first = not (self._accepted or self._pending)
        return len(self._accepted) + len(self._pending) < self._wanted and (is_first or self._seconds_left() > 0)

    def _seconds_left(self) -> float:
        return (self._criteria["max_runtime_secs"] or math.inf) - (time.monotonic() - self._started)

    def _progress(self) -> float:
        by_count = (len(self._accepted) + sum(attempt.progress for attempt in self._pending)) / min(self._wanted, 2**62)
        return max(by_count, (time.monotonic() - self._started) / (self._criteria["max_runtime_secs"] or math.inf))

    def _start(self, point: Point, values: Values, pool: ThreadPoolExecutor) -> _Attempt:
        numbers, prefix = itertools.count(self._last_number + 1), f"{self._grid.key}_model_"
        number = next(number for number in numbers if self._store.find(f"{prefix}{number}") is None)
        attempt = _Attempt(point)
        try:
            request = prepare(self._inputs, self._search.algorithm, values | {"model_id": f"{prefix}{number}"})
        except UserError as error:
            self._last_number = number
            attempt.outcome.set_exception(error)
            return attempt
        _check_stopping_metric(self._criteria["stopping_metric"], request)
        # The frames count by their content; their keys are often temporary.
        keys: Values = {"model_id": None, "training_frame": None}
        if self._validation_checksum is not None:
            keys["validation_frame"] = self._validation_checksum
        attempt.digest = _digest(request.given | keys)
        if attempt.digest in self._earlier:
            attempt.is_new = False
            attempt.outcome.set_result(self._earlier[attempt.digest])
        elif twin := next((other for other in self._pending if other.digest == attempt.digest), None):
            attempt.is_new, attempt.outcome = False, twin.outcome
        else:
            self._last_number = number
            attempt.outcome = pool.submit(self._train, request, attempt)
        return attempt

    def _train(self, request: Request, attempt: _Attempt) -> Model:
        def report(progress: float) -> None:
            if self._ended.is_set():
                raise Cancelled("The search has ended.")
            attempt.progress = progress

        if (left := self._seconds_left()) < math.inf and "max_runtime_secs" in request.parameters:
            limit = min(max(left, 1e-3), request.parameters["max_runtime_secs"] or math.inf)
            request = dataclasses.replace(request, parameters=request.parameters | {"max_runtime_secs": limit})
        return build(request, self._executor, report, self._executor.threads // self._side_by_side)

    def _accept(self, attempt: _Attempt) -> None:
        if self._store.find(self._grid.key) is None:
            raise Cancelled("The grid was removed.")
        try:
            model = attempt.outcome.result()
        except Exception as error:  # even a bug in one configuration should not cost the others
            self._failures_in_a_row += 1
            if (failure := Failure(attempt.point, str(error))) not in self._grid.failures:
                self._update(failures=[*self._grid.failures, failure])
            return
        self._failures_in_a_row = 0
        self._accepted.append(model)
        if attempt.is_new:
            model.publish(self._store)
            self._earlier[attempt.digest] = model
            warnings = list(dict.fromkeys([*self._grid.warnings, *model.warnings]))
            self._update(digests=self._grid.digests | {model.key: attempt.digest}, warnings=warnings)
            for folder in filter(None, (self._search.export_folder, self._search.recovery_folder)):
                try:
                    grid_file.save_progress(self._grid, model, Path(folder))
                except InvalidInput as error:
                    self._update(warnings=[*self._grid.warnings, f"The checkpoint was not exported. {error}"])

    def _update(self, **changes: object) -> None:
        self._grid = dataclasses.replace(self._grid, **changes)  # type: ignore[arg-type]
        self._store.put(self._grid.key, self._grid)

    def _should_stop(self) -> bool:
        if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            self._update(warnings=[*self._grid.warnings, f"Stopped after {MOST_FAILURES_IN_A_ROW} failures in a row."])
            return True
        if not (self._criteria["stopping_rounds"] and self._accepted):
            return False
        category = self._accepted[0].category.replace("Ordinal", "Multinomial")
        name = resolve_stopping_metric(self._criteria["stopping_metric"], category)
        direction = STOPPING_METRICS[name].direction
        # H2O applies its rule for scoring events to the models so far, lined up from worst to best.
        scores = [value for model in self._accepted if not math.isnan(value := score(model, name))]
        scores.sort(reverse=direction < 0)
        return has_converged(scores, self._criteria["stopping_rounds"], self._criteria["stopping_tolerance"], direction)


def _check_stopping_metric(name: str, request: Request) -> None:
    """Before any training, so that a wrong metric costs nothing."""
    category, auc_type = request.problem.category, request.parameters.get("auc_type", "AUTO")
    is_auc = resolve_stopping_metric(name, category) in ("AUC", "AUCPR")
    if is_auc and category == "Multinomial" and auc_type in ("AUTO", "NONE"):
        raise InvalidParameter("stopping_metric", f"{name} over three or more classes needs an auc_type on the model.")


def _checksum(frame: Frame) -> str:
    cells = frame.to_polars().hash_rows().sum() if frame.ncols else 0
    return _digest([frame.names, [column.levels for column in frame.columns], cells])


def _digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).hexdigest()
