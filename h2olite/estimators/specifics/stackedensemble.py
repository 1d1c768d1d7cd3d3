import json
from typing import Any, Self

from h2olite.base import Keyed
from h2olite.estimators.columns import Column, Columns
from h2olite.estimators.estimator_base import H2OEstimator
from h2olite.frame import H2OFrame
from h2olite.remote import key_of


class StackedensembleMethods(H2OEstimator):
    def train(  # type: ignore[override]
        self,
        x: Columns | None = None,
        y: Column | None = None,
        training_frame: H2OFrame | None = None,
        blending_frame: H2OFrame | None = None,
        verbose: bool = False,
        **kwargs: Any,
    ) -> Self:
        """Train the metalearner. The predictors are the base models' own, whatever `x` is."""
        frames = (training_frame, self._parms["training_frame"], blending_frame, self._parms["blending_frame"])
        training_frame = next((frame for frame in frames if frame is not None), None)
        self.start(x, y, training_frame, blending_frame=blending_frame, verbose=verbose, **kwargs)
        self.join()
        return self

    @property
    def base_models(self) -> list[str]:
        """The keys of the base models; once trained, a grid stands here as its models."""
        if self._model_json is None:
            return _keys(self._parms["base_models"])
        return [key["name"] for key in self.actual_params["base_models"]]

    @base_models.setter
    def base_models(self, models: Any) -> None:
        self._parms["base_models"] = self._checked("base_models", models)

    def metalearner(self) -> H2OEstimator:
        """The model that combines the base models' predictions."""
        from h2olite.estimators.lookup import fetch_model  # which imports the estimators

        return fetch_model(self._output["metalearner"]["name"])

    def levelone_frame_id(self) -> Any:
        """The key, under "name", of the frame that the metalearner learned from. Needs `keep_levelone_frame`."""
        return self._optional("levelone_frame_id", "level-one frame")

    def stacking_strategy(self) -> str:
        """Either "cross_validation" or "blending"."""
        return self._output["stacking_strategy"]

    def _adopt_settings(self) -> None:
        super()._adopt_settings()
        settings = json.loads(self.actual_params["metalearner_params"] or "null")
        self._parms |= {"base_models": self.base_models, "metalearner_params": settings}

    def _for_server(self, values: dict[str, Any]) -> dict[str, Any]:
        shaped = super()._for_server(values)
        shaped["base_models"] = _keys(values.get("base_models"))
        shaped.pop("ignored_columns", None)
        if settings := shaped.pop("metalearner_params", None):
            listed = {name: value if isinstance(value, list | tuple) else [value] for name, value in settings.items()}
            shaped["metalearner_params"] = json.dumps(listed, default=lambda number: number.tolist())
        return shaped


def _keys(models: Any) -> list[str]:
    listed = [models] if isinstance(models, str | Keyed) else models or ()
    return [model if isinstance(model, str) else key_of(model) for model in listed]
