"""GLM's tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from h2olite_backend.algorithms.glm.model import Glm, Step
from h2olite_backend.algorithms.importance import importance_table
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.table import Table


def coefficient_tables(
    model: Glm,
    names: Sequence[str],
    classes: Sequence[str],
    tests: Floats | None = None,
    inflation: Mapping[str, float] | None = None,
) -> dict[str, Table]:
    """`names` ends with the intercept, which the tables show first."""
    labels = {"names": [names[-1], *names[:-1]]}
    original, standardized = (np.roll(each, 1, axis=0).T for each in (model.original, model.coefficients))
    tables = {}
    if len(original) == 1:
        columns = {"Coefficients": original[0]}
        if tests is not None:
            columns |= dict(zip(("Std. Error", "z value", "p value"), np.roll(tests, 1, axis=1)))
        if inflation is not None:
            columns["variable_inflation_factor"] = np.array([inflation.get(name, np.nan) for name in labels["names"]])
        columns["Standardized Coefficients"] = standardized[0]
        tables["coefficients_table"] = Table.of("Coefficients", labels | columns, "glm coefficients")
    else:
        for field, title, suffixes in (
            ("coefficients_table", "Coefficients", range(len(classes))),
            ("coefficients_table_multinomials_with_class_names", "Coefficients with class names", classes),
        ):
            headings = [f"{kind}_class_{suffix}" for kind in ("coefs", "std_coefs") for suffix in suffixes]
            columns = dict(zip(headings, [*original, *standardized]))
            tables[field] = Table.of(title, labels | columns, "glm multinomial coefficients")
    sizes = np.abs(model.coefficients[:-1]).sum(axis=1)
    order = np.argsort(-sizes, kind="stable")
    negative = (model.coefficients[order, 0] < 0) & (len(original) == 1)
    tables["standardized_coefficient_magnitudes"] = Table.of(
        "Standardized Coefficient Magnitudes",
        {"names": [names[at] for at in order], "Coefficients": sizes[order], "Sign": np.where(negative, "NEG", "POS")},
        "standardized coefficient magnitudes",
    )
    return tables | {"variable_importances": importance_table(names[:-1], sizes)}


def summary_table(model: Glm, step: Step, parameters: Values, iterations: int) -> Table:
    strength = f"lambda = {step.strength:.4g} )"
    kinds = {0.0: "Ridge ( ", 1.0: "Lasso ("}
    penalty = kinds.get(step.alpha, f"Elastic Net (alpha = {step.alpha:g}, ") + strength if step.strength else "None"
    row: Values = {"Family": parameters["family"], "Link": parameters["link"], "Regularization": penalty}
    if parameters["lambda_search"]:
        row["Lambda Search"] = (
            f"nlambda = {parameters['nlambdas']}, lambda.max = {parameters['lambda'][0]:.5g}, lambda.min = "
            f"{step.strength:.4g}, lambda.1se = {model.agreement.lambda_1se if model.agreement else -1.0:.4}"
        )
    several = model.coefficients.shape[1] > 1
    row["Number of Predictors Total"] = model.coefficients.size - (not several)
    row["Number of Active Predictors"] = model.active
    row |= {"Number of Iterations": iterations, "Training Frame": parameters["training_frame"]}
    return Table.of_row("GLM Model", row, "summary")
