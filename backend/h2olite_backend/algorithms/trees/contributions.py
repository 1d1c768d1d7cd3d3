"""TreeSHAP contributions, in the forms that `predict_contributions` offers."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from h2olite_backend.algorithms import sampling
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.trees.shap_kernels import add_contributions
from h2olite_backend.algorithms.trees.walk import Keys, Walker, keys_of
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidInput, InvalidParameter
from h2olite_backend.core.threads import over_items
from h2olite_backend.frames.frame import Column, Frame

MAX_CELLS = 500_000_000
_RESULTS_AT_ONCE = 256


class Additive(NamedTuple):
    """A model whose raw score is `intercept + scale * (sum of leaf values)`."""

    intercept: float
    scale: float
    mean: Callable[[Floats], Floats]  # from the raw score to the prediction

    def corrected(self, class_correction: Floats | None) -> "Additive":
        def mean(scores: Floats) -> Floats:
            second = self.mean(scores)
            return sampling.corrected(np.column_stack([1 - second, second]), class_correction)[:, 1]

        return self if class_correction is None else self._replace(mean=mean)


def contribution_frame(
    walker: Walker, model: Additive, data: Dataset, options: Mapping[str, Any], threads: int
) -> Frame:
    background: Dataset | None = options.get("background_frame")
    each_reference, in_output_space = bool(options.get("output_per_reference")), bool(options.get("output_space"))
    if background is None and (each_reference or in_output_space):
        raise InvalidParameter("background_frame", "output_space and output_per_reference need one.")
    if background is not None and not background.rows:
        raise InvalidParameter("background_frame", "has no rows.")
    repeats = background.rows if background and each_reference else 1
    if data.rows * repeats * len(data.features) > MAX_CELLS:
        raise InvalidInput(f"The contributions would fill over {MAX_CELLS:,} cells; explain fewer rows at once.")

    table = _contributions(walker, model, data, background, repeats, in_output_space, threads)
    names = [feature.name for feature in data.features]
    values, bias = table[:, :-1], table[:, -1]
    if background and options.get("predict_contributions_output_format") != "Compact":
        names, values = _by_level(data.take(np.arange(data.rows).repeat(repeats)), values)
    top, bottom = options.get("top_n", 0), options.get("bottom_n", 0)
    if top or bottom:
        columns = _ranked(names, values, top, bottom, bool(options.get("compare_abs")))
    else:
        columns = [(name, Column.of_numbers(column)) for name, column in zip(names, values.T)]
    columns.append(("BiasTerm", Column.of_numbers(bias)))
    if each_reference:
        rows, references = np.divmod(np.arange(len(table)), repeats)
        columns += [("RowIdx", Column.of_numbers(rows)), ("BackgroundRowIdx", Column.of_numbers(references))]
    named: dict[str, Column] = {}
    for name, column in columns:
        while name in named:
            name += "0"
        named[name] = column
    return Frame.of(named)


def _contributions(
    walker: Walker,
    model: Additive,
    data: Dataset,
    background: Dataset | None,
    repeats: int,
    in_output_space: bool,
    threads: int,
) -> Floats:
    """`repeats` rows for each row of `data`: a column per feature, and the bias."""
    nearest, pairs = walker.trees.rounds_inputs, background.rows if background else 1
    references = keys_of(background or data.take(slice(0)), nearest)
    keys = keys_of(data, nearest)
    table = np.empty((data.rows, repeats, len(data.features) + 1))
    step = max(1, min(_RESULTS_AT_ONCE // pairs, data.rows // threads))

    def explain(index: int) -> None:
        rows = slice(index * step, (index + 1) * step)
        values, bias = _shapley_values(walker, np.ascontiguousarray(keys[:, rows]), references)
        values, bias = values * model.scale, bias * model.scale + model.intercept
        if data.offset is not None:
            bias += data.offset[rows].repeat(pairs)
        if in_output_space:
            total = values.sum(axis=1)
            change = model.mean(bias + total) - model.mean(bias)
            values *= np.divide(change, total, out=np.zeros_like(total), where=total != 0)[:, None]
            bias = model.mean(bias)
        found = np.column_stack([values, bias]).reshape(-1, pairs, table.shape[2])
        table[rows] = found if repeats == pairs else found.mean(axis=1, keepdims=True)

    over_items(explain, -(-data.rows // step), threads)
    return table.reshape(-1, table.shape[2])


def _shapley_values(walker: Walker, keys: Keys, references: Keys) -> tuple[Floats, Floats]:
    """Those of the summed leaf values, and the sum's expectation, for each pair of a row and a reference."""
    trees, results = walker.trees, keys.shape[1] * max(references.shape[1], 1)
    contributions, expected = np.zeros((results, len(keys))), np.zeros(results)
    longest = min(int(walker.depths.max(initial=0)), len(keys))
    points, weights = np.polynomial.legendre.leggauss(max(1, (longest + 1) // 2))
    quadrature = np.stack([(points + 1) / 2, weights / 2])
    most = int(np.diff(trees.starts).max(initial=0))
    scratch = np.empty((most, 2), np.int64), np.empty((most, 3)), np.empty((most, len(points)))
    for root, end in zip(trees.starts, trees.starts[1:]):
        add_contributions(
            walker.steps, walker.bits, root, trees.value[root:end], trees.weight[root:end], keys, references,
            quadrature, *scratch, contributions, expected,
        )  # fmt: skip
    return contributions, expected


def _by_level(data: Dataset, values: Floats) -> tuple[list[str], Floats]:
    """A column for each level of a factor; the row's own level takes the factor's contribution."""
    widths = [1 if feature.levels is None else len(feature.levels) + 1 for feature in data.features]
    if sum(widths) * data.rows > MAX_CELLS:
        raise InvalidInput('A column for every level would take too much memory; pass output_format="Compact".')
    names: list[str] = []
    spread = np.zeros((data.rows, sum(widths)))
    for feature, column, width, contribution in zip(data.features, data.columns, widths, values.T):
        spread[np.arange(data.rows), len(names) + (0 if feature.levels is None else column % width)] = contribution
        levels = feature.levels
        names += [feature.name] if levels is None else [f"{feature.name}.{each}" for each in (*levels, "missing(NA)")]
    return names, spread


def _ranked(names: list[str], values: Floats, top: int, bottom: int, by_size: bool) -> list[tuple[str, Column]]:
    """The names and values of each row's highest and lowest contributions; a negative count means all."""
    if top < 0 or (top and (bottom < 0 or top + bottom >= len(names))):
        top, bottom = len(names), 0
    bottom = len(names) if bottom < 0 else min(bottom, len(names))
    order = np.argsort(-np.abs(values) if by_size else -values, axis=1, kind="stable")
    columns = []
    for side, ranks in (("top", order[:, :top]), ("bottom", order[:, ::-1][:, :bottom])):
        for rank, features in enumerate(ranks.T, 1):
            columns.append((f"{side}_feature_{rank}", Column.of_codes(np.ascontiguousarray(features), names)))
            columns.append((f"{side}_value_{rank}", Column.of_numbers(values[np.arange(len(values)), features])))
    return columns
