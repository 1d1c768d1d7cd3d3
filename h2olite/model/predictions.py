"""Scoring a frame."""

from typing import Any

from h2olite.connection import temporary_key
from h2olite.exceptions import H2OUnsupportedError
from h2olite.frame import H2OFrame
from h2olite.job import H2OJob
from h2olite.model.arguments import one_of
from h2olite.model.core import ModelCore
from h2olite.remote import frame_key, path_part, request, require_frame


class Predictions(ModelCore):
    def _score(self, version: int, test_data: H2OFrame, **options: Any) -> Any:
        frame = path_part(require_frame("test_data", test_data))
        endpoint = f"POST /{version}/Predictions/models/{self._path}/frames/{frame}"
        return request(endpoint, predictions_frame=temporary_key(), **options)

    def _score_in_job(self, title: str, test_data: H2OFrame, **options: Any) -> H2OFrame:
        job = H2OJob(self._score(4, test_data, **options), title).poll()
        return H2OFrame._from_key(job.dest_key, temporary=True)

    def _score_at_once(self, test_data: H2OFrame, **options: Any) -> H2OFrame:
        answer = self._score(3, test_data, **options)
        reference = answer["predictions_frame"] or answer["model_metrics"][0]["predictions"]["frame_id"]
        return H2OFrame._from_key(reference["name"], temporary=True)

    def predict(self, test_data: H2OFrame, custom_metric: None = None, custom_metric_func: None = None) -> H2OFrame:
        """One row of predictions for each row of `test_data`. Classifiers give a label, then probabilities."""
        if custom_metric is not None or custom_metric_func is not None:
            raise H2OUnsupportedError("Custom metrics are unsupported. Compute yours from what predict() returns.")
        return self._score_in_job(f"{self.algo} prediction", test_data)

    def predict_contributions(
        self,
        test_data: H2OFrame,
        output_format: str | None = "Original",
        top_n: int | None = None,
        bottom_n: int | None = None,
        compare_abs: bool = False,
        background_frame: H2OFrame | None = None,
        output_space: bool = False,
        output_per_reference: bool = False,
    ) -> H2OFrame:
        """SHAP values: each predictor's part in each row's raw prediction, and a `BiasTerm` that completes the sum.

        `top_n` and `bottom_n` keep each row's highest and lowest parts, by size if `compare_abs`.
        `background_frame` holds the rows to compare with; `output_per_reference` then reports on each of them,
        and `output_space` scales the parts to sum to the prediction on the response's scale.
        """
        return self._score_in_job(
            "contributions",
            test_data,
            predict_contributions=True,
            predict_contributions_output_format=output_format
            and one_of("output_format", output_format, ("Original", "Compact")),
            top_n=top_n,
            bottom_n=bottom_n,
            compare_abs=compare_abs,
            background_frame=None if background_frame is None else frame_key("background_frame", background_frame),
            output_space=output_space,
            output_per_reference=output_per_reference,
        )
