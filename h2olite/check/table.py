"""The support table, as `python -m codegen` writes it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from h2olite.checks import folded


class Finding(NamedTuple):
    line: int
    message: str


@dataclass(frozen=True)
class Table:
    """In Python, `.name` in `works` is a member of some class, and `Class.name` elsewhere a member of that one."""

    works: frozenset[str]
    lacking: dict[str, str]  # the advice, by name
    # By call and parameter: the default of an unsupported parameter, or else its unsupported choices.
    parameters: dict[str, dict[str, str | list[str]]]
    algorithms: dict[str, str]  # R's function for each short name

    def refusal(self, name: str) -> str:
        return f"{name} is unsupported. {self.lacking[name]}".strip()

    def argument_problem(self, call: str, name: str, is_default: bool, words: Sequence[str]) -> str | None:
        """`words` are the strings that the argument's value spells out."""
        rule = self.parameters.get(call, {}).get(name)
        if isinstance(rule, str):
            return None if is_default else f"{call}: the parameter {name} is unsupported."
        refused = {folded(choice) for choice in rule or ()}
        return next((f'{call}: {name}="{word}" is unsupported.' for word in words if folded(word) in refused), None)

    def default(self, call: str, name: str) -> str:
        return str(self.parameters.get(call, {}).get(name, ""))


@cache
def load(language: str) -> Table:
    fields = json.loads(files("h2olite.check").joinpath("support.json").read_bytes())[language]
    lacking = {name: advice for advice, names in fields["lacking"].items() for name in names}
    return Table(frozenset(fields["works"]), lacking, fields["parameters"], fields["algorithms"])
