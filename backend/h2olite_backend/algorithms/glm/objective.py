"""One GLM's optimisation problem, set up from its parameters."""

from dataclasses import replace

import numpy as np

from h2olite_backend.algorithms.contract import Run
from h2olite_backend.algorithms.dataset import Dataset, complete_rows
from h2olite_backend.algorithms.design.matrix import require_finite
from h2olite_backend.algorithms.glm import likelihoods
from h2olite_backend.algorithms.glm.cholesky import collinear_columns
from h2olite_backend.algorithms.glm.constraints import constrained_names, read_constraints
from h2olite_backend.algorithms.glm.likelihoods import Likelihood, Point
from h2olite_backend.algorithms.glm.model import Glm
from h2olite_backend.algorithms.glm.parameters import MAX_GRAM_COLUMNS
from h2olite_backend.algorithms.glm.penalty import Penalty
from h2olite_backend.algorithms.glm.solver import MOST_FOR_NEWTON, Solver
from h2olite_backend.algorithms.glm.terms import Terms
from h2olite_backend.core.arrays import Array, Floats
from h2olite_backend.core.errors import InvalidInput, InvalidParameter
from h2olite_backend.distributions.families import GlmFamily
from h2olite_backend.distributions.links import LOGIT, bounded_log
from h2olite_backend.frames.frame import Column, Frame

_NEED_GRAM = ("compute_p_values", "remove_collinear_columns", "influence", "generate_variable_inflation_factors")


