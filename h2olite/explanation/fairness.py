"""How a model treats protected groups: the combinations of the levels of some categorical columns."""

from collections.abc import Sequence
from typing import Any

from h2olite.explanation import curves, shap
from h2olite.explanation.drawing import Size, axes_for, colors, drawn, groups, label_levels, legend
from h2olite.explanation.remote import Models, charts
from h2olite.explanation.report import H2OExplanation, Text
from h2olite.expr import Expr
from h2olite.frame import H2OFrame
from h2olite.plot.figures import PlotPath
from h2olite.remote import frame_key

Levels = Sequence[str] | None
_PALETTE = "tab20"
_USUAL_METRICS = ("auc", "aucpr", "f1", "p.value", "selectedRatio", "total")


class Fairness:
    """Methods of every model."""

    def fairness_metrics(
        self: Any, frame: H2OFrame, protected_columns: Sequence[str], reference: Levels, favorable_class: str
    ) -> dict[str, H2OFrame]:
        """An "overview" with a row for each group, and each group's scores by threshold, for a model with two classes.

        `reference` has a level for each protected column; None means the largest group. The "AIR_" columns are ratios
        to that group, and "p.value" tests whether both are given the `favorable_class` equally often.
        """
        frame_key("frame", frame)
        reply = Expr("fairnessMetrics", self, frame, protected_columns, reference, favorable_class).run()
        frames = (H2OFrame._from_key(each["key"]["name"], temporary=True) for each in reply["frames"])
        return dict(zip(reply["map_keys"]["string"], frames))

    def fair_roc_plot(
        self: Any,
        frame: H2OFrame,
        protected_columns: Sequence[str],
        reference: Levels,
        favorable_class: str,
        figsize: Size = (16, 9),
        save_plot_path: PlotPath = None,
    ) -> Any:
        """A figure with each group's ROC curve. See `fairness_metrics`."""
        (chart,) = _charts("fair_roc", self, frame, protected_columns, reference, favorable_class)
        return _draw_curves(chart, figsize, save_plot_path)

    def fair_pr_plot(
        self: Any,
        frame: H2OFrame,
        protected_columns: Sequence[str],
        reference: Levels,
        favorable_class: str,
        figsize: Size = (16, 9),
        save_plot_path: PlotPath = None,
    ) -> Any:
        """A figure with each group's precision-recall curve. See `fairness_metrics`."""
        (chart,) = _charts("fair_pr", self, frame, protected_columns, reference, favorable_class)
        return _draw_curves(chart, figsize, save_plot_path)

    def fair_pd_plot(
        self: Any,
        frame: H2OFrame,
        column: str,
        protected_columns: Sequence[str],
        figsize: Size = (16, 9),
        autoscale: bool = True,
        save_plot_path: PlotPath = None,
    ) -> Any:
        """A figure of each group's partial dependence on `column`. With `autoscale`, a long tail gets a log axis."""
        (chart,) = charts("fair_dependence", self, frame, column=column, protected_columns=protected_columns)
        axes = curves.draw_curves(chart, figsize, _PALETTE, show_rug=True)
        if autoscale and chart["has_long_tail"]:
            axes.set(xscale="symlog", xlim=(chart["curves"]["x"][0], None))
        legend(axes, **curves.BESIDE)
        return drawn(axes, save_plot_path).figure()

    def fair_shap_plot(
        self: Any,
        frame: H2OFrame,
        column: str,
        protected_columns: Sequence[str],
        autoscale: bool = True,
        figsize: Size = (16, 9),
        jitter: float = 0.35,
        alpha: float = 1,
        save_plot_path_prefix: str | None = None,
        background_frame: H2OFrame | None = None,
    ) -> H2OExplanation:
        """A figure, under the name `column`, of that column's SHAP contributions in each group.

        Colours follow the ranks of the values, so `autoscale` has no meaning. See `shap_summary_plot`.
        """
        background = None if background_frame is None else frame_key("background_frame", background_frame)
        values = {"column": column, "protected_columns": protected_columns, "background_frame": background}
        (chart,) = charts("fair_shap", self, frame, **values)
        path = save_plot_path_prefix and f"{save_plot_path_prefix}_{curves.safe_name(column)}.png"
        return H2OExplanation({column: drawn(shap.draw_points(chart, figsize, jitter, alpha), path).figure()})

    def inspect_model_fairness(
        self: Any,
        frame: H2OFrame,
        protected_columns: Sequence[str],
        reference: Levels,
        favorable_class: str,
        metrics: Sequence[str] = _USUAL_METRICS,
        figsize: Size = (16, 9),
        render: bool = True,
        background_frame: H2OFrame | None = None,
    ) -> H2OExplanation:
        """These `metrics` of `fairness_metrics`, and every fairness plot, each shown as it is made if `render`."""
        subject = frame, protected_columns, reference, favorable_class
        bars = {chart["y_label"]: chart for chart in _charts("fair_bars", self, *subject, metrics=metrics)}
        overview = self.fairness_metrics(*subject)["overview"]
        report = H2OExplanation()

        def add(section: str, heading: str, **parts: Any) -> None:
            report._add([section, "header"], Text(heading, 1), render)
            for name, part in parts.items():
                report._add([section, name], part, render)

        add("overview", f"Groups under {self.model_id}", data=overview[[*protected_columns, *bars]])
        for name, chart in bars.items():
            report._add(["overview", "plots", name], _draw_bars(chart, figsize), render)
        add("ROC", "ROC", plot=self.fair_roc_plot(*subject, figsize))
        add("PR", "Precision and recall", plot=self.fair_pr_plot(*subject, figsize))
        add(
            "permutation_importance", "Permutation importance", data=(importances := self.permutation_importance(frame))
        )
        add("pdp", "Partial dependence by group")
        for column in importances["Variable"]:
            report._add(["pdp", "plots", column], self.fair_pd_plot(frame, column, protected_columns, figsize), render)
        if self.algo in ("gbm", "drf", "xgboost"):
            add("shap", "SHAP contributions by group")
            for column in importances["Variable"]:
                plots = self.fair_shap_plot(
                    frame, column, protected_columns, figsize=figsize, background_frame=background_frame
                )
                report._add(["shap", "plots", column, column], plots[column], render)
        return report


