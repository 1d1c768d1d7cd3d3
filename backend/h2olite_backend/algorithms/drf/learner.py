"""Fitting a random forest."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from h2olite_backend.algorithms.contract import Fitted, Run
from h2olite_backend.algorithms.trees.bagging import Bagger, columns_to_try
from h2olite_backend.algorithms.trees.contributions import Additive
from h2olite_backend.algorithms.trees.format import Trees
from h2olite_backend.algorithms.trees.growth import Grown, Plan, Planner
from h2olite_backend.algorithms.trees.model import TreeModel
from h2olite_backend.algorithms.trees.rounds import Rounds
from h2olite_backend.algorithms.trees.supervised import fitted
from h2olite_backend.algorithms.trees.walk import Walker
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidParameter, Unsupported
from h2olite_backend.distributions.links import IDENTITY


@dataclass(frozen=True, eq=False)
class Forest(TreeModel):
    """The mean of the trees. As in H2O, the single tree of a two-class round predicts the first class."""

    def finish(self, sums: Floats, rounds: int, offset: Floats | None) -> Floats:
        means = sums / rounds if rounds else np.full_like(sums, np.nan)
        if self.outputs > 1:
            totals = means.sum(axis=1, keepdims=True)
            return np.divide(means, totals, out=np.full_like(means, 1 / self.outputs), where=totals != 0)
        return np.hstack([means, 1 - means]) if self.classes else means

    def additive(self) -> Additive:
        if self.outputs > 1:
            raise Unsupported("Contributions need a numeric response, or two classes without binomial_double_trees.")
        share = 1 / max(self.rounds, 1)
        return Additive(1.0, -share, IDENTITY.mean) if self.classes else Additive(0.0, share, IDENTITY.mean)


class _ForestBuilder(Bagger[Forest]):
    def __init__(self, run: Run) -> None:
        parameters, data, classes = run.parameters, run.train, len(run.problem.classes or ())
        outputs = classes if classes > 2 or (classes and parameters["binomial_double_trees"]) else 1
        tries = columns_to_try(parameters["mtries"], len(data.features), classes > 0)
        super().__init__(run, Planner(parameters, data, tries), Forest(Trees.joined([]), outputs, classes))
        if not classes and np.abs(data.y).max() > np.finfo(np.float32).max:
            raise InvalidParameter("response_column", "has values beyond 3.4e38; rescale it.")
        self._targets = [(data.y == label if classes else data.y).astype(np.float32) for label in range(outputs)]
        self.count_only(self.start, self.start.seeds)

    def count_only(self, forest: Forest, seeds: Iterable[int]) -> None:
        """Make the out-of-bag sums those of `forest`, whose rounds drew their rows with `seeds`."""
        self.clear_values()
        for index, seed in zip(range(forest.rounds), seeds):
            trees, data = forest.trees.part(index * forest.outputs, (index + 1) * forest.outputs), self.run.train
            values = trees.value[Walker(trees, data.features).leaves(data, self.run.threads)]
            self.add_values(self.planner.sample_rows(seed), values)

    def grow(self, plan: Plan, output: int) -> Grown:
        return self.grower.grow(self._targets[output], plan)

    def training_predictions(self, rounds: int) -> Floats:
        return self.start.finish(self.held_out_means(), 1, None)


def fit(run: Run) -> Fitted:
    builder = _ForestBuilder(run)
    rounds = Rounds(builder)
    forest = dataclasses.replace(builder.start, trees=rounds.build())
    if forest.rounds < rounds.count:  # a fold has gone back to its best round
        builder.count_only(forest, map(builder.planner.seed, range(forest.rounds)))
    initial = 0.0 if forest.classes else float(np.average(run.train.y, weights=run.train.weights))
    warnings = []
    if builder.planner.share_sampled == 1 and run.valid is None and not run.folds:
        warnings.append("With sample_rate=1 no row is out of bag, so there are no training metrics.")
    return dataclasses.replace(
        fitted(run, rounds, forest, builder.training_predictions(forest.rounds), initial),
        train_description="Metrics reported on Out-Of-Bag training samples",
        warnings=warnings,
    )


LEARNED = Forest
