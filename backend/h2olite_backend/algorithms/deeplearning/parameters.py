"""Deep learning's parameter table."""

import itertools

from h2olite_backend.algorithms.contract import Problem, Spec
from h2olite_backend.algorithms.shared_parameters import resolve_distribution, shared
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Parameter as P
from h2olite_backend.core.parameters import Support, Values

NO_LIMIT = 3.4028235e38
MAX_WEIGHTS = 500_000_000
MAX_LAYERS = 1000
MAX_LEVELS = 2**24 - 1  # the kernels carry a level's number as a float32

_NO_MEANING = Support.NO_MEANING
_LOSS_DISTRIBUTIONS = {"Quadratic": "gaussian", "Absolute": "laplace", "Huber": "huber", "Quantile": "quantile"}

# fmt: off
PARAMETERS = (
    *shared("model_id", "training_frame", "validation_frame", "nfolds", "keep_cross_validation_models",
            "keep_cross_validation_predictions", "keep_cross_validation_fold_assignment", "fold_assignment",
            "fold_column", "response_column", "ignored_columns", "ignore_const_cols", "score_each_iteration",
            "weights_column", "offset_column", "balance_classes", "class_sampling_factors", "max_after_balance_size",
            "max_confusion_matrix_size", "checkpoint"),
    P("pretrained_autoencoder", "model", None, "Autoencoder whose hidden layers this network starts from."),
    P("overwrite_with_best_model", "boolean", True, "Keep the weights of the best scoring event, not the last."),
    P("use_all_factor_levels", "boolean", True, "Give the first level of each factor an input of its own."),
    P("standardize", "boolean", True, "Bring numeric columns to mean 0 and deviation 1."),
    P("activation", "enum", "Rectifier", "What hidden units compute.",
      ("Tanh", "TanhWithDropout", "Rectifier", "RectifierWithDropout", "Maxout", "MaxoutWithDropout")),
    P("hidden", "int[]", [200, 200], "Units in each hidden layer.", within="[1, inf)"),
    P("epochs", "double", 10.0, "Passes over the training rows; may be a fraction.", within="[0, inf)"),
    P("train_samples_per_iteration", "long", -2, "Rows between chances to score, and between a cluster's averagings: "
      "0 for an epoch, -1 for all the rows on every node, -2 to choose.", within="[-2, inf)"),
    P("target_ratio_comm_to_comp", "double", 0.05, "On a cluster: the time to spend averaging, over that spent "
      "training.", within="(0, 1]"),
    *shared("seed"),
    P("adaptive_rate", "boolean", True, "Use ADADELTA; otherwise the rate and momentum parameters apply."),
    P("rho", "double", 0.99, "ADADELTA's memory of past gradients.", within="(0, 1]"),
    P("epsilon", "double", 1e-8, "ADADELTA's floor, which sets the size of the first steps.", within="(0, inf)"),
    P("rate", "double", 0.005, "Step per row, without ADADELTA.", within="[0, inf)"),
    P("rate_annealing", "double", 1e-6, "The rate is divided by 1 + this times the rows seen.", within="[0, inf)"),
    P("rate_decay", "double", 1.0, "Each layer's rate is this multiple of the one before.", within="[0, inf)"),
    P("momentum_start", "double", 0.0, "Momentum at the first row, without ADADELTA.", within="[0, 1)"),
    P("momentum_ramp", "double", 1e6, "Rows over which momentum moves to its stable value.", within="[0, inf)"),
    P("momentum_stable", "double", 0.0, "Momentum after the ramp.", within="[0, 1)"),
    P("nesterov_accelerated_gradient", "boolean", True, "Let momentum build up over all past steps, not just the "
      "last."),
    P("input_dropout_ratio", "double", 0.0, "Share of inputs hidden from each training row.", within="[0, 1)"),
    P("hidden_dropout_ratios", "double[]", None, "Share of each hidden layer's units dropped, for a WithDropout "
      "activation; 0.5 if omitted.", within="[0, 1)"),
    P("l1", "double", 0.0, "Penalty on the size of weights, per row.", within="[0, inf)"),
    P("l2", "double", 0.0, "Penalty on the square of weights, per row.", within="[0, inf)"),
    P("max_w2", "float", NO_LIMIT, "Cap on each unit's sum of squared incoming weights.", within="(0, inf]"),
    P("initial_weight_distribution", "enum", "UniformAdaptive", "How the first weights are drawn; UniformAdaptive "
      "follows the layer sizes.", ("UniformAdaptive", "Uniform", "Normal")),
    P("initial_weight_scale", "double", 1.0, "Half-width for Uniform, deviation for Normal.", within="[0, inf)"),
    P("initial_weights", "frame[]", None, "One frame per layer to start from: a row per unit, a column per input."),
    P("initial_biases", "frame[]", None, "One single-column frame per layer to start from."),
    P("loss", "enum", "Automatic", "What training minimises; Automatic follows the distribution.",
      ("Automatic", "CrossEntropy", "Quadratic", "Huber", "Absolute", "Quantile")),
    *shared("distribution", "quantile_alpha", "tweedie_power", "huber_alpha"),
    P("score_interval", "double", 5.0, "Least time between scoring events, in seconds of H2O's pace.",
      within="[0, inf)"),
    P("score_training_samples", "long", 10000, "Training rows to score; 0 for all.", within="[0, inf)"),
    P("score_validation_samples", "long", 0, "Validation rows to score; 0 for all.", within="[0, inf)"),
    P("score_duty_cycle", "double", 0.1, "Largest share of the work that scoring may take.", within="[0, 1]"),
    P("classification_stop", "double", 0.0, "Stop at this training error rate; -1 never does.", within="[-1, 1]"),
    P("regression_stop", "double", 1e-6, "Stop at this training MSE; -1 never does.", within="[-1, inf)"),
    *shared("stopping_rounds", default=5),
    *shared("stopping_metric"),
    *shared("stopping_tolerance", default=0.0),
    *shared("max_runtime_secs"),
    P("score_validation_sampling", "enum", "Uniform", "How validation rows are sampled; Stratified evens out the "
      "classes.", ("Uniform", "Stratified")),
    P("diagnostics", "boolean", True, "Show each layer's rate, weight and bias statistics in the summary."),
    P("fast_mode", "boolean", True, "Update once per block of rows and average the last weights; otherwise update "
      "after every mini_batch_size rows."),
    P("force_load_balance", "boolean", True, "Only tunes how H2O chunks a frame.", support=_NO_MEANING),
    P("variable_importances", "boolean", True, "Rank the inputs by Gedeon's method."),
    P("replicate_training_data", "boolean", True, "On a cluster: give every node all the rows, not just a share."),
    P("single_node_mode", "boolean", False, "On a cluster: train on one node."),
    P("shuffle_training_data", "boolean", False, "Visit rows in random order even without fast_mode, which always "
      "does."),
    P("missing_values_handling", "enum", "MeanImputation", "Fill in missing predictors, or skip their rows in "
      "training.", ("MeanImputation", "Skip")),
    P("quiet_mode", "boolean", False, "Only shortens H2O's log.", support=_NO_MEANING),
    P("autoencoder", "boolean", False, "Learn to reconstruct the predictors instead of a response."),
    P("sparse", "boolean", False, "Scale numeric columns without centring them, so that zeros stay zero."),
    P("col_major", "boolean", False, "Only picks H2O's memory layout.", support=_NO_MEANING),
    P("average_activation", "double", 0.0, "Mean hidden activation that a sparse autoencoder aims for."),
    P("sparsity_beta", "double", 0.0, "How strongly a sparse autoencoder is pulled to that mean.", within="[0, inf)"),
    P("max_categorical_features", "int", 2147483647, "Hash all factor levels into at most this many inputs.",
      within="[1, inf)"),
    P("reproducible", "boolean", False, "Train on one thread, so that a seed repeats bit for bit."),
    P("export_weights_and_biases", "boolean", False, "Store each layer's weights and biases as frames."),
    P("mini_batch_size", "int", 1, "Rows whose gradients are averaged into one step.", within="[1, inf)"),
    *shared("categorical_encoding"),
    P("elastic_averaging", "boolean", False, "On a cluster: let each node keep its own weights, tied to a consensus."),
    P("elastic_averaging_moving_rate", "double", 0.9, "How far the consensus moves to the nodes' mean in each "
      "round.", within="(0, 1]"),
    P("elastic_averaging_regularization", "double", 0.001, "Penalty per row on a node's distance from the consensus.",
      within="[0, inf)"),
    *shared("export_checkpoints_dir", "auc_type", "custom_metric_func", "gainslift_bins"),
)
# fmt: on


