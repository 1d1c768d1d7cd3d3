"""Requests about models, and the keys that frames and models travel as."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from h2olite import expr
from h2olite.base import Keyed
from h2olite.connection import api, segment
from h2olite.exceptions import H2OValueError
from h2olite.frame import H2OFrame

FilePath = str | os.PathLike[str]


def request(endpoint: str, /, **values: Any) -> Any:
    """The server's answer. Frames and models among `values` travel as keys."""
    for value in values.values():
        if isinstance(value, Keyed):
            key_of(value)
    return api(endpoint, values)


def key_of(item: Keyed) -> str:
    """A key that is good for the current call."""
    if isinstance(item, H2OFrame):
        return item._key
    if item.key is None:
        raise H2OValueError(f"This {type(item).__name__} has not been trained, or has been removed.")
    return item.key


def path_part(item: Keyed) -> str:
    """An object's key as it is written in an endpoint."""
    return segment(key_of(item))


def frame_key(name: str, value: object) -> str:
    """The key of the argument `name`. Unlike the frame itself in a request, it does not make an upload stay."""
    return key_of(require_frame(name, value))


def model_keys(models: Any) -> list[str]:
    """Of a model, a key, a grid, an AutoML project or a frame with a `model_id` column, or of a list of these."""
    if isinstance(models, str):
        return [models]
    if isinstance(models, H2OFrame):
        return [key for (key,) in models["model_id"].as_data_frame(use_pandas=False, header=False)]
    if hasattr(type(models), "leaderboard"):
        if not models._state:
            raise H2OValueError("This AutoML project has no models yet. Call train() first.")
        return models._table([])["model_id"]
    if isinstance(models, Keyed):
        return list(getattr(models, "model_ids", None) or [key_of(models)])
    if isinstance(models, Iterable):
        return [key for model in models for key in model_keys(model)]
    raise H2OValueError(f"Expected models, a grid, an AutoML project or a leaderboard, not {type(models).__name__}.")


def model_json(key: str) -> Any:
    return api(f"GET /3/Models/{segment(key)}")["models"][0]


def frame_at(reference: Mapping[str, Any]) -> H2OFrame:
    """The frame that a key in one of the server's answers names."""
    return H2OFrame._from_key(reference["name"])


def rename(item: Keyed, new_key: str | None) -> None:
    if not isinstance(new_key, str) or not new_key:
        raise H2OValueError(f"The new id must be a non-empty string, not {new_key!r}.")
    expr.scalar("rename", key_of(item), new_key)


def require_frame(name: str, value: object) -> H2OFrame:
    if not isinstance(value, H2OFrame):
        raise H2OValueError(f"`{name}` must be an H2OFrame, not {type(value).__name__}. Convert it with h2o.H2OFrame.")
    return value
