"""Checks on the arguments of model methods."""

import functools
from collections.abc import Callable, Collection
from numbers import Integral
from typing import Any, TypeVar, cast

from h2olite.checks import folded
from h2olite.exceptions import H2OError, H2OTypeError, H2OUnsupportedError

F = TypeVar("F", bound=Callable[..., Any])


def one_of(name: str, value: object, choices: Collection[str], error: type[H2OError] = H2OTypeError) -> str:
    """The choice that `value` spells, whatever its case and underscores. `error` is the class that H2O raises."""
    for choice in choices:
        if folded(choice) == folded(str(value)):
            return choice
    raise error(f"`{name}` must be one of {', '.join(choices)}; got {value!r}.")


def bar_count(num_of_features: int | None, default: int) -> int:
    if num_of_features is None:
        return default
    if not isinstance(num_of_features, Integral) or num_of_features < 1:
        raise H2OTypeError(message=f"`num_of_features` must be a positive whole number, not {num_of_features!r}.")
    return num_of_features


def renamed(**new_names: str | None) -> Callable[[F], F]:
    """Let a function accept the former names of its keyword arguments. None marks one that was withdrawn."""

    def decorate(function: F) -> F:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            for old, new in new_names.items():
                if new is None:
                    if kwargs.pop(old, None) is not None:
                        raise H2OUnsupportedError(f"`{old}` is unsupported here, where H2O ignores it. Remove it.")
                elif old in kwargs and new not in kwargs:
                    kwargs[new] = kwargs.pop(old)
            return function(*args, **kwargs)

        return cast(F, call)

    return decorate
