"""Naive Bayes' parameter table."""

from h2olite_backend.algorithms.contract import Problem, Spec
from h2olite_backend.algorithms.shared_parameters import NO_BALANCING, shared, unused_balancing
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Parameter as P
from h2olite_backend.core.parameters import Support, Values

_ONE_PASS = "Has no use, since fitting is a single pass."

# fmt: off
PARAMETERS = (
    *shared("model_id", "nfolds", "seed", "fold_assignment", "fold_column", "keep_cross_validation_models",
            "keep_cross_validation_predictions", "keep_cross_validation_fold_assignment", "training_frame"),
    *shared("validation_frame", help="Frame to report metrics on."),
    *shared("response_column", "ignored_columns", "ignore_const_cols"),
    *shared("score_each_iteration", help=_ONE_PASS, support=Support.NO_MEANING),
    *unused_balancing(),
    *shared("max_confusion_matrix_size"),
    P("laplace", "double", 0.0, "Added to the count of every level and class.", within="[0, inf)"),
    P("min_sdev", "double", 0.001, "Stands in for a deviation of eps_sdev or less.", within="[1e-10, inf)"),
    P("eps_sdev", "double", 0.0, "A deviation this small is replaced by min_sdev.", within="[0, inf)"),
    P("min_prob", "double", 0.001, "Stands in for a probability of eps_prob or less.", within="[1e-10, inf)"),
    P("eps_prob", "double", 0.0, "A probability this small is replaced by min_prob.", within="[0, inf)"),
    P("compute_metrics", "boolean", True, "Score the training rows after fitting."),
    *shared("max_runtime_secs", help=_ONE_PASS, support=Support.NO_MEANING),
    *shared("export_checkpoints_dir", "gainslift_bins", "auc_type"),
)
# fmt: on


def _resolve(values: Values, problem: Problem) -> Values:
    if problem.classes is None:
        raise InvalidParameter("response_column", "Naive Bayes needs classes; convert the response with asfactor().")
    return values | NO_BALANCING


SPEC = Spec(
    name="naivebayes",
    title="Naive Bayes",
    summary="Classifies by Bayes' rule, treating the predictors as independent within each class.",
    key_prefix="NaiveBayes",
    python_module="naive_bayes",
    python_class="H2ONaiveBayesEstimator",
    r_function="h2o.naiveBayes",
    parameters=PARAMETERS,
    resolve=_resolve,
)
