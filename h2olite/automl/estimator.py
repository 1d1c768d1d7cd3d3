"""Starting an AutoML run."""

from collections.abc import Mapping
from typing import Any

from h2olite.automl.results import H2OAutoMLBaseMixin
from h2olite.automl.signature import SECTIONS, AutoMLSignature
from h2olite.checks import check_type
from h2olite.connection import api, segment
from h2olite.estimators.columns import Column, Columns, name_columns
from h2olite.estimators.estimator_base import H2OEstimator
from h2olite.exceptions import H2OValueError
from h2olite.files import absolute_path
from h2olite.frame import H2OFrame
from h2olite.job import H2OJob
from h2olite.model.arguments import one_of
from h2olite.remote import key_of

_LEVELS = ("debug", "info", "warn", "error")
_FRAMES = ("training_frame", "validation_frame", "leaderboard_frame", "blending_frame")


class H2OAutoML(AutoMLSignature, H2OAutoMLBaseMixin):
    """Trains many models and ranks them. Its parameters are attributes, which the server checks at `train`."""

    response_column: str | None = None
    verbosity: str | None

    def train(
        self,
        x: Columns | None = None,
        y: Column | None = None,
        training_frame: H2OFrame | None = None,
        fold_column: Column | None = None,
        weights_column: Column | None = None,
        validation_frame: H2OFrame | None = None,
        leaderboard_frame: H2OFrame | None = None,
        blending_frame: H2OFrame | None = None,
    ) -> H2OEstimator | None:
        """Train models that predict column `y` from columns `x`, and return the leader.

        Another call adds to the same leaderboard. `leaderboard_frame` ranks the models in place of cross-validation,
        and `blending_frame` takes its place in training the ensembles.
        """
        self.training_frame = H2OFrame._validate(training_frame, "training_frame", required=True)
        self.validation_frame = H2OFrame._validate(validation_frame, "validation_frame")
        self.leaderboard_frame = H2OFrame._validate(leaderboard_frame, "leaderboard_frame")
        self.blending_frame = H2OFrame._validate(blending_frame, "blending_frame")
        columns: dict[str, Any] = {"response_column": self.response_column if y is None else y}
        if columns["response_column"] is None:
            raise H2OValueError("Name the column to predict with `y`.")
        columns |= {"fold_column": fold_column, "weights_column": weights_column}
        name_columns(columns, x, self.training_frame.names)
        vars(self).update(columns)
        level, shown = self.verbosity and one_of("verbosity", self.verbosity, _LEVELS), 0

        def print_events(*progress: object) -> None:
            nonlocal shown
            events = _events(job.dest_key, level)
            print("".join(events[shown:]), end="")
            shown = len(events)

        reply = api("POST /99/AutoMLBuilder", json=self._request())
        job = self._job = H2OJob(reply, "AutoML")
        try:
            job.poll(print_events)
        finally:  # an interrupted run keeps the models that it has
            print_events()
            self._fetch(job.dest_key)
        return self.leader

    def _request(self) -> dict[str, Any]:
        values = {name: value for name, value in vars(self).items() if name in SECTIONS and value is not None}
        values |= {name: key_of(values[name]) for name in _FRAMES if name in values}
        if isinstance(shape := values.get("distribution"), Mapping):
            values |= {"distribution" if name == "type" else name: value for name, value in shape.items()}
        if "export_checkpoints_dir" in values:
            values["export_checkpoints_dir"] = absolute_path(values["export_checkpoints_dir"])
        if "modeling_plan" in values:
            values["modeling_plan"] = [_definition(entry) for entry in values["modeling_plan"]]
        request: dict[str, Any] = {"build_models": {}}
        if constraints := values.pop("monotone_constraints", None):
            check_type("monotone_constraints", constraints, dict)
            pairs = [{"key": column, "value": sign} for column, sign in constraints.items()]
            request["build_models"]["algo_parameters"] = [
                {"scope": "any", "name": "monotone_constraints", "value": pairs}
            ]
        for name, value in values.items():
            section = request
            for part in SECTIONS.get(name, "build_control").split("."):
                section = section.setdefault(part, {})
            section[name] = value.tolist() if hasattr(value, "tolist") else value
        return request


def _events(key: str, level: str | None) -> list[str]:
    if not level:
        return []
    table = api(f"GET /99/AutoML/{segment(key)}", {"verbosity": level})["event_log_table"]
    return [f"{time}: {message}\n" for time, message in zip(table["timestamp"], table["message"])]


def _definition(entry: Any) -> Any:
    """One entry of a modeling plan: a name, a name with an alias or with ids, or the server's own form."""
    match entry:
        case str(name) | [str(name)]:
            return {"name": name}
        case [name, str(alias)]:
            return {"name": name, "alias": alias}
        case [name, [*ids]]:
            return {"name": name, "steps": [{"id": step} for step in ids]}
    return entry
