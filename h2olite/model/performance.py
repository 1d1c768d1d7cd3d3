"""A model's metrics: on new data, and those recorded in training."""

from collections.abc import Callable
from typing import Any

from h2olite.exceptions import H2OUnsupportedError
from h2olite.frame import H2OFrame
from h2olite.model.arguments import one_of
from h2olite.model.core import ModelCore
from h2olite.model.metrics import metrics_from_json
from h2olite.remote import path_part, request, require_frame

AUC_TYPES = ("AUTO", "NONE", "MACRO_OVR", "WEIGHTED_OVR", "MACRO_OVO", "WEIGHTED_OVO")


class Performance(ModelCore):
    """Methods that take `train`, `valid` and `xval` report on the training data by default.

    With one flag set they return one value, and with several a dict keyed by the flags' names.
    A value is None if the model was not scored on that data.
    """

    def _recorded(self, read: Callable[[Any], Any], train: bool, valid: bool, xval: bool | None) -> Any:
        asked = (
            ("train", "training_metrics", train or not (valid or xval)),
            ("valid", "validation_metrics", valid),
            ("xval", "cross_validation_metrics", xval),
        )
        metrics = {name: self._output.get(field) for name, field, wanted in asked if wanted}
        values = {name: None if found is None else read(found) for name, found in metrics.items()}
        return values if len(values) > 1 else values.popitem()[1]

    def model_performance(
        self,
        test_data: H2OFrame | None = None,
        train: bool = False,
        valid: bool = False,
        xval: bool = False,
        auc_type: str | None = "none",
        auuc_type: str | None = None,
        custom_auuc_thresholds: list[float] | None = None,
    ) -> Any:
        """The metrics on `test_data`; without it, those recorded for the first of `train`, `valid` and `xval` set.

        `auc_type` chooses how a multinomial AUC on `test_data` is averaged.
        """
        refuse_uplift(auuc_type=auuc_type, custom_auuc_thresholds=custom_auuc_thresholds)
        auc_type = one_of("auc_type", auc_type, AUC_TYPES)
        if test_data is None:
            if auc_type != "NONE":
                print("auc_type applies to test_data only. For recorded metrics, give it to the estimator.")
            return self._recorded(lambda metrics: metrics, train, valid and not train, xval and not (train or valid))
        response = self._description.get("response_column_name")
        if response not in (None, *require_frame("test_data", test_data).names):
            print(f"There are no metrics for this frame, because it lacks the response column {response!r}.")
            return None
        answer = request(f"POST /3/ModelMetrics/models/{self._path}/frames/{path_part(test_data)}", auc_type=auc_type)
        found = answer["model_metrics"]
        return metrics_from_json(found[0], algo=self._description["algo"]) if found else None

    def training_model_metrics(self) -> Any:
        """The training metrics as a dict."""
        return self._required("training_metrics", "training metrics")._metric_json

    def default_threshold(self) -> float:
        """The probability from which a binomial model labels a row positive."""
        return self._output["default_threshold"]

    def mse(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Mean squared error."""
        return self._recorded(lambda metrics: metrics.mse(), train, valid, xval)

    def rmse(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Root mean squared error."""
        return self._recorded(lambda metrics: metrics.rmse(), train, valid, xval)

    def mae(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Mean absolute error."""
        return self._recorded(lambda metrics: metrics.mae(), train, valid, xval)

    def rmsle(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Root mean squared error of log(1 + value)."""
        return self._recorded(lambda metrics: metrics.rmsle(), train, valid, xval)

    def r2(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """The share of the response's variance that is explained."""
        return self._recorded(lambda metrics: metrics.r2(), train, valid, xval)

    def mean_residual_deviance(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Deviance per row, under the model's distribution."""
        return self._recorded(lambda metrics: metrics.mean_residual_deviance(), train, valid, xval)

    def logloss(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Mean negative logarithm of the probability given to the true class."""
        return self._recorded(lambda metrics: metrics.logloss(), train, valid, xval)

    def auc(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Area under the ROC curve."""
        return self._recorded(lambda metrics: metrics.auc(), train, valid, xval)

    def aucpr(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Area under the precision-recall curve."""
        return self._recorded(lambda metrics: metrics.aucpr(), train, valid, xval)

    def gini(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """The Gini coefficient, 2 AUC - 1."""
        return self._recorded(lambda metrics: metrics.gini(), train, valid, xval)

    pr_auc = aucpr
    giniCoef = gini

    def aic(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """Akaike's information criterion."""
        return self._recorded(lambda metrics: metrics.aic(), train, valid, xval)

    def loglikelihood(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """The log-likelihood."""
        return self._recorded(lambda metrics: metrics.loglikelihood(), train, valid, xval)

    def residual_deviance(self, train: bool = False, valid: bool = False, xval: bool | None = None) -> Any:
        """A GLM's deviance on the first data set chosen."""
        return self._first_recorded("residual_deviance", train, valid, xval)

    def residual_degrees_of_freedom(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """A GLM's rows less its non-zero coefficients, on the first data set chosen."""
        return self._first_recorded("residual_degrees_of_freedom", train, valid, xval)

    def null_deviance(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """The deviance of a GLM with the intercept alone, on the first data set chosen."""
        return self._first_recorded("null_deviance", train, valid, xval)

    def null_degrees_of_freedom(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """The degrees of freedom of a GLM with the intercept alone, on the first data set chosen."""
        return self._first_recorded("null_degrees_of_freedom", train, valid, xval)

    def _first_recorded(self, field: str, train: bool, valid: bool, xval: bool | None) -> Any:
        metrics = self.model_performance(None, train, valid, bool(xval))
        return None if metrics is None else metrics[field]


def refuse_uplift(**arguments: object) -> None:
    """Raise if any of these arguments, which only uplift models use, was given."""
    for name, value in arguments.items():
        if value is not None:
            raise H2OUnsupportedError(f"`{name}` is unsupported: h2olite has no uplift models.")
