"""Running a search over hyperparameters."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from h2olite.estimators import H2OEstimator
from h2olite.estimators.columns import Column, Columns
from h2olite.estimators.parameters import server_name
from h2olite.exceptions import H2OJobCancelled, H2OTypeError, H2OValueError
from h2olite.explanation.mixins import ParetoFront
from h2olite.files import absolute_path
from h2olite.frame import H2OFrame
from h2olite.grid.results import GridResults
from h2olite.job import H2OJob
from h2olite.model.kinds import declared_class
from h2olite.remote import FilePath, request


class H2OGridSearch(GridResults, ParetoFront):
    """Trains `model`, an estimator or its class, at each combination of the values listed in `hyper_params`.

    `search_criteria={"strategy": "RandomDiscrete"}` samples the combinations instead, and also takes `max_models`,
    `max_runtime_secs`, `seed`, `stopping_rounds`, `stopping_metric` and `stopping_tolerance`.
    Training again under the same `grid_id` adds models to that grid. Each finished model is saved in
    `export_checkpoints_dir`, and all that `resume` needs in `recovery_dir`. `parallelism` is the number of models
    to train at once, and 0 leaves that to the server.

    A trained grid is a sequence of its models, the best first.
    """

    def __init__(
        self,
        model: H2OEstimator | type[H2OEstimator] | None,
        hyper_params: Mapping[str, Any],
        grid_id: str | None = None,
        search_criteria: Mapping[str, Any] | None = None,
        export_checkpoints_dir: FilePath | None = None,
        recovery_dir: FilePath | None = None,
        parallelism: int = 1,
    ) -> None:
        estimator = model() if isinstance(model, type) and issubclass(model, H2OEstimator) else model
        if not isinstance(estimator, H2OEstimator | None):
            raise H2OTypeError(message=f"`model` must be an H2O estimator or its class, not {model!r}.")
        if not isinstance(hyper_params, Mapping) or not isinstance(search_criteria, Mapping | None):
            raise H2OTypeError(message="`hyper_params` and `search_criteria` must be dicts, keyed by name.")
        self.model = estimator
        self.models = []
        self.hyper_params = dict(hyper_params)
        self.search_criteria = dict(search_criteria) if isinstance(search_criteria, Mapping) else None
        self.export_checkpoints_dir = export_checkpoints_dir
        self.recovery_dir = recovery_dir
        self._id = grid_id
        self._parallelism = parallelism
        self._job: H2OJob | None = None

    if TYPE_CHECKING:  # the methods for each kind of model are added at run time

        def __getattr__(self, name: str) -> Any: ...

    @classmethod
    def _from_server(cls, grid_id: str) -> Self:
        grid = cls(None, {}, grid_id)
        grid._fetch()
        grid.export_checkpoints_dir = grid._grid_json.get("export_checkpoints_dir")
        if grid.models:
            grid.model = declared_class(grid.models[0])()
        points = [grid.get_hyperparams_dict(index, display=False) for index in range(len(grid))]
        for name in grid.hyper_names:
            grid.hyper_params[name] = list({repr(point[name]): point[name] for point in points}.values())
        return grid

    @property
    def _estimator(self) -> H2OEstimator:
        if self.model is None:
            raise H2OValueError("This grid has no estimator. Pass one as `model`.")
        return self.model

    def train(
        self,
        x: Columns | None = None,
        y: Column | None = None,
        training_frame: H2OFrame | None = None,
        offset_column: Column | None = None,
        fold_column: Column | None = None,
        weights_column: Column | None = None,
        validation_frame: H2OFrame | None = None,
        **params: Any,
    ) -> Self:
        """Run the search. The arguments are those of an estimator's `train`, and any of its parameters."""
        self.start(x, y, training_frame, offset_column, fold_column, weights_column, validation_frame, **params)
        self.join()
        return self

    def start(
        self,
        x: Columns | None,
        y: Column | None = None,
        training_frame: H2OFrame | None = None,
        offset_column: Column | None = None,
        fold_column: Column | None = None,
        weights_column: Column | None = None,
        validation_frame: H2OFrame | None = None,
        **params: Any,
    ) -> None:
        """Like `train`, but return at once. `join` waits for the models, and `cancel` ends the search early."""
        params |= {"training_frame": training_frame, "validation_frame": validation_frame}
        params |= {"offset_column": offset_column, "fold_column": fold_column, "weights_column": weights_column}
        if isinstance(y, list | tuple) and len(y) == 1:
            y = y[0]
        search: dict[str, Any] = {
            "grid_id": self._id,
            "hyper_parameters": {server_name(name): values for name, values in self.hyper_params.items()},
            "search_criteria": self.search_criteria,
            "parallelism": self._parallelism,
            "export_checkpoints_dir": self.export_checkpoints_dir,
            "recovery_dir": self.recovery_dir,
        }
        search = {name: value for name, own in search.items() if (value := params.pop(name, own)) is not None}
        search |= {name: absolute_path(folder) for name, folder in search.items() if name.endswith("_dir")}
        self._launch("", self._estimator._request_values(x, y, **params) | search)

    def build_model(self, algo_params: Mapping[str, Any]) -> None:
        """Like `train`, with the arguments in a dict."""
        self.train(**algo_params)

    def resume(self, recovery_dir: FilePath | None = None, **kwargs: Any) -> None:
        """Carry on with a search that was cut short. With `detach=True`, return at once as `start` does."""
        detach = kwargs.pop("detach", False)
        folder = recovery_dir and absolute_path(recovery_dir)
        self._launch("/resume", kwargs | {"grid_id": self._id, "recovery_dir": folder})
        if not detach:
            self.join()

    def _launch(self, action: str, values: dict[str, Any]) -> None:
        algo = self._estimator.algo
        self._job = H2OJob(request(f"POST /99/Grid/{algo}{action}", **values), f"{algo} Grid Build")

    @property
    def _running(self) -> H2OJob:
        if self._job is None:
            raise H2OValueError("This grid is not running. Call start() first.")
        return self._job

    def cancel(self) -> None:
        """End the search that `start` began. The models already finished are kept."""
        self._running.cancel()

    def join(self) -> None:
        """Wait for the search that `start` began."""
        job, self._job = self._running, None
        try:
            job.poll()
        except H2OJobCancelled:
            self._collect(job)
            raise
        self._collect(job)
        for warning in self._grid_json.get("warning_details") or ():
            warnings.warn(warning, stacklevel=3)
        failures = "".join(f"\n  {failure}" for failure in self._failures())
        if not self.models:
            raise H2OValueError(f"The grid built no model.{failures}")
        if failures:
            print(f"Some models of the grid could not be built:{failures}")

    def _collect(self, job: H2OJob) -> None:
        self._id, self.models = job.dest_key, []  # an earlier search's keys may name other models by now
        self._fetch()

    def _failures(self) -> list[str]:
        points = (zip(self.hyper_names, values or ()) for values in self.failed_raw_params)
        named = (", ".join(f"{name}={value}" for name, value in point) for point in points)
        return [f"{point}: {cause.strip()}" for point, cause in zip(named, self.failure_details)]
