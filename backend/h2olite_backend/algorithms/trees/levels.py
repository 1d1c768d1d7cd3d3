"""Growing a tree on a large table: level by level, on all threads, from bins that are made once.

Deep branches, whose rows no longer fill those bins, are left to the adaptive grower.
"""

import dataclasses
import math
from functools import cached_property

import numpy as np

from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.sampling import generator
from h2olite_backend.algorithms.trees import level_kernels as kernels
from h2olite_backend.algorithms.trees.adaptive import AdaptiveGrower
from h2olite_backend.algorithms.trees.binning import Binned
from h2olite_backend.algorithms.trees.cuts import HISTOGRAM_WIDTH, TIE
from h2olite_backend.algorithms.trees.format import NODE_FIELDS, Trees, subset_words
from h2olite_backend.algorithms.trees.growth import Constraints, Grown, Plan
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.threads import over_items, over_ranges

MIN_ROWS = 1 << 14  # smaller tables are quick enough with H2O's own bins, and then get H2O's own trees
_MAX_LEVELS = 10
_ROWS_PER_NODE = 64  # on average, at the last level
_MAX_CELLS = 1 << 22  # in the histograms of one level
_MAX_PACKED_ROWS = 1 << 24  # here a count leaves enough bits to tell targets apart by 1e-4 of their typical size
_CELLS_PER_THREAD = 20_000

Histograms = Array[np.int64]  # by node, layer and cell


@dataclasses.dataclass(eq=False)
class _Tree:
    """A tree while it grows."""

    plan: Plan
    targets: Array[np.float32]
    scales: kernels.Scales
    nodes: Trees
    node_of: Array[np.uint32]
    size: int = 1
    words: list[Array[np.uint32]] = dataclasses.field(default_factory=list)
    word_count: int = 0


