"""Adding trees round by round, with H2O's scoring schedule and early stopping."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from h2olite_backend.algorithms.contract import Run, Scores
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.trees.format import NODE_FIELDS, Trees
from h2olite_backend.algorithms.trees.growth import Planner
from h2olite_backend.algorithms.trees.model import TreeModel
from h2olite_backend.algorithms.trees.parameters import check_min_rows
from h2olite_backend.algorithms.trees.walk import Walker, chunks_of, keys_of
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.table import Table
from h2olite_backend.core.threads import on_threads, over_items

M = TypeVar("M", bound=TreeModel)

# H2O scores every round for this long, and then this often, unless scoring would take a tenth of the time.
INTERVAL_SECONDS = 4.0
_SCORING_SHARE = 0.1
# What the work costs H2O on two cores, in seconds.
_PER_LEVEL, _PER_CELL, _PER_NODE_COLUMN = 3e-4, 2.8e-9, 2e-7
_PER_SCORING, _PER_SCORED_ROW = 2e-3, 2e-7

_ROWS_TO_SCORE_ASIDE = 20_000


class Builder(ABC, Generic[M]):
    """One algorithm's way to make the next round: a tree, or one for each class."""

    def __init__(self, run: Run, planner: Planner, untrained: M) -> None:
        self.run, self.planner = run, planner
        # Only now are the weights known, and the rows of a fold.
        check_min_rows(run.parameters, run.train.total_weight)
        earlier = run.models.get("checkpoint")
        self.start: M = earlier if isinstance(earlier, type(untrained)) else untrained

    @abstractmethod
    def build(self, round_index: int, last_round: int) -> Trees: ...

    @abstractmethod
    def training_predictions(self, rounds: int) -> Floats:
        """A new array, which later rounds leave alone."""

    def finish(self, sums: Floats, rounds: int, offset: Floats | None) -> Floats:
        return self.start.finish(sums, rounds, offset)

    def scores(self, data: Dataset, predictions: Floats) -> Scores:
        return self.run.monitor.scores(data, predictions)

    def is_spent(self, rounds: int) -> bool:
        """Whether more rounds would change nothing."""
        return False


def planned_rounds(run: Run, start: TreeModel) -> tuple[int, bool]:
    """How many rounds to reach, and whether to stop early. Folds that could stop have settled both."""
    wanted, may_stop = run.parameters["ntrees"], run.parameters["stopping_rounds"] > 0
    if start.rounds >= wanted and "checkpoint" in run.models:
        raise InvalidParameter("ntrees", f"must be more than the {start.rounds} trees that the checkpoint has.")
    if run.folds and (may_stop or run.parameters["max_runtime_secs"]):
        lengths = [fold.rounds for fold in run.folds if isinstance(fold, TreeModel)]
        return sum(lengths) // len(lengths), False
    return wanted, may_stop


