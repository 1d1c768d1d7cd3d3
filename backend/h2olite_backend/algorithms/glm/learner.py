"""Fitting a GLM."""

from dataclasses import replace

import numpy as np

from h2olite_backend.algorithms.contract import HISTORY_SCORES, Fitted, Run
from h2olite_backend.algorithms.glm import report
from h2olite_backend.algorithms.glm.inference import Inference, inflation_factors
from h2olite_backend.algorithms.glm.model import Glm, Step
from h2olite_backend.algorithms.glm.objective import Objective
from h2olite_backend.algorithms.glm.search import Search, agree, settled_parameters
from h2olite_backend.algorithms.glm.solver import Solver
from h2olite_backend.core.parameters import Values
from h2olite_backend.distributions.links import LOGIT
from h2olite_backend.frames.frame import Column, Frame

LEARNED = Glm

_MOST_THETA_ROUNDS = 25


def fit(run: Run) -> Fitted:
    agreement = agree([fold for fold in run.folds if isinstance(fold, Glm)])
    # Folds share the penalties of the whole frame, so that their deviances line up.
    shares = run.whole is not None and run.parameters["lambda"] is None and agreement is None
    reference = _scale_of(Objective(run, run.whole)) if shares and run.whole is not None else None
    objective = Objective(run, run.train)
    largest_lambda, rows = reference or _scale_of(objective)
    settled = settled_parameters(objective, largest_lambda, rows)
    if _estimates_theta(run.parameters):
        settled["theta"] = _likeliest_theta(run, objective, run.parameters | settled)
        objective = Objective(replace(run, parameters=run.parameters | {"theta": settled["theta"]}), run.train)
    parameters = run.parameters | settled

    search = Search(run, objective, parameters, agreement)
    best = search.fit()
    model = _chosen_model(objective, search, best, parameters)
    model = replace(model, agreement=agreement)
    step, predictions = model.path[best], search.predictions(model)
    search.finish(predictions)

    inflation = inflation_factors(objective) if parameters["generate_variable_inflation_factors"] else None
    tables = report.coefficient_tables(model, objective.names, run.problem.classes or (), step.tests, inflation)
    tables["model_summary"] = report.summary_table(model, step, parameters, search.iterations)
    tables["scoring_history"] = run.monitor.history(HISTORY_SCORES[run.problem.category])
    searched = parameters["lambda_search"]
    values = {
        "lambda_best": step.strength,
        "alpha_best": step.alpha,
        "best_submodel_index": best,
        "lambda_1se": agreement.lambda_1se if agreement else -1.0,
        "lambda_min": min(parameters["lambda"]) if searched else -1.0,
        "lambda_max": largest_lambda if searched else -1.0,
        "dispersion": model.dispersion if _needs_dispersion(parameters) else 0.0,
        "coefficient_names": objective.names[:-1],
    }
    if inflation is not None:
        values |= {"vif_predictor_names": list(inflation), "variable_inflation_factors": list(inflation.values())}
    scored = [(data, predicted) for (data, _), predicted in zip(search.sides, predictions)]
    return Fitted(
        model,
        tables,
        values,
        _influence(run, objective, model) if parameters["influence"] else {},
        settled,
        train_scored=scored[0],
        valid_scored=scored[1] if len(scored) > 1 else None,
        category="Ordinal" if parameters["family"] == "ordinal" else None,
        warnings=[] if search.solver.converged else ["GLM did not converge; a larger lambda usually helps."],
    )


def _scale_of(objective: Objective) -> tuple[float, int]:
    return objective.largest_lambda(), objective.data.rows


def _chosen_model(objective: Objective, search: Search, best: int, parameters: Values) -> Glm:
    """The best step's model, with the whole path and what was asked for beyond coefficients."""
    null, steps = objective.model(objective.null.coefficients), search.steps
    if parameters["prior"] != -1:
        odds = LOGIT.score(
            np.array([parameters["prior"], np.average(objective.data.y, weights=objective.data.weights)])
        )
        shift = np.append(np.zeros(objective.terms.width - 1), odds[0] - odds[1])[:, None]
        steps = [replace(step, coefficients=step.coefficients + shift) for step in steps]
    if not parameters["max_iterations"]:
        steps = [replace(step, coefficients=np.zeros_like(step.coefficients)) for step in steps]
    model = replace(null, coefficients=steps[best].coefficients)
    if _needs_dispersion(parameters) and objective.classes <= 2:
        for at in range(len(steps)) if parameters["compute_p_values"] else [best]:
            inferred, steps[at] = _inferred(objective, null, steps[at], parameters)
            model = inferred if at == best else model
    nulls = [null.null_deviance(data) / data.total_weight for data, _ in search.sides]
    return replace(
        model,
        path=tuple(steps),
        null_deviances=(nulls[0], nulls[1] if len(nulls) > 1 else None),
        series_floor=parameters["tweedie_epsilon"] if parameters["calc_like"] else None,
    )


def _inferred(objective: Objective, null: Glm, step: Step, parameters: Values) -> tuple[Glm, Step]:
    model = replace(null, coefficients=step.coefficients)
    inference = Inference(objective, model)
    model = replace(model, dispersion=inference.dispersion())
    if not parameters["compute_p_values"]:
        return model, step
    root, tests = inference.tests(model.dispersion)
    return replace(model, covariance_root=root), replace(step, tests=tests)


def _needs_dispersion(parameters: Values) -> bool:
    asked = parameters["fix_dispersion_parameter"] or parameters["dispersion_parameter_method"] != "pearson"
    return bool(asked or parameters["compute_p_values"] or parameters["calc_like"])


def _estimates_theta(parameters: Values) -> bool:
    likeliest = parameters["dispersion_parameter_method"] == "ml" and not parameters["fix_dispersion_parameter"]
    return bool(likeliest and parameters["family"] == "negativebinomial")


def _likeliest_theta(run: Run, objective: Objective, parameters: Values) -> float:
    """Fit the coefficients and theta by turns, under the weakest penalty."""
    theta, point = parameters["theta"], objective.start(None)
    for _ in range(_MOST_THETA_ROUNDS):
        solver = Solver(objective.likelihood, parameters["beta_epsilon"], 0.0, parameters["gradient_epsilon"])
        penalty = objective.penalty(parameters["alpha"][0], min(parameters["lambda"]))
        point = solver.minimize(objective.likelihood.at(point.coefficients), penalty)
        theta, before = Inference(objective, objective.model(point.coefficients)).dispersion(), theta
        if abs(theta - before) <= parameters["dispersion_epsilon"] * theta:
            break
        objective = Objective(replace(run, parameters=run.parameters | {"theta": theta}), run.train)
    return float(theta)


def _influence(run: Run, objective: Objective, model: Glm) -> dict[str, dict[str, Frame]]:
    actual, classes = objective.data.y, run.problem.classes
    response = Column.of_codes(actual.astype(np.int32), classes) if classes else Column.of_numbers(actual)
    frame = Inference(objective, model).influence(response)
    return {"regression_influence_diagnostics": {f"influence_{run.parameters['model_id']}": frame}}
