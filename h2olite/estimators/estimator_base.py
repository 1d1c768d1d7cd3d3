"""Training: from an estimator's parameters to a model on the server."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, Self

from h2olite.estimators.columns import Column, Columns, name_columns
from h2olite.estimators.parameters import Parameters, server_name
from h2olite.exceptions import H2OUnsupportedError, H2OValueError
from h2olite.files import absolute_path
from h2olite.frame import H2OFrame
from h2olite.job import H2OJob
from h2olite.model.kinds import become
from h2olite.model.model_base import ModelBase
from h2olite.model.models import BY_CATEGORY
from h2olite.model.segment_models import H2OSegmentModels
from h2olite.remote import model_json, request, require_frame

_TYPES = {"Binomial": "classifier", "Multinomial": "classifier", "Ordinal": "classifier", "Regression": "regressor"}
_PATHS = ("export_checkpoints_dir", "path")


class H2OEstimator(Parameters):
    """An algorithm with its parameters. After `train` it is also the trained model."""

    supervised_learning: bool
    _rest_version: ClassVar[int] = 3
    _job: H2OJob | None = None
    _verbose = False

    def train(
        self,
        x: Columns | None = None,
        y: Column | None = None,
        training_frame: H2OFrame | None = None,
        offset_column: Column | None = None,
        fold_column: Column | None = None,
        weights_column: Column | None = None,
        validation_frame: H2OFrame | None = None,
        max_runtime_secs: float | None = None,
        ignored_columns: Columns | None = None,
        model_id: str | None = None,
        verbose: bool = False,
    ) -> Self:
        """Train a model that predicts column `y` from columns `x`, which default to all the others.

        Columns are names or positions. The other arguments replace, for this call, the parameters of the same names.
        `verbose` prints the scoring history.
        """
        self.start(
            x,
            y,
            training_frame,
            offset_column,
            fold_column,
            weights_column,
            validation_frame,
            max_runtime_secs=max_runtime_secs,
            ignored_columns=ignored_columns,
            model_id=model_id,
            verbose=verbose,
        )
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
        """Like `train`, but return at once. `join` waits for the model."""
        if x is not None and (params.get("ignored_columns") is not None or "ignored_columns" in self._changed()):
            raise H2OValueError("Give either `x` or `ignored_columns`, not both.")
        self._verbose = params.pop("verbose", False)
        values = self._request_values(
            x,
            y,
            training_frame=training_frame,
            offset_column=offset_column,
            fold_column=fold_column,
            weights_column=weights_column,
            validation_frame=validation_frame,
            **params,
        )
        answer = request(f"POST /{self._rest_version}/ModelBuilders/{self.algo}", **values)
        self._job = H2OJob(answer, f"{self.algo} Model Build")
        for message in answer.get("messages") or ():
            if message["message_type"] == "WARN":
                warnings.warn(message["message"], RuntimeWarning, stacklevel=3)

    def join(self) -> None:
        """Wait for the training that `start` began."""
        job, self._job = self._job, None
        if job is None:
            raise H2OValueError("No training is running. Call start() first.")
        job.poll()
        self._load(model_json(job.dest_key))
        if self._verbose:
            print(self._output.get("scoring_history") or "This model has no scoring history.")

    def fit(self, X: H2OFrame, y: H2OFrame | None = None, **params: Any) -> Self:
        """Train in scikit-learn's manner, on a frame of predictors and a frame holding the response."""
        names = require_frame("X", X).names
        if y is None:
            return self.train(names, None, X, **params)
        return self.train(names, len(names), X.cbind(require_frame("y", y)), **params)

    def train_segments(
        self,
        x: Columns | None = None,
        y: Column | None = None,
        training_frame: H2OFrame | None = None,
        offset_column: Column | None = None,
        fold_column: Column | None = None,
        weights_column: Column | None = None,
        validation_frame: H2OFrame | None = None,
        max_runtime_secs: float | None = None,
        ignored_columns: Columns | None = None,
        segments: list[str] | H2OFrame | None = None,
        segment_models_id: str | None = None,
        parallelism: int = 1,
        verbose: bool = False,
    ) -> H2OSegmentModels:
        """Like `train`, with a model for each segment: the rows that agree in the columns `segments`.

        A frame of `segments` lists the ones to train. A segment that fails is recorded, and the others go on.
        A `parallelism` above 1 caps the models in training at once. `verbose` prints the segments' statuses.
        """
        if segments is None:
            raise H2OValueError("Give `segments`: a list of columns, or a frame of their values.")
        values = self._request_values(
            x,
            y,
            training_frame=training_frame,
            offset_column=offset_column,
            fold_column=fold_column,
            weights_column=weights_column,
            validation_frame=validation_frame,
            max_runtime_secs=max_runtime_secs,
            ignored_columns=ignored_columns,
        )
        values |= {"segments" if isinstance(segments, H2OFrame) else "segment_columns": segments}
        values |= {"segment_models_id": segment_models_id, "parallelism": parallelism}
        answer = request(f"POST /{self._rest_version}/SegmentModelsBuilders/{self.algo}", **values)
        models = H2OSegmentModels(H2OJob(answer, f"{self.algo} Segment Models Build").poll().dest_key)
        if verbose:
            print(models.as_frame())
        return models

    def _request_values(self, x: Columns | None, y: Column | None, **overrides: Any) -> dict[str, Any]:
        """What to send to train on `x` and `y`. Defaults are left to the server."""
        given = {name: value for name, value in overrides.items() if value is not None}
        by_position = {
            name: given.pop(name)
            for name in list(given)
            if name == "ignored_columns" or (name.endswith("_column") and isinstance(given[name], Integral))
        }
        values = self._changed() | self._checked_all(given) | by_position
        if "training_frame" in self._declared:
            names = _training_frame(values).names
            if self._needs_response(values):
                values["response_column"] = _response(y, values, names)
            name_columns(values, x, names)
        return self._for_server(values)

    def _needs_response(self, values: dict[str, Any]) -> bool:
        return self.supervised_learning

    def _for_server(self, values: dict[str, Any]) -> dict[str, Any]:
        """`values` under the server's names and in its shapes."""
        shaped = {server_name(name): value for name, value in values.items()}
        for name in shaped.keys() & _PATHS:
            shaped[name] = absolute_path(shaped[name])
        if "monotone_constraints" in shaped:
            constraints = shaped["monotone_constraints"].items()
            shaped["monotone_constraints"] = [{"key": column, "value": sign} for column, sign in constraints]
        return shaped

    def _load(self, model_json: Any) -> None:
        super()._load(model_json)
        category = self._output["model_category"]
        self._estimator_type = _TYPES.get(category, "unsupervised")
        become(self, BY_CATEGORY.get(category, ModelBase))


class UnsupportedEstimator(H2OEstimator):
    """One of H2O's estimators that h2olite lacks. It can be imported, so that a script's other parts still run."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        from h2olite.estimators.lookup import estimator_classes

        names = ", ".join(sorted(cls.__name__ for cls in estimator_classes().values() if cls._declared))
        raise H2OUnsupportedError(f"{type(self).__name__} is unsupported in h2olite, which has: {names}.")


def _training_frame(values: dict[str, Any]) -> H2OFrame:
    if (frame := values.get("training_frame")) is None:
        raise H2OValueError("Training needs a `training_frame`.")
    return H2OFrame._validate(frame, "training_frame")


def _response(y: Column | None, values: dict[str, Any], names: list[str]) -> Column:
    response = values.get("response_column") if y is None else y
    if response is None and "response" not in names:
        raise H2OValueError("Name the column to predict with `y`.")
    return "response" if response is None else response
