from collections.abc import Mapping
from typing import Any

from h2olite.estimators.estimator_base import H2OEstimator
from h2olite.exceptions import H2OValueError
from h2olite.frame import H2OFrame
from h2olite.model import ModelBase
from h2olite.remote import frame_at, request
from h2olite.two_dim_table import H2OTwoDimTable

_WITH_CONSTRAINTS = "Train it with linear_constraints."


class GlmMethods(H2OEstimator):
    def _for_server(self, values: dict[str, Any]) -> dict[str, Any]:
        shaped = super()._for_server(values)
        if isinstance(bounds := shaped.get("beta_constraints"), Mapping):
            shaped["beta_constraints"] = _bounds_frame(bounds)
        if "interaction_pairs" in shaped:
            shaped["interaction_pairs"] = [{"a": a, "b": b} for a, b in shaped["interaction_pairs"]]
        return shaped

    @staticmethod
    def getAlphaBest(model: ModelBase) -> float:
        """The `alpha` of the chosen fit."""
        return model._output["alpha_best"]

    @staticmethod
    def getLambdaBest(model: ModelBase) -> float:
        """The `lambda` of the chosen fit."""
        return model._output["lambda_best"]

    @staticmethod
    def getLambdaMax(model: ModelBase) -> float:
        """The `lambda` at which the search began."""
        return _searched(model, "lambda_max")

    @staticmethod
    def getLambdaMin(model: ModelBase) -> float:
        """The `lambda` at which the search would end."""
        return _searched(model, "lambda_min")

    @staticmethod
    def getGLMRegularizationPath(model: ModelBase) -> dict[str, Any]:
        """Each `lambda` and `alpha` that was fitted, with the deviance explained and the coefficients by name."""
        answer = request("GET /3/GetGLMRegPath", model=model)
        names = answer["coefficient_names"]
        path = {
            key: answer[key] for key in ("lambdas", "alphas", "explained_deviance_train", "explained_deviance_valid")
        }
        for key in ("coefficients", "z_values", "p_values", "std_errs", "coefficients_std"):
            path[key] = answer.get(key) and [dict(zip(names, fit)) for fit in answer[key]]
        if path["coefficients_std"] is None:
            del path["coefficients_std"]
        return path | {"names": names}

    @staticmethod
    def makeGLMModel(model: ModelBase, coefs: Mapping[str, float], threshold: float = 0.5) -> H2OEstimator:
        """A copy of `model` that predicts with `coefs`, labelling rows positive from `threshold`."""
        return _made("MakeGLMModel", model=model, names=list(coefs), beta=list(coefs.values()), threshold=threshold)

    @staticmethod
    def getConstraintsInfo(model: ModelBase) -> H2OTwoDimTable:
        """Each linear constraint, and whether the coefficients meet it."""
        return model._required("linear_constraints_table", "constraints", _WITH_CONSTRAINTS)

    @staticmethod
    def allConstraintsPassed(model: ModelBase) -> bool:
        """Whether the coefficients meet every linear constraint."""
        GlmMethods.getConstraintsInfo(model)
        return model._output["all_constraints_satisfied"]

    def get_regression_influence_diagnostics(self) -> H2OFrame:
        """How much leaving out each row would change each coefficient."""
        advice = 'Train it with influence="dfbetas".'
        return frame_at(self._required("regression_influence_diagnostics", "influence diagnostics", advice))

    def make_unrestricted_glm_model(self, dest: str | None = None) -> H2OEstimator:
        """A copy whose predictions include the effects of the control variables and the offset."""
        self._require_restrictions()
        return _made("MakeUnrestrictedGLMModel", model=self, dest=dest)

    def make_derived_glm_model(
        self,
        dest: str | None = None,
        remove_control_variables_effects: bool = False,
        remove_offset_effects: bool = False,
    ) -> H2OEstimator:
        """A copy whose predictions leave out only the chosen effects."""
        self._require_restrictions()
        return _made(
            "MakeDerivedGLMModel",
            model=self,
            dest=dest,
            remove_control_variables_effects=remove_control_variables_effects,
            remove_offset_effects=remove_offset_effects,
        )

    def _require_restrictions(self) -> None:
        if not any(map(self.actual_params.get, ("control_variables", "remove_offset_effects"))):
            raise H2OValueError("This needs a model trained with control_variables or remove_offset_effects.")


def _searched(model: ModelBase, field: str) -> float:
    if (value := model._output[field]) < 0:
        raise H2OValueError(f"This model has no {field}. Train it with lambda_search=True.")
    return value


def _made(endpoint: str, **values: Any) -> H2OEstimator:
    from h2olite.estimators.lookup import model_from_json  # which needs the class built on this one

    return model_from_json(request(f"POST /3/{endpoint}", **values))


def _bounds_frame(bounds: Mapping[str, Mapping[str, float]]) -> H2OFrame:
    columns: dict[str, list[Any]] = {"names": list(bounds)}
    for side in ("lower_bound", "upper_bound"):
        columns[f"{side}s"] = [limits.get(side) for limits in bounds.values()]
    return H2OFrame(columns, column_types=["string", "numeric", "numeric"])
