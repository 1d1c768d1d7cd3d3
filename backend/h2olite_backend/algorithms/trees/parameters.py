"""Parameters and checks that the tree algorithms share."""

import dataclasses
import sys
from typing import Any

from h2olite_backend.algorithms.contract import Problem
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Parameter as P
from h2olite_backend.core.parameters import Support, Values

NO_LIMIT = sys.float_info.max
FIXED_BY_CHECKPOINT = (
    *("build_tree_one_node", "sample_rate", "max_depth", "min_rows", "nbins", "nbins_cats"),
    *("balance_classes", "class_sampling_factors", "categorical_encoding"),
)

# fmt: off
_TREE = {parameter.name: parameter for parameter in (
    P("ntrees", "int", 50, "Trees to build; with three or more classes, that many for each class.",
      within="[0, 100000]"),
    P("max_depth", "int", 5, "Most splits between the root and a leaf; 0 for no limit.", within="[0, inf)"),
    P("min_rows", "double", 10.0, "Least total row weight in a leaf.", within="(0, inf)"),
    P("nbins", "int", 20, "Fewest bins that a node divides a numeric column into when it looks for a split.",
      within="[2, 65535]"),
    P("nbins_top_level", "int", 1024, "Bins for a numeric column at the root; each level halves them, down to nbins.",
      within="[2, 65535]"),
    P("nbins_cats", "int", 1024, "Most bins for a categorical column; further levels share bins with their "
      "neighbours.", within="[2, 65535]"),
    P("r2_stopping", "double", NO_LIMIT, "Retired in H2O, where it does nothing; use stopping_rounds.",
      support=Support.NO_MEANING),
    P("score_tree_interval", "int", 0, "Score after every so many trees; 0 follows H2O's schedule.", within="[0, inf)"),
    P("build_tree_one_node", "boolean", False, "Only tunes H2O's traffic between nodes.", support=Support.NO_MEANING),
    P("sample_rate", "double", 1.0, "Share of the rows that each tree learns from.", within="(0, 1]"),
    P("sample_rate_per_class", "double[]", None, "A sample_rate for each class, in level order.", within="(0, 1]"),
    P("col_sample_rate_change_per_level", "double", 1.0, "Factor applied at each level to the number of columns "
      "that a split may choose from.", within="(0, 2]"),
    P("col_sample_rate_per_tree", "double", 1.0, "Share of the columns that each tree may use.", within="(0, 1]"),
    P("mtries", "int", -1, "Columns that each split may choose from; -2 for all, -1 for the square root of their "
      "number with classes and a third otherwise.", within="[-2, inf)"),
    P("min_split_improvement", "double", 1e-5, "Smallest share of a node's squared error that a split must remove.",
      within="[0, inf)"),
    P("histogram_type", "enum", "AUTO", "Where a numeric column may be cut; AUTO is UniformAdaptive, and Random gives "
      "extremely randomised trees.",
      ("AUTO", "UniformAdaptive", "Random", "QuantilesGlobal", "RoundRobin", "UniformRobust")),
    P("calibrate_model", "boolean", False, "Add calibrated probabilities to the predictions of a two-class model."),
    P("calibration_frame", "frame", None, "Held-out rows to calibrate on."),
    P("calibration_method", "enum", "AUTO", "How to calibrate; AUTO is PlattScaling.",
      ("AUTO", "PlattScaling", "IsotonicRegression")),
    P("check_constant_response", "boolean", True, "Refuse a response that holds a single value."),
)}
# fmt: on


def tree(*names: str, **changes: Any) -> tuple[P, ...]:
    """The named declarations, with any fields changed: `tree("max_depth", default=20)`."""
    return tuple(dataclasses.replace(_TREE[name], **changes) for name in names)


def resolve_calibration(values: Values, problem: Problem) -> Values:
    if not values["calibrate_model"]:
        return {}
    if problem.category != "Binomial":
        raise InvalidParameter("calibrate_model", "calibration needs a response with two classes.")
    if values["calibration_frame"] is None:
        raise InvalidParameter("calibration_frame", "calibrate_model needs a frame to calibrate on.")
    return {"calibration_method": "PlattScaling"} if values["calibration_method"] == "AUTO" else {}


def resolve_supervised(values: Values, problem: Problem) -> Values:
    """The checks that GBM and the forest share."""
    if values["nbins_top_level"] < values["nbins"]:
        raise InvalidParameter("nbins_top_level", f"must be at least nbins, which is {values['nbins']}.")
    if not values["weights_column"]:
        check_min_rows(values, problem.rows)
    rates = values["sample_rate_per_class"]
    if rates is not None and len(rates) != len(problem.classes or ()):
        raise InvalidParameter(
            "sample_rate_per_class", f"needs one rate for each of the {len(problem.classes or ())} classes."
        )
    settled = resolve_encoding(values) | resolve_calibration(values, problem)
    if values["histogram_type"] == "AUTO":
        settled["histogram_type"] = "UniformAdaptive"
    return values | settled


def resolve_encoding(values: Values) -> Values:
    if values["categorical_encoding"] == "OneHotInternal":
        raise InvalidParameter("categorical_encoding", "trees cannot use OneHotInternal; use OneHotExplicit.")
    return {"categorical_encoding": "Enum"} if values["categorical_encoding"] == "AUTO" else {}


def check_min_rows(values: Values, total_weight: float) -> None:
    if total_weight < 2 * values["min_rows"]:
        raise InvalidParameter(
            "min_rows",
            f"no split can leave {values['min_rows']:g} on each side, since the rows count for {total_weight:g} in "
            "all; lower it.",
        )


def check_mtries(values: Values, problem: Problem) -> None:
    if values["mtries"] == 0 or values["mtries"] > len(problem.features):
        raise InvalidParameter(
            "mtries", f"must be -1, -2, or from 1 to the {len(problem.features)} predictors; got {values['mtries']}."
        )
