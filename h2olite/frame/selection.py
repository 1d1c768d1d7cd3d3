"""Reading and replacing parts of a frame, and naming its columns."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from h2olite.checks import check_choice, check_type, has_type
from h2olite.exceptions import H2OValueError
from h2olite.expr import Expr
from h2olite.frame.core import Column, FrameCore

if TYPE_CHECKING:
    from h2olite.frame import H2OFrame

_MOST_ROWS_SHOWN = 1000


def _is_everything(selector: object) -> bool:
    return isinstance(selector, slice) and selector == slice(None)


def _listed(selector: Any, length: int, what: str) -> Any:
    """An array as a list, and a list of booleans as the positions of the true ones."""
    if hasattr(selector, "tolist"):
        selector = selector.tolist()
    if isinstance(selector, list) and selector and all(isinstance(item, bool) for item in selector):
        if len(selector) != length:
            raise H2OValueError(f"The list has {len(selector)} booleans, but the frame has {length} {what}.")
        return [position for position, wanted in enumerate(selector) if wanted]
    return selector


def _rows_and_columns(item: object) -> tuple[Any, Any]:
    if isinstance(item, tuple):
        if len(item) != 2:
            raise H2OValueError(f"Index a frame as frame[rows, columns]; got {len(item)} parts. Put several in a list.")
        return item
    return (item, slice(None)) if isinstance(item, FrameCore) else (slice(None), item)


class Selection(FrameCore):
    def _column_selector(self, columns: Any) -> Sequence[int]:
        if isinstance(columns, slice):
            return range(self.ncols)[columns]
        return self._positions(_listed(columns, self.ncols, "columns"))

    def _row_selector(self, rows: Any) -> tuple[Any, int | None]:
        """What to send for `rows`, and how many they are if that is certain."""
        if isinstance(rows, FrameCore):
            return rows, None
        nrows = self.nrows
        if isinstance(rows, slice):
            chosen = range(nrows)[rows]
            return chosen, len(chosen)
        rows = _listed(rows, nrows, "rows")
        if has_type(rows, int):
            if not -nrows <= rows < nrows:
                raise H2OValueError(f"Row {rows} is out of range: the frame has {nrows}, counted from 0.")
            return [operator.index(rows) % nrows], 1
        check_type("rows", rows, int, slice, range, [int], type(self))
        return rows, None

    def _take_columns(self, positions: Sequence[int]) -> H2OFrame:
        node, names = self._node(), self._names()
        if len(set(positions)) < len(positions):  # the backend renames the repeats
            return self._per_row("cols_py", positions)
        types = node.types and [node.types[position] for position in positions]
        chosen = [names[position] for position in positions]
        return self._call("cols_py", node, positions, names=chosen, types=types, rows=node.rows)

    def __getitem__(self, item: Any) -> Any:
        """`frame[columns]`, `frame[mask]` or `frame[rows, columns]`; one row and one column give the value itself."""
        rows, columns = _rows_and_columns(item)
        frame = self._frame
        if self._node().is_symbolic:
            frame = frame if _is_everything(columns) else self._call("cols_py", self, columns)
            return frame if _is_everything(rows) else self._call("rows", frame, rows)
        if not _is_everything(columns):
            frame = self._take_columns(self._column_selector(columns))
        if _is_everything(rows):
            return self._copy() if frame is self else frame
        selector, count = self._row_selector(rows)
        frame = frame._subset("rows", selector, nrows=count)
        return frame.flatten() if has_type(rows, int) and has_type(columns, int, str) else frame

    def __setitem__(self, item: Any, value: Any) -> None:
        """Replace columns or cells with a frame, a number, a string or None (missing). A new name adds a column."""
        rows, columns = _rows_and_columns(item)
        check_type("value", value, None, float, str, type(self))
        value = math.nan if value is None else value
        # Evaluated at once: a mistake then shows at its own line, and leaves the frame as it was.
        self._become(self._assigned(rows, columns, value)._evaluated()._node())

    def _assigned(self, rows: Any, columns: Any, value: Any) -> H2OFrame:
        every_row = _is_everything(rows)
        if isinstance(columns, str) and columns not in self._names():
            if every_row:
                return self._appended(columns, value)
            blank = self._appended(columns, value if isinstance(value, str) else math.nan)
            if isinstance(value, str):  # a column of the right type, with nothing in it yet
                blank = blank._assigned(slice(0, None), columns, math.nan)
            return blank._assigned(rows, columns, value)
        selector = None if every_row else self._row_selector(rows)[0]
        if isinstance(selector, list):  # to the backend, negative positions are rows to leave out
            selector = [row + self.nrows if -self.nrows <= row < 0 else row for row in selector]
        positions = self._column_selector(columns)
        if not positions or (isinstance(selector, Sequence) and not selector):
            return self._frame  # to the backend, an empty list means all
        node = self._node()
        types = list(node.types or [None] * self.ncols)
        incoming = self._incoming_types(value, len(positions)) if every_row else [None] * len(positions)
        for position, kind in zip(positions, incoming):
            types[position] = kind
        return self._call(":=", node, value, positions, selector, names=node.names, types=types, rows=node.rows)

    def _incoming_types(self, value: object, width: int) -> Sequence[str | None]:
        """The types of `width` whole columns that come from `value`, which is checked before anything is replaced."""
        if not isinstance(value, FrameCore):
            return [None] * width
        source = value._node()
        if source.ncols not in (None, width):
            raise H2OValueError(f"Cannot assign a frame of {source.ncols} columns to {width}. Select as many.")
        have, got = self._node().rows.value, source.rows.value
        if have is not None and got not in (None, have, 1):
            raise H2OValueError(f"Cannot assign {got} rows to a frame of {have}. The numbers of rows must match.")
        return source.types or [None] * width

    def _appended(self, name: str, value: object) -> H2OFrame:
        node, names = self._node(), self._names()
        types = [*(node.types or [None] * len(names)), *self._incoming_types(value, 1)]
        return self._call("append", node, value, name, names=[*names, name], types=types, rows=node.rows)

    def __iter__(self) -> Iterator[H2OFrame]:
        """The columns, each as a frame."""
        return (self[position] for position in range(len(self._names())))

    def head(self, rows: int = 10, cols: int = 200) -> H2OFrame:
        """The first `rows` rows of the first `cols` columns."""
        check_type("rows", rows, int)
        return self._corner(slice(rows), cols)

    def tail(self, rows: int = 10, cols: int = 200) -> H2OFrame:
        """The last `rows` rows of the first `cols` columns."""
        check_type("rows", rows, int)
        return self._corner(slice(max(self.nrows - rows, 0), None), cols)

    def _corner(self, rows: slice, cols: int) -> H2OFrame:
        check_type("cols", cols, int)
        corner = self[rows, :cols]
        corner._rows_shown = min(corner.nrows, _MOST_ROWS_SHOWN)
        return corner

    def flatten(self) -> Any:
        """The value in a frame of one cell."""
        if not self._node().is_symbolic and self.shape != (1, 1):
            raise H2OValueError(f"A single value needs a 1x1 frame, and this one is {self.nrows}x{self.ncols}.")
        return self._reduce("flatten")

    def getrow(self) -> list[float]:
        """The numbers in a frame of one row."""
        if not self._node().is_symbolic and self.nrows != 1:
            raise H2OValueError(f"getrow() needs one row, and the frame has {self.nrows}. Select one: frame[i, :].")
        return self._reduce("getrow")

    def __int__(self) -> int:
        return int(self._evaluated_cell())

    def __float__(self) -> float:
        return float(self._evaluated_cell())

    def _evaluated_cell(self) -> Any:
        self._node().refuse_if_symbolic()
        return self.flatten()

    def drop(self, index: Column | Sequence[Column], axis: int = 1) -> H2OFrame:
        """The frame without some columns, or with `axis=0` without the rows in a list."""
        check_choice("axis", axis, 0, 1)
        listed: Any = [index] if has_type(index, str, int) else list(index)  # type: ignore[arg-type]
        if any(has_type(item, int) and item < 0 for item in listed):
            raise H2OValueError(f"drop() counts from 0 and takes no negative positions; got {index!r}.")
        if axis == 1:
            dropped = set(self._positions(listed))
            return self._take_columns([position for position in range(self.ncols) if position not in dropped])
        if not has_type(listed, [int]) or max(listed, default=-1) >= self.nrows:
            raise H2OValueError(f"With axis=0, `index` lists row numbers below {self.nrows}; got {index!r:.80}.")
        excluded = sorted({-1 - row for row in listed})
        return self._subset("rows", excluded, nrows=self.nrows - len(excluded)) if excluded else self._copy()

    def pop(self, i: Column) -> H2OFrame:
        """Take a column out of this frame and return it."""
        position = self._position(i)
        column = self._take_columns([position])
        self._become(self.drop(position)._node())
        return column

    def columns_by_type(self, coltype: str = "numeric") -> list[float]:
        """The positions of the numeric, categorical, string, time, uuid or bad (all missing) columns."""
        check_choice("coltype", coltype, "numeric", "categorical", "string", "time", "uuid", "bad")
        return self._reduce("columnsByType", coltype)

    def set_names(self, names: Sequence[str]) -> H2OFrame:
        """Rename all columns of this frame, and return it."""
        names = names.tolist() if hasattr(names, "tolist") else names
        check_type("names", names, [str])
        if len(names) != self.ncols:
            raise H2OValueError(f"The frame has {self.ncols} columns, but {len(names)} names were given.")
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise H2OValueError(f"Two columns would be named {repeated[0]!r}. Give each a name of its own.")
        node = self._node()
        # H2O renames its operand in place, so it is given a copy.
        source = self._copy()._node() if node.key else node
        self._become(
            Expr("colnames=", source, range(len(names)), names, names=list(names), types=node.types, rows=node.rows)
        )
        return self._frame

    def set_name(self, col: Column | None = None, name: str | None = None) -> None:
        """Rename one column; `col` may be left out if there is only one."""
        check_type("name", name, str)
        if col is None:
            self._require("set_name() without `col`", single=True)
        self.rename({self._position(0 if col is None else col): str(name)})

    def rename(self, columns: Mapping[Any, str] | None = None) -> H2OFrame:
        """Rename columns of this frame, given as {old name or position: new name}. Unknown ones are passed over."""
        check_type("columns", columns, dict)
        old, new = self._names(), self.names
        for column, name in (columns or {}).items():
            if column in old or (has_type(column, int) and -len(old) <= column < len(old)):
                new[self._position(column)] = name
        return self.set_names(new)
