"""`explain` and `explain_row`: every explanation that applies, in one call."""

import html
import io
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from h2olite.checks import suggest
from h2olite.display import H2ODisplay, in_notebook
from h2olite.exceptions import H2OValueError
from h2olite.explanation import comparison, curves, diagnostics, shap
from h2olite.explanation.drawing import Size
from h2olite.explanation.remote import Columns, Models, ask, column_names, leaderboard_of
from h2olite.frame import H2OFrame
from h2olite.plot.figures import get_matplotlib_pyplot, is_decorated_plot_result
from h2olite.remote import frame_key, model_keys

Names = str | Sequence[str]
Overrides = Mapping[str, Mapping[str, Any]] | None

# H2O spells some keys of `plot_overrides` differently from the explanations that they apply to.
_OVERRIDDEN = {"varimp_plot": "varimp", "shap_summary_plot": "shap_summary", "ice_plot": "ice"}


@dataclass(repr=False)
class Text(H2ODisplay):
    """A heading, or at level 0 a paragraph."""

    content: str
    level: int = 0

    def __repr__(self) -> str:
        return f"\n{'#' * self.level} {self.content}" if self.level else self.content

    def to_html(self, verbosity: str | None = None) -> str:
        tag = f"h{self.level + 1}" if self.level else "p"
        return f"<{tag}>{html.escape(self.content)}</{tag}>"


class H2OExplanation(OrderedDict[str, Any]):
    """Headings, tables and plots, nested by explanation and then by column, model and class."""

    _shown_in_cell: int | None = None

    def _add(self, path: Sequence[str], item: Any, render: bool) -> None:
        branch = self
        for key in path[:-1]:
            branch = branch.setdefault(key, H2OExplanation())
        branch[path[-1]] = item
        if render:
            _show(item)
            self._shown_in_cell = _current_cell()
        if (figure := _figure_of(item)) is not None:
            get_matplotlib_pyplot(False).close(figure)

    def _leaves(self) -> Iterator[Any]:
        for value in self.values():
            yield from value._leaves() if isinstance(value, H2OExplanation) else [value]

    def _ipython_display_(self) -> None:
        if self._shown_in_cell != _current_cell():
            for leaf in self._leaves():
                _show(leaf)


def explain(
    models: Models,
    frame: H2OFrame,
    columns: Columns = None,
    top_n_features: int = 5,
    include_explanations: Names = "ALL",
    exclude_explanations: Names = (),
    plot_overrides: Overrides = None,
    figsize: Size = (16, 9),
    render: bool = True,
    qualitative_colormap: Any = "Dark2",
    sequential_colormap: Any = "RdYlBu_r",
    background_frame: H2OFrame | None = None,
) -> H2OExplanation:
    """Explain one or more models on `frame`, showing each result as it is made if `render`.

    The explanations are leaderboard, confusion_matrix, residual_analysis, learning_curve, varimp, varimp_heatmap,
    model_correlation_heatmap, shap_summary, pdp and ice. The last two are of `columns`, or of the `top_n_features`.
    `plot_overrides` gives more arguments to an explanation's function, as in `{"pdp": {"max_levels": 10}}`.
    """
    from h2olite.model_functions import get_model

    keys = model_keys(models)
    pdp = curves.pd_multi_plot if len(keys) > 1 else curves.pd_plot
    sized, shaded = {"figsize": figsize}, {"figsize": figsize, "colormap": sequential_colormap}
    makers: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {
        "leaderboard": (lambda _, frame: _leaderboard(models, frame), {"frame": frame}),
        "confusion_matrix": (
            lambda key, **options: get_model(key).model_performance(**options).confusion_matrix(),
            {"test_data": frame},
        ),
        "residual_analysis": (diagnostics.residual_analysis_plot, sized | {"frame": frame}),
        "learning_curve": (diagnostics.learning_curve_plot, sized),
        "varimp": (_importances, sized),
        "varimp_heatmap": (comparison.varimp_heatmap, shaded),
        "model_correlation_heatmap": (comparison.model_correlation_heatmap, shaded | {"frame": frame}),
        "shap_summary": (shap.shap_summary_plot, sized | {"frame": frame, "background_frame": background_frame}),
        "pdp": (pdp, sized | {"frame": frame, "colormap": qualitative_colormap}),
        "ice": (curves.ice_plot, shaded | {"frame": frame}),
    }
    sections = _contents(models, frame, None, columns, top_n_features, include_explanations, exclude_explanations)
    return _report(models, sections, makers, plot_overrides or {}, render)


