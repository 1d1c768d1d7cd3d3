"""Fitting a GLRM by alternating steps on X and the archetypes.

Each step minimises the penalty plus a quadratic with the loss's gradient and the curvature of least squares, so a
step of 1 is exact for the quadratic loss on a complete frame.
"""

from dataclasses import dataclass, replace

import numpy as np

from h2olite_backend.algorithms.contract import Fitted, Run
from h2olite_backend.algorithms.design import components
from h2olite_backend.algorithms.design.given import given_matrix, given_rows
from h2olite_backend.algorithms.design.layout import Layout
from h2olite_backend.algorithms.design.matrix import require_finite, total
from h2olite_backend.algorithms.glrm.cells import Cells
from h2olite_backend.algorithms.glrm.model import SETTLED, Glrm
from h2olite_backend.algorithms.glrm.parameters import BINARY_LOSSES, column_losses
from h2olite_backend.algorithms.glrm.regularizers import Regularizer
from h2olite_backend.algorithms.kmeans.centres import first_centres
from h2olite_backend.algorithms.sampling import generator
from h2olite_backend.algorithms.scaling import Scaling
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.table import Table

LEARNED = Glrm

_GROWTH, _SHRINKAGE, _PATIENCE = 1.05, 1.5, 3


@dataclass(frozen=True)
class _State:
    rows: Floats  # X
    archetypes: Floats
    objective: float
    gradient: Floats  # of the loss, by X


