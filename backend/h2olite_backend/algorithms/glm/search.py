"""Fitting each alpha and lambda in turn, keeping the scoring history, and choosing the best."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from h2olite_backend.algorithms.contract import Run, Scores
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.design.matrix import Design
from h2olite_backend.algorithms.glm.likelihoods import Point
from h2olite_backend.algorithms.glm.model import Agreement, Glm, Step
from h2olite_backend.algorithms.glm.objective import Objective
from h2olite_backend.algorithms.glm.parameters import MAX_GRAM_COLUMNS
from h2olite_backend.algorithms.glm.solver import Solver
from h2olite_backend.algorithms.sampling import generator
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.parameters import Values

# H2O's early stopping: this many lambdas in a row, none of which lowers the deviance by this share.
_PATIENCE, _LEAST_GAIN = 5, 1e-4
# Beyond this many rows, the scoring history's metrics come from a fixed sample of a quarter as many.
_MOST_SCORED_ROWS = 400_000


def settled_parameters(objective: Objective, largest_lambda: float, rows: int) -> Values:
    """H2O's defaults for whatever was left at -1."""
    given = objective.parameters
    ratio = given["lambda_min_ratio"]
    if ratio == -1:
        ratio = (1e-4 if rows >> 4 > objective.terms.width - 1 else 1e-2) * (1 if given["alpha"][0] else 1e-2)
    shares = np.geomspace(1, ratio, given["nlambdas"]) if given["lambda_search"] else np.array([10 * ratio])
    strengths = given["lambda"] or (largest_lambda * shares).tolist()
    unpenalised = not strengths[0] and not given["lambda_search"]
    defaults = {
        "lambda_min_ratio": ratio,
        "objective_epsilon": 1e-6 if unpenalised else 1e-4,
        "gradient_epsilon": 1e-6 if unpenalised or given["lambda_search"] else 1e-4,
        "max_active_predictors": 100_000_000 if given["solver"] == "L_BFGS" else MAX_GRAM_COLUMNS,
        "obj_reg": objective.likelihood.factor,
    }
    return {name: value for name, value in defaults.items() if given[name] == -1} | {"lambda": strengths}


def agree(folds: Sequence[Glm]) -> Agreement | None:
    """The folds' mean held-out deviance at each alpha and lambda; None if there is nothing to choose."""
    if not folds or not any(fold.awaits_other_folds() for fold in folds):
        return folds[0].agreement if folds else None
    scored = [
        {(step.alpha, step.strength): step.valid_deviance for step in fold.path}
        for fold in folds
        if fold.path[0].valid_deviance is not None
    ]
    if not scored:
        return None
    keys = sorted({key for each in scored for key in each}, key=lambda key: (key[0], -key[1]))
    deviances = np.array([[each.get(key) for key in keys] for each in scored], np.float64)
    # A fold that stopped early had levelled off, so its last deviance stands for the weaker penalties.
    for at in range(1, len(keys)):
        if keys[at][0] == keys[at - 1][0]:
            deviances[:, at] = np.where(np.isnan(deviances[:, at]), deviances[:, at - 1], deviances[:, at])
    errors = deviances.std(axis=0) / math.sqrt(max(len(scored) - 1, 1))
    alphas, strengths = np.array(keys).T.copy()
    return Agreement(alphas, strengths, deviances.mean(axis=0), errors)


