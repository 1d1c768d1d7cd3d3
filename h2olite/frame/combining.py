"""Putting frames together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from h2olite.checks import check_choice, check_type
from h2olite.exceptions import H2OValueError
from h2olite.expr import RowCount
from h2olite.frame.core import NUMERIC, Column, FrameCore

if TYPE_CHECKING:
    from h2olite.frame import H2OFrame


class Combining(FrameCore):
    def cbind(self, data: H2OFrame | float | Sequence[H2OFrame | float]) -> H2OFrame:
        """This frame with more columns on its right. A number becomes a constant column."""
        check_type("data", data, type(self), float, [type(self), float])
        parts: list[Any] = [self, *(data if isinstance(data, Sequence) else [data])]
        frames = [part for part in parts if isinstance(part, FrameCore)]
        nodes = [frame._node() for frame in frames]
        if any(node.is_symbolic for node in nodes):
            return self._call("cbind", *parts)
        for frame, node in zip(frames, nodes):
            if node.rows is not nodes[0].rows and frame.nrows != self.nrows:
                raise H2OValueError(f"cbind() needs equally many rows, but got {self.nrows} and {frame.nrows}.")
        names = [name for node in nodes for name in node.names or ()]
        if len(frames) < len(parts) or not all(node.names for node in nodes) or len(set(names)) < len(names):
            return self._per_row("cbind", *parts[1:])  # the backend makes up names
        types = [kind for node in nodes for kind in node.types or [None] * len(node.names or ())]
        return self._call("cbind", *parts, names=names, types=types, rows=nodes[0].rows)

    def rbind(self, data: H2OFrame | Sequence[H2OFrame]) -> H2OFrame:
        """This frame with the rows of others below it. All need the same columns."""
        check_type("data", data, type(self), [type(self)])
        others = list(data) if isinstance(data, Sequence) else [data]
        types = self.types
        for other in others:
            if other.names != self.names:
                odd = [name for name in [*self.names, *other.names] if name not in types or name not in other.names]
                fault = f"only one frame has {odd[0]!r}" if odd else "their order differs"
                raise H2OValueError(f"rbind() needs the same columns in the same order, but {fault}.")
            for name, kind in other.types.items():
                if kind != types[name] and not (kind in NUMERIC and types[name] in NUMERIC):
                    raise H2OValueError(
                        f"rbind() needs matching types, but {name!r} is {types[name]} in one frame and {kind} in "
                        "another. Convert one with asfactor(), asnumeric() or ascharacter()."
                    )
        nrows = self.nrows + sum(other.nrows for other in others)
        agreed = self._types() if all(other.types == types for other in others) else None
        return self._call("rbind", self, *others, names=self._names(), types=agreed, rows=RowCount(nrows))

    def concat(self, frames: Sequence[H2OFrame], axis: int = 1) -> H2OFrame:
        """`cbind`, or with `axis=0` `rbind`."""
        check_choice("axis", axis, 0, 1)
        if len(frames) == 0:
            raise H2OValueError("concat() needs at least one frame in its list.")
        return self.cbind(frames) if axis == 1 else self.rbind(frames)

    def merge(
        self,
        other: H2OFrame,
        all_x: bool = False,
        all_y: bool = False,
        by_x: Sequence[Column] | None = None,
        by_y: Sequence[Column] | None = None,
        method: str = "auto",
    ) -> H2OFrame:
        """Join with `other` on the columns `by_x` and `by_y`, by default those with the same names.

        `all_x` keeps this frame's rows that have no match, and `all_y` those of `other`.
        """
        check_type("other", other, type(self))
        if by_x is None:
            shared = list(filter(set(other.names).__contains__, self.names))
            by_x = shared if by_y is None else [other.names[position] for position in other._positions(by_y)]
        left = self._positions(by_x)
        right = other._positions([self.names[position] for position in left] if by_y is None else by_y)
        if not left:
            raise H2OValueError("The frames have no column name in common. Name the keys with by_x and by_y.")
        if len(left) != len(right):
            raise H2OValueError(f"by_x has {len(left)} columns and by_y {len(right)}. Give as many of each.")
        left, right = map(list, zip(*sorted(zip(left, right))))  # H2O orders the keys as this frame does
        return self._call("merge", self, other, all_x, all_y, left, right, method)
