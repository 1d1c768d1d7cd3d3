from h2olite.estimators.estimator_base import H2OEstimator
from h2olite.frame import H2OFrame
from h2olite.remote import require_frame


class GlrmMethods(H2OEstimator):
    def transform_frame(self, fr: H2OFrame) -> H2OFrame:
        """The factor X for the rows of `fr`: how much of each archetype is in each row."""
        return H2OFrame._call("transform", self, require_frame("fr", fr))._evaluated()
