"""XGBoost's parameter table."""

from h2olite_backend.algorithms.contract import Problem, Spec
from h2olite_backend.algorithms.gbm.parameters import check_constraints
from h2olite_backend.algorithms.shared_parameters import resolve_distribution, shared
from h2olite_backend.algorithms.trees.parameters import resolve_calibration, tree
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Parameter as P
from h2olite_backend.core.parameters import Support, Values

OBJECTIVES = {
    "bernoulli": "binary:logistic",
    "multinomial": "multi:softprob",
    "gaussian": "reg:squarederror",
    "poisson": "count:poisson",
    "gamma": "reg:gamma",
    "tweedie": "reg:tweedie",
}
# The library's name for each setting that H2O also has a name for.
SYNONYMS = {
    "min_rows": "min_child_weight",
    "learn_rate": "eta",
    "sample_rate": "subsample",
    "col_sample_rate": "colsample_bylevel",
    "col_sample_rate_per_tree": "colsample_bytree",
    "max_abs_leafnode_pred": "max_delta_step",
    "min_split_improvement": "gamma",
}


def _with_synonym(name: str, kind: str, default: float, text: str, within: str) -> tuple[P, P]:
    synonym = P(SYNONYMS[name], kind, default, f"Another name for {name}.", within=within)
    return P(name, kind, default, text, within=within), synonym


# fmt: off
PARAMETERS = (
    *shared("model_id", "training_frame", "validation_frame", "nfolds", "keep_cross_validation_models",
            "keep_cross_validation_predictions", "keep_cross_validation_fold_assignment", "score_each_iteration",
            "fold_assignment", "fold_column", "response_column", "ignored_columns", "ignore_const_cols",
            "offset_column", "weights_column", "stopping_rounds", "stopping_metric", "stopping_tolerance",
            "max_runtime_secs", "seed"),
    *shared("distribution", unsupported_choices=("laplace", "quantile", "huber")),
    *shared("tweedie_power", "categorical_encoding"),
    P("quiet_mode", "boolean", True, "Only limits what H2O writes to its log.", support=Support.NO_MEANING),
    *shared("checkpoint", "export_checkpoints_dir", "custom_metric_func"),
    *tree("ntrees"),
    *tree("max_depth", default=6),
    *_with_synonym("min_rows", "double", 1.0, "Least total curvature of the loss in a leaf; for a gaussian response, "
                   "the rows' weight.", "[0, inf)"),
    *_with_synonym("learn_rate", "double", 0.3, "Factor that shrinks each tree's predictions.", "(0, 1]"),
    *_with_synonym("sample_rate", "double", 1.0, "Share of the rows that each tree learns from.", "(0, 1]"),
    *_with_synonym("col_sample_rate", "double", 1.0, "Share of a tree's columns that each level may use.", "(0, 1]"),
    *_with_synonym("col_sample_rate_per_tree", "double", 1.0, "Share of the columns that each tree may use.", "(0, 1]"),
    P("colsample_bynode", "double", 1.0, "Share of a level's columns that each split may use.", within="(0, 1]"),
    *_with_synonym("max_abs_leafnode_pred", "float", 0.0, "Cap on the size of a leaf's value before shrinking; 0 for "
                   "none.", "[0, inf)"),
    P("monotone_constraints", "map", None, "By numeric column: 1 if predictions may only rise with it, -1 if they may "
      "only fall."),
    P("interaction_constraints", "string[][]", None, "Groups of columns; a branch uses only columns that share a "
      "group."),
    *tree("score_tree_interval"),
    *_with_synonym("min_split_improvement", "float", 0.0, "Least fall in the loss that a split must bring.",
                   "[0, inf)"),
    P("nthread", "int", -1, "Most threads to train on; -1 for as many as the backend gives.", within="[1, inf)"),
    P("save_matrix_directory", "string", None, "Folder for a copy of the library's input.",
      support=Support.UNSUPPORTED),
    *tree("build_tree_one_node"),
    P("parallelize_cross_validation", "boolean", True, "Folds always share the backend's threads.",
      support=Support.NO_MEANING),
    *tree("calibrate_model", "calibration_frame", "calibration_method"),
    P("max_bins", "int", 256, "Most bins for a numeric column, unless tree_method is exact.", within="[2, inf)"),
    P("max_leaves", "int", 0, "Most leaves in a tree, unless tree_method is exact; 0 for no limit.", within="[0, inf)"),
    P("sample_type", "enum", "uniform", "With dart: how trees are chosen to be dropped.", ("uniform", "weighted")),
    P("normalize_type", "enum", "tree", "With dart: whether a new tree weighs as much as one dropped tree or as all "
      "of them.", ("tree", "forest")),
    P("rate_drop", "float", 0.0, "With dart: the share of trees dropped in each round.", within="[0, 1]"),
    P("one_drop", "boolean", False, "With dart: always drop at least one tree."),
    P("skip_drop", "float", 0.0, "With dart: the chance that a round drops nothing.", within="[0, 1]"),
    P("tree_method", "enum", "auto", "How splits are found; auto is hist, or exact if predictors outnumber rows.",
      ("auto", "exact", "approx", "hist")),
    P("grow_policy", "enum", "depthwise", "Split the shallowest leaf next, or the one that gains most.",
      ("depthwise", "lossguide")),
    P("booster", "enum", "gbtree", "Plain boosting, or dart, which drops some earlier trees in each round.",
      ("gbtree", "gblinear", "dart"), unsupported_choices=("gblinear",)),
    P("reg_lambda", "float", 1.0, "Ridge penalty on leaf values.", within="[0, inf)"),
    P("reg_alpha", "float", 0.0, "Lasso penalty on leaf values.", within="[0, inf)"),
    P("dmatrix_type", "enum", "auto", "The layout follows the columns, and a zero is never read as missing.",
      ("auto", "dense", "sparse"), support=Support.NO_MEANING),
    P("backend", "enum", "auto", "Where to train.", ("auto", "gpu", "cpu"), unsupported_choices=("gpu",)),
    P("gpu_id", "int[]", None, "Training never uses a GPU.", support=Support.NO_MEANING),
    *shared("gainslift_bins", "auc_type"),
    P("scale_pos_weight", "float", 1.0, "With two classes: a factor on the weight of the second.", within="(0, inf)"),
    P("eval_metric", "string", None, "One of the library's own metrics.", support=Support.UNSUPPORTED),
    P("score_eval_metric_only", "boolean", False, "Score with eval_metric alone.", support=Support.UNSUPPORTED),
)
# fmt: on

