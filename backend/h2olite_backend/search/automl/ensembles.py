"""Which models each of AutoML's ensembles stacks, and how."""

import json
from collections.abc import Sequence

from h2olite_backend.core.errors import UserError
from h2olite_backend.core.parameters import Values
from h2olite_backend.models.ensemble import level_one_names
from h2olite_backend.models.model import Model, first_of_each_family
from h2olite_backend.search.automl.plan import Step
from h2olite_backend.search.automl.setup import DEFAULT_FOLDS, Setup
from h2olite_backend.search.base_models import check_holdouts

MOST_LEVEL_ONE_COLUMNS = 300
_NAMES = {"all_xglm": "AllModels", "monotonic": "Monotonic"}
_LAMBDA_SEARCH = {"nlambdas": 12}
_ONE_LAMBDA = {"lambda_search": False, "lambda": [1e-3]}  # over many classes, a search fits each fold twice for no gain


def ensemble_name(step: Step) -> str:
    return f"StackedEnsemble_{_NAMES.get(step.id, 'BestOfFamily')}"


def members(step: Step, ranked: Sequence[Model], setup: Setup) -> list[Model]:
    """From the leaderboard's models, best first."""
    models = _stackable(ranked, setup)
    if step.id == "monotonic":
        wanted = setup.values["monotone_constraints"]
        models = [model for model in models if wanted and model.parameters.get("monotone_constraints") == wanted]
    elif step.id != "all_xglm":
        models = first_of_each_family(models)
    return models and models[: max(2, MOST_LEVEL_ONE_COLUMNS // len(level_one_names(models[0])))]


def ensemble_values(setup: Setup, models: Sequence[Model]) -> Values:
    values = setup.values
    shared = ("training_frame", "validation_frame", "blending_frame", "response_column", "weights_column")
    # Where the base models are ranked by cross-validation, the ensemble must be too.
    folds: Values = {}
    if values["fold_column"] and not values["blending_frame"]:
        folds = {"metalearner_fold_column": values["fold_column"]}
    elif values["nfolds"] or values["fold_column"]:
        folds = {"metalearner_nfolds": values["nfolds"] or DEFAULT_FOLDS, "metalearner_fold_assignment": "Modulo"}
    return (
        {name: values[name] for name in shared}
        | folds
        | {
            "base_models": [model.key for model in models],
            "metalearner_params": json.dumps(
                _ONE_LAMBDA if setup.problem.category == "Multinomial" else _LAMBDA_SEARCH
            ),
            "metalearner_transform": "Logit" if setup.problem.classes else "NONE",
        }
    )


def _stackable(ranked: Sequence[Model], setup: Setup) -> list[Model]:
    """This run's models, and those of earlier runs that kept their predictions for the same rows and folds."""
    models = [model for model in ranked if model.algorithm != "stackedensemble"]
    own = [model for model in models if setup.id in model.key]
    train = setup.frame("training_frame")
    assert train is not None

    def fits(model: Model) -> bool:
        try:
            check_holdouts([*own[:1], model], train)
        except UserError:
            return False
        return True

    return [model for model in models if model in own or fits(model)]
