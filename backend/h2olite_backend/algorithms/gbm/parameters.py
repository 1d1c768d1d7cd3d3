"""GBM's parameter table."""

from h2olite_backend.algorithms.contract import Problem, Spec
from h2olite_backend.algorithms.shared_parameters import resolve_distribution, shared
from h2olite_backend.algorithms.trees.parameters import FIXED_BY_CHECKPOINT, NO_LIMIT, resolve_supervised, tree
from h2olite_backend.core.errors import InvalidParameter, suggest
from h2olite_backend.core.parameters import Parameter as P
from h2olite_backend.core.parameters import Support, Values

_MONOTONE_DISTRIBUTIONS = ("gaussian", "bernoulli", "tweedie", "quantile")

# fmt: off
PARAMETERS = (
    *shared("model_id", "training_frame", "validation_frame", "nfolds", "keep_cross_validation_models",
            "keep_cross_validation_predictions", "keep_cross_validation_fold_assignment", "score_each_iteration"),
    *tree("score_tree_interval"),
    *shared("fold_assignment", "fold_column", "response_column", "ignored_columns", "ignore_const_cols",
            "offset_column", "weights_column", "balance_classes", "class_sampling_factors", "max_after_balance_size",
            "max_confusion_matrix_size"),
    *tree("ntrees", "max_depth", "min_rows", "nbins", "nbins_top_level", "nbins_cats", "r2_stopping"),
    *shared("stopping_rounds", "stopping_metric", "stopping_tolerance", "max_runtime_secs", "seed"),
    *tree("build_tree_one_node"),
    P("learn_rate", "double", 0.1, "Factor that shrinks each tree's predictions.", within="(0, 1]"),
    P("learn_rate_annealing", "double", 1.0, "The learning rate is multiplied by this after each tree.",
      within="(0, 1]"),
    *shared("distribution", unsupported_choices=("custom",),
            choices=("AUTO", "bernoulli", "quasibinomial", "multinomial", "gaussian", "poisson", "gamma", "tweedie",
                     "laplace", "quantile", "huber", "custom")),
    *shared("quantile_alpha", "tweedie_power", "huber_alpha", "checkpoint"),
    *tree("sample_rate", "sample_rate_per_class"),
    P("col_sample_rate", "double", 1.0, "Share of a tree's columns that each split may choose from.", within="(0, 1]"),
    *tree("col_sample_rate_change_per_level", "col_sample_rate_per_tree", "min_split_improvement", "histogram_type"),
    P("max_abs_leafnode_pred", "double", NO_LIMIT, "Cap on the size of a leaf's value.", within="(0, inf]"),
    P("pred_noise_bandwidth", "double", 0.0, "Deviation of a random factor on each leaf's value, as later trees see "
      "it.", within="[0, inf)"),
    *shared("categorical_encoding"),
    *tree("calibrate_model", "calibration_frame", "calibration_method"),
    *shared("custom_metric_func"),
    P("custom_distribution_func", "string", None, "Uploaded code that defines a loss.", support=Support.UNSUPPORTED),
    *shared("export_checkpoints_dir"),
    P("in_training_checkpoints_dir", "string", None, "Folder for copies of the unfinished model.",
      support=Support.UNSUPPORTED),
    P("in_training_checkpoints_tree_interval", "int", 1, "Trees between copies of the unfinished model.",
      support=Support.UNSUPPORTED),
    P("monotone_constraints", "map", None, "By numeric column: 1 if predictions may only rise with it, -1 if they may "
      "only fall."),
    *tree("check_constant_response"),
    *shared("gainslift_bins", "auc_type"),
    P("interaction_constraints", "string[][]", None, "Groups of columns; a branch uses only columns that share a "
      "group, and unlisted columns are not used."),
    P("auto_rebalance", "boolean", True, "Only tunes how H2O chunks its frames.", support=Support.NO_MEANING),
)
# fmt: on


def _resolve(values: Values, problem: Problem) -> Values:
    values = resolve_supervised(values, problem) | {"distribution": resolve_distribution(values, problem)}
    if values["offset_column"] and values["distribution"] == "multinomial":
        raise InvalidParameter("offset_column", "the multinomial distribution takes no offset.")
    check_constraints(values, problem)
    return values


def check_constraints(values: Values, problem: Problem) -> None:
    features = {feature.name: feature for feature in problem.features}
    monotone = values["monotone_constraints"] or {}
    if monotone and values["distribution"] not in _MONOTONE_DISTRIBUTIONS:
        raise InvalidParameter(
            "monotone_constraints", f"these need one of the distributions {', '.join(_MONOTONE_DISTRIBUTIONS)}."
        )
    for name in monotone:
        if name not in features:
            raise InvalidParameter("monotone_constraints", f"{name!r} is not a predictor. {suggest(name, features)}")
        if features[name].levels is not None:
            raise InvalidParameter("monotone_constraints", f"{name!r} is categorical, so it has no order to follow.")
    for group in values["interaction_constraints"] or ():
        for name in group:
            if not encoded_positions(name, problem):
                raise InvalidParameter(
                    "interaction_constraints", f"{name!r} is not a predictor. {suggest(name, features)}"
                )


def encoded_positions(name: str, problem: Problem) -> list[int]:
    """The predictor called `name`, or else those that categorical_encoding made from it."""
    names = [feature.name for feature in problem.features]
    if name in names:
        return [names.index(name)]
    return [position for position, other in enumerate(names) if other.startswith((f"{name}.", f"{name}:"))]


SPEC = Spec(
    name="gbm",
    title="Gradient Boosting Machine",
    summary="Adds up small trees, each fitted to the errors that the earlier ones leave.",
    key_prefix="GBM",
    python_module="gbm",
    python_class="H2OGradientBoostingEstimator",
    r_function="h2o.gbm",
    parameters=PARAMETERS,
    resolve=_resolve,
    classifies=lambda values: values["distribution"] == "quasibinomial",
    fixed_by_checkpoint=(*FIXED_BY_CHECKPOINT, "distribution", "offset_column"),
    learns_from_missing=True,
)
