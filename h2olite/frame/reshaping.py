"""Ordering, grouping and rearranging the cells of one frame."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from h2olite.checks import check_choice, check_type
from h2olite.exceptions import H2OTypeError, H2OValueError
from h2olite.expr import Expr, Function
from h2olite.frame.core import Column, FrameCore, frame_of
from h2olite.group_by import GroupBy

if TYPE_CHECKING:
    from h2olite.frame import H2OFrame

_parameter_numbers = itertools.count()


def _directions(ascending: bool | Sequence[bool], count: int) -> list[int]:
    flags = list(ascending) if isinstance(ascending, Sequence) else [ascending] * count
    if flags and len(flags) != count:
        raise H2OValueError(f"`ascending` has {len(flags)} entries for {count} sort columns. Give one for each.")
    return [1 if flag else -1 for flag in flags] or [1] * count


class Reshaping(FrameCore):
    def sort(self, by: Column | Sequence[Column], ascending: bool | Sequence[bool] = []) -> H2OFrame:
        """The rows ordered by one or more columns, each ascending unless `ascending` says otherwise."""
        positions = self._positions(by)
        return self._subset("sort", positions, _directions(ascending, len(positions)), nrows=self._node().rows.value)

    def group_by(self, by: Column | Sequence[Column]) -> GroupBy:
        """Start a summary of each group: `frame.group_by("a").mean("b").get_frame()`."""
        return GroupBy(self._frame, by)

    def rank_within_group_by(
        self,
        group_by_cols: Column | Sequence[Column],
        sort_cols: Column | Sequence[Column],
        ascending: bool | Sequence[bool] = [],
        new_col_name: str = "New_Rank_column",
        sort_cols_sorted: bool = False,
    ) -> H2OFrame:
        """The frame with each row's rank in its group. `sort_cols_sorted` orders the result by `sort_cols` alone."""
        groups, keys = self._positions(group_by_cols), self._positions(sort_cols)
        directions = _directions(ascending, len(keys))
        return self._call("rank_within_groupby", self, groups, keys, directions, new_col_name, sort_cols_sorted)

    def drop_duplicates(self, columns: Sequence[Column], keep: str = "first") -> H2OFrame:
        """Keep the "first" or the "last" of the rows that agree in `columns`."""
        check_choice("keep", keep.lower() if isinstance(keep, str) else keep, "first", "last")
        return self._call("dropdup", self, self._positions(columns), keep.lower())._evaluated()

    def pivot(self, index: str, column: str, value: str) -> H2OFrame:
        """A row for each value of `index` and a column for each value of `column`, filled from `value`."""
        self._position(value)
        for name in (index, column):
            self._frame[name]._require("pivot()", "enum", "time", "int")
        return self._call("pivot", self, index, column, value)

    def melt(
        self,
        id_vars: Sequence[str],
        value_vars: Sequence[str] | None = None,
        var_name: str = "variable",
        value_name: str = "value",
        skipna: bool = False,
    ) -> H2OFrame:
        """Turn the columns `value_vars`, by default all but `id_vars`, into rows of name and value."""
        check_type("id_vars", id_vars, [str])
        check_type("value_vars", value_vars, [str], None)
        self._positions([*id_vars, *(value_vars or ())])
        return self._call("melt", self, id_vars, value_vars, var_name, value_name, skipna)

    def transpose(self) -> H2OFrame:
        """Rows as columns."""
        return self._call("t", self)

    def rep_len(self, length_out: int) -> H2OFrame:
        """Repeat a column to `length_out` rows, or several columns to `length_out` columns."""
        return self._call("rep_len", self, length_out)

    def apply(self, fun: Callable[[Any], Any] | None = None, axis: int = 0) -> H2OFrame:
        """Apply `fun` to each column, or with `axis=1` to each row.

        `fun` is called once, on a stand-in that records the frame operations; the backend then runs those.
        """
        check_choice("axis", axis, 0, 1)
        if not callable(fun):
            raise H2OTypeError("fun", fun, exp_type_name="a function such as `lambda x: x.mean()`")
        parameter = Expr.parameter(f"_arg{next(_parameter_numbers)}")
        return self._call("apply", self, 2 - axis, Function(parameter, fun(frame_of(parameter))))._evaluated()
