"""Quantiles, histograms, scaling, covariance and correlation."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.quantiles import neighbours
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.blocks import compute
from h2olite_backend.rapids.columns import (
    Doubles,
    choice,
    filter_rows,
    frame_of,
    frame_of_matrix,
    map_columns,
    matrix,
    only_column,
    present,
    require,
)
from h2olite_backend.rapids.limits import MAX_BINS, check_size
from h2olite_backend.rapids.operators.reductions import deviation
from h2olite_backend.rapids.session import Session
from h2olite_backend.rapids.table import as_integer, as_numbers, operator
from h2olite_backend.rapids.values import Value

_NORMAL_MAD = 1.4826
_COMBINATIONS = {"lo": "low", "hi": "high", "avg": "average"}


def quantiles(numbers: Doubles, probabilities: list[float], combine: str, weights: Doubles | None = None) -> Doubles:
    """R's type 7, with a weight counting as that many rows. `combine` says what lies between two values."""
    combine = choice(_COMBINATIONS.get(combine, combine), ("interpolate", "average", "low", "high"), "combine_method")
    if not all(0 <= probability <= 1 for probability in probabilities):
        raise InvalidInput("Probabilities must be from 0 to 1.")
    if not len(numbers):
        return np.full(len(probabilities), np.nan)
    low, high, shares = neighbours(numbers, weights, probabilities)
    if combine in ("low", "high"):
        return low if combine == "low" else high
    return np.where(low == high, low, low + (high - low) * (0.5 if combine == "average" else shares))


@operator("quantile")
def quantile_table(frame: Frame, probabilities: list[float], combine: str, weights_column: str | None = None) -> Frame:
    weights = None
    if weights_column is not None:
        weights = only_column(require(frame.select([weights_column]), "numeric")).numbers()
        if (weights < 0).any():
            raise InvalidInput(f"The weights in {weights_column!r} cannot be negative.")

    def of_column(column: Column) -> Doubles:
        if column.kind != "numeric":
            return quantiles(np.empty(0), probabilities, combine)
        if weights is None:
            return quantiles(present(column), probabilities, combine)
        numbers = column.numbers()
        counted = ~np.isnan(numbers) & (weights > 0)
        return quantiles(numbers[counted], probabilities, combine, weights[counted])

    results = {f"{name}Quantiles": of_column(column) for name, column in frame.items() if name != weights_column}
    return frame_of(map(Column.of_numbers, [np.array(probabilities, float), *results.values()]), ["Probs", *results])


def _deviation(numbers: Doubles, combine: str = "interpolate") -> float:
    return quantiles(np.abs(numbers - quantiles(numbers, [0.5], combine)), [0.5], combine)[0]


@operator("h2o.mad")
def median_absolute_deviation(frame: Frame, combine: str = "interpolate", factor: float = _NORMAL_MAD) -> float:
    column = only_column(require(frame, "numeric"))
    return math.nan if column.values.has_nulls() else factor * _deviation(column.numbers(), combine)


def _doane(x: Doubles, n: int) -> float:
    error = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return 1 + math.log2(n) + (math.log2(1 + abs(pl.Series(x).skew() or 0) / error) if error else 0)


# How many bins each rule asks for, given the numbers and the count of rows.
_BIN_RULES: dict[str, Callable[[Doubles, int], float]] = {
    "sturges": lambda x, n: math.ceil(1 + math.log2(n) + 1e-10),
    "rice": lambda x, n: math.ceil(2 * n ** (1 / 3)),
    "sqrt": lambda x, n: math.sqrt(n),
    "doane": _doane,
    "scott": lambda x, n: np.ceil(np.ptp(x) * n ** (1 / 3) / (3.5 * x.std(ddof=1))),
    "fd": lambda x, n: np.ceil(np.ptp(x) * n ** (1 / 3) / (2 * _NORMAL_MAD * (_deviation(x) or x.std(ddof=1)))),
}


