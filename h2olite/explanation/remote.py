"""Asking the backend for an explanation's numbers."""

from collections.abc import Iterable
from typing import Any

from h2olite.connection import api, is_h2olite
from h2olite.exceptions import H2OUnsupportedError
from h2olite.frame import H2OFrame
from h2olite.remote import frame_key, model_keys

# A model, a list of models, a grid, an AutoML project, or a frame with a `model_id` column such as a leaderboard.
Models = Any
Columns = Iterable[str | int] | str | None


def ask(what: str, /, **values: Any) -> Any:
    if not is_h2olite():
        raise H2OUnsupportedError("This plot needs the h2olite backend, and the connected server is H2O's.")
    return api(f"POST /h2olite/explain/{what}", values)


def charts(what: str, models: Models, frame: H2OFrame | None = None, **values: Any) -> list[Any]:
    key = None if frame is None else frame_key("frame", frame)
    return ask(what, models=model_keys(models), frame=key, **values)["charts"]


def leaderboard_of(models: Models) -> H2OFrame | None:
    if isinstance(models, H2OFrame):
        return models
    return models.leaderboard if hasattr(type(models), "leaderboard") else None


def column_names(frame: H2OFrame, columns: Columns) -> list[str]:
    """From names or positions."""
    frame_key("frame", frame)
    listed = [] if columns is None else [columns] if isinstance(columns, str) else list(columns)
    return frame[listed].names if listed else []
