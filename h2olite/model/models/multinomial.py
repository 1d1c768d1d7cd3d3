from typing import Any

from h2olite.exceptions import H2OValueError
from h2olite.frame import H2OFrame
from h2olite.model.model_base import ModelBase
from h2olite.remote import require_frame
from h2olite.two_dim_table import H2OTwoDimTable


class ManyClassModel(ModelBase):
    """What multinomial and ordinal models share."""

    def confusion_matrix(self, data: H2OFrame) -> H2OTwoDimTable:
        """Counts of the rows of `data` by actual class (rows) and predicted class (columns), with error rates."""
        if (metrics := self.model_performance(require_frame("data", data))) is None:
            raise H2OValueError("A confusion matrix needs a frame that has the response column.")
        return metrics.confusion_matrix()

    def hit_ratio_table(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """For each k, the share of rows whose class is among the k most probable."""
        return self._recorded(lambda metrics: metrics.hit_ratio_table(), train, valid, xval)

    def mean_per_class_error(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """The error rate of each class, averaged."""
        return self._recorded(lambda metrics: metrics.mean_per_class_error(), train, valid, xval)


class H2OMultinomialModel(ManyClassModel):
    """A trained model with three or more classes."""

    def multinomial_auc_table(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """AUC for each class and pair of classes, with their averages; needs `auc_type`."""
        return self._recorded(lambda metrics: metrics.multinomial_auc_table(), train, valid, xval)

    def multinomial_aucpr_table(self, train: bool = False, valid: bool = False, xval: bool = False) -> Any:
        """AUCPR for each class and pair of classes, with their averages; needs `auc_type`."""
        return self._recorded(lambda metrics: metrics.multinomial_aucpr_table(), train, valid, xval)