class Rounds:
    """Builds all the rounds of one fit."""

    def __init__(self, builder: Builder[M]) -> None:
        run = self._run = builder.run
        self._builder, self.planner = builder, builder.planner
        self._parts = [builder.start.trees] if builder.start.rounds else []
        self._parts_scored = 0
        self.count = builder.start.rounds
        self._wanted, self._may_stop = planned_rounds(run, builder.start)
        valid = run.valid
        self._valid_keys = [
            (rows, keys_of(valid.take(rows))) for rows in chunks_of(valid.rows, run.threads)
        ] if valid else []  # fmt: skip
        self._valid_sums = np.zeros((valid.rows if valid else 0, builder.start.outputs))
        self._clock, self._scored_at = 0.0, -math.inf
        self._scoring_cost = _PER_SCORING + _PER_SCORED_ROW * (run.train.rows + len(self._valid_sums))

    def build(self) -> Trees:
        run, best = self._run, self.count
        record = self._scoring_event() if "checkpoint" not in run.models else lambda: None
        finished = self.count >= self._wanted
        while not finished:
            if self._may_stop or run.threads == 1 or run.train.rows < _ROWS_TO_SCORE_ASIDE:
                record()
                if self._may_stop and self.count > self._builder.start.rounds:
                    # A fold goes back to its best round, which the main model then takes its length from.
                    best = self.count if run.whole is None or run.monitor.latest_is_best() else best
                    if run.monitor.converged():
                        return Trees.joined(self._parts[: len(self._parts) - self.count + max(best, 1)])
                finished = self._build_until_scoring()
            else:
                finished = self._build_beside(record)
            record = self._scoring_event()
        record()
        return Trees.joined(self._parts)

    def _build_until_scoring(self) -> bool:
        """Returns whether the last round is built."""
        while True:
            self._parts.append(self._builder.build(self.count, self._wanted - 1))
            self.count += 1
            self._clock += self._cost(self._parts[-1])
            self._run.monitor.progress(self.count / self._wanted)
            if (
                self.count == self._wanted
                or self._run.monitor.seconds_left() <= 0
                or self._builder.is_spent(self.count)
            ):
                return True
            if self._is_time_to_score():
                return False

    def _build_beside(self, record: Callable[[], None]) -> bool:
        """Scoring uses one thread, so the next rounds need not wait for it."""
        return bool(on_threads(lambda index: record() if index else self._build_until_scoring(), 2)[0])

    def validation_sums(self) -> Floats:
        """The summed leaf values of the validation rows, over the rounds built."""
        if new := self._parts[self._parts_scored :]:
            walker, chunks = Walker(Trees.joined(new), self._run.train.features), self._valid_keys
            over_items(
                lambda index: walker.add(chunks[index][1], self._valid_sums[chunks[index][0]]),
                len(chunks),
                self._run.threads,
            )
            self._parts_scored = len(self._parts)
        return self._valid_sums

    def _scoring_event(self) -> Callable[[], None]:
        """Take the predictions now; the result scores and records them."""
        builder, run, position = self._builder, self._run, {"Number of Trees": self.count}
        sides = [(run.train, builder.training_predictions(self.count))]
        if run.valid:
            sides.append((run.valid, builder.finish(self.validation_sums(), self.count, run.valid.offset)))
        self._scored_at = self._clock
        self._clock += self._scoring_cost
        return lambda: run.monitor.record(position, *(builder.scores(*side) for side in sides))

    def _is_time_to_score(self) -> bool:
        parameters = self._run.parameters
        if parameters["score_each_iteration"]:
            return True
        if interval := parameters["score_tree_interval"]:
            return self.count % interval == 0
        wait = max(INTERVAL_SECONDS, self._scoring_cost / _SCORING_SHARE)
        return self._clock < INTERVAL_SECONDS or self._clock - self._scored_at > wait

    def _cost(self, trees: Trees) -> float:
        """How long H2O would take over a round. Scoring by this clock makes seeded runs repeat."""
        planner, data = self.planner, self._run.train
        nodes = len(trees.feature)
        levels = min(planner.rules.max_depth, 1.5 * math.log2(nodes / len(trees) + 1))
        cells = data.rows * (1 + planner.share_sampled * planner.tries) * levels * len(trees)
        return _PER_LEVEL * levels + _PER_CELL * cells + _PER_NODE_COLUMN * nodes * len(data.features)


def summary_table(model: TreeModel, walker: Walker) -> Table:
    trees = model.trees
    row: dict[str, float] = {
        "Number of Trees": model.rounds,
        "Number of Internal Trees": len(trees),
        "Model Size in Bytes": sum(getattr(trees, name).nbytes for name in (*NODE_FIELDS, "words")),
    }
    for name, sizes in (("Depth", walker.depths), ("Leaves", (np.diff(trees.starts) + 1) // 2)):
        each = sizes.tolist() or [0]
        row |= {f"Min. {name}": min(each), f"Max. {name}": max(each), f"Mean {name}": sum(each) / len(each)}
    return Table.of_row("Model Summary", row)
