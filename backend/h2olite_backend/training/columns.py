"""Which columns of the training frame a model uses, and in what role."""

import dataclasses

import polars as pl

from h2olite_backend.algorithms.contract import Spec
from h2olite_backend.algorithms.dataset import Feature
from h2olite_backend.core.errors import InvalidParameter, suggest
from h2olite_backend.core.parameters import Values
from h2olite_backend.frames.convert import to_enum
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.models.encoding import MAX_CLASSES, Encoding
from h2olite_backend.training.categorical import derive_features

_ROLES = ("response_column", "weights_column", "offset_column", "fold_column")


def choose_columns(spec: Spec, given: Values, train: Frame, warnings: list[str]) -> Encoding:
    if not train.nrows:
        raise InvalidParameter("training_frame", "has no rows.")
    roles = _roles(given, train)
    response = None if spec.unsupervised(given) else _response(spec, given, train)
    left_out = {*(given.get("ignored_columns") or ()), *roles, given.get("validation_response_column")}
    predictors, dropped = [], []
    for name, column in train.items():
        if name in left_out:
            continue
        if column.kind in ("string", "uuid") or (given.get("ignore_const_cols", True) and _is_constant(spec, column)):
            dropped.append(name)
        else:
            predictors.append(_feature(name, column))
    if dropped:
        warnings.append(f"Dropping text and constant columns: [{', '.join(dropped)}]")
    if not predictors:
        raise InvalidParameter(
            "training_frame", "has no usable predictors: each is ignored, constant or text (asfactor() converts text)."
        )
    encoding = Encoding(tuple(predictors), response, given.get("weights_column"), given.get("offset_column"))
    derived = derive_features(given.get("categorical_encoding", "AUTO"), encoding, train)
    return dataclasses.replace(encoding, derived=derived)


def _roles(given: Values, train: Frame) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role in _ROLES:
        if not (name := given.get(role)):
            continue
        if name not in train:
            raise InvalidParameter(role, f"the training frame has no column {name!r}. {suggest(name, train.names)}")
        if name in roles:
            raise InvalidParameter(role, f"{name!r} is already the {roles[name]}.")
        if role in ("weights_column", "offset_column") and train[name].kind != "numeric":
            raise InvalidParameter(role, f"{name!r} must be numeric, but its type is {train[name].type}.")
        if role != "response_column" and train[name].values.has_nulls():
            raise InvalidParameter(role, f"{name!r} has missing values; fill them in or drop those rows.")
        roles[name] = role
    return roles


def _response(spec: Spec, given: Values, train: Frame) -> Feature:
    if not (name := given.get("response_column")):
        raise InvalidParameter("response_column", "is required; pass it as y.")
    column = train[name]
    if column.kind in ("string", "uuid"):
        raise InvalidParameter("response_column", f"{name!r} is text; convert it with asfactor() or asnumeric().")
    if column.values.null_count() == len(column):
        raise InvalidParameter("response_column", f"{name!r} is missing in every row.")
    if column.values.dtype == pl.Float64 and column.values.is_infinite().any():
        raise InvalidParameter("response_column", f"{name!r} has infinite values; drop those rows.")
    if _has_one_value(column) and (given.get("check_constant_response", True) or column.kind == "enum"):
        raise InvalidParameter("response_column", f"{name!r} is constant, so there is nothing to learn.")
    if column.kind == "numeric" and spec.classifies(given):
        column = to_enum(column)
    if len(column.levels) > MAX_CLASSES:
        raise InvalidParameter(
            "response_column", f"{name!r} has {len(column.levels)} classes; the limit is {MAX_CLASSES}."
        )
    return _feature(name, column)


def _feature(name: str, column: Column) -> Feature:
    return Feature(name, column.levels if column.kind == "enum" else None)


def _has_one_value(column: Column) -> bool:
    return column.with_values(column.values.drop_nulls()).is_constant or column.values.null_count() == len(column)


def _is_constant(spec: Spec, column: Column) -> bool:
    if column.is_constant or spec.learns_from_missing or not column.values.has_nulls():
        return column.is_constant
    return column.values.min() == column.values.max()
