"""GLM's regularisation path, and models made from given coefficients.

The GLM package is imported inside the handlers, because it loads Numba.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from h2olite_backend.core.errors import InvalidInput, suggest
from h2olite_backend.core.store import new_key
from h2olite_backend.models.model import Model
from h2olite_backend.server.routing import Json, Request, get, post
from h2olite_backend.server.shapes.common import key_json, meta
from h2olite_backend.server.shapes.models import model_json

if TYPE_CHECKING:
    from h2olite_backend.algorithms.glm.model import Glm


def regularization_path(request: Request) -> Json:
    model, glm, names = _glm(request)
    path, (null_train, null_valid) = glm.path, glm.null_deviances
    tests = [step.tests for step in path if step.tests is not None]
    shape = meta("GLMRegularizationPathV3", "RegularizationPath") | {
        "model": key_json(model.key, "Model"),
        "lambdas": [step.strength for step in path],
        "alphas": [step.alpha for step in path],
        "explained_deviance_train": [1 - step.train_deviance / (null_train or np.nan) for step in path],
        "explained_deviance_valid": [1 - (step.valid_deviance or 0) / null_valid for step in path]
        if null_valid
        else None,
        "coefficients": [glm.terms.original(step.coefficients).T.ravel().tolist() for step in path],
        "coefficients_std": [step.coefficients.T.ravel().tolist() for step in path],
        "coefficient_names": names,
    }
    fields = ("std_errs", "z_values", "p_values")
    return shape | {field: [each[line].tolist() for each in tests] or None for line, field in enumerate(fields)}


def make_model(request: Request) -> Json:
    from h2olite_backend.algorithms.glm.report import coefficient_tables

    source, glm, names = _glm(request)
    named, numbers = request.texts("names"), request.numbers("beta")
    given = dict(zip(named, numbers))
    if unknown := given.keys() - set(names):
        raise InvalidInput(f"The model has no coefficient {min(unknown)!r}. {suggest(min(unknown), names)}")
    if not len(named) == len(numbers) == len(given) == len(names):
        raise InvalidInput(f"Give one number for each of the model's {len(names)} coefficients, not {len(numbers)}.")
    original = np.reshape([given[name] for name in names], glm.coefficients.shape, order="F")
    made = replace(glm, coefficients=glm.terms.standardized(original), covariance_root=None, path=(), agreement=None)
    key = request.text("dest", "") or new_key("GLM_model")
    request.store.check_free("dest", key, Model)
    model = Model(
        key,
        source.algorithm,
        source.category,
        source.given,
        source.parameters | {"model_id": key, "nfolds": 0, "compute_p_values": False},
        source.encoding,
        made,
        coefficient_tables(made, glm.terms.names(source.encoding.features), source.encoding.classes or ()),
        {"coefficient_names": source.values["coefficient_names"]},
        threshold=request.number("threshold", 0.5) if source.category == "Binomial" else None,
        class_correction=source.class_correction,
    )
    model.publish(request.store)
    return model_json(model)


def _glm(request: Request) -> tuple[Model, "Glm", list[str]]:
    """The model, and the name of each coefficient, one class after another."""
    from h2olite_backend.algorithms.glm.model import Glm

    model = request.store.get(request.text("model"), Model)
    if not isinstance(glm := model.learned, Glm):
        raise InvalidInput(f"{model.key!r} is a {model.algorithm} model, not a GLM.")
    names = glm.terms.names(model.encoding.features)
    if glm.coefficients.shape[1] > 1:
        names = [f"{name}_{label}" for label in model.encoding.classes or () for name in names]
    return model, glm, names


ROUTES = [get("/3/GetGLMRegPath", regularization_path), post("/3/MakeGLMModel", make_model)]
