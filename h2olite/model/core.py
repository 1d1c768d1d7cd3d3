"""What every part of a model builds on: its key, the server's description of it, and its parameters."""

from typing import Any

from h2olite.base import Keyed
from h2olite.exceptions import H2OValueError
from h2olite.model.metrics import metrics_from_json
from h2olite.model.metrics_base import DATA_SETS
from h2olite.remote import path_part, rename

_NAMED_BY = {"model_id": "name", "training_frame": "name", "validation_frame": "name", "response_column": "column_name"}


class ModelCore(Keyed):
    algo: str
    _id: str | None = None
    _model_json: Any = None
    _estimator_type: str | None = None

    def _load(self, model_json: Any) -> None:
        """Become the model that the server described."""
        self._id = model_json["model_id"]["name"]
        self._model_json = model_json
        output = model_json["output"]
        for field in DATA_SETS:
            if output.get(field) is not None:
                output[field] = metrics_from_json(output[field], field, model_json["algo"])

    @property
    def _description(self) -> Any:
        if self._model_json is None:
            raise H2OValueError(f"This {type(self).__name__} has not been trained. Call train() first.")
        return self._model_json

    @property
    def _output(self) -> Any:
        return self._description["output"]

    @property
    def _path(self) -> str:
        """The key of the trained model, as it is written in an endpoint."""
        return self._description and path_part(self)

    def _optional(self, field: str, what: str) -> Any:
        """An output that only some models have. Scripts rely on its absence being a notice and not an error."""
        if (value := self._output.get(field)) is None:
            print(f"This model has no {what}.")
        return value

    def _required(self, field: str, what: str, advice: str = "") -> Any:
        if (value := self._output.get(field)) is None:
            raise H2OValueError(f"This {self._description['algo']} model has no {what}. {advice}".rstrip())
        return value

    @property
    def key(self) -> str | None:
        """The model's key on the server."""
        return self._id

    @property
    def model_id(self) -> str | None:
        """The model's key on the server. Assigning to it renames a trained model."""
        return self._id

    @model_id.setter
    def model_id(self, new_id: str | None) -> None:
        self._rename(new_id)

    def _rename(self, new_id: str | None) -> None:
        if self._model_json is not None and new_id != self._id:
            rename(self, new_id)
            self._model_json["model_id"]["name"] = new_id
        self._id = new_id

    def detach(self) -> None:
        """Forget the key, once the server's model has been removed."""
        self._id = None

    @property
    def parms(self) -> dict[str, Any]:
        """The server's whole record of each parameter, by name; empty before training."""
        return {record["name"]: record for record in (self._model_json or {}).get("parameters") or ()}

    full_parameters = parms

    @property
    def params(self) -> dict[str, dict[str, Any]]:
        """For each parameter, its `default`, the `input` given and the `actual` value used."""
        return {
            name: {which: record[f"{which}_value"] for which in ("default", "actual", "input")}
            for name, record in self.parms.items()
        }

    @property
    def default_params(self) -> dict[str, Any]:
        """The default of each parameter."""
        return {name: record["default_value"] for name, record in self.parms.items()}

    @property
    def actual_params(self) -> dict[str, Any]:
        """The value that training used for each parameter."""
        actual = {name: record["actual_value"] for name, record in self.parms.items()}
        return actual | {name: (actual[name] or {}).get(field) for name, field in _NAMED_BY.items() if name in actual}

    @property
    def have_pojo(self) -> bool:
        """Whether the model can be exported as Java source, which h2olite never does."""
        return False

    @property
    def have_mojo(self) -> bool:
        """Whether the model can be exported as a MOJO."""
        return bool(self._model_json and self._model_json.get("have_mojo"))

    @property
    def start_time(self) -> int | None:
        """When training began, in milliseconds since 1970."""
        return self._model_json and self._output.get("start_time")

    @property
    def end_time(self) -> int | None:
        """When training ended, in milliseconds since 1970."""
        return self._model_json and self._output.get("end_time")

    @property
    def run_time(self) -> int | None:
        """How long training took, in milliseconds."""
        return self._model_json and self._output.get("run_time")

    @property
    def type(self) -> str | None:
        """One of "classifier", "regressor" and "unsupervised"; None before training."""
        return self._estimator_type
