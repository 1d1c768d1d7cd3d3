"""GLM's parameter table."""

from h2olite_backend.algorithms.contract import Problem, Spec
from h2olite_backend.algorithms.design.parameters import expanded_width
from h2olite_backend.algorithms.shared_parameters import NO_BALANCING, shared, unused_balancing
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Parameter as P
from h2olite_backend.core.parameters import Support, Values

MAX_GRAM_COLUMNS = 5000

_UNSUPPORTED = Support.UNSUPPORTED
# The first link of each family is its default.
_LINKS = {
    "gaussian": ("identity", "log", "inverse"),
    "binomial": ("logit",),
    "fractionalbinomial": ("logit",),
    "quasibinomial": ("logit",),
    "ordinal": ("ologit",),
    "multinomial": ("multinomial",),
    "poisson": ("log", "identity"),
    "gamma": ("inverse", "log", "identity"),
    "tweedie": ("tweedie",),
    "negativebinomial": ("log", "identity"),
}
_FOR_CLASSES = ("binomial", "quasibinomial", "multinomial", "ordinal")

# fmt: off
PARAMETERS = (
    *shared("model_id", "training_frame", "validation_frame", "nfolds"),
    *shared("checkpoint", help="Earlier model whose coefficients fitting starts from."),
    *shared("export_checkpoints_dir", "seed", "keep_cross_validation_models", "keep_cross_validation_predictions",
            "keep_cross_validation_fold_assignment", "fold_assignment", "fold_column", "response_column",
            "ignored_columns", "ignore_const_cols", "score_each_iteration"),
    P("score_iteration_interval", "int", -1, "Score after every so many iterations; -1 scores only the last.",
      within="[1, inf)"),
    *shared("offset_column", "weights_column"),
    P("family", "enum", "AUTO", "Distribution of the response; AUTO follows its type.", ("AUTO", *_LINKS)),
    P("tweedie_variance_power", "double", 0.0, "The Tweedie variance is the mean to this power: 0, or 1 and up.",
      within="[1, inf)"),
    P("tweedie_link_power", "double", 1.0, "The Tweedie link is the mean to this power; 0 is the logarithm."),
    P("theta", "double", 1e-10, "The negative binomial variance is mean + theta * mean^2.", within="(0, inf)"),
    P("solver", "enum", "AUTO", "Sets the defaults of alpha and max_active_predictors; all reach the same optimum.",
      ("AUTO", "IRLSM", "L_BFGS", "COORDINATE_DESCENT_NAIVE", "COORDINATE_DESCENT", "GRADIENT_DESCENT_LH",
       "GRADIENT_DESCENT_SQERR"), unsupported_choices=("GRADIENT_DESCENT_SQERR",)),
    P("alpha", "double[]", None, "The lasso's share of the penalty, the rest being ridge; 0.5 if omitted, or 0 with "
      "L_BFGS.", within="[0, 1]"),
    P("lambda", "double[]", None, "Strength of the penalty; 0 for none. A small one is derived from the data if "
      "omitted.", within="[0, inf)"),
    P("lambda_search", "boolean", False, "Fit a falling sequence of penalties and keep the best."),
    P("early_stopping", "boolean", True, "End a sequence of penalties once the deviance stops falling."),
    P("nlambdas", "int", -1, "Penalties in a search; -1 for 100, or 30 for pure ridge.", within="[1, 100000]"),
    P("standardize", "boolean", True, "Penalise numeric columns as if each had deviation 1."),
    P("missing_values_handling", "enum", "MeanImputation", "Fill a missing predictor with its mean or commonest "
      "level, skip its row, or fill it from plug_values.", ("MeanImputation", "Skip", "PlugValues")),
    P("plug_values", "frame", None, "One row that holds each predictor's stand-in for a missing value."),
    P("compute_p_values", "boolean", False, "Report standard errors, z values and p-values."),
    P("dispersion_parameter_method", "enum", "pearson", "How the dispersion is estimated; ml is for gamma, tweedie "
      "and negativebinomial.", ("deviance", "pearson", "ml")),
    P("init_dispersion_parameter", "double", 1.0, "The dispersion under fix_dispersion_parameter.",
      within="(0, inf)"),
    P("remove_collinear_columns", "boolean", False, "Hold at 0 each column that the ones before it determine."),
    P("intercept", "boolean", True, "Fit a constant term."),
    P("non_negative", "boolean", False, "Keep every coefficient but the intercept at 0 or above."),
    P("max_iterations", "int", -1, "Most iterations, over all penalties; -1 to choose, 0 to only name the "
      "coefficients.", within="[0, inf)"),
    P("objective_epsilon", "double", -1.0, "Stop once the objective falls by less than this share; -1 for 1e-4, or "
      "1e-6 with no penalty.", within="[0, inf)"),
    P("beta_epsilon", "double", 1e-4, "Stop once no standardised coefficient moves by more than this.",
      within="[0, inf)"),
    P("gradient_epsilon", "double", -1.0, "With thousands of active coefficients: stop once the gradient is this "
      "small; -1 to choose.", within="[0, inf)"),
    P("link", "enum", "family_default", "Function that takes the mean response to the linear score.",
      ("family_default", "identity", "logit", "log", "inverse", "tweedie", "ologit")),
    P("startval", "double[]", None, "Coefficients to start from, the intercept last; standardised ones under "
      "standardize."),
    P("calc_like", "boolean", False, "Report the full log-likelihood, and the AIC that follows from it."),
    P("prior", "double", -1.0, "True share of the second class, where the rows are a biased sample; moves the "
      "intercept.", within="(0, 1)"),
    P("cold_start", "boolean", False, "Start each penalty afresh, not from the previous solution."),
    P("lambda_min_ratio", "double", -1.0, "A search's last penalty over its first; -1 for 1e-4, or 1e-2 with under "
      "16 rows a column.", within="(0, 1]"),
    P("beta_constraints", "frame", None, "A row per coefficient: names, and any of lower_bounds, upper_bounds, "
      "beta_start, and beta_given with rho."),
    P("max_active_predictors", "int", -1, "End a search before more coefficients than this are non-zero; -1 for "
      "5000, or no limit with L_BFGS.", within="[1, inf)"),
    P("interactions", "string[]", None, "Predictors whose every pair is added as a product."),
    P("interaction_pairs", "pair[]", None, "Pairs of predictors to add as products."),
    P("obj_reg", "double", -1.0, "Factor on the likelihood in the objective; -1 for one over the total weight.",
      within="(0, inf)"),
    *shared("stopping_rounds", "stopping_metric", "stopping_tolerance"),
    P("control_variables", "string[]", None, "Predictors to fit but leave out of scoring.", support=_UNSUPPORTED),
    P("remove_offset_effects", "boolean", False, "Leave the offset out of scoring.", support=_UNSUPPORTED),
    *unused_balancing(),
    *shared("max_confusion_matrix_size", "max_runtime_secs", "custom_metric_func"),
    P("generate_scoring_history", "boolean", False, "Add deviances and metrics to each row of the scoring history."),
    *shared("auc_type"),
    P("dispersion_epsilon", "double", 1e-4, "Relative precision of the ml dispersion.", within="(0, inf)"),
    P("tweedie_epsilon", "double", 8e-17, "Terms of the Tweedie density's series below this share of the largest "
      "are dropped.", within="(0, 1)"),
    P("max_iterations_dispersion", "int", 3000, "Most steps towards the ml dispersion.", within="[1, inf)"),
    P("build_null_model", "boolean", False, "Fit the intercept alone."),
    P("fix_dispersion_parameter", "boolean", False, "Take init_dispersion_parameter as the dispersion."),
    P("generate_variable_inflation_factors", "boolean", False, "Report how far the other predictors explain each "
      "numeric one."),
    P("fix_tweedie_variance_power", "boolean", True, "Keep the variance power as given, not estimate it.",
      support=_UNSUPPORTED),
    P("dispersion_learning_rate", "double", 0.5, "Only tunes H2O's search for the ml dispersion.", within="(0, inf)",
      support=Support.NO_MEANING),
    P("influence", "enum", None, "Report how far each row moves each coefficient; gaussian and binomial only.",
      ("dfbetas",)),
    *shared("gainslift_bins"),
    P("linear_constraints", "frame", None, "Conditions on sums of coefficients.", support=_UNSUPPORTED),
    *(P(name, kind, default, "Tunes the fit under linear_constraints.", support=_UNSUPPORTED) for name, kind, default in
      (("init_optimal_glm", "boolean", False), ("separate_linear_beta", "boolean", False),
       ("constraint_eta0", "double", 0.1258925), ("constraint_tau", "double", 10.0),
       ("constraint_alpha", "double", 0.1), ("constraint_beta", "double", 0.9), ("constraint_c0", "double", 10.0))),
    # H2O 3.46 dropped this one, but its R client 3.44 reads it from every GLM.
    P("HGLM", "boolean", False, "Fit random effects.", support=_UNSUPPORTED),
)
# fmt: on


