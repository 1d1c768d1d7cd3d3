"""Fitting principal components."""

import numpy as np

from h2olite_backend.algorithms.contract import Fitted, Run
from h2olite_backend.algorithms.dataset import complete_rows
from h2olite_backend.algorithms.design.components import (
    Components,
    Projection,
    leading_components,
    numbered_table,
    variance_table,
)
from h2olite_backend.algorithms.design.layout import Layout
from h2olite_backend.algorithms.design.matrix import Design

_SETTLED = 1e-12  # the change in the filled cells' squares, as a share of all squares


class Pca(Projection):
    KIND = "PCA"


LEARNED = Pca


def fit(run: Run) -> Fitted:
    parameters, data = run.parameters, run.train
    imputes, low_rank = parameters["impute_missing"], parameters["pca_method"] == "GLRM"
    if not imputes and not low_rank:
        data = complete_rows(data, "set impute_missing=True")
    # As in H2O, rows that are left out still count in the means and deviations.
    layout = Layout.fit(run.train, parameters["transform"], parameters["use_all_factor_levels"], run.threads)
    layout = layout if imputes else layout.keeping_missing()
    design = layout.design(data, run.threads)
    found, iterations = _around_missing(run, design) if low_rank else (_components(run, design), 0)
    run.monitor.record({"Iterations": iterations}, {})
    importance = variance_table(found.values, found.total, data.rows, "PC")
    tables = {
        "model_summary": importance,
        "importance": importance,
        "scoring_history": run.monitor.history(()),
        "eigenvectors": numbered_table("Rotation", layout.names(data.features), "PC", found.vectors),
    }
    warnings = []
    if skipped := run.train.rows - data.rows:
        warnings.append(f"Left out {skipped} rows with missing values; impute_missing=True keeps them.")
    # The metrics only count rows, so nothing is projected for them.
    scored = data, np.zeros((data.rows, 1))
    return Fitted(Pca(layout, found.vectors), tables, {"objective": 0.0}, train_scored=scored, warnings=warnings)


def _components(run: Run, design: Design) -> Components:
    return leading_components(design, *(run.parameters[name] for name in ("k", "seed", "max_iterations")))


def _around_missing(run: Run, design: Design) -> tuple[Components, int]:
    """Refill missing numbers from the fit until they settle, which minimises the error on the others alone."""
    rows, columns = np.nonzero(np.isnan(design.dense))
    design.dense[rows, columns] = 0
    for iteration in range(1, run.parameters["max_iterations"] + 1):
        found = _components(run, design)
        fitted = (design.times(found.vectors)[rows] * found.vectors[design.sparse_width + columns]).sum(axis=1)
        change = ((fitted - design.dense[rows, columns]) ** 2).sum()
        design.dense[rows, columns] = fitted
        run.monitor.progress(iteration / run.parameters["max_iterations"])
        if change <= _SETTLED * found.total or run.monitor.seconds_left() <= 0:
            break
    return found, iteration
