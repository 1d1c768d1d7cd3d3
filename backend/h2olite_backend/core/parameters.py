"""Parameter declarations, and the one validator that reads them."""

import enum
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from h2olite_backend.core.errors import InvalidParameter, suggest

Values = dict[str, Any]


class Support(enum.Enum):
    WORKS = "works"
    NO_MEANING = "no meaning here"  # accepted; it tunes something that only H2O has
    UNSUPPORTED = "unsupported"  # any value but the default is refused


@dataclass(frozen=True)
class Parameter:
    """One row of an algorithm's table.

    `type` is one of boolean, int, long, float, double, string, enum, column, frame, model, pair (two column
    names) and map (column name to number), with `[]` appended for each level of list. Frames and models are keys.
    """

    name: str
    type: str
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    within: str = ""  # the allowed interval, such as "(0, 1]" or "[1, inf)"
    support: Support = Support.WORKS
    unsupported_choices: tuple[str, ...] = ()

    @property
    def base_type(self) -> str:
        return self.type.rstrip("[]")

    @property
    def depth(self) -> int:
        """How many levels of list surround the base type."""
        return self.type.count("[]")

    def check(self, value: Any) -> Any:
        """`value` as the declared type. Scalars may arrive as text, since that is how forms carry them."""
        if value is None or (value == "" and self.base_type != "string"):
            return self.default
        checked = self._convert(value, self.depth)
        if checked == []:
            return [] if self.default else self.default
        if self.support is Support.UNSUPPORTED and checked != self.default:
            raise InvalidParameter(self.name, "h2olite does not support this parameter; leave it at its default.")
        return checked

    def _convert(self, value: Any, depth: int) -> Any:
        if depth:
            items = value if isinstance(value, list | tuple) else [value]
            return [self._convert(item, depth - 1) for item in items]
        match self.base_type:
            case "boolean":
                return self._boolean(value)
            case "int" | "long" | "float" | "double":
                return self._number(value)
            case "enum":
                return self._choice(value)
            case "pair" if isinstance(value, list | tuple) and len(value) == 2:
                return [str(name) for name in value]
            case "map" if isinstance(value, Mapping):
                return {str(name): self._number(number) for name, number in value.items()}
            case "string" | "column" | "frame" | "model" if isinstance(value, str | int | float):
                return str(value)
        raise InvalidParameter(self.name, f"expected a {self.base_type}, got {value!r}.")

    def _boolean(self, value: Any) -> bool:
        if (text := str(value).lower()) not in ("true", "false", "1", "0"):
            raise InvalidParameter(self.name, f"expected true or false, got {value!r}.")
        return text in ("true", "1")

    def _number(self, value: Any) -> float:
        whole = self.base_type in ("int", "long")
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if math.isnan(number) or (whole and not number.is_integer()):
            raise InvalidParameter(self.name, f"expected a {'whole ' if whole else ''}number, got {value!r}.")
        if self.within and number != self.default and not _contains(self.within, number):
            raise InvalidParameter(self.name, f"must lie in {self.within}, got {value}.")
        if not whole:
            return number
        # A seed has more digits than a float holds.
        return int(value) if str(value).lstrip("-").isdecimal() else int(number)

    def _choice(self, value: Any) -> str:
        for choice in self.choices:
            if _folded(choice) == _folded(str(value)):
                if choice in self.unsupported_choices:
                    raise InvalidParameter(self.name, f"h2olite does not support {choice!r}.")
                return choice
        raise InvalidParameter(self.name, f"{value!r} is not one of {', '.join(self.choices)}.")


def check_values(table: Iterable[Parameter], given: Mapping[str, Any]) -> Values:
    """Every parameter of `table`, with the given values checked and the rest at their defaults."""
    declared = {parameter.name: parameter for parameter in table}
    for name in given.keys() - declared.keys():
        raise InvalidParameter(name, f"there is no such parameter. {suggest(name, declared)}")
    return {name: parameter.check(given.get(name)) for name, parameter in declared.items()}


def _folded(choice: str) -> str:
    return choice.replace("_", "").lower()


def _contains(interval: str, number: float) -> bool:
    low, high = map(float, interval[1:-1].split(","))
    above = number >= low if interval[0] == "[" else number > low
    below = number <= high if interval[-1] == "]" else number < high
    return above and below