def uses_all_levels(values: Values) -> bool:
    """A first level is left out only where nothing else would tell it from the intercept."""
    return bool(values["lambda_search"] or not values["intercept"] or values["lambda"] is None or values["lambda"][0])


def _resolve(values: Values, problem: Problem) -> Values:
    family = _family(values, problem)
    link = _LINKS[family][0] if values["link"] == "family_default" else values["link"]
    if link not in _LINKS[family]:
        raise InvalidParameter("link", f"the {family} family takes {' or '.join(_LINKS[family])}, not {link}.")
    values = values | NO_BALANCING | {"family": family, "link": link}
    if values["lambda"] is None and not values["lambda_search"] and (values["compute_p_values"] or values["influence"]):
        values["lambda"] = [0.0]
    values["alpha"] = values["alpha"] or [0.0 if values["solver"] == "L_BFGS" else 0.5]
    if values["lambda_search"] and values["nlambdas"] == -1:
        values["nlambdas"] = len(values["lambda"] or ()) or (100 if values["alpha"][0] else 30)
    if values["solver"] == "AUTO":
        wide = expanded_width(problem, uses_all_levels(values)) >= MAX_GRAM_COLUMNS
        ridge_classes = family == "multinomial" and not values["alpha"][0]
        usual = "COORDINATE_DESCENT" if values["lambda_search"] else "IRLSM"
        values["solver"] = "L_BFGS" if wide or ridge_classes else usual
    if family == "tweedie" and values["calc_like"] and values["tweedie_variance_power"] > 1:
        values["dispersion_parameter_method"] = "ml"
    _check_combinations(values)
    names = {feature.name for feature in problem.features}
    for parameter, columns in (
        ("interactions", values["interactions"] or []),
        ("interaction_pairs", [name for pair in values["interaction_pairs"] or [] for name in pair]),
    ):
        if unknown := [name for name in columns if name not in names]:
            raise InvalidParameter(parameter, f"{unknown[0]!r} is not a predictor; add it to x, unless it is constant.")
    return values


