"""A grid's models and failures, and how they are shown."""

import ast
import copy
import itertools
import math
from collections.abc import Iterator
from typing import Any, Self

from h2olite.base import Keyed
from h2olite.connection import is_h2olite
from h2olite.display import Part
from h2olite.estimators import H2OEstimator
from h2olite.estimators.lookup import fetch_model, model_from_json
from h2olite.estimators.parameters import server_name
from h2olite.exceptions import H2OValueError
from h2olite.grid.metrics import BY_CATEGORY, EachModel
from h2olite.model.kinds import become
from h2olite.model.report import Report
from h2olite.remote import path_part, rename, request
from h2olite.two_dim_table import H2OTwoDimTable

_MOST_POINTS_SHOWN = 100


class GridResults(Keyed, EachModel, Report):
    model: H2OEstimator | None
    models: list[H2OEstimator]
    hyper_params: dict[str, Any]
    _id: str | None
    _grid_json: Any = None

    def _fetch(self, **order: Any) -> None:
        """Read the grid from the server, and those of its models that are not here yet."""
        in_one_reply = {"with_models": True} if is_h2olite() and not self.models else {}
        self._grid_json = request(f"GET /99/Grids/{path_part(self)}", **order, **in_one_reply)
        known = {model.key: model for model in self.models or map(model_from_json, self._grid_json.pop("models", ()))}
        self.models = [known.get(key) or fetch_model(key) for key in self.model_ids]
        if self.models:
            become(self, BY_CATEGORY.get(self.models[0]._output["model_category"], object))

    @property
    def _description(self) -> Any:
        if self._grid_json is None:
            raise H2OValueError("This grid has not been trained. Call train() first.")
        return self._grid_json

    @property
    def key(self) -> str | None:
        """The grid's key on the server."""
        return self._id

    @property
    def grid_id(self) -> str | None:
        """The grid's key on the server. Assigning to it renames a trained grid."""
        return self._id

    @grid_id.setter
    def grid_id(self, value: str) -> None:
        if self._grid_json is not None:
            rename(self, value)
        self._id = value

    def detach(self) -> None:
        """Forget the key, once the server's grid has been removed."""
        self._id = None

    @property
    def model_ids(self) -> list[str]:
        """The models' keys, in the order of `models`."""
        return [reference["name"] for reference in self._description["model_ids"]]

    @property
    def hyper_names(self) -> list[str]:
        """The names of the parameters searched."""
        return self._description["hyper_names"]

    @property
    def failed_params(self) -> list[Any]:
        """The parameters of each model that could not be built."""
        return self._description["failed_params"]

    @property
    def failed_raw_params(self) -> list[Any]:
        """The hyperparameters, as text, of each model that could not be built."""
        return self._description["failed_raw_params"]

    @property
    def failure_details(self) -> list[str]:
        """Why each failed model failed."""
        return self._description["failure_details"]

    @property
    def failure_stack_traces(self) -> list[str]:
        """The server's own record of each failure."""
        return self._description["failure_stack_traces"]

    def __getitem__(self, item: Any) -> Any:
        return self.models[item]

    def __iter__(self) -> Iterator[H2OEstimator]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)

    def get_grid(self, sort_by: str | None = None, decreasing: bool | None = None) -> Self:
        """This grid with its models ordered by a metric, such as "auc" or "rmse".

        The metric is taken from cross-validation if there was any, else from validation, else from training.
        """
        if sort_by is None and decreasing is None:
            return self
        ordered = copy.copy(self)
        ordered._fetch(sort_by=sort_by, decreasing=decreasing)
        return ordered

    def sorted_metric_table(self, use_pandas: bool = True) -> Any:
        """Each model's hyperparameters, key and the metric by which the grid is ordered."""
        table = self._description["summary_table"]
        return table.as_data_frame() if use_pandas and table is not None else table

    def get_hyperparams_dict(self, id: int | str, display: bool = True) -> dict[str, Any]:
        """The hyperparameters of the model with this position or key. `display` prints their names."""
        return self._hyperparameters(id, self.hyper_names, display)

    def get_hyperparams(self, id: int | str, display: bool = True) -> list[Any]:
        """Like `get_hyperparams_dict`, as a list in the order of `hyper_params`, with one-item lists unwrapped."""
        names = dict.fromkeys([*map(server_name, self.hyper_params), *self.hyper_names])
        values = self._hyperparameters(id, [name for name in names if name in self.hyper_names], display).values()
        return [value[0] if isinstance(value, list) and len(value) == 1 else value for value in values]

    def _hyperparameters(self, id: int | str, names: list[str], display: bool) -> dict[str, Any]:
        if isinstance(id, str) and id not in self.model_ids:
            raise H2OValueError(f"This grid has no model {id!r}. Its `model_ids` lists those that it has.")
        model = self.models[self.model_ids.index(id) if isinstance(id, str) else id]
        if display:
            print(f"Hyperparameters: [{', '.join(names)}]")
        # Cross-validation changes the main model's actual length and time limit.
        which, params = "input" if model.is_cross_validated() else "actual", model.params
        return {name: params[name][which] for name in names}

    def sort_by(self, metric: str, increasing: bool = True) -> H2OTwoDimTable:
        """A table of the models by a method such as "auc" or "auc(valid=True)". `get_grid` supersedes this."""
        try:
            call: Any = ast.parse(metric if metric.endswith(")") else f"{metric}()", mode="eval").body
            method = getattr(self, call.func.id)
            args = [ast.literal_eval(arg) for arg in call.args]
            kwargs = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
        except (AttributeError, SyntaxError, ValueError):
            raise H2OValueError(f'{metric!r} is not a metric of this grid, such as "mse(valid=True)".') from None
        scores = sorted(method(*args, **kwargs).items(), key=lambda item: item[1], reverse=not increasing)
        return H2OTwoDimTable(
            table_header=f"Grid Search Results for {type(self.model).__name__}",
            col_header=["Model Id", f"Hyperparameters: [{', '.join(self.hyper_params)}]", metric.removesuffix("()")],
            cell_values=[[key, self.get_hyperparams(key, display=False), score] for key, score in scores],
        )

    def get_summary(self) -> H2OTwoDimTable:
        """The first row of each model's summary."""
        summaries = {model.key: table for model in self.models if (table := model._output["model_summary"])}
        headings: list[str] = next((table.col_header[1:] for table in summaries.values()), [])
        rows = [[key, *table.cell_values[0][1:]] for key, table in summaries.items()]
        return H2OTwoDimTable(table_header="Grid Summary", col_header=["Model Id", *headings], cell_values=rows)

    def show_summary(self) -> None:
        """Show `get_summary`."""
        self.get_summary().show(rows=-1)

    summary = show_summary

    def _sections(self, verbosity: str) -> list[Part]:
        if self._grid_json is None:
            return [self._planned_points()]
        failed = len(self.failure_details)
        note = f"{failed} more could not be built; `failure_details` says why." if failed else None
        table = self._grid_json["summary_table"]
        return ["This grid has no models." if table is None else table._table(rows=None), note]

    def _planned_points(self) -> H2OTwoDimTable:
        axes = [values if isinstance(values, list) else [values] for values in self.hyper_params.values()]
        points = itertools.islice(itertools.product(*axes), _MOST_POINTS_SHOWN)
        return H2OTwoDimTable(
            table_header=f"Grid Search of Model {type(self.model).__name__}: {math.prod(map(len, axes))} points",
            col_header=["Model", f"Hyperparameters: [{', '.join(self.hyper_params)}]"],
            cell_values=[[number, list(point)] for number, point in enumerate(points, start=1)],
        )