def disparate_analysis(
    models: Models,
    frame: H2OFrame,
    protected_columns: Sequence[str],
    reference: Levels,
    favorable_class: str,
    air_metric: str = "selectedRatio",
    alpha: float = 0.05,
) -> H2OFrame:
    """A leaderboard on `frame`, with how far each model's groups differ from the reference in `air_metric`.

    The "significant_" columns cover the groups whose p-value is below `alpha`. See `fairness_metrics`.
    """
    from h2olite.scoring import make_leaderboard

    arguments = frame, protected_columns, reference, favorable_class, air_metric, alpha
    return H2OFrame._call("disparate.analysis", make_leaderboard(models, frame), *arguments)._evaluated()


def _charts(
    what: str, model: Any, frame: H2OFrame, protected: Sequence[str], reference: Levels, favorable: str, **values: Any
) -> list[Any]:
    return charts(
        what, model, frame, protected_columns=protected, reference=reference, favorable_class=favorable, **values
    )


def _draw_curves(chart: Any, figsize: Size, path: PlotPath) -> Any:
    axes, lines = axes_for(chart, figsize), list(groups(chart["curves"], "curve"))
    for (name, line), color in zip(lines, colors(_PALETTE, len(lines))):
        axes.plot(line["x"], line["y"], label=name, color=color)
    axes.plot(*chart["chance"][["x", "y"]], color="0.5", linestyle="--")
    axes.grid(alpha=0.3)
    legend(axes, **curves.BESIDE)
    return drawn(axes, path).figure()


def _draw_bars(chart: Any, figsize: Size) -> Any:
    axes, (names, values, is_reference) = axes_for(chart, figsize), chart["bars"][["group", "value", "is_reference"]]
    axes.bar(range(len(names)), values, color=["C1" if flag else "C0" for flag in is_reference])
    for guide in chart["guides"]:
        axes.axhline(guide, color="0.3", linestyle="--", linewidth=1)
    label_levels(axes, names)
    return drawn(axes, None).figure()
