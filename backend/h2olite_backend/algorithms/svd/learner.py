"""Fitting the truncated singular value decomposition."""

import numpy as np

from h2olite_backend.algorithms.contract import Fitted, Run
from h2olite_backend.algorithms.dataset import complete_rows
from h2olite_backend.algorithms.design.components import Projection, leading_components, numbered_frame, numbered_table
from h2olite_backend.algorithms.design.layout import Layout


class Svd(Projection):
    KIND = "SVD"


LEARNED = Svd


def fit(run: Run) -> Fitted:
    parameters, key = run.parameters, run.parameters["model_id"]
    data = complete_rows(run.train, "impute them first")
    layout = Layout.fit(run.train, parameters["transform"], parameters["use_all_factor_levels"], run.threads)
    design = layout.design(data, run.threads)
    found = leading_components(design, *(parameters[name] for name in ("nv", "seed", "max_iterations")))
    model = Svd(layout.keeping_missing(), found.vectors)
    frames = {"v_key": {f"SVDVMatrix_{key}": numbered_frame("C", found.vectors)}}
    if parameters["keep_u"]:
        left = design.times(found.vectors / np.where(found.values > 0, found.values, np.inf))
        frames["u_key"] = {parameters["u_name"] or f"SVDUMatrix_{key}": numbered_frame("C", left)}
    tables = {"model_summary": numbered_table("Singular values", [""], "sval", found.values[None, :])}
    return Fitted(model, tables, {"d": found.values.tolist()}, frames, train_scored=(data, np.zeros((data.rows, 1))))