@operator("hist")
def histogram(frame: Frame, breaks: Value) -> Frame:
    """Each row describes the bin that ends at its break."""
    numbers = present(only_column(require(frame, "numeric", "time")))
    numbers = np.sort(numbers[np.isfinite(numbers)])
    if not len(numbers) or numbers[0] == numbers[-1]:
        raise InvalidInput("A histogram needs a column with at least two different numbers.")
    if isinstance(breaks, str) or len(as_numbers(breaks)) == 1:
        is_rule = isinstance(breaks, str)
        count = (
            _BIN_RULES[choice(str(breaks), _BIN_RULES, "breaks")](numbers, frame.nrows)
            if is_rule
            else as_integer(breaks)
        )
        if not 1 <= count <= MAX_BINS:
            raise InvalidInput(f"The number of bins must be from 1 to {MAX_BINS:,}, not {count:,.0f}.")
        edges = np.linspace(numbers[0], numbers[-1], int(count) + 1)
        bounds = np.append(numbers.searchsorted(edges[:-1]), len(numbers))
    else:
        edges = np.array(as_numbers(breaks), dtype=float)
        if not len(edges) or not (np.diff(edges) > 0).all():
            raise InvalidInput("The breaks must increase.")
        bounds = np.append(numbers.searchsorted(edges[0]), numbers.searchsorted(edges[1:], side="right"))
    counts = np.diff(bounds)
    extremes = numbers.take(bounds[:-1], mode="clip") + numbers.take(bounds[1:] - 1, mode="clip")
    middles = (edges[:-1] + edges[1:]) / 2
    per_bin = (counts, np.where(counts > 0, extremes / 2, middles), middles)
    columns = map(Column.of_numbers, [edges, *(np.append(np.nan, values) for values in per_bin)])
    return frame_of(columns, ["breaks", "counts", "mids_true", "mids"])


def _per_column(given: Value, columns: list[Column], statistic: Callable[[Any], Any], neutral: float) -> list[float]:
    if isinstance(given, int | float) and given in (0, 1):
        return [statistic(one.values) if given and one.values.count() > 1 else neutral for one in columns]
    values = matrix(given).ravel().tolist() if isinstance(given, Frame) else as_numbers(given)
    if len(values) != len(columns):
        raise InvalidInput(f"Got {len(values)} values for {len(columns)} numeric columns.")
    return values


@operator("scale")
def scale(frame: Frame, center: Value, spread: Value) -> Frame:
    """As in H2O, given spreads multiply, while the standard deviation divides."""
    numeric = [column for column in frame.columns if column.kind == "numeric"]
    centres = _per_column(center, numeric, pl.Series.mean, 0)
    factors = _per_column(spread, numeric, lambda values: 1 / (deviation(values) or 1), 1)

    def rescale(column: Column, centre: float, factor: float) -> Column:
        return compute(lambda numbers: (numbers - centre) * factor, [column])

    scaled = dict(zip(numeric, map(rescale, numeric, centres, factors)))
    return Frame(frame.names, tuple(scaled.get(column, column) for column in frame.columns))


@operator("scale_inplace")
def scale_in_place(session: Session, frame: Frame, center: Value, spread: Value) -> Frame:
    scaled = scale(frame, center, spread)
    session.change_in_place(dict(zip(frame.columns, scaled.columns)))
    return scaled


def _samples(frame: Frame) -> Doubles:
    """Factors of more than two levels, and text, have no covariance."""
    cells = np.full((frame.nrows, frame.ncols), np.nan, order="F")
    for position, column in enumerate(frame.columns):
        if _has_covariance(column):
            cells[:, position] = column.numbers()
    return cells


def _has_covariance(column: Column) -> bool:
    return column.kind in ("numeric", "time") or 0 < len(column.levels) <= 2


