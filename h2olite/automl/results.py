"""What an AutoML project has found: its leaderboard, its best models and its event log."""

import math
from collections.abc import Sequence
from typing import Any

from h2olite.base import Keyed
from h2olite.checks import check_type, unsupported
from h2olite.connection import api, segment
from h2olite.estimators.estimator_base import H2OEstimator
from h2olite.estimators.lookup import fetch_model
from h2olite.exceptions import H2OValueError
from h2olite.explanation.mixins import LeaderboardExplanations
from h2olite.frame import H2OFrame
from h2olite.model.arguments import one_of
from h2olite.model.saving import INSTEAD_OF_POJO
from h2olite.remote import path_part
from h2olite.two_dim_table import H2OTwoDimTable

_ALGORITHMS = ("basemodel", "deeplearning", "drf", "gbm", "glm", "stackedensemble", "xgboost")
_TIMES = ("training_time_ms", "predict_time_per_row_ms")


class H2OAutoMLBaseMixin(LeaderboardExplanations, Keyed):
    """What `H2OAutoML` and the result of `get_automl` share."""

    project_name: str | None
    _key: str | None = None
    _state: Any = None  # the server's description, once there is one
    _frames: dict[str, H2OFrame]

    def _fetch(self, key: str) -> None:
        self._state, self._frames = api(f"GET /99/AutoML/{segment(key)}"), {}
        self._key, self.project_name = self._state["automl_id"]["name"], self._state["project_name"]

    def _frame(self, field: str) -> H2OFrame:
        if self._state is None:
            return H2OFrame([])
        if field not in self._frames:
            self._frames[field] = _as_frame(self._state[field])
        return self._frames[field]

    @property
    def key(self) -> str | None:
        """The project's key on the server."""
        return self._key

    def detach(self) -> None:
        """Forget the project, once the server's has been removed."""
        self._key = self._state = self.project_name = None

    @property
    def leader(self) -> H2OEstimator | None:
        """The model at the top of the leaderboard; None before training."""
        return self.get_best_model() if self._state else None

    @property
    def leaderboard(self) -> H2OFrame:
        """A row of metrics for each model, best first."""
        return self._frame("leaderboard_table")

    @property
    def event_log(self) -> H2OFrame:
        """A row for each thing that happened."""
        return self._frame("event_log_table")

    @property
    def training_info(self) -> dict[str, str]:
        """When the run and each step started, in seconds since 1970, and its `duration_secs`."""
        events = self._state["event_log_table"] if self._state else {"name": (), "value": ()}
        return {name: value for name, value in zip(events["name"], events["value"]) if name}

    @property
    def modeling_steps(self) -> list[dict[str, Any]]:
        """The steps that gave models, in the form that `modeling_plan` takes."""
        definitions = self._state["modeling_steps"] if self._state else ()
        return [{"name": each["name"], "steps": each["steps"]} for each in definitions]

    def predict(self, test_data: H2OFrame) -> H2OFrame:
        """The leader's predictions."""
        return self._required_leader().predict(test_data)

    def download_mojo(self, path: str = ".", get_genmodel_jar: bool = False, genmodel_name: str = "") -> Any:
        """Export the leader as a MOJO."""
        return self._required_leader().download_mojo(path, get_genmodel_jar, genmodel_name)

    @unsupported(INSTEAD_OF_POJO)
    def download_pojo(self, path: str = "", get_genmodel_jar: bool = False, genmodel_name: str = "") -> None:
        """Unsupported, as for every model."""

    def get_leaderboard(self, extra_columns: str | Sequence[str] | None = None) -> H2OFrame:
        """The leaderboard with any of "training_time_ms", "predict_time_per_row_ms" and "algo", or "ALL" of them."""
        check_type("extra_columns", extra_columns, None, str, [str])
        return _as_frame(self._table([extra_columns] if isinstance(extra_columns, str) else extra_columns or ()))

    def get_best_model(self, algorithm: str | None = None, criterion: str | None = None) -> H2OEstimator | None:
        """The best model of an algorithm, or of any "basemodel"; None if there is none.

        `criterion` is a column of the leaderboard, its extra ones included; by default the one that it is sorted by.
        """
        check_type("criterion", criterion, None, str)
        wanted = algorithm and one_of("algorithm", algorithm, _ALGORITHMS)
        column = "mean_residual_deviance" if (criterion or "").lower() == "deviance" else (criterion or "").lower()
        table = self._table(["algo", column] if column in _TIMES else ["algo"])
        if not table.cell_values:
            return None
        known = [name for name in table.col_header if name not in ("", "model_id", "algo", *_TIMES)]
        if column and column not in (*known, *_TIMES):
            raise H2OValueError(f"The leaderboard has no {criterion!r}. Choose from: {', '.join([*known, *_TIMES])}.")
        rows = [
            row
            for row, family in enumerate(map(str.lower, table["algo"]))
            if wanted in (None, family) or (wanted == "basemodel" and family != "stackedensemble")
        ]
        if column:
            losses = [-score if column in ("auc", "aucpr") else score for score in table[column]]
            rows.sort(key=lambda row: math.inf if math.isnan(losses[row]) else losses[row])
        return fetch_model(table["model_id"][rows[0]]) if rows else None

    def _table(self, extra_columns: Sequence[str]) -> H2OTwoDimTable:
        return api(f"GET /99/Leaderboards/{path_part(self)}", {"extensions": list(extra_columns)})["table"]

    def _required_leader(self) -> H2OEstimator:
        if (leader := self.leader) is None:
            raise H2OValueError("This AutoML has no model. Call train() first.")
        return leader


class H2OAutoMLOutput(H2OAutoMLBaseMixin):
    """A project that is already on the server. Its properties can also be read as items."""

    def __init__(self, project_name: str) -> None:
        self._fetch(project_name)

    def __getitem__(self, name: str) -> Any:
        if name != "project_name" and not isinstance(getattr(type(self), name, None), property):
            raise KeyError(name)
        return getattr(self, name)


def get_automl(project_name: str) -> H2OAutoMLOutput:
    """The project with this name."""
    check_type("project_name", project_name, str)
    return H2OAutoMLOutput(project_name)


def get_leaderboard(aml: H2OAutoMLBaseMixin, extra_columns: str | Sequence[str] | None = None) -> H2OFrame:
    """The same as `aml.get_leaderboard(extra_columns)`."""
    check_type("aml", aml, H2OAutoMLBaseMixin)
    return aml.get_leaderboard(extra_columns)


def _as_frame(table: H2OTwoDimTable) -> H2OFrame:
    kinds = {name: kind for name, kind in zip(table.col_header, table.col_types or ()) if name}
    types = {name: "string" if kind == "string" else "numeric" for name, kind in kinds.items()}
    return H2OFrame({name: list(table[name]) for name in types}, column_types=types)
