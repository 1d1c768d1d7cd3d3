from typing import Any, Self

from h2olite.estimators.columns import Column, Columns
from h2olite.estimators.estimator_base import H2OEstimator
from h2olite.exceptions import H2OValueError
from h2olite.remote import FilePath


class GenericMethods(H2OEstimator):
    @classmethod
    def from_file(cls, file: FilePath, model_id: str | None = None) -> Self:
        """The model in the MOJO that the server finds at `file`."""
        return cls().set_params(path=file, model_id=model_id).train()

    def _request_values(self, x: Columns | None, y: Column | None, **overrides: Any) -> dict[str, Any]:
        if x is not None or y is not None:
            raise H2OValueError("A MOJO is already trained; call train() without `x` and `y`.")
        return super()._request_values(x, y, **overrides)