def _association(x: Frame, y: Frame, use: str, normalise: bool, ranked: bool = False) -> Value:
    """A row for each column of `x` and a column for each of `y`. Two single rows are read as two samples."""
    use = choice(use, ("everything", "complete.obs", "all.obs"), "use")
    check_size(x.ncols, y.ncols)
    if x.nrows == y.nrows == 1:
        x, y = (frame_of_matrix(_samples(one).T) for one in (x, y))
    if x.nrows != y.nrows:
        raise InvalidInput(f"The frames must have equally many rows, but have {x.nrows} and {y.nrows}.")
    gappy = [one for one in dict.fromkeys(x.columns + y.columns) if one.values.has_nulls()]
    if gappy and use == "all.obs":
        raise InvalidInput("There are missing values, which use='all.obs' forbids. Try 'complete.obs'.")
    complete = None
    if gappy and use == "complete.obs":
        complete = frame_of(gappy).to_polars().select(pl.all_horizontal(pl.all().is_not_null())).to_series()

    def deviations(frame: Frame) -> Doubles:
        frame = frame if complete is None else filter_rows(frame, complete)
        cells = _samples(map_columns(frame, _ranks) if ranked else frame)
        cells -= cells[:1].copy()  # or a constant column's deviations would be rounding error
        cells -= cells.sum(axis=0) / len(cells)
        return cells

    left = deviations(x)
    right = left if y.columns == x.columns else deviations(y)
    norms = [np.sqrt(np.einsum("ij,ij->j", side, side)) for side in (left, right)] if normalise else []
    result = left.T @ right / (np.outer(*norms) if normalise else max(len(left) - 1, 0))
    if normalise:
        result = result.clip(-1, 1)
    return float(result[0, 0]) if result.size == 1 else frame_of_matrix(result, None if ranked else y.names)


def _ranks(column: Column) -> Column:
    return Column("numeric", column.values.rank()) if _has_covariance(column) else column


@operator("var")
def covariance(x: Frame, y: Frame, use: str = "everything", symmetric: bool = False) -> Value:
    return _association(x, x if symmetric else y, use, normalise=False)


@operator("cor")
def correlation(x: Frame, y: Frame, use: str = "everything", method: str = "Pearson") -> Value:
    ranked = choice(method, ("Pearson", "Spearman"), "method") == "Spearman"
    return _association(x, y, use, normalise=True, ranked=ranked)


@operator("perfectAUC")
def exact_auc(scores: Frame, labels: Frame) -> Frame:
    probabilities, actual = only_column(require(scores, "numeric")), only_column(require(labels, "numeric", "enum"))
    truth = actual.numbers()
    if len(probabilities) != len(truth) or probabilities.values.has_nulls() or not np.isin(truth, (0, 1)).all():
        raise InvalidInput("Every row needs a probability and a label that is 0 or 1.")
    positives = truth.sum()
    wins = probabilities.values.rank().to_numpy() @ truth - positives * (positives + 1) / 2
    return frame_of([Column.of_numbers(np.array([wins / (positives * (len(truth) - positives))]))])


@operator("isax")
def symbolic_index(frame: Frame, nwords: int, cardinality: int, optimise: bool = False) -> Frame:
    """Each row is a series: standardised, averaged over equal stretches, and binned at normal quantiles."""
    cells = matrix(require(frame, "numeric"))
    if not 1 <= nwords <= frame.ncols or not 1 <= cardinality <= MAX_BINS:
        raise InvalidInput(f"num_words must be from 1 to {frame.ncols}, and max_cardinality from 1 to {MAX_BINS:,}.")
    known = ~np.isnan(cells)
    counts = known.sum(axis=1, keepdims=True)
    cells = np.where(known, cells - np.nansum(cells, axis=1, keepdims=True) / counts, 0)
    spreads = np.sqrt(np.einsum("ij,ij->i", cells, cells) / (counts[:, 0] - 1))
    boundaries = np.array([NormalDist().inv_cdf(step / cardinality) for step in range(1, cardinality)])
    words, labels = [], []
    for stretch, counted in zip(np.array_split(cells, nwords, axis=1), np.array_split(known, nwords, axis=1)):
        symbols = boundaries.searchsorted(np.nan_to_num(stretch.sum(axis=1) / counted.sum(axis=1) / spreads))
        size = cardinality
        if optimise:
            occurs = np.bincount(symbols) > 0
            symbols, size = (np.cumsum(occurs) - 1)[symbols], int(occurs.sum())
        words.append(Column.of_numbers(symbols))
        labels.append(
            pl.lit(pl.Series([f"{symbol}^{size}" for symbol in range(size)], dtype=pl.String).gather(symbols))
        )
    index = Column("string", pl.select(pl.concat_str(labels, separator="_")).to_series())
    return frame_of([index, *words], ["iSax_index", *(f"c{number}" for number in range(nwords))])
