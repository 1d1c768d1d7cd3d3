"""Argument checks whose errors name the cause and the fix."""

import functools
import re
import warnings
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any, ParamSpec, TypeVar

from h2olite.exceptions import H2ODeprecationWarning, H2OTypeError, H2OUnsupportedError, H2OValueError

P = ParamSpec("P")
R = TypeVar("R")

# NumPy's scalars count as numbers, and a whole number will do for a float.
_WIDENED: dict[object, type] = {int: Integral, float: Real, None: type(None)}
_FRAME_ID = re.compile(r"(?!-?\d)[\w.~-][\w.~$-]*")


def folded(choice: str) -> str:
    """H2O takes a choice in any case, with or without its underscores."""
    return choice.replace("_", "").lower()


def has_type(value: object, *kinds: Any) -> bool:
    """Whether `value` is of one of `kinds`: classes, None, or `[kind, ...]` for a list or tuple of those."""
    return any(
        isinstance(value, list | tuple) and all(has_type(item, *kind) for item in value)
        if isinstance(kind, list)
        else isinstance(value, _WIDENED.get(kind, kind))
        for kind in kinds
    )


def _describe(kind: Any) -> str:
    if isinstance(kind, list):
        return f"a list of {' or '.join(map(_describe, kind))}"
    return "None" if kind is None else kind.__name__


def check_type(name: str, value: object, *kinds: Any) -> None:
    """Raise unless `has_type(value, *kinds)`."""
    if not has_type(value, *kinds):
        raise H2OTypeError(name, value, exp_type_name=" or ".join(map(_describe, kinds)))


def check_choice(name: str, value: object, *allowed: object) -> None:
    """Raise unless `value` is one of `allowed`. H2O treats that as a matter of type."""
    if not (has_type(value, str, float, None) and value in allowed):
        raise H2OTypeError(name, value, exp_type_name=f"one of {', '.join(map(repr, allowed))}")


def check_frame_id(frame_id: str | None) -> None:
    """Raise unless `frame_id` is None or can name a frame."""
    check_type("frame_id", frame_id, str, None)
    if frame_id is not None and not _FRAME_ID.fullmatch(frame_id):
        raise H2OValueError(
            f"{frame_id!r} cannot name a frame. Use letters, digits and the characters _ . - ~, "
            "and do not start with a digit."
        )


def suggest(name: str, known: Iterable[str], shown: int = 12) -> str:
    """A sentence for an unknown `name`: the nearest known one, or else the first few."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in known}
    if close := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean {by_lower[close[0]]!r}?"
    names = [repr(candidate) for candidate in by_lower.values()]
    return f"Choose from: {', '.join(names[:shown])}{', ...' if len(names) > shown else '.'}"


def deprecated(advice: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark a function that still works, but for which `advice` names a newer spelling."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def warn_and_call(*args: P.args, **kwargs: P.kwargs) -> R:
            warnings.warn(f"{function.__name__}() is deprecated. {advice}", H2ODeprecationWarning, stacklevel=2)
            return function(*args, **kwargs)

        return warn_and_call

    return decorate


def unsupported(advice: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark a function of H2O's that h2olite lacks. Calls raise; `__unsupported__` holds the advice for tools."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def refuse(*args: P.args, **kwargs: P.kwargs) -> R:
            raise H2OUnsupportedError(f"{function.__name__}() is unsupported in h2olite. {advice}")

        refuse.__dict__["__unsupported__"] = advice
        return refuse

    return decorate
