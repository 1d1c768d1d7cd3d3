"""The models that `train_segments` makes."""

from h2olite.base import Keyed
from h2olite.frame import H2OFrame
from h2olite.remote import key_of


class H2OSegmentModels(Keyed):
    """A model for each segment of a frame. Removing this removes them too."""

    def __init__(self, segment_models_id: str | None = None) -> None:
        self._key = segment_models_id

    @property
    def key(self) -> str | None:
        """The key, or None once the models have been removed."""
        return self._key

    def detach(self) -> None:
        """Forget the models in the backend."""
        self._key = None

    def as_frame(self) -> H2OFrame:
        """A row for each segment: its values, its model's key, its status, and any errors and warnings."""
        key_of(self)
        return H2OFrame._call("segment_models_as_frame", self)._evaluated()
