"""Minimising a penalised likelihood: Newton's method on the active coefficients, or L-BFGS if they are too many."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from h2olite_backend.algorithms.glm.likelihoods import Likelihood, Point
from h2olite_backend.algorithms.glm.parameters import MAX_GRAM_COLUMNS
from h2olite_backend.algorithms.glm.penalty import Penalty
from h2olite_backend.algorithms.glm.quadratic import minimize_quadratic
from h2olite_backend.core.arrays import Array, Floats

# The most coefficients for a Newton step under a penalty. Without one the problem is often too ill conditioned for
# L-BFGS, so Newton's method goes on to `MAX_GRAM_COLUMNS`.
MOST_FOR_NEWTON = 1000
_MOST_NEWTON_STEPS, _MOST_LBFGS_STEPS, _MOST_HALVINGS = 50, 2000, 30
# A penalised fit keeps its Hessian until some coefficient has moved this far. Under the lasso rare levels jump about
# without changing it much, so it is kept longer if it costs much more than another step would.
_HESSIAN_RANGE, _COSTLY_HESSIAN_RANGE, _COSTLY_ROWS = 0.02, 0.25, 20_000


@dataclass(eq=False)
class Solver:
    likelihood: Likelihood
    beta_epsilon: float
    objective_epsilon: float
    gradient_epsilon: float
    # Called with each iterate and its objective; returns whether to stop.
    after_iteration: Callable[[Point, float], bool] = lambda point, objective: False
    steps_asked: int = 0  # raises the solver's own limits
    converged: bool = True  # whether every fit so far ended within the solver's own limits
    _hessian: tuple[Floats, Array[np.intp], Floats] | None = field(default=None, repr=False)

    def minimize(self, point: Point, penalty: Penalty) -> Point:
        objective = point.value + penalty.value(point.coefficients)
        for _ in range(max(_MOST_NEWTON_STEPS, self.steps_asked + 1)):
            gradient = point.gradient + penalty.smooth_gradient(point.coefficients)
            active = _active(point, penalty)
            if not len(active):
                return point
            start, part = point.coefficients[active], penalty.on(active)
            penalised = bool(part.lasso.any() or part.ridge.any())
            if len(active) > (MOST_FOR_NEWTON if penalised or not part.is_smooth() else MAX_GRAM_COLUMNS):
                return self._quasi_newton(point, penalty)
            hessian = self._hessian_near(point, active, part) if penalised else self.likelihood.hessian(point, active)
            hessian.flat[:: len(active) + 1] += part.ridge
            step = minimize_quadratic(hessian, gradient[active], start, part) - start
            for halvings in range(_MOST_HALVINGS):
                coefficients = point.coefficients.copy()
                coefficients[active] = np.clip(start + step / 2**halvings, part.lower, part.upper)
                trial = self.likelihood.at(coefficients)
                gain = objective - trial.value - penalty.value(coefficients)
                if gain >= -1e-13 * abs(objective):
                    break
            else:
                return point
            point, objective = trial, objective - gain
            # Under an inverse or identity link, the response's units can make every coefficient tiny.
            least_step = self.beta_epsilon * min(1.0, np.abs(coefficients).max())
            small = np.abs(step).max() <= least_step or gain <= self.objective_epsilon * abs(objective)
            settled = small and (not halvings or gain <= 1e-9 * abs(objective))
            if self.after_iteration(point, objective) or (settled and np.isin(_active(point, penalty), active).all()):
                return point
        self.converged = False
        return point

    def _hessian_near(self, point: Point, active: Array[np.intp], penalty: Penalty) -> Floats:
        costly = penalty.lasso.any() and self.likelihood.design.rows > _COSTLY_ROWS
        reach = _COSTLY_HESSIAN_RANGE if costly else _HESSIAN_RANGE
        if not (
            self._hessian is not None
            and np.abs(point.coefficients - self._hessian[0]).max() < reach
            and np.isin(active, self._hessian[1]).all()
        ):
            # Once most coefficients are active the rest cost little, and the next step may need them.
            covered = np.arange(len(point.gradient)) if 2 * len(active) > len(point.gradient) else active
            self._hessian = point.coefficients, covered, self.likelihood.hessian(point, covered)
        _, covered, hessian = self._hessian
        lines = np.searchsorted(covered, active)
        return hessian[np.ix_(lines, lines)]

    def _quasi_newton(self, point: Point, penalty: Penalty) -> Point:
        """L-BFGS-B in units that give each coefficient the same curvature.

        Under the lasso a coefficient is its positive part less its negative part, which makes the objective smooth.
        """
        from scipy.optimize import Bounds, minimize  # slow to import, and seldom needed

        start, size = point.coefficients, len(point.coefficients)
        scale = abs(point.value + penalty.value(start)) or 1.0
        curvature = self.likelihood.diagonal(point) + penalty.ridge
        kinked = np.flatnonzero(penalty.lasso > 0)
        owners, signs = np.append(np.arange(size), kinked), np.append(np.ones(size), -np.ones(len(kinked)))
        units = signs * np.sqrt(scale / np.maximum(curvature, 1e-12 * curvature.max()))[owners]
        lasso = (penalty.lasso[owners] * signs) * units

        def split(coefficients: Floats) -> Floats:
            parts = coefficients[owners] / units
            return np.where(lasso > 0, np.maximum(parts, 0), parts)

        def evaluate(parts: Floats) -> tuple[float, Floats]:
            nonlocal point
            coefficients = np.bincount(owners, parts * units, size).clip(penalty.lower, penalty.upper)
            if not np.isfinite((trial := self.likelihood.at(coefficients)).value):
                return 1e3, np.zeros_like(parts)
            point, smooth = trial, penalty.smooth_gradient(coefficients)
            value = point.value + smooth @ (coefficients - penalty.centre) / 2 + lasso @ parts
            return value / scale, ((point.gradient + smooth)[owners] * units + lasso) / scale

        def report(intermediate_result: Any) -> None:
            if self.after_iteration(point, intermediate_result.fun * scale):
                raise StopIteration

        ends = split(penalty.lower), split(penalty.upper)
        # One of its steps gains far less than one of Newton's, so the same precision needs smaller thresholds.
        limits = {"ftol": self.objective_epsilon * 1e-5, "gtol": self.gradient_epsilon * 1e-2}
        most_steps = max(_MOST_LBFGS_STEPS, self.steps_asked + 1)
        result = minimize(
            evaluate,
            split(start),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(np.minimum(*ends), np.maximum(*ends)),
            callback=report,
            options=limits | {"maxiter": most_steps},
        )
        self.converged &= result.nit < most_steps
        evaluate(result.x)
        return point


def _active(point: Point, penalty: Penalty) -> Array[np.intp]:
    """The coefficients that are free, or that the gradient would free."""
    descent = penalty.descent(point.coefficients, point.gradient + penalty.smooth_gradient(point.coefficients))
    return np.flatnonzero(penalty.is_free(point.coefficients) | (np.abs(descent) > 1e-9 * penalty.lasso))
