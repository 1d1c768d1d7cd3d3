"""What cross-validation left behind."""

from typing import Any

from h2olite.frame import H2OFrame
from h2olite.model.core import ModelCore
from h2olite.remote import frame_at


class CrossValidation(ModelCore):
    def is_cross_validated(self) -> bool:
        """Whether the model has cross-validation metrics."""
        return self._model_json is not None and self._output.get("cross_validation_metrics") is not None

    def cross_validation_metrics_summary(self) -> Any:
        """A table of each metric in each fold, with its mean and standard deviation."""
        return self._optional("cross_validation_metrics_summary", "cross-validation summary")

    def xval_keys(self) -> list[str] | None:
        """The keys of the folds' models, if they were kept."""
        references = self._output.get("cross_validation_models")
        return references and [reference["name"] for reference in references]

    def cross_validation_models(self) -> list[Any] | None:
        """The folds' models, if they were kept."""
        return None if self.xval_keys() is None else self.get_xval_models()

    def get_xval_models(self, key: str | None = None) -> Any:
        """The folds' models, or the one named `key`."""
        from h2olite.estimators.lookup import fetch_model  # estimators are built on this class

        if key is not None:
            return fetch_model(key)
        advice = "Train with nfolds or fold_column, and keep_cross_validation_models=True."
        return [fetch_model(model["name"]) for model in self._required("cross_validation_models", "folds", advice)]

    @property
    def xvals(self) -> list[Any] | None:
        """The folds' models, if they were kept."""
        return self._model_json and self.cross_validation_models()

    def cross_validation_predictions(self) -> list[H2OFrame] | None:
        """Each fold's predictions, with zeros outside its holdout rows; needs `keep_cross_validation_predictions`."""
        references = self._output.get("cross_validation_predictions")
        return references and [frame_at(reference) for reference in references]

    def cross_validation_holdout_predictions(self) -> H2OFrame | None:
        """Each training row's prediction by the fold that held it out; needs `keep_cross_validation_predictions`."""
        reference = self._output.get("cross_validation_holdout_predictions_frame_id")
        return reference and frame_at(reference)

    def cross_validation_fold_assignment(self) -> H2OFrame | None:
        """Each training row's fold; needs `keep_cross_validation_fold_assignment`."""
        reference = self._output.get("cross_validation_fold_assignment_frame_id")
        return reference and frame_at(reference)
