"""Taking rows down trees without a branch.

Every value becomes an unsigned key in the same order, with 0 for missing. Every split then has one form: keys inside
a range read their direction from a bit, and keys outside it go the way of missing values.
"""

import math

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from h2olite_backend.algorithms.trees.format import SUBSET_HEADER
from h2olite_backend.algorithms.trees.hints import choose
from h2olite_backend.core.arrays import Read1, Read2, Write1, Write2
from h2olite_backend.core.kernels import inner, lean_kernel

# A step's columns. The bits start with a word whose bits 0 and 1 are the constants "left" and "right".
FEATURE, FIRST_KEY, KEY_COUNT, FIRST_BIT, BIT_MASK, OUTSIDE_BIT, LEFT, DEPTH = range(8)
STEP_WIDTH = 8
CONSTANT_BITS = 0b10
_ALL = 0xFFFFFFFF


@inner
def _key(number: np.float32) -> np.uint32:
    bits = np.float32(number + np.float32(0)).view(np.int32)  # adding zero drops the sign of -0
    return np.uint32(bits ^ ((bits >> 31) | -0x80000000))


@lean_kernel
def number_keys(numbers: Read1[np.float64], nearest: bool, keys: Write1[np.uint32]) -> None:
    """Rounding down keeps the result of every comparison with a float32."""
    for row in range(len(numbers)):
        number = numbers[row]
        rounded = np.float32(number)
        key = np.uint32(_key(rounded) - np.uint32((rounded > number) & (not nearest)))
        keys[row] = key if number == number else np.uint32(0)


@lean_kernel
def plan_steps(
    starts: Read1[np.int64],
    feature: Read1[np.int32],
    left: Read1[np.int32],
    threshold: Read1[np.float32],
    missing_right: Read1[np.bool_],
    subset: Read1[np.int32],
    words: Read1[np.uint32],
    categorical: Read1[np.bool_],
    steps: Write2[np.uint32],
    depths: Write1[np.int32],
) -> None:
    """Fill `steps` and `depths`, which start as zeros. A leaf steps to itself."""
    for tree in range(len(depths)):
        for node in range(starts[tree], starts[tree + 1]):
            step = steps[node]
            if feature[node] < 0:
                step[LEFT] = node
                depths[tree] = max(depths[tree], step[DEPTH])
                continue
            child = starts[tree] + left[node]
            steps[child, DEPTH] = steps[child + 1, DEPTH] = step[DEPTH] + 1
            step[FEATURE], step[LEFT], step[OUTSIDE_BIT] = feature[node], child, missing_right[node]
            if subset[node] >= 0:
                step[FIRST_KEY], step[KEY_COUNT] = words[subset[node]] + 1, words[subset[node] + 1]
                step[FIRST_BIT], step[BIT_MASK] = 32 * (1 + subset[node] + SUBSET_HEADER), _ALL
                continue
            if math.isnan(threshold[node]):
                cut = _ALL
            elif categorical[feature[node]]:
                cut = 1 + math.ceil(min(max(threshold[node], 0.0), 2.0**31))
            else:
                cut = int(_key(threshold[node]))
            if missing_right[node]:
                step[FIRST_KEY], step[KEY_COUNT] = 1, cut - 1
            else:
                step[FIRST_KEY], step[KEY_COUNT], step[FIRST_BIT] = cut, _ALL - cut, 1


@inner
def next_node(
    steps: Read2[np.uint32], bits: Read1[np.uint32], keys: Read2[np.uint32], row: np.uint64, node: np.uint32
) -> np.uint32:
    step = _step_at(steps, node)
    return _child(step, bits, keys[step[FEATURE], row])


@inner
def _step_at(steps: Read2[np.uint32], node: np.uint32) -> tuple[np.uint32, ...]:
    return to_fixed_tuple(steps[node], STEP_WIDTH)


@inner
def _child(step: tuple[np.uint32, ...], bits: Read1[np.uint32], key: np.uint32) -> np.uint32:
    position = np.uint32(key - step[FIRST_KEY])
    inside = np.uint32(step[FIRST_BIT] + (position & step[BIT_MASK]))
    bit = choose(position < step[KEY_COUNT], inside, step[OUTSIDE_BIT])
    return np.uint32(step[LEFT] + ((bits[bit >> np.uint32(5)] >> (bit & np.uint32(31))) & np.uint32(1)))


@inner
def _descend(
    steps: Read2[np.uint32],
    bits: Read1[np.uint32],
    keys: Read2[np.uint32],
    first_row: int,
    root: int,
    depth: int,
    nodes: Write1[np.uint32],
) -> None:
    """Rows move a level at a time, so that the processor overlaps their loads."""
    first = _step_at(steps, np.uint32(root))
    root_keys = keys[first[FEATURE], first_row:]
    if first[BIT_MASK]:
        for row in range(len(nodes)):
            nodes[row] = _child(first, bits, root_keys[row])
    else:  # both its bits are constants, which lets this loop vectorise
        for row in range(len(nodes)):
            is_inside = np.uint32(root_keys[row] - first[FIRST_KEY]) < first[KEY_COUNT]
            nodes[row] = first[LEFT] + (first[FIRST_BIT] if is_inside else first[OUTSIDE_BIT])
    for _ in range(depth - 1):
        for row in range(len(nodes)):
            nodes[row] = next_node(steps, bits, keys, np.uint64(first_row + row), nodes[row])


@lean_kernel
def find_leaves(
    steps: Read2[np.uint32],
    bits: Read1[np.uint32],
    keys: Read2[np.uint32],
    root: int,
    depth: int,
    leaves: Write1[np.uint32],
) -> None:
    _descend(steps, bits, keys, 0, root, depth, leaves)


@lean_kernel
def add_trees(
    steps: Read2[np.uint32],
    bits: Read1[np.uint32],
    keys: Read2[np.uint32],
    roots: Read1[np.int64],
    depths: Read1[np.int32],
    values: Read1[np.float32],
    tile: Write1[np.uint32],
    sums: Write2[np.float64],
) -> None:
    """Add the trees to the columns of `sums` in turn, for as many rows at once as `tile` holds."""
    for first_row in range(0, len(sums), len(tile)):
        nodes = tile[: len(sums) - first_row]
        for tree in range(len(depths)):
            _descend(steps, bits, keys, first_row, roots[tree], depths[tree], nodes)
            column = np.uint64(tree % sums.shape[1])
            for row in range(len(nodes)):
                sums[np.uint64(first_row + row), column] += values[nodes[row]]
