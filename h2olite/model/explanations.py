"""What a model does with its inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

from h2olite.connection import api, segment
from h2olite.exceptions import H2OValueError
from h2olite.explanation import curves, diagnostics, partial, report, shap
from h2olite.explanation.drawing import Size
from h2olite.explanation.remote import column_names
from h2olite.frame import H2OFrame
from h2olite.job import H2OJob
from h2olite.model.arguments import bar_count, renamed
from h2olite.model.core import ModelCore
from h2olite.plot import charts
from h2olite.plot.figures import PlotPath, decorate_plot_result, finish, new_axes
from h2olite.remote import key_of, request, require_frame
from h2olite.two_dim_table import H2OTwoDimTable


class Explanations(ModelCore):
    explain = report.explain
    explain_row = report.explain_row
    ice_plot = curves.ice_plot
    learning_curve_plot = diagnostics.learning_curve_plot
    pd_plot = curves.pd_plot
    residual_analysis_plot = diagnostics.residual_analysis_plot
    shap_explain_row_plot = shap.shap_explain_row_plot
    shap_summary_plot = shap.shap_summary_plot

    @renamed(data="frame", save_to_file="save_plot_path")
    def partial_plot(
        self,
        frame: H2OFrame,
        cols: Sequence[str] | None = None,
        destination_key: str | None = None,
        nbins: int = 20,
        weight_column: str | int | None = None,
        plot: bool = True,
        plot_stddev: bool = True,
        figsize: Size = (7, 10),
        server: bool = False,
        include_na: bool = False,
        user_splits: Mapping[str | int, Sequence[Any]] | None = None,
        col_pairs_2dpdp: Sequence[Sequence[str]] | None = None,
        save_plot_path: PlotPath = None,
        row_index: int | None = None,
        targets: Sequence[str] | None = None,
    ) -> Any:
        """Tables of the mean prediction as each of `cols`, then each pair in `col_pairs_2dpdp`, is set to each value.

        The values are `nbins` equally spaced ones, or the column's `user_splits`, and missing if `include_na`.
        `row_index` follows one row instead of the mean. With three or more classes, each of the `targets` gets a
        table. The figure stays open: a notebook shows it after the cell, and a script with `pyplot.show()`.
        """
        columns = column_names(frame, cols)
        pairs = [list(pair) for pair in col_pairs_2dpdp or ()]
        if not columns and not pairs:
            raise H2OValueError("Name the columns to vary in `cols`, or pairs of them in `col_pairs_2dpdp`.")
        targets = [targets] if isinstance(targets, str) else [str(target) for target in targets or ()]
        if pairs and len(targets) > 1:
            raise H2OValueError("A pair of columns can be explained for only one of the `targets` at a time.")
        row_index = None if row_index == -1 else row_index
        weights = None if weight_column in (None, -1) else frame.names.index(frame[weight_column].names[0])
        started = request(
            "POST /3/PartialDependence/",
            model_id=self,
            frame_id=key_of(frame),
            cols=columns or None,
            col_pairs_2dpdp=pairs or None,
            destination_key=destination_key,
            nbins=nbins,
            weight_column_index=weights,
            add_missing_na=include_na,
            row_index=-1 if row_index is None else row_index,
            targets=targets or None,
            **_splits(frame, user_splits or {}),
        )
        key = segment(H2OJob(started, "Partial dependence").poll().dest_key)
        tables = api(f"GET /3/PartialDependence/{key}")["partial_dependence_data"]
        if destination_key is None:
            api(f"DELETE /3/DKV/{key}")
        if not plot:
            return decorate_plot_result(tables)
        groups = [[column] for column in columns] + pairs
        axes = partial.draw_panels(tables, groups, frame.types, targets, row_index, plot_stddev, figsize, server)
        return finish(axes, True, save_plot_path, tables)

    def permutation_importance(
        self,
        frame: H2OFrame,
        metric: str = "AUTO",
        n_samples: int = 10000,
        n_repeats: int = 1,
        features: Sequence[str] | None = None,
        seed: int = -1,
        use_pandas: bool = False,
    ) -> Any:
        """How far `metric` moves when each of the `features` is shuffled, in `n_samples` rows (-1 for all).

        With several repeats, the table has a column for each.
        """
        key_of(self)
        samples = -1 if n_samples > require_frame("frame", frame).nrows else n_samples  # H2O's server insists
        arguments = metric, samples, n_repeats, column_names(frame, features), seed
        return _table(H2OFrame._call("PermutationVarImp", self, frame, *arguments), "Variable Importances", use_pandas)

    def permutation_importance_plot(
        self,
        frame: H2OFrame,
        metric: str = "AUTO",
        n_samples: int = 10000,
        n_repeats: int = 1,
        features: Sequence[str] | None = None,
        seed: int = -1,
        num_of_features: int = 10,
        server: bool = False,
        save_plot_path: PlotPath = None,
    ) -> Any:
        """Draw and return `permutation_importance`: as bars, or with several repeats as box plots."""
        table = self.permutation_importance(frame, metric, n_samples, n_repeats, features, seed)
        rows = table.cell_values[: bar_count(num_of_features, 10)]
        title = f"Permutation importance: {self.model_id}"
        if n_repeats == 1:
            axes = charts.ranked_bars(server, title, "Scaled importance", {row[0]: row[2] for row in rows})
        else:
            change = f"Change in {'the metric' if metric.upper() == 'AUTO' else metric}"
            axes = new_axes(server, title, change, "", (8, 1.6 + 0.4 * len(rows)))
            axes.boxplot([row[1:] for row in rows], orientation="horizontal")
            axes.set_yticks(range(1, len(rows) + 1), [row[0] for row in rows], parse_math=False)
            axes.invert_yaxis()
        return finish(axes, server, save_plot_path, table)

    def predicted_vs_actual_by_variable(
        self, frame: H2OFrame, predicted: H2OFrame, variable: str, use_pandas: bool = False
    ) -> Any:
        """The mean of `predicted`'s first column and of the response in each level of `variable`, then in NA."""
        key_of(self)
        arguments = require_frame("frame", frame), variable, require_frame("predicted", predicted)
        result = H2OFrame._call("predicted.vs.actual.by.var", self, *arguments)
        return _table(result, f"Predicted and actual by {variable}", use_pandas)


