"""A frame's cells as GLRM fits them, a block of rows at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from h2olite_backend.algorithms.dataset import Dataset, Feature
from h2olite_backend.algorithms.design.layout import Layout
from h2olite_backend.algorithms.design.matrix import Design
from h2olite_backend.algorithms.glrm.losses import loss_named
from h2olite_backend.core.arrays import Floats

T = TypeVar("T")

_MOST_KEPT_CELLS = 20_000_000


class Columns:
    """Which columns of the archetypes belong to each predictor, and under which loss."""

    def __init__(self, features: Sequence[Feature], layout: Layout, losses: Sequence[str], period: int) -> None:
        # Cells are read with every level, or a first level without a column could not be told from a missing one.
        self.reading, self.losses = layout.with_all_levels(), losses
        self._unused = [span.start for factor, span in zip(layout.factors, self.reading.spans) if factor.first]
        self.spans = {factor.source: span for factor, span in zip(layout.factors, layout.spans)}
        self.numeric = [at for at, feature in enumerate(features) if feature.levels is None]
        self.spans |= {at: slice(column, column + 1) for column, at in enumerate(self.numeric, layout.sparse_width)}
        self.functions = {name: loss_named(name, period) for name in set(losses)}
        by_loss: dict[str, list[int]] = defaultdict(list)
        for at, span in self.spans.items():
            by_loss[losses[at]] += range(span.start, span.stop)
        self._groups = {name: np.array(each) if len(by_loss) > 1 else slice(None) for name, each in by_loss.items()}

    def targets(self, block: Design) -> Floats:
        """What each score is fitted to, from a design with all levels; NaN where the cell is missing."""
        targets = block.expanded()
        for column, (factor, span) in enumerate(zip(self.reading.factors, self.reading.spans)):
            if self.losses[factor.source] == "Ordinal":
                targets[:, span] = 1 - np.cumsum(targets[:, span], axis=1)
                targets[:, span.stop - 1] = np.nan
            targets[block.positions[:, column] == block.sparse_width, span] = np.nan
        return np.delete(targets, self._unused, axis=1) if self._unused else targets

    def ideal_scores(self, targets: Floats) -> Floats:
        """Scores that fit the targets well, to start from; 0 for a missing cell."""
        scores = targets.copy()
        for name, columns in self._groups.items():
            if name == "Poisson":
                scores[:, columns] = np.log(np.maximum(targets[:, columns], 0.5))
            elif name in ("Hinge", "Logistic", "Categorical", "Ordinal"):
                scores[:, columns] = 2 * targets[:, columns] - 1
        return np.nan_to_num(scores)

    def terms(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """Each row's loss, and each cell's slope, which overwrites `scores`."""
        losses, missing = np.zeros(len(scores)), np.isnan(targets)
        for name, columns in self._groups.items():
            with np.errstate(all="ignore"):
                values, scores[:, columns] = self.functions[name].terms(scores[:, columns], targets[:, columns])
            values[missing[:, columns]] = 0
            losses += values @ np.ones(values.shape[1])
        scores[missing] = 0
        return losses, scores

    def imputed(self, scores: Floats) -> Floats:
        """Per predictor, the number or level that the scores stand for."""
        cells = np.empty((len(scores), len(self.losses)))
        for at, span in self.spans.items():
            cells[:, at] = self.functions[self.losses[at]].impute(scores[:, span]).ravel()
        return cells


class Cells:
    """The targets of some rows. They are kept if small, and otherwise expanded again on each pass."""

    def __init__(self, columns: Columns, data: Dataset, threads: int) -> None:
        design = columns.reading.design(data, threads)
        self.columns, self.design = columns, design
        self._kept = columns.targets(design) if design.rows * design.width <= _MOST_KEPT_CELLS else None

    def map(self, work: Callable[[slice, Floats], T]) -> list[T]:
        """`work(rows, targets)` for each block, in order."""

        def run(blocks: Iterator[tuple[slice, Design]]) -> list[T]:
            kept = self._kept
            return [work(rows, self.columns.targets(block) if kept is None else kept[rows]) for rows, block in blocks]

        return [each for results in self.design.on_threads(run, 4 * self.design.width) for each in results]
