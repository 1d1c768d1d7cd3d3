"""Plots of SHAP contributions."""

from typing import Any

from h2olite.explanation.drawing import Size, axes_for, drawn
from h2olite.explanation.remote import Columns, charts, column_names
from h2olite.frame import H2OFrame
from h2olite.plot.figures import PlotPath
from h2olite.remote import frame_key

_LOW, _HIGH, _UNKNOWN = "#1f8fff", "#ff1f5b", "0.6"


def shap_summary_plot(
    model: Any,
    frame: H2OFrame,
    columns: Columns = None,
    top_n_features: int = 20,
    samples: int = 1000,
    colorize_factors: bool = True,
    alpha: float = 1,
    colormap: Any = None,
    figsize: Size = (12, 12),
    jitter: float = 0.35,
    save_plot_path: PlotPath = None,
    background_frame: H2OFrame | None = None,
) -> Any:
    """Draw the contributions of `columns`, or of the `top_n_features`, in up to `samples` rows, coloured by value.

    Crowded points spread by up to `jitter` of a line. Missing values are grey, and so are levels without
    `colorize_factors`. `background_frame` holds the rows to compare with.
    """
    chart = _chart("shap_summary", model, frame, columns, top_n_features, background_frame, samples=samples)
    return drawn(draw_points(chart, figsize, jitter, alpha, colormap, colorize_factors), save_plot_path)


def draw_points(
    chart: Any, figsize: Size, jitter: float, alpha: float, colormap: Any = None, colorize_factors: bool = True
) -> Any:
    import numpy as np
    from matplotlib import colormaps
    from matplotlib.colors import LinearSegmentedColormap

    names = ["feature", "contribution", "offset", "rank", "categorical"]
    feature, contribution, offset, rank, categorical = np.array(chart["points"][names])
    if not colorize_factors:
        rank[categorical == 1] = np.nan
    palette = LinearSegmentedColormap.from_list("shap", [_LOW, _HIGH]) if colormap is None else colormap
    palette = colormaps.get_cmap(palette).with_extremes(bad=_UNKNOWN)
    axes = axes_for(chart, figsize)
    axes.axvline(0, color="0.4", linewidth=1, zorder=0)
    style: dict[str, Any] = {"s": 14, "linewidths": 0, "alpha": alpha, "vmin": 0, "vmax": 1, "plotnonfinite": True}
    points = axes.scatter(contribution, feature + jitter * offset, c=rank, cmap=palette, **style)
    axes.set_yticks(range(len(chart["features"])), chart["features"], parse_math=False)
    axes.set_ylim(len(chart["features"]) - 0.4, -0.6)
    axes.grid(alpha=0.3)
    axes.figure.colorbar(points, label="Value in the column", aspect=40).set_ticks([0, 1], labels=["Low", "High"])
    return axes


def shap_explain_row_plot(
    model: Any,
    frame: H2OFrame,
    row_index: int,
    columns: Columns = None,
    top_n_features: int = 10,
    figsize: Size = (16, 9),
    plot_type: str = "barplot",
    contribution_type: str = "both",
    save_plot_path: PlotPath = None,
    background_frame: H2OFrame | None = None,
) -> Any:
    """Draw one row's largest contributions, "positive", "negative" or "both".

    The `plot_type` "breakdown" lays them end to end, from the bias to the prediction before the inverse link.
    """
    options = {"row_index": row_index, "plot_type": plot_type, "contribution_type": contribution_type}
    chart = _chart("shap_row", model, frame, columns, top_n_features, background_frame, **options)
    labels, starts, lengths = chart["bars"][["label", "start", "contribution"]]
    axes = axes_for(chart, figsize)
    axes.use_sticky_edges = False
    axes.barh(range(len(labels)), lengths, left=starts, color=[_LOW if length < 0 else _HIGH for length in lengths])
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.invert_yaxis()
    if plot_type.lower() == "breakdown":
        axes.axvline(chart["bias"], color="0.4", linestyle=":", label="Bias")
        axes.axvline(chart["prediction"], color="k", linestyle="--", label="Prediction")
        axes.legend()
    else:
        axes.axvline(0, color="0.4", linewidth=1)
    axes.grid(axis="x", alpha=0.3)
    return drawn(axes, save_plot_path)


def _chart(
    what: str, model: Any, frame: H2OFrame, columns: Columns, top: int, background: H2OFrame | None, **options: Any
) -> Any:
    key = None if background is None else frame_key("background_frame", background)
    names = column_names(frame, columns)
    return charts(what, model, frame, columns=names, top_n_features=top, background_frame=key, **options)[0]