class LevelGrower:
    def __init__(self, data: Dataset, constraints: Constraints, nbins_cats: int, threads: int) -> None:
        self._data, self._constraints, self._threads = data, constraints, threads
        self._binned = Binned(data, nbins_cats, threads)
        self._weights = np.empty(0) if data.weights is None else data.weights
        self._total_weight = data.total_weight
        most_nodes = max(1, min(data.rows // _ROWS_PER_NODE, _MAX_CELLS // self._binned.cells))
        self._levels = min(_MAX_LEVELS, most_nodes.bit_length())
        self._room: dict[tuple[str, int], Histograms] = {}

    @cached_property
    def _adaptive(self) -> AdaptiveGrower:
        return AdaptiveGrower(self._data, self._constraints, self._threads)

    def grow(self, targets: Array[np.float32], squares: float, plan: Plan) -> Grown:
        """`squares` is the weighted sum of the squared targets."""
        levels = min(self._levels, plan.rules.max_depth)
        node_of = np.empty(self._data.rows, np.uint32)
        tree = _Tree(plan, targets, self._scales(squares), Trees.of_leaves(2 ** (levels + 1)), node_of)
        nodes, lowest = np.zeros(1, np.intp), np.full((1, len(self._data.features)), np.nan)
        lowest[0, plan.columns] = 0
        histograms = self._advance(tree, np.zeros(0, np.uint32), np.zeros(1, np.bool_), nodes).copy()
        for depth in range(levels):
            cuts, turns = self._find_cuts(tree, histograms, lowest >= 0, depth)
            parents, columns = self._choose(tree, histograms, cuts)
            routes = self._split(tree, nodes[parents], columns, cuts[parents, columns], turns, parents)
            lowest = self._ranges_below(lowest[parents], columns, cuts[parents])
            nodes = np.arange(tree.size - len(lowest), tree.size)
            if depth + 1 == levels or not len(nodes):
                self._advance(tree, routes, turns, nodes[:0])
                break
            lighter = np.arange(0, len(nodes), 2) + (tree.nodes.weight[nodes[::2]] > tree.nodes.weight[nodes[1::2]])
            counted = self._advance(tree, routes, turns, nodes[lighter])
            above, histograms = histograms, self._reused(("level", depth % 2), len(nodes), tree)
            flat = [each.reshape(len(each), -1) for each in (above, counted, histograms)]
            kernels.divide_histograms(flat[0], parents, flat[1], lighter, flat[2])
        fields = {name: getattr(tree.nodes, name)[: tree.size].copy() for name in NODE_FIELDS}
        words = np.concatenate([tree.nodes.words, *tree.words])
        top = Grown(Trees(np.array([0, tree.size], np.int64), words=words, **fields), node_of)
        if levels < plan.rules.max_depth and len(nodes):
            return self._deepen(top, tree, nodes, lowest >= 0, levels)
        return top

    def _reused(self, purpose: tuple[str, int], nodes: int, tree: _Tree) -> Histograms:
        """Room for histograms. Fresh memory would cost more in page faults than filling it does."""
        if purpose not in self._room or len(self._room[purpose]) < nodes:
            self._room[purpose] = np.empty((nodes, 1 if tree.scales.count_bits else 2, self._binned.cells), np.int64)
        return self._room[purpose][:nodes]

    def _scales(self, squares: float) -> kernels.Scales:
        rows, squares = self._data.rows, max(squares, 1e-100)
        count_bits = rows.bit_length() if not len(self._weights) and rows < _MAX_PACKED_ROWS else 0
        # By Cauchy-Schwarz, no sum of weighted targets is larger than the square root.
        largest = math.sqrt(squares * self._total_weight), squares, self._total_weight
        target, square, weight = (2.0 ** (61 - math.ceil(math.log2(bound))) for bound in largest)
        return kernels.Scales(target / 2**count_bits, square, weight, count_bits)

    def _advance(
        self, tree: _Tree, routes: Array[np.uint32], turns: Array[np.bool_], nodes: Array[np.intp]
    ) -> Histograms:
        """Move the rows down a level, and return the histograms of `nodes`."""
        slots = np.full(tree.size, -1, np.int32)
        slots[nodes] = np.arange(len(nodes))
        rights, sampled = turns.reshape(-1).view(np.uint8), tree.plan.sampled.view(np.uint8)

        def advance(start: int, stop: int) -> Histograms:
            histograms = self._reused(("rows", start), len(nodes), tree)
            histograms.fill(0)
            room = kernels.BLOCK_ROWS + 32  # so that the lists do not share cache sets
            kernels.advance(
                self._binned.table, start, stop, routes, rights, slots, sampled, tree.targets, self._weights,
                tree.scales, tree.node_of, np.empty((len(nodes) + 2, room), np.uint16), np.empty(len(nodes), np.uint32),
                np.empty((2, room), np.int64), histograms,
            )  # fmt: skip
            return histograms

        histograms, *others = over_ranges(advance, self._data.rows, self._threads, kernels.BLOCK_ROWS)
        for other in others:
            histograms += other
        return histograms

    def _find_cuts(
        self, tree: _Tree, histograms: Histograms, usable: Array[np.bool_], depth: int
    ) -> tuple[Floats, Array[np.bool_]]:
        binned, plan, rules = self._binned, tree.plan, tree.plan.rules
        tried = usable
        if (tries := plan.tries[depth]) < len(plan.columns):
            draws = generator(plan.seed, depth).random(usable.shape) + ~usable
            tried = usable & (draws <= np.partition(draws, tries - 1)[:, tries - 1 : tries])
        columns = np.flatnonzero(tried.any(axis=0))
        cuts = np.zeros((*usable.shape, kernels.CUT_WIDTH))
        cuts[:, :, kernels.LAST_BIN] = np.inf
        turns = np.zeros((len(usable), binned.cells), np.bool_)
        most_bins = rules.nbins if rules.quantile_cuts else max(rules.nbins_top_level >> depth, rules.nbins)
        room = int(binned.bins.max()) + 1

        def find(start: int, stop: int) -> None:
            kernels.cut_columns(
                histograms, tree.scales, columns[start:stop], tried, binned.first_cell, binned.bins, binned.categorical,
                binned.edges, rules, most_bins, (plan.seed >> 8) + (depth << 40), np.empty((room, HISTOGRAM_WIDTH)),
                np.empty((2, room), np.uint32), cuts, turns,
            )  # fmt: skip

        over_ranges(find, len(columns), self._threads, 1 + _CELLS_PER_THREAD // (kernels.BYTE_CELLS * len(usable)))
        return cuts, turns

    def _choose(self, tree: _Tree, histograms: Histograms, cuts: Floats) -> tuple[Array[np.intp], Array[np.intp]]:
        """The nodes of this level that split, and on which columns."""
        gain, _, _, splits_values, weight, total, left_weight, left_total, *_ = cuts.transpose(2, 0, 1)
        if (monotone := self._constraints.monotone).any():
            gain = gain * (monotone * splits_values * (total * left_weight - left_total * weight) >= 0)
        best = gain.max(axis=1)
        columns = (gain >= best[:, None] * (1 - TIE)).argmax(axis=1)
        weight, total = weight.max(axis=1), total[np.arange(len(cuts)), weight.argmax(axis=1)]
        means = np.divide(total, weight, out=np.zeros_like(total), where=weight > 0)
        if tree.size == 1:
            tree.nodes.value[0], tree.nodes.weight[0] = means[0], weight[0]
        errors = histograms[:, 0, -1] / tree.scales.square - total * means
        parents = np.flatnonzero(best > tree.plan.rules.min_improvement * np.maximum(errors, 0))
        return parents, columns[parents]

    def _split(
        self,
        tree: _Tree,
        nodes: Array[np.intp],
        columns: Array[np.intp],
        cuts: Floats,
        turns: Array[np.bool_],
        positions: Array[np.intp],
    ) -> Array[np.uint32]:
        """Give `nodes` their children, and return how every node routes its rows."""
        binned, into = self._binned, tree.nodes
        gain, threshold, missing_right, splits_values, weight, total, left_weight, left_total, *_ = cuts.T
        left = tree.size + 2 * np.arange(len(nodes))
        into.feature[nodes], into.left[nodes], into.gain[nodes] = columns, left, gain
        into.threshold[nodes], into.missing_right[nodes] = threshold, missing_right
        into.weight[left], into.weight[left + 1] = left_weight, weight - left_weight
        into.value[left], into.value[left + 1] = left_total / left_weight, (total - left_total) / (weight - left_weight)
        for index in np.flatnonzero(binned.categorical[columns] & (splits_values > 0)):
            column = columns[index]
            goes_right = turns[positions[index], binned.first_cell[column] + 1 + binned.bins_of_levels(column)]
            into.subset[nodes[index]] = tree.word_count
            tree.words.append(subset_words(0, goes_right))
            tree.word_count += len(tree.words[-1])

        # Any other node keeps its rows: it reads the last cell, which never turns right.
        routes = np.zeros((tree.size, kernels.ROUTE_WIDTH), np.uint32)
        routes[:, kernels.TURNS], routes[:, kernels.LEFT] = binned.cells - 1, np.arange(tree.size)
        routes[nodes, kernels.BYTE] = binned.first_byte[columns]
        routes[nodes, kernels.MASK] = np.where(binned.wide[columns], 0xFFFF, 0xFF)
        routes[nodes, kernels.TURNS] = positions * binned.cells + binned.first_cell[columns]
        routes[nodes, kernels.LEFT] = left
        tree.size += 2 * len(nodes)
        return routes.reshape(-1)

    def _ranges_below(self, lowest: Floats, columns: Array[np.intp], cuts: Floats) -> Floats:
        """Where each column's range starts for each child, by the adaptive grower's rules; NaN once it is spent."""
        chosen, first_bins = (np.arange(len(cuts)), columns), cuts[:, :, kernels.FIRST_BIN]
        splits_values, categorical = cuts[chosen][:, kernels.SPLITS_VALUES] > 0, self._binned.categorical[columns]
        stays_together = ~splits_values & (first_bins[chosen] <= lowest[chosen])
        narrowed = np.where(first_bins < cuts[:, :, kernels.LAST_BIN], np.maximum(lowest, first_bins), np.nan)
        lowest = np.where((splits_values & categorical)[:, None], lowest, narrowed)
        if len(partners := self._constraints.partners):
            lowest[~partners[columns]] = np.nan
        right = lowest.copy()
        right[chosen] = np.maximum(right[chosen], cuts[chosen][:, kernels.FIRST_RIGHT_BIN])
        right[stays_together] = np.nan
        return np.stack([lowest, right], axis=1).reshape(-1, lowest.shape[1])

    def _deepen(self, top: Grown, tree: _Tree, nodes: Array[np.intp], usable: Array[np.bool_], depth: int) -> Grown:
        """Grow a branch below each of `nodes`."""
        adaptive, (trunk, leaf_of) = self._adaptive, top
        order = np.argsort(leaf_of.astype(np.uint16), kind="stable")
        rows_of = np.split(order, np.cumsum(np.bincount(leaf_of, minlength=tree.size))[:-1])
        growing = np.flatnonzero(usable.any(axis=1) & (trunk.weight[nodes] >= 2 * tree.plan.rules.min_rows))
        growing = growing[np.argsort(-trunk.weight[nodes[growing]], kind="stable")]
        nodes, usable = nodes[growing], usable[growing]
        branches = over_items(
            lambda at: adaptive.grow_branch(tree.targets, tree.plan, rows_of[nodes[at]], depth, usable[at]),
            len(nodes),
            self._threads,
        )
        # Each branch's root takes the place of the leaf that it grew from.
        whole = Trees.joined([trunk, *(branch.tree for branch in branches)])
        roots = whole.starts[1:-1]
        kept = np.delete(np.arange(len(whole.feature)), roots)
        place = np.empty(len(whole.feature), np.uint32)
        place[kept], place[roots] = np.arange(len(kept)), nodes
        kept[nodes] = roots
        fields = {name: getattr(whole, name)[kept] for name in NODE_FIELDS}
        left = place[np.repeat(whole.starts[:-1], np.diff(whole.starts)) + whole.left]
        fields["left"] = (left[kept] * (fields["feature"] >= 0)).astype(np.int32)
        for node, root, branch in zip(nodes, roots, branches):
            leaf_of[rows_of[node]] = place[root:].take(branch.leaf_of)
        return Grown(Trees(np.array([0, len(kept)], np.int64), words=whole.words, **fields), leaf_of)