def _family(values: Values, problem: Problem) -> str:
    family, classes = str(values["family"]), len(problem.classes or ())
    if family == "AUTO":
        return {"Binomial": "binomial", "Multinomial": "multinomial"}.get(problem.category, "gaussian")
    if classes and family not in _FOR_CLASSES:
        raise InvalidParameter("family", f"{family} needs a numeric response; for classes use binomial or multinomial.")
    if family in ("binomial", "quasibinomial") and classes != 2:
        raise InvalidParameter("family", f"{family} needs a response with two values, not {classes}; use multinomial.")
    if family in ("multinomial", "ordinal") and classes < 3:
        raise InvalidParameter("family", f"{family} needs three or more classes; use binomial.")
    lowest, highest = problem.response_range or (1.0, 1.0)
    power = values["tweedie_variance_power"] if family == "tweedie" else 0
    if (family == "gamma" or power >= 2) and lowest <= 0:
        raise InvalidParameter("family", f"{family} needs a response above 0 here; it has {lowest:g}.")
    if (family in ("poisson", "negativebinomial") or power) and lowest < 0:
        raise InvalidParameter("family", f"{family} needs a response that is never negative; it has {lowest:g}.")
    if family == "fractionalbinomial" and not 0 <= lowest <= highest <= 1:
        raise InvalidParameter("family", f"{family} needs a response from 0 to 1, not {lowest:g} to {highest:g}.")
    return family


def _check_combinations(values: Values) -> None:
    family, method = values["family"], values["dispersion_parameter_method"]
    several = family in ("multinomial", "ordinal")
    plugs = values["missing_values_handling"] == "PlugValues"
    penalised = values["lambda_search"] or values["lambda"] != [0.0]
    likelihood = values["calc_like"] or method == "ml"
    for name, refused, problem in (
        ("plug_values", plugs != bool(values["plug_values"]), "goes with missing_values_handling='PlugValues'."),
        ("compute_p_values", several, f"is not available for the {family} family."),
        ("compute_p_values", values["non_negative"] or values["beta_constraints"], "needs unconstrained coefficients."),
        ("beta_constraints", several, f"is not available for the {family} family."),
        ("offset_column", family == "multinomial", "would move every class alike, and so have no effect."),
        ("intercept", family == "ordinal", "the ordinal family needs its intercepts."),
        ("prior", family != "binomial" or not values["intercept"], "needs the binomial family and an intercept."),
        ("stopping_rounds", values["lambda_search"], "cannot be combined with lambda_search; see early_stopping."),
        ("influence", family not in ("gaussian", "binomial") or penalised, "needs gaussian or binomial, and lambda=0."),
        ("dispersion_parameter_method", method == "ml" and family not in ("gamma", "tweedie", "negativebinomial"),
         "ml is for gamma, tweedie and negativebinomial."),
        ("tweedie_variance_power", family == "tweedie" and likelihood and values["tweedie_variance_power"] > 2,
         "h2olite computes the Tweedie likelihood (calc_like, ml) only for powers up to 2."),
    ):  # fmt: skip
        if refused and (name == "plug_values" or values[name] != _DEFAULTS[name]):
            raise InvalidParameter(name, problem)


_DEFAULTS = {parameter.name: parameter.default for parameter in PARAMETERS}

SPEC = Spec(
    name="glm",
    title="Generalized Linear Modeling",
    summary="Linear, logistic, Poisson and related regressions, with a lasso and ridge penalty.",
    key_prefix="GLM",
    python_module="glm",
    python_class="H2OGeneralizedLinearEstimator",
    r_function="h2o.glm",
    parameters=PARAMETERS,
    resolve=_resolve,
    classifies=lambda values: values["family"] in _FOR_CLASSES,
    fixed_by_checkpoint=("family", "link", "intercept", "interactions", "interaction_pairs"),
)
