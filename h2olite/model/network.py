"""The inside of a deep learning model."""

from typing import Any

from h2olite.exceptions import H2OValueError
from h2olite.frame import H2OFrame
from h2olite.model.predictions import Predictions
from h2olite.remote import frame_at


class Network(Predictions):
    def deepfeatures(self, test_data: H2OFrame, layer: int) -> H2OFrame:
        """The activations of hidden layer `layer` (from 0) for each row."""
        return self._score_in_job("deepfeatures", test_data, deep_features_hidden_layer=layer)

    def weights(self, matrix_id: int = 0) -> H2OFrame:
        """The weights into layer `matrix_id` (from 0): a row for each unit, and a column for each of its inputs."""
        return self._exported("weights", matrix_id)

    def biases(self, vector_id: int = 0) -> H2OFrame:
        """The biases of layer `vector_id` (from 0)."""
        return self._exported("biases", vector_id)

    def _exported(self, field: str, layer: int) -> H2OFrame:
        keys = self._required(field, f"exported {field}", "Train a network with export_weights_and_biases=True.")
        if layer not in range(len(keys)):
            raise H2OValueError(f"This model has {field} for layers 0 to {len(keys) - 1}, and not for {layer!r}.")
        return frame_at(keys[layer])

    def normmul(self) -> Any:
        """The factors that standardise the numeric predictors."""
        return self._output["normmul"]

    def normsub(self) -> Any:
        """What is subtracted from the numeric predictors to standardise them."""
        return self._output["normsub"]

    def respmul(self) -> Any:
        """The factor that standardises a numeric response."""
        return self._output["normrespmul"]

    def respsub(self) -> Any:
        """What is subtracted from a numeric response to standardise it."""
        return self._output["normrespsub"]

    def catoffsets(self) -> Any:
        """Where each categorical predictor's inputs start, and where the last one's end."""
        return self._output["catoffsets"]