def fit(run: Run) -> Fitted:
    parameters, data = run.parameters, run.train
    losses = column_losses(parameters, run.problem)
    filling = _layout(run, losses)
    by_row = Regularizer.of(parameters["regularization_x"], parameters["gamma_x"])
    by_column = Regularizer.of(parameters["regularization_y"], parameters["gamma_y"])
    shape, layout = (parameters["k"], filling.width), filling.keeping_missing()
    model = Glrm(layout, tuple(losses), parameters["period"], np.zeros(shape), by_row, parameters["impute_original"])
    cells = Cells(model.columns(data.features), data, run.threads)

    def state_at(rows: Floats, archetypes: Floats) -> _State:
        def evaluate(block: slice, targets: Floats) -> tuple[float, Floats]:
            values, slopes = cells.columns.terms(rows[block] @ archetypes, targets)
            return float(values.sum()), slopes @ archetypes.T

        values, gradients = zip(*cells.map(evaluate))
        penalty = by_row.values(rows).sum() + by_column.values(archetypes.T).sum()
        return _State(rows, archetypes, float(sum(values) + penalty), np.concatenate(gradients))

    def stepped(state: _State, step: float) -> _State:
        curvature = 2 / step * state.archetypes @ state.archetypes.T
        rows = by_row.minimize(curvature, state.rows @ curvature - state.gradient, state.rows)

        def gradient(block: slice, targets: Floats) -> Floats:
            return cells.columns.terms(rows[block] @ state.archetypes, targets)[1].T @ rows[block]

        curvature, columns = 2 / step * rows.T @ rows, state.archetypes.T
        return state_at(
            rows, by_column.minimize(curvature, columns @ curvature - total(cells.map(gradient)), columns).T
        )

    state, step = state_at(*_start(run, model, filling, cells, by_column)), parameters["init_step_size"]
    require_finite(state.objective)
    most, small_gains, gain = min(parameters["max_iterations"], -(-parameters["max_updates"] // 2)), 0, 0.0
    largest_step = max(step, 1.0) if set(losses) == {"Quadratic"} else np.inf
    for iteration in range(1, most + 1):
        trial = stepped(state, step)
        if trial.objective <= state.objective:
            state, gain, step = trial, state.objective - trial.objective, min(step * _GROWTH, largest_step)
            small_gains = small_gains + 1 if gain <= SETTLED * state.objective else 0
        else:
            step /= _SHRINKAGE
        run.monitor.record({"Iterations": iteration - 1, "Step Size": step, "Objective": state.objective}, {})
        run.monitor.progress(iteration / most)
        if small_gains >= _PATIENCE or step <= parameters["min_step_size"] or run.monitor.seconds_left() <= 0:
            break

    model = replace(model, archetypes=np.ascontiguousarray(state.archetypes))
    values = {"iterations": iteration, "updates": 2 * iteration, "objective": state.objective, "step_size": step}
    return _fitted(run, model, state.rows, values | {"avg_change_obj": gain / (data.rows * len(losses))})


def _layout(run: Run, losses: list[str]) -> Layout:
    """A two-level factor under a binary loss has one column. Counts, flags and angles are not transformed."""
    data = run.train
    layout = Layout.fit(data, run.parameters["transform"], True, run.threads)
    for at in data.numeric:
        known = data.columns[at][~np.isnan(data.columns[at])] if losses[at] != "Quadratic" else np.zeros(0)
        if (losses[at] == "Poisson" and (known < 0).any()) or (
            losses[at] in BINARY_LOSSES and (known * (1 - known)).any()
        ):
            wanted = "never negative" if losses[at] == "Poisson" else "only 0 and 1"
            raise InvalidParameter(
                "loss", f"{losses[at]} needs values that are {wanted}, unlike {data.features[at].name!r}."
            )
    factors = [
        replace(each, first=1, width=1) if losses[each.source] in BINARY_LOSSES else each for each in layout.factors
    ]
    raw, scaling = (
        np.array([losses[at] in ("Poisson", "Periodic", *BINARY_LOSSES) for at in data.numeric]),
        layout.scaling,
    )
    return Layout(
        tuple(factors), Scaling(scaling.fill, np.where(raw, 0, scaling.shift), np.where(raw, 1, scaling.factor))
    )


def _start(run: Run, model: Glrm, filling: Layout, cells: Cells, by_column: Regularizer) -> tuple[Floats, Floats]:
    parameters, (k, width), columns = run.parameters, model.archetypes.shape, cells.columns
    rows = given_matrix(run, "user_x", run.train.rows, k) if parameters["user_x"] else None
    noise = generator(parameters["seed"]).normal(size=(k, width))
    if parameters["user_y"] and parameters["expand_user_y"]:
        fill = filling.scaling.fill
        unscaled = Layout(filling.factors, Scaling(np.zeros_like(fill), np.zeros_like(fill), np.ones_like(fill)))
        archetypes = unscaled.design(given_rows(run, "user_y"), 1).expanded()
    elif parameters["user_y"]:
        archetypes = given_matrix(run, "user_y", k, width)
    elif (given := rows) is not None:
        pulls = total(cells.map(lambda block, targets: columns.ideal_scores(targets).T @ given[block]))
        archetypes = Regularizer("None", 0.0).minimize(given.T @ given, pulls, noise.T).T
    elif parameters["init"] == "SVD":
        found = components.leading_components(filling.design(run.train, run.threads), k, parameters["seed"], 1000)
        archetypes = (found.vectors * np.sqrt(found.values)).T
    elif parameters["init"] == "PlusPlus":
        design = filling.with_all_levels().design(run.train, run.threads)
        centres = first_centres(design, k, "PlusPlus", parameters["seed"])
        scores = columns.ideal_scores(columns.targets(centres))
        # Rows can be alike, and archetypes that start alike would stay so.
        archetypes = scores + 1e-3 * noise * (scores.std() or 1)
    else:
        archetypes = np.abs(noise) if by_column.name == "NonNegative" else noise
    model = replace(model, archetypes=by_column.project(archetypes.T).T)
    if rows is None:
        rows = np.concatenate(cells.map(lambda _, targets: model.first_rows(columns, targets)))
    return model.regularizer.project(rows), model.archetypes


def _fitted(run: Run, model: Glrm, rows: Floats, values: dict[str, float]) -> Fitted:
    parameters, data = run.parameters, run.train
    names, k = model.layout.names(data.features), len(model.archetypes)
    key = parameters["representation_name"] or parameters["loading_name"] or f"GLRMLoading_{parameters['model_id']}"
    _, singular, right = np.linalg.svd(np.linalg.qr(rows, mode="r") @ model.archetypes, full_matrices=False)
    summary = {
        "Number of Iterations": values["iterations"],
        "Final Step Size": values["step_size"],
        "Final Objective Value": values["objective"],
    }
    labels = [f"Arch{number}" for number in range(1, k + 1)]
    tables = {
        "model_summary": Table.of_row("Model Summary", summary),
        "scoring_history": run.monitor.history(()),
        "archetypes": Table.of("Archetypes", {"": labels} | dict(zip(names, model.archetypes.T))),
        "importance": components.variance_table(singular, float(singular @ singular), data.rows, "pc"),
    }
    recovered = {}
    if parameters["recover_svd"]:
        vectors = right.T * components.leading_signs(right.T)
        tables["eigenvectors"] = components.numbered_table("Eigenvectors", names, "Vec", vectors)
        recovered = {"singular_vals": singular.tolist()}
    return Fitted(
        model,
        tables,
        values | recovered | {"representation_name": key},
        {"_representation": {key: components.numbered_frame("Arch", rows)}},
        train_scored=(data, model.reconstruct(data.features, rows)),
    )
