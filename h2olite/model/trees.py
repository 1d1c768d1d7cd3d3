"""What models made of trees can report."""

import re
import warnings
from typing import Any

from h2olite.expr import scalar
from h2olite.frame import H2OFrame
from h2olite.model.arguments import one_of
from h2olite.model.predictions import Predictions
from h2olite.remote import FilePath, frame_key, request, require_frame


class Trees(Predictions):
    def ntrees_actual(self) -> Any:
        """The number of trees built, which early stopping can make less than `ntrees`."""
        summary = self._output.get("model_summary")
        if summary is None or "number_of_trees" not in summary.col_header:
            print("This model has no trees.")
            return None
        return summary["number_of_trees"][0]

    def predict_leaf_node_assignment(self, test_data: H2OFrame, type: str | None = "Path") -> H2OFrame:
        """The leaf that each row reaches in each tree, as a "Path" of L and R, or as a "Node_ID"."""
        naming = type and one_of("type", type, ("Path", "Node_ID"))
        return self._score_at_once(test_data, leaf_node_assignment=True, leaf_node_assignment_type=naming)

    def staged_predict_proba(self, test_data: H2OFrame) -> H2OFrame:
        """Each row's prediction after each round of boosting."""
        return self._score_at_once(test_data, predict_staged_proba=True)

    def feature_frequencies(self, test_data: H2OFrame) -> H2OFrame:
        """How many splits on each predictor lie on each row's paths through the trees."""
        return self._score_at_once(test_data, feature_frequencies=True)

    def row_to_tree_assignment(self, original_training_data: H2OFrame) -> H2OFrame:
        """Which of the training rows were sampled for each tree."""
        return self._score_in_job("Row to tree assignment", original_training_data, row_to_tree_assignment=True)

    def feature_interaction(
        self,
        max_interaction_depth: int = 100,
        max_tree_depth: int = 100,
        max_deepening: int = -1,
        path: FilePath | None = None,
    ) -> Any:
        """Tables that rank the predictors, and the runs of predictors that split one after another.

        `path` also writes them to an Excel workbook, which needs the XlsxWriter package.
        """
        tables = request(
            "POST /3/FeatureInteraction",
            model_id=self,
            max_interaction_depth=max_interaction_depth,
            max_tree_depth=max_tree_depth,
            max_deepening=max_deepening,
        )["feature_interaction"]
        if path is not None:
            _write_workbook(tables or [], path)
        return tables

    def h(self, frame: H2OFrame, variables: list[str]) -> float:
        """Friedman and Popescu's H: how much of the joint effect of `variables` comes from their interaction."""
        key = frame_key("frame", frame)
        return request("POST /3/FriedmansPopescusH", model_id=self, frame=key, variables=variables)["h"]

    def update_tree_weights(self, frame: H2OFrame, weights_column: str) -> None:
        """Recount the weight that reaches each node, on which contributions depend, from `frame`."""
        _warn_unless_ok(scalar("tree.update.weights", self, require_frame("frame", frame), weights_column))

    def calibrate(self, calibration_model: Predictions) -> None:
        """Calibrate the predicted probabilities with an already trained model."""
        _warn_unless_ok(scalar("set.calibration.model", self, calibration_model))


def _warn_unless_ok(outcome: str) -> None:
    if outcome != "OK":
        warnings.warn(outcome, stacklevel=3)


def _write_workbook(tables: list[Any], path: FilePath) -> None:
    import pandas

    text_stays_text = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with pandas.ExcelWriter(path, engine="xlsxwriter", engine_kwargs=text_stays_text) as workbook:
        for number, table in enumerate(tables, start=1):
            # Excel wants sheet names that are distinct, plain and at most 31 characters long.
            name = re.sub(r"[^\w ]", "_", f"{number} {table._table_header}")[:31]
            table.as_data_frame().to_excel(workbook, sheet_name=name)
