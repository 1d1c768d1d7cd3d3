"""scikit-learn's conventions, written once for every wrapped class."""

import inspect
from contextlib import ExitStack
from typing import Any, ClassVar, Self

import numpy as np
import pandas
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from h2olite.checks import check_choice, suggest
from h2olite.estimators.estimator_base import UnsupportedEstimator
from h2olite.exceptions import H2OTypeError, H2OValueError
from h2olite.frame import H2OFrame
from h2olite.session import ensure_connection
from h2olite.sklearn.connecting import h2o_connection

_OWN_PARAMETERS = ("init_connection_args", "data_conversion", "estimator_type")
_FOR_CLASSES = ("bernoulli", "binomial", "quasibinomial", "multinomial", "ordinal")


class Wrapper(BaseEstimator):  # type: ignore[misc]
    """Parameters are kept in a dict, because some share a name with a method, as PCA's `transform` does."""

    _wrapped: ClassVar[Any]
    _defaults: ClassVar[dict[str, Any]]
    _estimator: Any = None

    def _configure(self, params: dict[str, Any]) -> None:
        if issubclass(self._wrapped, UnsupportedEstimator):
            self._wrapped()
        for name in params.keys() - self._defaults.keys():
            message = f"{type(self).__name__} has no parameter {name!r}. {suggest(name, self._defaults)}"
            raise H2OTypeError(message=message)
        self._params = self._defaults | params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments that would make an unfitted copy."""
        return dict(self._params)

    def set_params(self, **params: Any) -> Self:
        """Change parameters for the next `fit`."""
        for name in params.keys() - self._defaults.keys():
            raise H2OValueError(f"{type(self).__name__} has no parameter {name!r}. {suggest(name, self._defaults)}")
        self._params = self._params | params
        return self

    @property
    def estimator(self) -> Any:
        """The H2O object that `fit` trained, or None."""
        return self._estimator

    def show(self) -> None:
        """Print the trained model, or before `fit` the parameters."""
        print(self if self._estimator is None else self._estimator)

    def __sklearn_is_fitted__(self) -> bool:
        return self._estimator is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def __enter__(self) -> Self:
        self._exits = ExitStack()
        self._exits.enter_context(h2o_connection(**self._params["init_connection_args"] or {}))
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()

    def _begin_fit(self, X: Any) -> tuple[Any, H2OFrame]:
        """An untrained H2O object, and `X` as a frame."""
        check_choice("data_conversion", self._params["data_conversion"], "auto", True, False)
        ensure_connection(**self._params["init_connection_args"] or {})
        changed = {name: value for name, value in self._params.items() if value is not self._defaults[name]}
        untrained = self._wrapped(**{name: value for name, value in changed.items() if name not in _OWN_PARAMETERS})
        frame = _as_frame(X)
        self._estimator, self._columns, self.n_features_in_ = None, frame.names, frame.ncols
        self._is_named = _has_names(X)
        if self._is_named:
            self.feature_names_in_ = np.array(frame.names, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        return untrained, frame

    def _like_training(self, X: Any) -> H2OFrame:
        """Columns are matched by name where both sides have names, and otherwise by position."""
        check_is_fitted(self)
        frame = _as_frame(X)
        if self._is_named and _has_names(X):
            if absent := sorted(set(self._columns) - set(frame.names)):
                raise H2OValueError(f"X lacks columns that it had in fit: {', '.join(absent)}.")
            return frame
        if frame.ncols != len(self._columns):
            raise H2OValueError(f"X has {frame.ncols} features, but had {len(self._columns)} in fit.")
        return frame if frame.names == self._columns else H2OFrame(frame, column_names=self._columns)

    def _gives_arrays(self, X: Any) -> bool:
        conversion = self._params["data_conversion"]
        return not isinstance(X, H2OFrame) if conversion == "auto" else conversion

    def _result(self, X: Any, frame: H2OFrame) -> Any:
        return frame.as_data_frame().to_numpy() if self._gives_arrays(X) else frame


class Step(Wrapper):
    """Around one of `h2o.transforms`."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the step from `X`."""
        step, frame = self._begin_fit(X)
        self._estimator = step.fit(frame)
        return self

    def transform(self, X: Any) -> Any:
        """Apply the step to `X`."""
        frame = self._like_training(X)
        return self._result(X, self._estimator.transform(frame))

    @available_if(lambda self: hasattr(self._wrapped, "inverse_transform"))  # type: ignore[untyped-decorator]
    def inverse_transform(self, X: Any) -> Any:
        """Undo `transform`."""
        frame = self._like_training(X)
        return self._result(X, self._estimator.inverse_transform(frame))


class Predictor(Wrapper):
    """Around a model that needs no response."""

    def fit(self, X: Any, y: Any = None, **fit_params: Any) -> Self:
        """Train on `X`. `fit_params` go to the H2O estimator's `train`."""
        model, frame = self._begin_fit(X)
        model.train(training_frame=frame, **fit_params)
        self._estimator = model
        return self

    def predict(self, X: Any) -> Any:
        """The first column of the model's predictions."""
        result = self._result(X, self._predictions(X)[0])
        return result if isinstance(result, H2OFrame) else result.ravel()

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """`fit`, then `predict`."""
        return self.fit(X, y, **fit_params).predict(X)

    def _predictions(self, X: Any) -> H2OFrame:
        frame = self._like_training(X)
        return self._estimator.predict(frame)


class Projector(Predictor):
    """Around a model whose predictions are new columns."""

    def transform(self, X: Any) -> Any:
        """All the columns of the model's predictions."""
        return self._result(X, self._predictions(X))

    predict = transform