def resolve(values: Values, problem: Problem) -> Values:
    _check_size(values, problem)
    _check_autoencoder(values)
    if values["offset_column"] and problem.category != "Regression":
        raise InvalidParameter("offset_column", "a network takes an offset only for regression.")
    if values["categorical_encoding"] == "Enum":
        raise InvalidParameter("categorical_encoding", "a network cannot take Enum; use OneHotInternal.")
    encoding = "OneHotInternal" if values["categorical_encoding"] == "AUTO" else values["categorical_encoding"]
    settled = {"hidden_dropout_ratios": _dropout_ratios(values), "categorical_encoding": encoding}
    return values | settled | {"distribution": _distribution(values, problem)}


def _check_size(values: Values, problem: Problem) -> None:
    levels = sum(len(feature.levels) + 1 for feature in problem.features if feature.levels is not None)
    if (levels := min(levels, values["max_categorical_features"])) > MAX_LEVELS:
        raise InvalidParameter(
            "max_categorical_features", f"the factors have {levels:,} levels; set it below 16 million."
        )
    inputs = levels + sum(feature.levels is None for feature in problem.features)
    units = [inputs, *values["hidden"], inputs if values["autoencoder"] else len(problem.classes or [0])]
    weights = sum(before * after for before, after in itertools.pairwise(units))
    if weights > MAX_WEIGHTS or len(units) > MAX_LAYERS:
        raise InvalidParameter(
            "hidden",
            f"the network would have {weights:,} weights in {len(units):,} layers; the limits are {MAX_WEIGHTS:,} and "
            f"{MAX_LAYERS:,}. Use smaller layers, or max_categorical_features if a factor has many levels.",
        )


