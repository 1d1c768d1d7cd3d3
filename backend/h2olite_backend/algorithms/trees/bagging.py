"""Rounds that do not depend on each other, so that each thread can grow its own."""

from abc import abstractmethod
from collections import deque

import numpy as np

from h2olite_backend.algorithms.contract import Run
from h2olite_backend.algorithms.trees.adaptive import AdaptiveGrower
from h2olite_backend.algorithms.trees.format import Trees
from h2olite_backend.algorithms.trees.growth import Grown, Plan, Planner
from h2olite_backend.algorithms.trees.rounds import Builder, M
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.threads import over_items

_SMALL_TABLE = 400  # rows; threads cost more than they save


class Bagger(Builder[M]):
    """Keeps each training row's sums over the trees that did not learn from it."""

    def __init__(self, run: Run, planner: Planner, untrained: M) -> None:
        super().__init__(run, planner, untrained)
        self.grower = AdaptiveGrower(run.train, planner.constraints, run.threads)
        self.clear_values()
        self._ready: deque[tuple[Trees, Array[np.bool_], Array[np.float32]]] = deque()

    @abstractmethod
    def grow(self, plan: Plan, output: int) -> Grown: ...

    def build(self, round_index: int, last_round: int) -> Trees:
        if not self._ready:
            threads = self.run.threads if self.run.train.rows > _SMALL_TABLE else 1
            count = min(threads, last_round + 1 - round_index)
            self.planner.seed(round_index + count)  # seeds are drawn in order, before the threads need them
            self._ready += over_items(lambda ahead: self._grow_round(round_index + ahead), count, threads)
        trees, sampled, values = self._ready.popleft()
        self.add_values(sampled, values)
        return trees

    def clear_values(self) -> None:
        self._held_out_sums = np.zeros((self.start.outputs, self.run.train.rows))
        self._held_out_counts = np.zeros(self.run.train.rows)

    def add_values(self, sampled: Array[np.bool_], values: Array[np.float32]) -> None:
        """Count one round, given each tree's value for each training row."""
        held_out = ~sampled
        self._held_out_sums += values * held_out
        self._held_out_counts += held_out

    def held_out_means(self) -> Floats:
        """NaN for a row that every tree learned from."""
        with np.errstate(invalid="ignore"):
            return np.ascontiguousarray((self._held_out_sums / self._held_out_counts).T)

    def _grow_round(self, round_index: int) -> tuple[Trees, Array[np.bool_], Array[np.float32]]:
        plan = self.planner.plan(round_index)
        grown = [self.grow(plan, output) for output in range(self.start.outputs)]
        values = np.stack([tree.value.take(leaf_of) for tree, leaf_of in grown])
        return Trees.joined([tree for tree, _ in grown]), plan.sampled, values


def columns_to_try(mtries: int, columns: int, classifies: bool) -> int:
    if mtries == -1:
        return max(1, int(columns**0.5) if classifies else columns // 3)
    return columns if mtries == -2 else mtries
