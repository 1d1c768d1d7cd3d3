"""Charts of SHAP contributions."""

from collections.abc import Container, Mapping, Sequence

import numpy as np

from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.explain.chart import Chart, row_at, sample_rows, stacked, table
from h2olite_backend.explain.subjects import check_explainable, columns_by_term
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.frames.groups import Rows
from h2olite_backend.models.model import Model
from h2olite_backend.models.scoring import predict

_DENSITY_BINS = 40
_ROWS_PER_GROUP = 500
_EVERY_CONTRIBUTION = {
    "predict_contributions_output_format": "Compact",
    **dict.fromkeys(("top_n", "bottom_n"), 0),
    **dict.fromkeys(("compare_abs", "output_space", "output_per_reference"), False),
}


def summary(
    model: Model, frame: Frame, columns: Sequence[str], top: int, samples: int, background: Frame | None, threads: int
) -> Chart:
    """A point for each row and column. `offset` spreads points where they crowd; `rank` places the row's value."""
    if samples < 1:
        raise InvalidInput(f"The sample must have at least one row; got {samples}.")
    rows = sample_rows(frame, samples)
    parts, _ = _contributions(model, rows, background, threads)
    _check_predictors(columns, parts)
    names = _chosen({name: np.abs(values).mean() for name, values in parts.items()}, columns, top)
    lines = {
        name: (parts[name], _ranks(rows[name]), rows[name].kind) if name in rows else (parts[name], np.nan, None)
        for name in names
    }
    return _swarms(f"SHAP summary: {model.key}", lines)


def of_groups(
    model: Model, frame: Frame, groups: Mapping[str, Rows], column: str, background: Frame | None, threads: int
) -> Chart:
    """Like `summary`, with a line for each group's contributions of one column."""
    ranks, random, lines = _ranks(frame[column]), np.random.default_rng(0), {}
    for name, members in groups.items():
        rows = random.permutation(members)[:_ROWS_PER_GROUP]
        parts, _ = _contributions(model, frame.take(rows), background, threads)
        _check_predictors([column], parts)
        lines[name] = parts[column], ranks[rows], frame[column].kind
    return _swarms(f"SHAP contributions of {column} by group: {model.key}", lines)


def _swarms(title: str, lines: Mapping[str, tuple[Floats, Floats | float, str | None]]) -> Chart:
    """Each line has contributions, the ranks of their values, and the kind of their column."""
    random = np.random.default_rng(0)
    points = [
        {
            "feature": position,
            "contribution": contributions,
            "offset": _crowding(contributions) * random.uniform(-1, 1, len(contributions)),
            "rank": ranks,
            "categorical": int(kind == "enum"),
        }
        for position, (contributions, ranks, kind) in enumerate(lines.values())
    ]
    return Chart(title, "SHAP contribution", "", {"features": list(lines), "points": stacked(points, *points[0])})


def one_row(
    model: Model,
    frame: Frame,
    row: int,
    columns: Sequence[str],
    top: int,
    breakdown: bool,
    sign: str,
    background: Frame | None,
    threads: int,
) -> Chart:
    """Bars from zero, or for a `breakdown` end to end from the bias to the prediction."""
    rows = frame.take(row_at(frame, row))
    by_row, bias = _contributions(model, rows, background, threads)
    parts = {name: float(values[0]) for name, values in by_row.items()}
    wanted = {"positive": 1, "negative": -1}.get(sign, 0)
    sizes = {name: abs(part) for name, part in parts.items() if part * wanted >= 0}
    _check_predictors(columns, parts)
    names = [name for name in _chosen(sizes, columns, top) if name in sizes]
    bars = {f"{name} = {_cell(rows, name)}": parts[name] for name in names}
    total = bias[0] + sum(parts.values())
    if breakdown and len(names) < len(parts):
        bars["All other columns"] = total - bias[0] - sum(bars.values())
    lengths = np.array(list(bars.values()))
    starts = bias[0] + lengths.cumsum() - lengths if breakdown else np.zeros(len(bars))
    shown = {"bars": table(label=list(bars), start=starts, contribution=lengths), "bias": bias[0], "prediction": total}
    title = f"SHAP explanation of one row: {model.key}\nFrom a bias of {bias[0]:.4g} to a raw prediction of {total:.4g}"
    return Chart(title, "Raw prediction" if breakdown else "SHAP contribution", "", shown)


def _contributions(
    model: Model, frame: Frame, background: Frame | None, threads: int
) -> tuple[dict[str, Floats], Floats]:
    """By predictor, and the bias."""
    check_explainable(model, frame)
    options = _EVERY_CONTRIBUTION | {"background_frame": background}
    result = predict(model, frame, threads, "predict_contributions", options)
    sources, parts = columns_by_term(model), dict[str, Floats]()
    for term, column in list(result.items())[:-1]:
        name = sources.get(term, term)
        parts[name] = parts.get(name, 0.0) + column.numbers()
    return parts, result.columns[-1].numbers()


def _check_predictors(columns: Sequence[str], predictors: Container[str]) -> None:
    if unknown := [name for name in columns if name not in predictors]:
        raise InvalidInput(f"The column {unknown[0]!r} is not a predictor of this model.")


def _chosen(sizes: dict[str, float], columns: Sequence[str], top: int) -> list[str]:
    """`columns`, or else the `top` largest, by falling size; a negative `top` means all."""
    if not columns and top == 0:
        raise InvalidInput("top_n_features must be positive, or -1 for all.")
    ranked = sorted(columns or sizes, key=lambda name: -sizes.get(name, 0))
    return ranked if columns or top < 0 else ranked[:top]


def _crowding(values: Floats) -> Floats:
    """From 0 to 1: how many other values lie near each one."""
    span = np.ptp(values) or 1.0
    bins = np.nan_to_num((values - values.min()) / span * _DENSITY_BINS).astype(int)
    counts = np.convolve(np.bincount(bins), [1, 2, 1])[1:-1]
    return np.sqrt(counts[bins] / counts.max())


def _ranks(column: Column) -> Floats:
    """From 0 for the least value to 1 for the greatest."""
    ranks = column.values.rank().to_numpy().astype(np.float64)
    if np.isnan(ranks).all():
        return ranks
    low, high = np.nanmin(ranks), np.nanmax(ranks)
    return (ranks - low) / (high - low) if high > low else ranks * 0 + 0.5


def _cell(row: Frame, name: str) -> str:
    if name not in row or (value := (column := row[name]).values[0]) is None:
        return "NA"
    if column.kind == "time":
        return str(np.datetime_as_string(np.datetime64(value, "ms"), "auto"))
    return column.levels[value] if column.kind == "enum" else f"{value:.6g}" if isinstance(value, float) else str(value)