def _check_autoencoder(values: Values) -> None:
    if not values["autoencoder"]:
        if values["sparsity_beta"]:
            raise InvalidParameter("sparsity_beta", "applies only with autoencoder=True.")
        return
    if values["activation"].startswith("Maxout"):
        raise InvalidParameter("activation", "an autoencoder takes Tanh or Rectifier, with or without dropout.")
    if values["nfolds"] or values["fold_column"]:
        raise InvalidParameter("nfolds", "an autoencoder cannot be cross-validated; give a validation_frame.")
    if values["stopping_metric"] not in ("AUTO", "MSE"):
        raise InvalidParameter("stopping_metric", "an autoencoder stops on MSE only.")
    low, high = (-1, 1) if values["activation"].startswith("Tanh") else (0, NO_LIMIT)
    if values["sparsity_beta"] and not low < values["average_activation"] < high:
        raise InvalidParameter("average_activation", "must lie inside the range of the activation.")


def _dropout_ratios(values: Values) -> list[float] | None:
    ratios = values["hidden_dropout_ratios"]
    if not values["activation"].endswith("WithDropout"):
        if ratios is not None:
            raise InvalidParameter("hidden_dropout_ratios", f"needs activation='{values['activation']}WithDropout'.")
        return None
    if ratios is not None and len(ratios) != len(values["hidden"]):
        raise InvalidParameter("hidden_dropout_ratios", f"give one for each of the {len(values['hidden'])} layers.")
    return ratios or [0.5] * len(values["hidden"])


def _distribution(values: Values, problem: Problem) -> str:
    loss, distribution = values["loss"], resolve_distribution(values, problem)
    if problem.classes is not None:
        if loss not in ("Automatic", "CrossEntropy", "Quadratic"):
            raise InvalidParameter("loss", f"{loss} is for regression; classes take CrossEntropy or Quadratic.")
        return distribution
    if loss == "CrossEntropy":
        raise InvalidParameter("loss", "CrossEntropy needs a categorical response; convert it with asfactor().")
    if loss == "Automatic":
        return distribution
    if values["distribution"] not in ("AUTO", "gaussian", _LOSS_DISTRIBUTIONS[loss]):
        raise InvalidParameter("loss", f"{loss} does not fit the {distribution} distribution; leave it Automatic.")
    return _LOSS_DISTRIBUTIONS[loss]


SPEC = Spec(
    name="deeplearning",
    title="Deep Learning",
    summary="A feed-forward neural network for classification, regression or autoencoding.",
    key_prefix="DeepLearning",
    python_module="deeplearning",
    python_class="H2ODeepLearningEstimator",
    r_function="h2o.deeplearning",
    parameters=PARAMETERS,
    resolve=resolve,
    unsupervised=lambda values: "AutoEncoder" if values["autoencoder"] else None,
    fixed_by_checkpoint=(
        *("hidden", "activation", "autoencoder", "standardize", "use_all_factor_levels", "max_categorical_features"),
        *("sparse", "distribution", "tweedie_power", "quantile_alpha", "categorical_encoding"),
        *("balance_classes", "class_sampling_factors", "offset_column"),
    ),
)
