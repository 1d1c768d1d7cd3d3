"""Steps that scale, select and compute columns."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from h2olite.exceptions import H2OValueError
from h2olite.frame import H2OFrame
from h2olite.transforms.transform_base import H2OTransformer

__all__ = ["H2OBinaryOp", "H2OCol", "H2OColOp", "H2OColSelect", "H2OScaler", "H2OTransformer"]


class H2OScaler(H2OTransformer):
    """Standardises columns. `center` and `scale` are each True (learn it), False, or a number for each column."""

    def __init__(self, center: bool | Sequence[float] = True, scale: bool | Sequence[float] = True) -> None:
        if center is None or scale is None:
            raise H2OValueError("`center` and `scale` cannot be None. Pass True, False or a list of numbers.")
        super().__init__(center=center, scale=scale)
        self.means: Any = None
        self.stds: Any = None

    def fit(self, X: H2OFrame, y: H2OFrame | None = None, **params: Any) -> Self:
        """Learn the means and standard deviations, leaving out missing values."""
        center, scale = self.parms["center"], self.parms["scale"]
        self.means = X.mean(return_frame=True).getrow() if center is True else center
        self.stds = X.sd(na_rm=True) if scale is True else scale
        return self

    def _require_fit(self) -> None:
        if self.means is None:
            raise H2OValueError("The scaler has learnt nothing yet. Call fit() first.")

    def transform(self, X: H2OFrame, y: H2OFrame | None = None, **params: Any) -> H2OFrame:
        """Standardise `X`."""
        self._require_fit()
        return X.scale(self.means, self.stds and [1 / (std or 1) for std in self.stds])

    def inverse_transform(self, X: H2OFrame, y: H2OFrame | None = None, **params: Any) -> H2OFrame:
        """Undo `transform`, in place."""
        self._require_fit()
        for position, is_numeric in enumerate(X.isnumeric()):
            if is_numeric:
                scaled = X[position] * (self.stds[position] or 1) if self.stds else X[position]
                X[position] = scaled + self.means[position] if self.means else scaled
        return X


class H2OColSelect(H2OTransformer):
    """Keeps the columns `cols`."""

    def __init__(self, cols: Sequence[str | int]) -> None:
        super().__init__(cols=cols)

    def transform(self, X: H2OFrame, y: H2OFrame | None = None, **params: Any) -> H2OFrame:
        """Select the columns."""
        return X[list(self.parms["cols"])]


class H2OCol:
    """Marks an operand of `H2OBinaryOp` as the name of a column."""

    def __init__(self, column: str) -> None:
        self.col = column


class H2OColOp(H2OTransformer):
    """Applies a frame method, such as `H2OFrame.cos`, to the column `col` with the arguments `params`.

    The result replaces the column if `inplace`, and is otherwise added as `new_col_name`.
    """

    _settings: tuple[str, ...] = ("op", "col", "inplace", "new_col_name")

    def __init__(
        self,
        op: Callable[..., H2OFrame],
        col: str | None = None,
        inplace: bool = True,
        new_col_name: str | Sequence[str] | None = None,
        **params: Any,
    ) -> None:
        if isinstance(col, list | tuple):
            raise H2OValueError("`col` is one column, or None for all. Use a step for each column.")
        super().__init__(op=op, col=col, inplace=inplace, new_col_name=new_col_name, **params)

    @property
    def _arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self.parms.items() if name not in self._settings}

    def _compute(self, column: H2OFrame, frame: H2OFrame) -> H2OFrame:
        return self.parms["op"](column, **self._arguments)

    def transform(self, X: H2OFrame, y: H2OFrame | None = None, **params: Any) -> H2OFrame:
        """A new frame with the result in it."""
        columns = slice(None) if self.parms["col"] is None else self.parms["col"]
        result, names = self._compute(X[columns], X), self.parms["new_col_name"]
        if self.parms["inplace"]:
            changed = H2OFrame(X)
            changed[columns] = result
            return changed
        if names is None and isinstance(columns, str):
            names = [f"{columns}{number}" for number in range(result.ncols)]
        return X.cbind(result if names is None else result.set_names([names] if isinstance(names, str) else names))


class H2OBinaryOp(H2OColOp):
    """Like `H2OColOp`, for an operator whose other operand, `left` or `right`, is a number or an `H2OCol`."""

    _settings = (*H2OColOp._settings, "left", "right")

    def __init__(
        self,
        op: Callable[..., H2OFrame],
        col: str,
        inplace: bool = True,
        new_col_name: str | None = None,
        left: Any = None,
        right: Any = None,
        **params: Any,
    ) -> None:
        if (left is None) == (right is None):
            raise H2OValueError("Give the other operand as either `left` or `right`.")
        super().__init__(op, col, inplace, new_col_name, **params)
        self.parms.update(left=left, right=right)

    def _compute(self, column: H2OFrame, frame: H2OFrame) -> H2OFrame:
        sides = (self.parms["left"], self.parms["right"])
        operands = (column if side is None else frame[side.col] if isinstance(side, H2OCol) else side for side in sides)
        return self.parms["op"](*operands, **self._arguments)