_DEFAULTS = {parameter.name: parameter.default for parameter in PARAMETERS}


def _resolve(values: Values, problem: Problem) -> Values:
    values = values | resolve_calibration(values, problem) | _agreed_synonyms(values)
    distribution = resolve_distribution(values, problem)
    values |= {"distribution": "bernoulli" if len(problem.classes or ()) == 2 else distribution, "backend": "cpu"}
    for name, automatic, settled in (
        ("tree_method", "auto", _quicker_method(values, problem)),
        ("categorical_encoding", "AUTO", "OneHotInternal"),
    ):
        if values[name] == automatic:
            values[name] = settled
    method, classes = values["tree_method"], len(problem.classes or ())
    for name, refused, reason in (
        ("categorical_encoding", values["categorical_encoding"] == "Enum", "XGBoost cannot use Enum; use AUTO."),
        ("offset_column", classes > 2, "the multinomial distribution takes no offset."),
        ("scale_pos_weight", classes != 2, "needs a response with two classes."),
        ("grow_policy", method == "exact", "lossguide needs tree_method hist or approx."),
        ("colsample_bynode", method == "exact", "needs tree_method hist or approx."),
        ("max_depth", method == "exact" and not values["max_depth"], "tree_method exact needs a limit."),
        ("checkpoint", values["booster"] == "dart", "dart reweighs earlier trees, so it cannot resume."),
    ):
        if refused and values[name] != _DEFAULTS[name]:
            raise InvalidParameter(name, reason)
    if values["distribution"] == "gamma" and problem.response_range and problem.response_range[0] <= 0:
        raise InvalidParameter("distribution", "gamma needs a response above 0 in every row.")
    check_constraints(values, problem)
    return values


def _quicker_method(values: Values, problem: Problem) -> str:
    """On wide data, clearing and scanning each node's bins costs more than trying every row."""
    binned_only = ("grow_policy", "colsample_bynode", "max_leaves", "max_bins")
    needs_bins = not values["max_depth"] or any(values[name] != _DEFAULTS[name] for name in binned_only)
    return "hist" if needs_bins or len(problem.features) <= problem.rows else "exact"


def _agreed_synonyms(values: Values) -> Values:
    agreed: Values = {}
    for name, synonym in SYNONYMS.items():
        given = {values[name], values[synonym]} - {_DEFAULTS[name]}
        if len(given) > 1:
            raise InvalidParameter(name, f"differs from {synonym}, which is another name for it; give one of them.")
        agreed[name] = agreed[synonym] = given.pop() if given else _DEFAULTS[name]
    return agreed


SPEC = Spec(
    name="xgboost",
    title="XGBoost",
    summary="Gradient boosting by the XGBoost library, with penalties on the leaves.",
    key_prefix="XGBoost",
    python_module="xgboost",
    python_class="H2OXGBoostEstimator",
    r_function="h2o.xgboost",
    parameters=PARAMETERS,
    resolve=_resolve,
    fixed_by_checkpoint=(
        *("distribution", "tweedie_power", "booster", "tree_method", "grow_policy", "sample_rate"),
        *("categorical_encoding", "offset_column"),
    ),
    learns_from_missing=True,
)
