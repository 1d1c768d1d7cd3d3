"""Several models side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from h2olite.explanation.drawing import Size, axes_for, colors, drawn, label_levels, legend
from h2olite.explanation.remote import Models, ask, charts, leaderboard_of
from h2olite.frame import H2OFrame
from h2olite.plot.figures import PlotPath, new_axes
from h2olite.remote import key_of, model_keys

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MODELS_SHOWN = 20


def varimp(models: Models, num_of_features: int | None = 20, cluster: bool = True, use_pandas: bool = True) -> Any:
    """Each column's share of each model's importance: a pandas frame, or else the matrix, its models and its columns.

    `cluster` puts similar models and columns next to each other.
    """
    (chart,) = charts("importances", models, num_of_features=num_of_features, cluster=cluster)
    return _data_frame(chart) if use_pandas else (_matrix(chart), chart["columns"], chart["rows"])


def varimp_heatmap(
    models: Models,
    top_n: int | None = None,
    num_of_features: int | None = 20,
    figsize: Size = (16, 9),
    cluster: bool = True,
    colormap: Any = "RdYlBu_r",
    save_plot_path: PlotPath = None,
) -> Any:
    """Draw `varimp` for the first `top_n` models; of an AutoML project, 20 by default."""
    (chart,) = charts("importances", _first(models, top_n), num_of_features=num_of_features, cluster=cluster)
    return drawn(_heatmap(chart, _matrix(chart), figsize, colormap), save_plot_path)


def model_correlation(models: Models, frame: H2OFrame, cluster_models: bool = True, use_pandas: bool = True) -> Any:
    """The correlation of the models' predictions, or how often classifiers give the same label.

    The result is a pandas frame, or else the matrix and its models.
    """
    (chart,) = charts("correlation", models, frame, cluster=cluster_models)
    return _data_frame(chart) if use_pandas else (_matrix(chart), chart["columns"])


def model_correlation_heatmap(
    models: Models,
    frame: H2OFrame,
    top_n: int | None = None,
    cluster_models: bool = True,
    triangular: bool = True,
    figsize: Size = (13, 13),
    colormap: Any = "RdYlBu_r",
    save_plot_path: PlotPath = None,
) -> Any:
    """Draw `model_correlation` for the first `top_n` models, with linear ones named in red."""
    import numpy as np

    (chart,) = charts("correlation", _first(models, top_n), frame, cluster=cluster_models)
    matrix = _matrix(chart)
    if triangular:
        matrix[np.triu_indices_from(matrix, 1)] = np.nan
    axes = _heatmap(chart, matrix, figsize, colormap)
    for label in (*axes.get_xticklabels(), *axes.get_yticklabels()):
        if label.get_text() in chart["interpretable"]:
            label.set_color("red")
    return drawn(axes, save_plot_path)


def pareto_front(
    frame: Any,
    x_metric: str | None = None,
    y_metric: str | None = None,
    optimum: str = "top left",
    title: str | None = None,
    color_col: str = "algo",
    figsize: Size = (16, 9),
    colormap: Any = "Dark2",
) -> Any:
    """Draw a leaderboard's models on two metrics, and return the rows of those that no other beats on both.

    The metrics default to the time to predict and the first score. `optimum` is the best corner, or "AUTO".
    """
    frame = frame if isinstance(frame, H2OFrame) else H2OFrame(frame)
    x_metric, y_metric = x_metric or "predict_time_per_row_ms", y_metric or frame.names[1]
    front = ask("pareto_front", frame=key_of(frame), x_metric=x_metric, y_metric=y_metric, optimum=optimum)["front"]
    data = frame.as_data_frame()
    axes = new_axes(False, title or "Pareto front", x_metric, y_metric, figsize)
    x, y = data[x_metric].iloc[front], data[y_metric].iloc[front]
    axes.plot(x, y, color="k", marker="o", markersize=13, markerfacecolor="none", label="Pareto front", linewidth=1)
    kinds = list(data.groupby(color_col, dropna=False)) if color_col in data else [("Models", data)]
    for (kind, rows), color in zip(kinds, colors(colormap, len(kinds))):
        axes.scatter(rows[x_metric], rows[y_metric], color=color, label=str(kind), zorder=3)
    axes.grid(alpha=0.3)
    legend(axes)
    return drawn(axes, None, frame[sorted(front), :])


def _first(models: Models, count: int | None) -> list[str]:
    is_project = not isinstance(models, H2OFrame) and leaderboard_of(models) is not None
    return model_keys(models)[: MODELS_SHOWN if count is None and is_project else count]


def _matrix(chart: Any) -> Any:
    import numpy as np

    return np.array(chart["cells"], dtype=float).reshape(len(chart["rows"]), -1)


def _data_frame(chart: Any) -> Any:
    import pandas

    return pandas.DataFrame(_matrix(chart), index=chart["rows"], columns=chart["columns"])


def _heatmap(chart: Any, matrix: Any, figsize: Size, colormap: Any) -> Axes:
    axes = axes_for(chart, figsize)
    axes.figure.colorbar(axes.imshow(matrix, cmap=colormap, aspect="auto"), label=chart["scale"], aspect=40)
    label_levels(axes, chart["columns"])
    axes.set_yticks(range(len(chart["rows"])), chart["rows"], parse_math=False)
    return axes
