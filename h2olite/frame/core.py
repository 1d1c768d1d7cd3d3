"""What every topic needs: making a frame, its key, its shape and its columns."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, cast

from h2olite import expr
from h2olite.base import Keyed
from h2olite.checks import check_choice, check_frame_id, check_type, has_type, suggest
from h2olite.connection import current
from h2olite.exceptions import H2OResponseError, H2OValueError
from h2olite.expr import Expr, HasExpr, Identifier, RowCount

if TYPE_CHECKING:
    import numpy

    from h2olite.frame import H2OFrame

Column = int | str
NUMERIC = ("int", "real")


class UnknownColumn(H2OValueError, H2OResponseError, KeyError, IndexError):
    """H2O raises any one of these, depending on the call, and a script may catch that one."""

    def __str__(self) -> str:
        return str(self.args[0])


def frame_of(node: Expr) -> H2OFrame:
    from h2olite.frame import H2OFrame

    frame = H2OFrame.__new__(H2OFrame)
    frame._become(node)
    return frame


class FrameCore(Keyed, HasExpr):
    _ex: Expr | None = None
    _is_removed = False
    _rows_shown = 10

    def __init__(
        self,
        python_obj: Any = None,
        destination_frame: str | None = None,
        header: int = 0,
        separator: str = ",",
        column_names: Sequence[str] | None = None,
        column_types: Sequence[str | None] | dict[str, str] | None = None,
        na_strings: Sequence[str] | Sequence[Sequence[str]] | dict[str, Sequence[str]] | None = None,
        skipped_columns: Sequence[int] | None = None,
        force_col_types: bool = False,
    ) -> None:
        """Send a list, dictionary, array, sparse matrix or pandas, Polars or Arrow table to the backend.

        A list of lists is read row by row, and its first row names the columns if `header` is 1. Types are guessed
        unless `column_types` gives them. Without a `destination_frame`, the data is freed with this object, unless
        its `frame_id` has been read. `separator` has no meaning here, since the cells are already apart.
        """
        check_frame_id(destination_frame)
        check_choice("header", header, -1, 0, 1)
        if isinstance(python_obj, FrameCore):
            if column_types or na_strings:
                raise H2OValueError(
                    "column_types and na_strings do not apply to an H2OFrame. Use asfactor() and its kin."
                )
            copy = python_obj._copy().drop(list(skipped_columns or ()))
            self._become((copy.set_names(column_names) if column_names else copy)._node())
            if destination_frame is not None:
                self._assign(destination_frame)
        elif python_obj is not None:
            from h2olite.transfer import upload

            if destination_frame is not None:
                expr.settle(destination_frame)
            options = (header, column_names, column_types, na_strings, skipped_columns, force_col_types)
            key = upload(python_obj, destination_frame, *options)
            self._become(Expr.stored(key, temporary=destination_frame is None))

    @staticmethod
    def from_python(
        python_obj: Any,
        destination_frame: str | None = None,
        header: int = 0,
        separator: str = ",",
        column_names: Sequence[str] | None = None,
        column_types: Sequence[str | None] | dict[str, str] | None = None,
        na_strings: Sequence[str] | Sequence[Sequence[str]] | dict[str, Sequence[str]] | None = None,
    ) -> H2OFrame:
        """The same as `H2OFrame(...)`."""
        from h2olite.frame import H2OFrame

        return H2OFrame(python_obj, destination_frame, header, separator, column_names, column_types, na_strings)

    @staticmethod
    def get_frame(
        frame_id: str,
        rows: int = 10,
        rows_offset: int = 0,
        cols: int = -1,
        full_cols: int = -1,
        cols_offset: int = 0,
        light: bool = False,
    ) -> H2OFrame | None:
        """The frame with this id, or None. The other arguments size a preview in H2O, and have no meaning here."""
        check_type("frame_id", frame_id, str)
        current().collect_garbage()
        node = Expr.stored(frame_id)
        try:
            node.learn_shape()
        except H2OResponseError:
            return None
        return frame_of(node)

    @staticmethod
    def _from_key(key: str, temporary: bool = False) -> H2OFrame:
        """The frame that is known to be under `key`; a `temporary` one is removed along with the object."""
        return frame_of(Expr.stored(key, temporary))

    @staticmethod
    def _call(op: str, *args: object, **known: Any) -> H2OFrame:
        """The lazy result of a Rapids operation; `known` holds what is certain of its names, types and rows."""
        return frame_of(Expr(op, *args, **known))

    @staticmethod
    def _validate(param: Any, name: str, required: bool = False, message: str | None = None) -> Any:
        """`param`, a frame or the id of one, as a frame."""
        if param is None and not required:
            return None
        if param is not None and not isinstance(param, FrameCore):
            from h2olite.frame import H2OFrame

            check_type(name, param, H2OFrame, str)
        frame = FrameCore.get_frame(param) if isinstance(param, str) else param
        if frame is None:
            raise H2OValueError(message or f"`{name}` must be an H2OFrame or the id of one; got {param!r}.")
        return frame

    def _become(self, node: Expr) -> None:
        self._ex = node.bounded()
        node.holder = weakref.ref(self)

    def _node(self) -> Expr:
        if self._ex is None:
            state = "has been removed" if self._is_removed else "was made without data"
            raise H2OValueError(f"This H2OFrame {state}. Import or build it again.")
        return self._ex

    @property
    def _frame(self) -> H2OFrame:
        """`self`, for calling the methods of another topic."""
        return cast("H2OFrame", self)

    def _map(self, op: str, *args: object, type: str | None = None) -> H2OFrame:
        """An operation that keeps the rows and the column names, and whose columns are of `type` if that is given."""
        node = self._node()
        types = None if type is None or node.ncols is None else [type] * node.ncols
        return self._call(op, node, *args, names=node.names, types=types, rows=node.rows, ncols=node.ncols)

    def _per_row(self, op: str, *args: object, ncols: int | None = None) -> H2OFrame:
        """An operation that keeps the rows, and chooses the columns itself."""
        return self._call(op, self, *args, rows=self._node().rows, ncols=ncols)

    def _subset(self, op: str, *args: object, nrows: int | None = None) -> H2OFrame:
        """An operation that keeps the columns."""
        node = self._node()
        return self._call(op, node, *args, names=node.names, types=node.types, rows=RowCount(nrows), ncols=node.ncols)

    def _reduce(self, op: str, *args: object) -> Any:
        """An operation whose result is not a frame. Inside a function for `apply` it stays an expression."""
        return self._call(op, self, *args) if self._node().is_symbolic else expr.scalar(op, self, *args)

    def _evaluated(self) -> Self:
        if not self._node().is_symbolic:
            self._node().evaluate()
        return self

    def _copy(self) -> H2OFrame:
        node = self._node()
        return self._call("cols_py", node, range(self.ncols), names=node.names, types=node.types, rows=node.rows)

    def __copy__(self) -> H2OFrame:
        return self._copy()

    def __deepcopy__(self, memo: object) -> H2OFrame:
        """A copy that shares no columns, so that `impute` on one frame does not reach the other."""
        return self._frame.apply(lambda column: column)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the key, and is good for as long as the backend holds the frame."""
        key = self._key
        self._node().keep()
        return FrameCore._from_key, (key,)

    # Keys

    @property
    def _key(self) -> str:
        """A key that is good for as long as this object lives."""
        return self._node().evaluate()

    @property
    def frame_id(self) -> str:
        """The frame's key in the backend. Assigning to it renames the frame."""
        node = self._node()
        if node.lasts_once_named:
            node.keep()
        return node.evaluate()

    @frame_id.setter
    def frame_id(self, newid: str) -> None:
        check_frame_id(newid)
        old = self._node()
        if old.key != newid:
            self._assign(newid)
            if old.key is not None and not old.is_temporary:
                expr.settle(old.key)
                expr.scalar("rm", Identifier(old.key))

    @property
    def key(self) -> str | None:
        """The same as `frame_id`, but None once the frame has been removed."""
        return None if self._ex is None else self.frame_id

    def _assign(self, key: str) -> None:
        """Store the frame for good under `key`."""
        old = self._node()
        expr.settle(key)
        old.holder = None  # so that the value is not stored under a temporary key as well
        reply = Expr("assign", Identifier(key), old).run()
        node = Expr.stored(key)
        node.names, node.types, node.ncols = old.names, old.types, reply["num_cols"]
        node.rows.value = reply["num_rows"]
        self._become(node)

    def detach(self) -> None:
        """Forget the frame in the backend."""
        self._ex, self._is_removed = None, True

    def refresh(self) -> None:
        """Ask the backend again for the names, types and shape."""
        self._node().learn_shape()

    # Shape

    def _names(self) -> Sequence[str]:
        node = self._node()
        if node.names is None:
            node.learn_shape()
        assert node.names is not None
        return node.names

    def _types(self) -> Sequence[str]:
        node = self._node()
        if node.types is None or None in node.types:
            node.learn_shape()
        return cast("Sequence[str]", node.types)

    def _position(self, column: Column) -> int:
        """Where a column is, given its name or its position from either end."""
        if isinstance(column, str):
            names = self._names()
            if column not in names:
                raise UnknownColumn(f"The frame has no column {column!r}. {suggest(column, names)}")
            return names.index(column)
        check_type("column", column, int, str)
        ncols = self.ncols
        if not -ncols <= column < ncols:
            raise UnknownColumn(f"Column {column} is out of range: the frame has {ncols}, counted from 0.")
        return operator.index(column) % ncols

    def _positions(self, columns: Any) -> list[int]:
        """Where the columns are, given one or several."""
        if has_type(columns, str, int):
            return [self._position(columns)]
        if isinstance(columns, FrameCore) or not hasattr(columns, "__iter__"):
            check_type("columns", columns, str, int, [str, int])
        by_name = {name: position for position, name in enumerate(self._names())}
        return [by_name[c] if isinstance(c, str) and c in by_name else self._position(c) for c in columns]

    def _require(self, action: str, *types: str, single: bool = False) -> None:
        """Raise unless all columns are of one of `types`, and there is just one if `single`."""
        if self._node().is_symbolic:
            return
        if single and self.ncols != 1:
            raise H2OValueError(f"{action} needs one column, and the frame has {self.ncols}. Select one first.")
        for name, kind in zip(self._names(), self._types()) if types else ():
            if kind not in types:
                fix = (
                    "asnumeric()" if "real" in types else "round() or ascharacter()" if kind == "real" else "asfactor()"
                )
                raise H2OValueError(
                    f"{action} needs {' or '.join(types)} columns, but {name!r} is {kind}. Convert it with {fix} first."
                )

    @property
    def names(self) -> list[str]:
        """The column names. Assigning a list renames the columns."""
        return list(self._names())

    @names.setter
    def names(self, value: Sequence[str]) -> None:
        self._frame.set_names(value)

    columns = names
    col_names = names

    @property
    def types(self) -> dict[str, str]:
        """The type of each column, by name: int, real, enum, string, time or uuid."""
        types = self._types()
        return dict(zip(self._names(), types))

    def type(self, col: Column) -> str:
        """The type of one column."""
        position, known = self._position(col), self._node().types
        return (known[position] if known else None) or self._types()[position]

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """The NumPy type of a one-column frame."""
        import numpy

        self._require("dtype", single=True)
        return numpy.dtype({"int": "int32", "real": "float64"}.get(self.type(0), "str"))

    @property
    def nrows(self) -> int:
        """The number of rows."""
        node = self._node()
        if node.is_symbolic:
            return self._reduce("nrow")
        if node.rows.value is None:
            node.learn_shape() if node.key else node.evaluate()
        assert node.rows.value is not None
        return node.rows.value

    @property
    def ncols(self) -> int:
        """The number of columns."""
        node = self._node()
        if node.is_symbolic:
            return self._reduce("ncol")
        if node.ncols is None:
            node.learn_shape() if node.key else node.evaluate()
        assert node.ncols is not None
        return node.ncols

    nrow = nrows
    ncol = ncols

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self.nrows, self.ncols

    @property
    def dim(self) -> list[int]:
        """`shape` as a list."""
        return list(self.shape)

    def __len__(self) -> int:
        self._node().refuse_if_symbolic()
        return self.nrows