class Search:
    def __init__(self, run: Run, objective: Objective, parameters: Values, agreement: Agreement | None) -> None:
        self._run, self._objective, self._parameters, self._agreement = run, objective, parameters, agreement
        self.sides: list[tuple[Dataset, Design]] = [(objective.data, objective.design)]
        valid = run.valid
        if (
            valid is not None
            and (valid := valid.where(valid.complete()) if objective.blank.skips_missing else valid).rows
        ):
            self.sides.append((valid, objective.terms.design(valid, run.threads)))
        self.plan = self._planned()
        self.steps: list[Step] = []
        self.iterations = 0
        self.solver = Solver(
            objective.likelihood,
            parameters["beta_epsilon"],
            parameters["objective_epsilon"],
            parameters["gradient_epsilon"],
            after_iteration=self._after_iteration,
            steps_asked=parameters["max_iterations"],
        )
        self._best: tuple[float, int] = (math.inf, 0)
        self._stopped = False
        # The latest row of the history waits, so that the last one can carry the final scores.
        self._pending: dict[str, Any] | None = None
        always = parameters["score_each_iteration"] or parameters["generate_scoring_history"]
        interval = max(parameters["score_iteration_interval"], 0)
        self._interval = (
            1 if parameters["score_each_iteration"] else interval or int(always or parameters["stopping_rounds"] > 0)
        )
        self._current = self.plan[0]

    def fit(self) -> int:
        """Fill `steps`, and return the position of the best."""
        objective, parameters = self._objective, self._parameters
        checkpoint = self._run.models.get("checkpoint")
        start = point = objective.start(checkpoint if isinstance(checkpoint, Glm) else None)
        self._note_iteration(point, point.value + objective.penalty(*self._current).value(point.coefficients))
        finished: set[float] = set()
        for alpha, strength in self.plan:
            if alpha in finished:
                continue
            fresh = parameters["cold_start"] or alpha != self._current[0]
            self._current = alpha, strength
            if parameters["max_iterations"]:
                point = self.solver.minimize(start if fresh else point, objective.penalty(alpha, strength))
            if not self._keep(point) or self._has_levelled_off(alpha):
                finished.add(alpha)
            if self._stopped or not parameters["max_iterations"]:
                break
        return len(self.steps) - 1 if self._agreement else self._best[1]

    def finish(self, predictions: Sequence[Floats]) -> None:
        """Record the last row of the history, with the chosen model's scores."""
        if self._pending:
            self._run.monitor.record(self._pending, *self._scores(self._objective.blank, predictions))

    def predictions(self, model: Glm, first_side: int = 0) -> list[Floats]:
        return [model.predict_design(design, data.offset) for data, design in self.sides[first_side:]]

    def _planned(self) -> list[tuple[float, float]]:
        """A fold that knows the agreed penalty fits that alone; the main model follows the path down to it."""
        alphas, strengths = self._parameters["alpha"], self._parameters["lambda"]
        if self._agreement is None:
            return [(alpha, strength) for alpha in alphas for strength in strengths]
        alpha, best = (
            float(each[self._agreement.best]) for each in (self._agreement.alphas, self._agreement.strengths)
        )
        before = [] if self._run.whole is not None else [each for each in strengths if each > best * (1 + 1e-9)]
        return [(alpha, strength) for strength in (*before, best)]

    def _keep(self, point: Point) -> bool:
        """Add the step, unless it has too many coefficients."""
        model, parameters = self._objective.model(point.coefficients), self._parameters
        if model.active > parameters["max_active_predictors"]:
            if self.steps:
                return False
            if self._run.parameters["max_active_predictors"] != -1:
                raise InvalidParameter("max_active_predictors", f"{model.active} are active; raise it or lambda.")
        train, valid = self._deviances(point, model)
        self.steps.append(Step(*self._current, model.coefficients, train, valid))
        self._best = min(self._best, (train if valid is None else valid, len(self.steps) - 1))
        if parameters["lambda_search"]:
            row = {"iteration": self.iterations, "lambda": self._current[1], "predictors": model.active + 1}
            row |= {"deviance_train": train} | ({} if valid is None else {"deviance_test": valid})
            if (agreement := self._agreement) and self._run.whole is None:
                at = np.where(agreement.alphas == self._current[0], abs(agreement.strengths - self._current[1]), np.inf)
                row |= {"deviance_xval": agreement.deviances[at.argmin()], "deviance_se": agreement.errors[at.argmin()]}
            self._note(row | {"alpha": self._current[0]}, point, len(self.steps))
        return True

    def _deviances(self, point: Point, model: Glm) -> tuple[float, float | None]:
        objective = self._objective
        if objective.family.name == "fractionalbinomial":  # its likelihood is not 0 at a perfect fit
            train = model.deviance(objective.data, self.predictions(model)[0]) / objective.weight
        else:
            train = 2 * point.value / objective.likelihood.factor / objective.weight
        if len(self.sides) == 1:
            return train, None
        valid = self.sides[1][0]
        return train, model.deviance(valid, self.predictions(model, 1)[0]) / valid.total_weight

    def _has_levelled_off(self, alpha: float) -> bool:
        """The held-out rows of a fold have no say, since they are what the folds will agree on."""
        recent = [step for step in self.steps[-_PATIENCE - 1 :] if step.alpha == alpha]
        if not self._parameters["early_stopping"] or self._agreement or len(recent) <= _PATIENCE:
            return False
        if not np.count_nonzero(recent[0].coefficients[:-1]):
            return False
        train = np.array([step.train_deviance for step in recent])
        valid = np.array([step.valid_deviance for step in recent], np.float64)
        worsening = self._run.whole is None and (np.diff(valid) > 0).all()
        return bool(worsening or (-np.diff(train) < _LEAST_GAIN * train[:-1]).all())

    def _after_iteration(self, point: Point, objective: float) -> bool:
        self.iterations += 1
        monitor = self._run.monitor
        monitor.progress((len(self.steps) + 1 - 1 / (1 + self.iterations / 3)) / len(self.plan))
        self._note_iteration(point, objective)
        self._stopped |= self.iterations == self._parameters["max_iterations"] or monitor.seconds_left() <= 0
        return self._stopped

    def _note_iteration(self, point: Point, objective: float) -> None:
        if self._parameters["lambda_search"]:
            return
        likelihood = point.value / self._objective.likelihood.factor
        row = {"iterations": self.iterations, "negative_log_likelihood": likelihood, "objective": objective}
        if self._parameters["generate_scoring_history"]:
            train, valid = self._deviances(point, self._objective.model(point.coefficients))
            row |= {"alpha": self._current[0], "lambda": self._current[1], "deviance_train": train}
            row |= {} if valid is None else {"deviance_test": valid}
        self._note(row, point, self.iterations)

    def _note(self, row: dict[str, Any], point: Point, count: int) -> None:
        monitor = self._run.monitor
        if self._pending and not self._interval:
            monitor.record(self._pending, {})
        self._pending = row
        if self._interval and not count % self._interval:
            model = self._objective.model(point.coefficients)
            monitor.record(row, *self._scores(model, self.predictions(model)))
            self._pending, self._stopped = None, self._stopped or monitor.converged()

    def _scores(self, model: Glm, predictions: Sequence[Floats]) -> list[Scores]:
        scores = []
        for (data, _), predicted in zip(self.sides, predictions):
            if data.rows > _MOST_SCORED_ROWS:
                sample = generator(0).integers(data.rows, size=_MOST_SCORED_ROWS // 4)
                sample.sort()
                data, predicted = replace(data, features=(), columns=()).take(sample), predicted[sample]
            scores.append(self._run.monitor.scores(data, predicted))
            if self._run.problem.classes is None:
                scores[-1]["deviance"] = model.deviance(data, predicted) / data.total_weight
        return scores