class Supervised(Predictor):
    """Around a model with a response. Without a classifier's or regressor's mixin, its parameters tell which it is."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if "estimator_type" in self._params:
            loss = str(self._params.get("family", self._params.get("distribution"))).lower()
            classifies = loss in _FOR_CLASSES or "classes_" in vars(self)
            tags.estimator_type = self._params["estimator_type"] or ("classifier" if classifies else "regressor")
            if tags.estimator_type == "classifier":
                tags.classifier_tags = ClassifierTags()
            else:
                tags.regressor_tags = RegressorTags()
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **fit_params: Any) -> Self:
        """Train a model of `y`. `fit_params` go to the H2O estimator's `train`."""
        check_choice("estimator_type", self._params.get("estimator_type"), None, "classifier", "regressor")
        if y is None:
            raise H2OValueError(f"{type(self).__name__} needs the response `y`.")
        self.__dict__.pop("classes_", None)
        model, frame = self._begin_fit(X)
        added = {"y": self._response(y)}
        if sample_weight is not None:
            added["weights_column"] = H2OFrame(_as_array(sample_weight).astype(float))
        for role, column in added.items():
            if column.nrows != frame.nrows:
                raise H2OValueError(f"X has {frame.nrows} rows, but the {role.partition('_')[0]} has {column.nrows}.")
            name = fit_params[role] = _unused_name("response" if role == "y" else "weights", frame)
            frame = frame.cbind(H2OFrame(column, column_names=[name]))
        model.train(training_frame=frame, **fit_params)
        self._estimator = model
        return self

    def predict(self, X: Any) -> Any:
        """A number or a label for each row. As in H2O, two classes are told apart at the threshold with the best F1."""
        return self._predicted_array(X) if self._gives_arrays(X) else self._predictions(X)[0]

    @available_if(is_classifier)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """Each row's probability of each of `classes_`."""
        predictions = self._predictions(X)
        positions = {level: position for position, level in enumerate(predictions[0].levels()[0], start=1)}
        return self._result(X, predictions[[positions[level] for level in self._levels]])

    @available_if(is_classifier)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba`."""
        probabilities = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return probabilities.log() if isinstance(probabilities, H2OFrame) else np.log(probabilities)

    def _score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, or for regression R²."""
        measure = accuracy_score if is_classifier(self) else r2_score
        weights = None if sample_weight is None else _as_array(sample_weight)
        return measure(_as_array(y), self._predicted_array(X), sample_weight=weights)

    def _response(self, y: Any) -> H2OFrame:
        values = _as_array(y)
        if pandas.isna(values).any():
            raise H2OValueError("`y` has missing values. Leave those rows out.")
        is_factor = y.isfactor()[0] if isinstance(y, H2OFrame) else getattr(y, "dtype", None) == "category"
        is_open = self._params.get("estimator_type", "fixed") is None
        if not (is_classifier(self) or (is_open and (is_factor or values.dtype.kind in "OSUb"))):
            return H2OFrame(values.astype(float))
        check_classification_targets(values)
        self.classes_, codes = np.unique(values, return_inverse=True)
        self._levels = [str(label) for label in self.classes_]
        return H2OFrame(codes).asfactor().set_levels(self._levels)

    def _predicted_array(self, X: Any) -> Any:
        predicted = self._predictions(X)[0]
        if not is_classifier(self):
            return _as_array(predicted).astype(float)
        return self.classes_[_as_array(predicted.match(self._levels, start_index=0))]


def wrap(wrapped: type, name: str, *bases: type, **own_defaults: Any) -> type:
    """A class that has the parameters of `wrapped`, and the wrapper's own, as arguments and as attributes."""
    declared = (getattr(wrapped, "_declared", None) or inspect.signature(wrapped).parameters).values()
    defaults = {
        each.name: each.default for each in declared if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    defaults |= {"init_connection_args": None, "data_conversion": "auto", **own_defaults}

    def __init__(self: Wrapper, **params: Any) -> None:
        self._configure(params)

    keywords = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=value) for key, value in defaults.items()
    ]
    itself = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    __init__.__signature__ = inspect.Signature([itself, *keywords])  # type: ignore[attr-defined]
    members = {key: _attribute(key) for key in defaults if not any(hasattr(base, key) for base in bases)}
    members |= {"__init__": __init__, "_wrapped": wrapped, "_defaults": defaults, "__module__": "h2olite.sklearn"}
    if Supervised in bases:
        members["score"] = Supervised._score  # scikit-learn's mixins cannot read an H2OFrame
    return type(name, bases, members | {"__doc__": f"`{wrapped.__name__}` for scikit-learn."})


def _attribute(name: str) -> Any:
    return property(lambda self: self._params[name], lambda self, value: self.set_params(**{name: value}))


def _has_names(X: Any) -> bool:
    return all(isinstance(name, str) for name in getattr(X, "columns", [None]))


def _as_frame(X: Any) -> H2OFrame:
    if isinstance(X, H2OFrame):
        return X
    if isinstance(X, pandas.DataFrame):
        return H2OFrame(X, column_types=["enum" if kind == "category" else None for kind in X.dtypes])
    return H2OFrame(X)


def _as_array(column: Any) -> Any:
    return column_or_1d(column.as_data_frame() if isinstance(column, H2OFrame) else column)


def _unused_name(name: str, frame: H2OFrame) -> str:
    return _unused_name(f"{name}_", frame) if name in frame.names else name