def _splits(frame: H2OFrame, splits: Mapping[str | int, Sequence[Any]]) -> dict[str, list[Any]]:
    """As the server takes them: one run of numbers, with levels as their positions."""
    if not isinstance(splits, Mapping):
        raise H2OValueError("`user_splits` must be a dict that gives columns their values.")
    names, numbers = column_names(frame, splits), list[Any]()
    for name, values in zip(names, splits.values()):
        if frame.type(name) == "enum":
            positions = {level: position for position, level in enumerate(frame[name].levels()[0])}
            for value in {str(value) for value in values} - positions.keys():
                raise H2OValueError(f"The column {name!r} has no level {value!r}. For missing values, use include_na.")
            values = [positions[str(value)] for value in values]
        numbers.extend(values)
    counts = [len(values) for values in splits.values()]
    return {"user_cols": names, "user_splits": numbers, "num_user_splits": counts} if names else {}


def _table(result: H2OFrame, title: str, use_pandas: bool) -> Any:
    """From a frame of labels and then numbers."""
    names, *rows = result.as_data_frame(use_pandas=False)
    cells = [(label or float("nan"), *(float(cell or "nan") for cell in numbers)) for label, *numbers in rows]
    table = H2OTwoDimTable(
        title, col_header=names, col_types=["string"] + ["double"] * (len(names) - 1), cell_values=cells
    )
    return table.as_data_frame().set_index(names[0]) if use_pandas else table
