"""What explanations need to know about a model: its name, its family, and which column each feature comes from."""

import re
from collections.abc import Sequence

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.frame import Frame
from h2olite_backend.models.model import Model


def check_explainable(model: Model, frame: Frame) -> None:
    if model.encoding.response is None:
        raise InvalidInput(f"This explanation needs a model with a response, and {model.key!r} is unsupervised.")
    if not frame.nrows:
        raise InvalidInput("The frame has no rows to explain the model on.")


def short_names(models: Sequence[Model]) -> list[str]:
    """The keys, without the name of the AutoML run where that leaves them distinct."""
    names = [re.sub(r"_AutoML_\d+(_\d+)*", "", model.key) for model in models]
    return names if len(set(names)) == len(models) else [model.key for model in models]


def feature_sources(model: Model) -> list[str]:
    """For each of the model's features, the column that it is made from."""
    names = [predictor.name for predictor in model.encoding.predictors]
    return [names[each.source] for each in model.encoding.derived] or names


def columns_by_term(model: Model) -> dict[str, str]:
    """The column behind each name that importances and contributions use, such as "colour.red"."""
    sources = list(zip(model.encoding.features, feature_sources(model)))
    by_level = {
        f"{feature.name}.{level}": column
        for feature, column in sources
        if feature.levels is not None
        for level in (*feature.levels, "missing(NA)")
    }
    return by_level | {feature.name: column for feature, column in sources} | {column: column for _, column in sources}


def column_shares(model: Model) -> dict[str, float]:
    """Each predictor's share of the importance, with that of its levels added up. Empty if the model has none."""
    if (importances := model.tables.get("variable_importances")) is None:
        return {}
    shares = {predictor.name: 0.0 for predictor in model.encoding.predictors}
    columns = columns_by_term(model)
    for term, importance in zip(importances["Variable"], importances["Relative Importance"]):
        if term in columns:  # an interaction belongs to no single column
            shares[columns[term]] += importance
    total = sum(shares.values()) or 1.0
    return {column: share / total for column, share in shares.items()}


def leading_columns(model: Model) -> list[str]:
    """The predictors, the most important first."""
    shares = column_shares(model)
    return sorted((predictor.name for predictor in model.encoding.predictors), key=lambda name: -shares.get(name, 0))


def output_positions(model: Model, targets: Sequence[str]) -> list[int]:
    """Which columns of the predictions to explain: those of the `targets`, or the only one that matters."""
    classes = model.encoding.classes or ()
    if len(classes) <= 2:
        if targets:
            raise InvalidInput("Only a model with three or more classes takes a target; leave it out.")
        return [max(len(classes) - 1, 0)]
    if not targets or not set(targets) <= set(classes):
        raise InvalidInput(f"Name the target class to explain, from: {', '.join(classes[:20])}.")
    return [classes.index(target) for target in targets]
