"""Parameters that several algorithms take. `training` acts on nearly all of them."""

import dataclasses
from typing import Any

from h2olite_backend.algorithms.contract import Problem
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Parameter as P
from h2olite_backend.core.parameters import Support, Values
from h2olite_backend.distributions.distribution import DEFAULT_SHAPES

_CLASS_DISTRIBUTIONS = ("bernoulli", "quasibinomial", "multinomial")

# fmt: off
_SHARED = {parameter.name: parameter for parameter in (
    P("model_id", "model", None, "Key to store the model under; one is made up if omitted."),
    P("training_frame", "frame", None, "Frame to learn from."),
    P("validation_frame", "frame", None, "Frame to score while training; early stopping follows it."),
    P("response_column", "column", None, "Column to predict."),
    P("ignored_columns", "string[]", None, "Columns to leave out."),
    P("ignore_const_cols", "boolean", True, "Leave out columns that hold a single value."),
    P("weights_column", "column", None, "Column of row weights: 2 counts a row twice, 0 drops it."),
    P("offset_column", "column", None, "Column added to the raw score ahead of the inverse link."),
    P("nfolds", "int", 0, "Cross-validation folds; 0 for none.", within="[2, inf)"),
    P("fold_assignment", "enum", "AUTO", "How rows are dealt into folds; AUTO is Random.",
      ("AUTO", "Random", "Modulo", "Stratified")),
    P("fold_column", "column", None, "Column that names each row's fold."),
    P("keep_cross_validation_models", "boolean", True, "Store each fold's model."),
    P("keep_cross_validation_predictions", "boolean", False, "Store the predictions for held-out rows."),
    P("keep_cross_validation_fold_assignment", "boolean", False, "Store each row's fold as a frame."),
    P("balance_classes", "boolean", False, "Resample rows so that classes are equally common, then correct the "
      "probabilities."),
    P("class_sampling_factors", "float[]", None, "With balance_classes: how often to repeat each class, in level "
      "order.", within="(0, inf)"),
    P("max_after_balance_size", "float", 5.0, "With balance_classes: the most rows, as a multiple of the original "
      "count.", within="(0, inf)"),
    P("max_confusion_matrix_size", "int", 20, "Only limits what H2O writes to its log.", support=Support.NO_MEANING),
    P("checkpoint", "model", None, "Earlier model to go on training."),
    P("export_checkpoints_dir", "string", None, "Folder where the finished model is also saved."),
    P("seed", "long", -1, "Seed for every random choice; -1 draws one."),
    P("score_each_iteration", "boolean", False, "Score after every iteration, whatever the schedule says."),
    P("stopping_rounds", "int", 0, "Stop once the moving average over this many scoring events stops improving; "
      "0 never stops.", within="[0, inf)"),
    P("stopping_metric", "enum", "AUTO", "What early stopping watches; AUTO is logloss for classes, else deviance.",
      ("AUTO", "deviance", "logloss", "MSE", "RMSE", "MAE", "RMSLE", "AUC", "AUCPR", "lift_top_group",
       "misclassification", "mean_per_class_error", "custom", "custom_increasing"),
      unsupported_choices=("custom", "custom_increasing")),
    P("stopping_tolerance", "double", 0.001, "Smallest relative gain that counts as improving.", within="[0, 1)"),
    P("max_runtime_secs", "double", 0.0, "Seconds after which training ends with the model so far; 0 for no limit.",
      within="[0, inf)"),
    P("distribution", "enum", "AUTO", "Distribution of the response; AUTO follows its type.",
      ("AUTO", "bernoulli", "multinomial", "gaussian", "poisson", "gamma", "tweedie", "laplace", "quantile", "huber")),
    P("quantile_alpha", "double", DEFAULT_SHAPES["quantile_alpha"],
      "Quantile to predict under the quantile distribution.", within="[0, 1]"),
    P("tweedie_power", "double", DEFAULT_SHAPES["tweedie_power"],
      "Variance power of the Tweedie distribution.", within="(1, 2)"),
    P("huber_alpha", "double", DEFAULT_SHAPES["huber_alpha"],
      "Share of residuals that the Huber loss treats as squared.", within="[0, 1]"),
    P("categorical_encoding", "enum", "AUTO", "How categorical predictors are presented to the algorithm.",
      ("AUTO", "Enum", "OneHotInternal", "OneHotExplicit", "Binary", "Eigen", "LabelEncoder", "SortByResponse",
       "EnumLimited")),
    P("auc_type", "enum", "AUTO", "How AUC is averaged over three or more classes; AUTO leaves it out.",
      ("AUTO", "NONE", "MACRO_OVR", "WEIGHTED_OVR", "MACRO_OVO", "WEIGHTED_OVO")),
    P("gainslift_bins", "int", -1, "Groups in the gains and lift table; -1 for the usual 16, 0 for no table.",
      within="[-1, inf)"),
    P("custom_metric_func", "string", None, "Uploaded code that computes a metric.", support=Support.UNSUPPORTED),
)}
# fmt: on

NO_BALANCING: Values = {"balance_classes": False, "class_sampling_factors": None}


def shared(*names: str, **changes: Any) -> tuple[P, ...]:
    """The named declarations, with any fields changed: `shared("stopping_rounds", default=5)`."""
    return tuple(dataclasses.replace(_SHARED[name], **changes) for name in names)


def unused_balancing() -> tuple[P, ...]:
    """For a model that correcting the balance would only bring back. Its `resolve` applies `NO_BALANCING`."""
    reason = "As in H2O, this algorithm does not resample its rows."
    return shared(*NO_BALANCING, "max_after_balance_size", help=reason, support=Support.NO_MEANING)


def resolve_distribution(values: Values, problem: Problem) -> str:
    """The distribution with AUTO settled, checked against the response."""
    name = values["distribution"]
    natural = {"Binomial": "bernoulli", "Multinomial": "multinomial"}.get(problem.category, "gaussian")
    if name == "AUTO":
        return natural
    if problem.classes is None:
        if name in _CLASS_DISTRIBUTIONS:
            raise InvalidParameter("distribution", f"{name} needs a categorical response; convert it with asfactor().")
        lowest = problem.response_range[0] if problem.response_range else 1.0
        if name in ("poisson", "tweedie", "gamma") and lowest < 0:
            raise InvalidParameter("distribution", f"{name} needs a response that is never negative; it has {lowest}.")
    elif name not in (*_CLASS_DISTRIBUTIONS, natural) or (name != "multinomial" and len(problem.classes) != 2):
        raise InvalidParameter(
            "distribution", f"{name} does not fit a response with {len(problem.classes)} classes; use {natural}."
        )
    return str(name)
