"""The one module that imports the XGBoost library, which only training needs."""

import json
from typing import Any

import numpy as np
import xgboost

from h2olite_backend.algorithms.contract import Run
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.algorithms.gbm.learner import Boosted
from h2olite_backend.algorithms.gbm.parameters import encoded_positions
from h2olite_backend.algorithms.trees.format import Trees
from h2olite_backend.algorithms.xgboost.conversion import flat_trees
from h2olite_backend.algorithms.xgboost.matrix import OneHot
from h2olite_backend.algorithms.xgboost.parameters import OBJECTIVES, SYNONYMS
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.parameters import Values

_SAME_NAMES = ("booster", "tree_method", "grow_policy", "max_depth", "max_leaves", "colsample_bynode")
_DART = ("sample_type", "normalize_type", "rate_drop", "one_drop", "skip_drop")
_LARGEST_RESPONSE = 1e18  # gains are squares, held as float32


def native_parameters(run: Run, layout: OneHot) -> Values:
    given, distribution = run.parameters, run.parameters["distribution"]
    names = [*_SAME_NAMES, *SYNONYMS.values(), *(_DART if given["booster"] == "dart" else ())]
    native = {name: given[name] for name in names} | {
        "objective": OBJECTIVES[distribution],
        "lambda": given["reg_lambda"],
        "alpha": given["reg_alpha"],
        "max_bin": given["max_bins"],
        "seed": given["seed"] % 2**31,
        "nthread": run.threads if given["nthread"] == -1 else min(run.threads, given["nthread"]),
    }
    if not native["max_delta_step"]:
        del native["max_delta_step"]  # the Poisson objective has a default of its own, which keeps it stable
    match distribution:
        case "multinomial":
            native["num_class"] = len(run.problem.classes or ())
        case "bernoulli":
            native["scale_pos_weight"] = given["scale_pos_weight"]
        case "tweedie":
            native["tweedie_variance_power"] = given["tweedie_power"]
    if directions := given["monotone_constraints"]:
        signs = np.sign([directions.get(feature.name, 0) for feature in run.problem.features]).astype(int)
        native["monotone_constraints"] = f"({','.join(map(str, signs[layout.source]))})"
    if groups := given["interaction_constraints"]:
        members = [[at for name in group for at in encoded_positions(name, run.problem)] for group in groups]
        columns = [np.flatnonzero(np.isin(layout.source, group)).tolist() for group in members]
        native["interaction_constraints"] = json.dumps(columns)
    return native


class Booster:
    """Adds rounds to `start`, whose raw scores the library is given as each row's margin."""

    def __init__(self, run: Run, start: Boosted, layout: OneHot) -> None:
        if np.abs(run.train.y).max() > _LARGEST_RESPONSE:
            raise InvalidInput(f"XGBoost cannot fit a response beyond {_LARGEST_RESPONSE:.0e}; rescale it.")
        self._start, self._layout = start, layout
        self.parameters = native_parameters(run, layout)
        xgboost.set_config(nthread=self.parameters["nthread"])  # or OpenMP's limit of one, meant for BLAS, would cap it
        self.parameters["base_score"] = 0.5 if start.classes else float(start.additive().mean(np.array(start.initial)))
        self.parameters["seed"] += start.rounds  # a resumed run must not draw the same rows again
        self._sides = [self._matrix(data) for data in (run.train, run.valid) if data is not None]
        self._booster = xgboost.Booster(self.parameters | {"verbosity": 0}, self._sides)

    def add_round(self, index: int) -> None:
        self._booster.update(self._sides[0], index - self._start.rounds)

    def predictions(self) -> list[Floats]:
        """For the training rows, and then any validation rows."""
        margins = [self._booster.predict(side, output_margin=True, validate_features=False) for side in self._sides]
        start = self._start
        sums = [each.reshape(-1, start.outputs).astype(np.float64) - start.initial for each in margins]
        return [start.finish(each, start.rounds, None) for each in sums]

    def trees(self) -> Trees:
        return flat_trees(json.loads(self._booster.save_raw("json")), self._layout, self.parameters["eta"])

    def _matrix(self, data: Dataset) -> Any:
        start, threads = self._start, self.parameters["nthread"]
        margin = np.full((data.rows, start.outputs), start.initial)
        if start.rounds:
            margin += start.walker(data.features).sums(data, start.outputs, threads)
        if data.offset is not None:
            margin += data.offset[:, None]
        cells = self._layout.matrix(data)
        return xgboost.DMatrix(cells, data.y, weight=data.weights, base_margin=margin, nthread=threads)
