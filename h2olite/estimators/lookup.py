"""Finding the estimator class for an algorithm's name."""

from functools import cache
from typing import Any

import h2olite.estimators as estimators
from h2olite.checks import suggest
from h2olite.estimators.estimator_base import H2OEstimator
from h2olite.exceptions import H2OValueError
from h2olite.remote import model_json


@cache
def estimator_classes() -> dict[str, type[H2OEstimator]]:
    exported = (getattr(estimators, name) for name in estimators.__all__)
    by_algo = {cls.algo: cls for cls in exported if "algo" in vars(cls)}
    return by_algo | {"autoencoder": estimators.H2OAutoEncoderEstimator}


def create_estimator(algo: str, **params: Any) -> H2OEstimator:
    """An estimator from its algorithm's short name, such as "gbm" or "autoencoder"."""
    classes = estimator_classes()
    if algo not in classes:
        raise H2OValueError(f"There is no algorithm called {algo!r}. {suggest(algo, classes)}")
    return classes[algo](**params)


def fetch_model(key: str) -> H2OEstimator:
    return model_from_json(model_json(key))


def model_from_json(description: Any) -> H2OEstimator:
    algo = description["algo"]
    autoencoder = algo == "deeplearning" and description["output"]["model_category"] == "AutoEncoder"
    model = create_estimator("autoencoder" if autoencoder else algo)
    model._load(description)
    model._adopt_settings()
    return model