class Objective:
    """Coefficients are flat and standardised: `outputs` per column, then an ordinal model's gaps."""

    def __init__(self, run: Run, data: Dataset) -> None:
        self.parameters = parameters = run.parameters
        self.family, self.classes = GlmFamily.of(parameters), len(run.problem.classes or ())
        skips = parameters["missing_values_handling"] == "Skip"
        self.data = data = complete_rows(data, "use missing_values_handling='MeanImputation'") if skips else data
        frame = run.frames.get("beta_constraints")
        centre = parameters["intercept"] and "Intercept" not in constrained_names(frame)
        self.terms = Terms.fit(data, parameters, _plug_values(run), centre, run.threads)
        self.names = self.terms.names(data.features)
        for name in _NEED_GRAM:
            if parameters[name] and self.terms.width > MAX_GRAM_COLUMNS:
                raise InvalidParameter(name, f"takes up to {MAX_GRAM_COLUMNS} coefficients, not {self.terms.width}.")
        self.design = self.terms.design(data, run.threads)
        self.weight = data.total_weight
        self.outputs = self.classes if self.family.name == "multinomial" else 1
        self._gaps = self.classes - 2 if self.family.name == "ordinal" else 0
        self._constraints = read_constraints(frame, self.names)
        # The model, short of its coefficients.
        self.blank = Glm(self.family, self.terms, np.zeros((0, 0)), np.zeros(0), skips, parameters["intercept"])
        if self.family.name == "quasibinomial":
            self.blank = replace(self.blank, class_values=_class_values(run.problem.classes or ()))
        factor = 1 / self.weight if parameters["obj_reg"] == -1 else parameters["obj_reg"]
        self.likelihood = self._likelihood(factor)

        self.is_slope = self._flat(np.arange(self.terms.width) < self.terms.width - 1, 0) > 0
        self._units = self.is_slope * (1.0 if parameters["standardize"] else self._flat(self.terms.scales, 0))
        self.collinear = self._collinear()
        self._constrained = self._constraint_penalty()
        self.null = self._fit_null()

    def penalty(self, alpha: float, strength: float) -> Penalty:
        base = self._constrained
        ridge = base.ridge + strength * (1 - alpha) * self._units**2
        centre = base.centre * base.ridge / np.where(ridge > 0, ridge, 1)
        return Penalty(strength * alpha * self._units, ridge, centre, base.lower, base.upper)

    def largest_lambda(self) -> float:
        """The smallest penalty that holds every coefficient at 0. Pure ridge has none, so alpha counts as 0.01."""
        pulls = np.abs(self.null.gradient[self.is_slope] / self._units[self.is_slope])
        return float(pulls.max(initial=0) / max(self.parameters["alpha"][0], 0.01))

    def start(self, checkpoint: Glm | None) -> Point:
        given, startval = self._constraints["beta_start"], self.parameters["startval"]
        matrix = self.matrix(self.null.coefficients)
        if checkpoint is not None:
            earlier = dict(zip(checkpoint.terms.names(self.data.features), checkpoint.original))
            matrix = self.terms.standardized(np.array([earlier.get(name, 0 * matrix[0]) for name in self.names]))
        elif startval is not None:
            if len(startval) != matrix.size:
                shown = ", ".join(self.names[:20])
                raise InvalidParameter("startval", f"needs {matrix.size} numbers, not {len(startval)}: for {shown}.")
            matrix = np.reshape(startval, matrix.shape, order="F")
            matrix = matrix if self.parameters["standardize"] else self.terms.standardized(matrix)
        elif not np.isnan(given).all():
            matrix = np.where(np.isnan(given)[:, None], matrix, (given / self.terms.scales)[:, None])
        flat = matrix.ravel()
        if self._gaps:
            flat = np.append(matrix[:, 0], np.diff(matrix[-1, :-1]))
        flat = flat.clip(self._constrained.lower, self._constrained.upper)
        point = self.null if np.array_equal(flat, self.null.coefficients) else self.likelihood.at(flat)
        return point if np.isfinite(point.value) else self._feasible_start()

    def matrix(self, coefficients: Floats) -> Floats:
        """As `Glm` holds them."""
        width = self.terms.width
        if not self._gaps:
            return coefficients.reshape(width, self.outputs)
        matrix = np.zeros((width, self.classes))
        matrix[:, :-1] = coefficients[:width, None]
        matrix[-1, 1:-1] += np.cumsum(coefficients[width:])
        return matrix

    def model(self, coefficients: Floats) -> Glm:
        intercepts = self.matrix(self.null.coefficients)[-1]
        return replace(self.blank, coefficients=self.matrix(coefficients), null_intercepts=intercepts)

    def _flat(self, by_column: Array[np.generic], for_gaps: float) -> Floats:
        return np.append(np.repeat(by_column, self.outputs), np.full(self._gaps, float(for_gaps)))

    def _likelihood(self, factor: float) -> Likelihood:
        shared = self.design, self.blank.actual(self.data), self.data.weights, self.data.offset, factor
        if self.family.name == "multinomial":
            return likelihoods.Multinomial(*shared, self.classes)
        if self.family.name == "ordinal":
            return likelihoods.Ordinal(*shared, classes=self.classes)
        quadratic = self.family.is_least_squares and self.terms.width <= MOST_FOR_NEWTON
        return (likelihoods.LeastSquares if quadratic else likelihoods.OneScore)(*shared, family=self.family)

    def _collinear(self) -> Array[np.bool_]:
        """Per column. The intercept comes first, so that it is never the one to go."""
        collinear, parameters = np.zeros(self.terms.width, bool), self.parameters
        needed = (parameters["compute_p_values"] or parameters["influence"]) and parameters["lambda"] == [0.0]
        if parameters["remove_collinear_columns"] or needed:
            order = np.roll(np.arange(self.terms.width), 1)[0 if parameters["intercept"] else 1 :]
            collinear[order] = collinear_columns(self.design.gram(self.data.weights)[np.ix_(order, order)])
        return collinear

    def _constraint_penalty(self) -> Penalty:
        given, scales, parameters = self._constraints, self.terms.scales, self.parameters
        lower, upper = self._flat(given["lower_bounds"] / scales, 0), self._flat(given["upper_bounds"] / scales, np.inf)
        if parameters["non_negative"]:
            lower[self.is_slope] = np.maximum(lower[self.is_slope], 0)
            if (lower > upper).any():
                raise InvalidParameter("non_negative", "contradicts a negative upper bound in beta_constraints.")
        ridge = given["rho"] * (1.0 if parameters["standardize"] else scales**2)
        held = self.collinear.copy()
        held[:-1] |= parameters["build_null_model"]
        held[-1] = not parameters["intercept"]
        pulls = self._flat(ridge, 0), self._flat(given["beta_given"] / scales, 0)
        return Penalty(np.zeros_like(lower), *pulls, lower, upper).holding(self._flat(held, 0) > 0)

    def _fit_null(self) -> Point:
        """The intercepts alone."""
        coefficients, data = np.zeros(len(self.is_slope)), self.data
        if self.parameters["intercept"]:
            coefficients[~self.is_slope] = self._plain_intercepts()
        null = self.likelihood.at(coefficients)
        if not np.isfinite(null.value):
            require_finite(self.design.dense.sum())
            if self.parameters["intercept"]:
                raise InvalidInput("This link cannot give the response's mean; choose another link.")
            return replace(null, gradient=self._feasible_start().gradient)
        if data.offset is None or not self.parameters["intercept"]:
            return null
        return Solver(self.likelihood, 1e-9, 0, 0).minimize(null, self._constrained.holding(self.is_slope))

    def _plain_intercepts(self) -> Floats:
        data = self.data
        offset = 0.0 if data.offset is None else np.average(data.offset, weights=data.weights)
        if self.classes > 2:
            shares = np.bincount(data.y.astype(np.intp), data.weights, self.classes) / self.weight
            return (
                np.diff(LOGIT.score(np.cumsum(shares)[:-1]) - offset, prepend=0) if self._gaps else bounded_log(shares)
            )
        with np.errstate(all="ignore"):
            return (
                self.family.link.score(np.array([np.average(self.likelihood.response, weights=data.weights)])) - offset
            )

    def _feasible_start(self) -> Point:
        """For links that cannot take a score of 0: the coefficients that come nearest to a constant score."""
        if self.classes <= 2 and self.terms.width <= MAX_GRAM_COLUMNS:
            free = np.flatnonzero(self._constrained.lower < self._constrained.upper)
            sums = self.design.transposed_times(np.full((self.data.rows, 1), self._plain_intercepts()[0]))[free, 0]
            coefficients = np.zeros(self.terms.width)
            coefficients[free] = np.linalg.lstsq(self.design.gram(None, free), sums)[0]
            point = self.likelihood.at(coefficients.clip(self._constrained.lower, self._constrained.upper))
            if np.isfinite(point.value):
                return point
        raise InvalidInput(
            "The starting coefficients give an impossible mean; give others as startval, or use a log link."
        )


def _plug_values(run: Run) -> Dataset | None:
    if (frame := run.frames.get("plug_values")) is None:
        return None
    if frame.nrows != 1:
        raise InvalidParameter("plug_values", f"must have one row, not {frame.nrows}.")
    if offset := run.parameters["offset_column"]:
        frame = Frame.of({offset: Column.of_numbers(np.zeros(1)), **dict(frame.items())})
    plugs = run.encode(frame)
    for feature, column in zip(plugs.features, plugs.columns):
        if not (np.isfinite(column[0]) if feature.levels is None else column[0] >= 0):
            raise InvalidParameter("plug_values", f"needs a number or a known level for {feature.name!r}.")
    return plugs


def _class_values(classes: tuple[str, ...]) -> Floats | None:
    """The quasibinomial likelihood takes the two values themselves, where they are numbers."""
    try:
        return np.array(classes, np.float64)
    except ValueError:
        return None
