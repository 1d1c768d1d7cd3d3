"""Everything that is computed from finished trees, for any algorithm."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from h2olite_backend.algorithms.contract import Learned
from h2olite_backend.algorithms.dataset import Dataset, Feature
from h2olite_backend.algorithms.sampling import corrected
from h2olite_backend.algorithms.trees.calibration import Calibration
from h2olite_backend.algorithms.trees.contributions import Additive, contribution_frame
from h2olite_backend.algorithms.trees.format import Trees
from h2olite_backend.algorithms.trees.growth import sample_rows
from h2olite_backend.algorithms.trees.walk import Keys, Walker, chunks_of
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.errors import Unsupported
from h2olite_backend.frames.frame import Column, Frame

# Kept apart from the models, which are sent between processes.
_walkers: "WeakKeyDictionary[TreeModel, Walker]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class TreeModel(Learned):
    """Each round has `outputs` trees, which add to that many sums. A subclass says what the sums mean."""

    trees: Trees
    outputs: int
    classes: int  # 0 without any
    calibration: Calibration | None = field(default=None, kw_only=True)
    seeds: tuple[int, ...] = field(default=(), kw_only=True)  # that chose each round's rows
    # The rate at which they did, if it was one rate and applied to the frame's rows as they came.
    sample_rate: float | None = field(default=None, kw_only=True)

    @abstractmethod
    def finish(self, sums: Floats, rounds: int, offset: Floats | None) -> Floats:
        """Predictions from the summed leaf values of the first `rounds` rounds."""

    def additive(self) -> Additive:
        """How contributions follow from the leaf values."""
        raise Unsupported("This kind of model has no contributions.")

    @property
    def rounds(self) -> int:
        return len(self.trees) // self.outputs

    def walker(self, features: Sequence[Feature]) -> Walker:
        if (walker := _walkers.get(self)) is None:
            walker = _walkers[self] = Walker(self.trees, features)
        return walker

    def predict(self, data: Dataset, threads: int) -> Floats:
        walker = self.walker(data.features)
        predictions = np.empty((data.rows, self.finish(np.zeros((0, self.outputs)), self.rounds, None).shape[1]))

        def predict_chunk(rows: slice, keys: Keys) -> None:
            sums = np.zeros((keys.shape[1], self.outputs))
            walker.add(keys, sums)
            predictions[rows] = self.finish(sums, self.rounds, None if data.offset is None else data.offset[rows])

        walker.over_chunks(predict_chunk, data, threads)
        return predictions

    def is_sound(self, features: Sequence[Feature], classes: int) -> bool:
        return (
            self.classes == classes
            and self.outputs in ((1, 2) if classes == 2 else (max(classes, 1),))
            and self.trees.is_sound(len(features))
            and len(self.trees) % self.outputs == 0
            and (self.calibration is None or self.calibration.is_sound(classes))
        )

    def extra_columns(self, data: Dataset, predictions: Floats) -> dict[str, Column]:
        return self.calibration.columns(predictions) if self.calibration else {}

    def transform(self, kind: str, data: Dataset, options: Mapping[str, Any], threads: int) -> Frame:
        walker, correction = self.walker(data.features), options.get("class_correction")
        match kind:
            case "predict_contributions":
                return contribution_frame(walker, self.additive().corrected(correction), data, options, threads)
            case "leaf_node_assignment":
                as_paths = options.get("leaf_node_assignment_type") != "Node_ID"
                return self._leaf_assignment(walker.leaves(data, threads), as_paths)
            case "predict_staged_proba":
                return self._stages(walker.leaves(data, threads), data.offset, correction)
            case "feature_frequencies":
                return self._frequencies(walker.leaves(data, threads), data.features)
            case "row_to_tree_assignment":
                return self._samples(data.rows, threads)
        return super().transform(kind, data, options, threads)

    def reweighted(self, data: Dataset, weights: Floats) -> "TreeModel":
        """The same model with node weights taken from other rows."""
        trees, walker = self.trees, self.walker(data.features)
        totals = np.zeros(len(trees.feature))
        for rows in chunks_of(data.rows, threads=1):
            leaves = walker.leaves(data.take(rows), threads=1)
            totals += np.bincount(leaves.reshape(-1), np.tile(weights[rows], len(leaves)), len(totals))
        left = np.zeros(len(totals), np.int64)
        np.put(left, *trees.splits())
        for layer in reversed(trees.layers()):
            splits = layer[trees.feature[layer] >= 0]
            totals[splits] = totals[left[splits]] + totals[left[splits] + 1]
        return replace(self, trees=replace(trees, weight=totals.astype(np.float32)))

    def _tree_name(self, index: int) -> str:
        round_index, output = divmod(index, self.outputs)
        return f"T{round_index + 1}.C{output + 1}" if self.classes else f"T{round_index + 1}"

    def _leaf_assignment(self, leaves: Array[np.uint32], as_paths: bool) -> Frame:
        columns = {}
        for index, found in enumerate(leaves):
            nodes = found - self.trees.starts[index]
            if as_paths:
                paths = _leaf_paths(self.trees.part(index, index + 1))
                codes = np.zeros(max(paths) + 1, np.int32)
                codes[list(paths)] = np.arange(len(paths))
                columns[self._tree_name(index)] = Column.of_codes(codes[nodes], list(paths.values()))
            else:
                columns[self._tree_name(index)] = Column.of_numbers(nodes.astype(np.int32))
        return Frame.of(columns)

    def _samples(self, rows: int, threads: int) -> Frame:
        """Whether each round learned from each row of the training frame."""
        if self.sample_rate is None:
            raise Unsupported(
                "Rows cannot be traced to trees in XGBoost, under sample_rate_per_class or balance_classes, or if "
                "training left out rows without a response or a weight."
            )
        rates = np.full(rows, self.sample_rate)
        columns = {"row_id": Column.of_numbers(np.arange(rows))}
        for number, seed in enumerate(self.seeds, 1):
            columns[f"tree_{number}"] = Column.of_codes(sample_rows(seed, rates, threads).view(np.int8), ("0", "1"))
        return Frame.of(columns)

    def _stages(self, leaves: Array[np.uint32], offset: Floats | None, correction: Floats | None) -> Frame:
        """The prediction after each round; with two classes, the first one's probability, as in H2O."""
        columns = {}
        sums = np.zeros((leaves.shape[1], self.outputs))
        for first in range(0, len(leaves), self.outputs):
            sums += self.trees.value[leaves[first : first + self.outputs]].T
            predictions = corrected(self.finish(sums, first // self.outputs + 1, offset), correction)
            for output in range(self.outputs):
                columns[self._tree_name(first + output)] = Column.of_numbers(predictions[:, output].copy())
        return Frame.of(columns)

    def _frequencies(self, leaves: Array[np.uint32], features: Sequence[Feature]) -> Frame:
        """How often each feature is tested on a row's ways down the trees."""
        trees = self.trees
        splits, left = trees.splits()
        parent = np.full(len(trees.feature), -1)
        parent[left] = parent[left + 1] = splits
        counts = np.zeros((len(features), leaves.shape[1]), np.int32)
        for found in leaves:
            rows, nodes = np.arange(len(found)), parent[found]
            while (climbing := nodes >= 0).any():
                rows, nodes = rows[climbing], nodes[climbing]
                counts[trees.feature[nodes], rows] += 1
                nodes = parent[nodes]
        return Frame.of({feature.name: Column.of_numbers(count) for feature, count in zip(features, counts)})


def _leaf_paths(tree: Trees) -> dict[int, str]:
    """Each leaf's turns from the root, such as "LRL", in alphabetical order."""
    feature, left = tree.feature.tolist(), tree.left.tolist()
    paths, pending = {}, [(0, "")]
    while pending:
        node, path = pending.pop()
        if feature[node] < 0:
            paths[node] = path
        else:
            pending += [(left[node] + 1, path + "R"), (left[node], path + "L")]
    return paths