def explain_row(
    models: Models,
    frame: H2OFrame,
    row_index: int,
    columns: Columns = None,
    top_n_features: int = 5,
    include_explanations: Names = "ALL",
    exclude_explanations: Names = (),
    plot_overrides: Overrides = None,
    qualitative_colormap: Any = "Dark2",
    figsize: Size = (16, 9),
    render: bool = True,
    background_frame: H2OFrame | None = None,
) -> H2OExplanation:
    """Like `explain`, for the prediction in one row. The explanations are leaderboard, shap_explain_row and ice."""
    from h2olite.model_functions import get_model

    def leaderboard(_: Models, frame: H2OFrame) -> H2OFrame:
        board, row = _leaderboard(models, frame), frame[row_index, :]
        first, *others = (get_model(key).predict(row) for key in model_keys(board))
        return board.cbind(first.rbind(others) if others else first)

    ice = curves.pd_multi_plot if len(model_keys(models)) > 1 else curves.pd_plot
    common = {"frame": frame, "row_index": row_index, "figsize": figsize}
    makers: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {
        "leaderboard": (leaderboard, {"frame": frame}),
        "shap_explain_row": (shap.shap_explain_row_plot, common | {"background_frame": background_frame}),
        "ice": (ice, common | {"colormap": qualitative_colormap}),
    }
    sections = _contents(models, frame, row_index, columns, top_n_features, include_explanations, exclude_explanations)
    return _report(models, sections, makers, plot_overrides or {}, render)


def _contents(
    models: Models, frame: H2OFrame, row: int | None, columns: Columns, top: int, include: Names, exclude: Names
) -> list[Any]:
    return ask(
        "contents",
        models=model_keys(models),
        is_ranked=leaderboard_of(models) is not None,
        frame=frame_key("frame", frame),
        row_index=row,
        columns=column_names(frame, columns),
        top_n_features=top,
        include_explanations=include,
        exclude_explanations=exclude,
    )["sections"]


def _report(
    models: Models, sections: list[Any], makers: Mapping[str, Any], overrides: Mapping[str, Any], render: bool
) -> H2OExplanation:
    overrides = {_OVERRIDDEN.get(name, name): options for name, options in overrides.items()}
    for name in overrides.keys() - makers.keys():
        raise H2OValueError(f"`plot_overrides` names no explanation with {name!r}. {suggest(name, makers)}")
    report = H2OExplanation()
    for section in sections:
        name = section["name"]
        make, options = makers[name]
        report._add([name, "header"], Text(section["heading"], 1), render)
        report._add([name, "description"], Text(section["description"]), render)
        for step in section["steps"]:
            place = {key: step[key] for key in ("column", "target") if step[key] is not None}
            item = make(step["model"] or models, **options | place | dict(overrides.get(name, {})))
            if name == "confusion_matrix":
                report._add([name, "subexplanations", step["model"], "header"], Text(step["model"], 2), render)
            report._add(_path(name, step, "row_index" in options), item, render)
    return report


def _path(name: str, step: Mapping[str, Any], is_of_row: bool) -> list[str]:
    """Where H2O keeps this result."""
    if name == "leaderboard":
        return [name, "data"]
    if name == "confusion_matrix":
        return [name, "subexplanations", step["model"], "plots", step["model"]]
    model = None if name == "pdp" or (name == "ice" and is_of_row) else step["model"]
    return [name, "plots", *(key for key in (step["column"], model, step["target"]) if key is not None)]


def _leaderboard(models: Models, frame: H2OFrame) -> H2OFrame:
    """A project's own ranking, or else the scores on `frame`."""
    from h2olite.scoring import make_leaderboard

    board = leaderboard_of(models)
    return (make_leaderboard(models, frame) if board is None else board).head(comparison.MODELS_SHOWN)


def _importances(key: str, figsize: Size, **options: Any) -> Any:
    from h2olite.model_functions import get_model

    get_matplotlib_pyplot(False)  # once pyplot is loaded, `server` only keeps the figure from being shown
    plot = get_model(key).varimp_plot(server=True, **options)
    plot.figure().set_size_inches(figsize)
    return plot


def _current_cell() -> int:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return -1 if shell is None else shell.execution_count


def _figure_of(item: Any) -> Any:
    return item.figure() if is_decorated_plot_result(item) else item if hasattr(type(item), "savefig") else None


def _show(item: Any) -> None:
    figure = _figure_of(item)
    if in_notebook():
        from IPython.display import Image, display

        if figure:  # as a picture, so that it appears whichever backend Matplotlib is using
            figure.savefig(picture := io.BytesIO(), format="png")
        display(Image(picture.getvalue()) if figure else item)
    elif not figure:
        print(item)
    elif figure.canvas.required_interactive_framework:
        get_matplotlib_pyplot(False).show()
