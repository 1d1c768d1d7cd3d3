"""Operators and mathematical functions, cell by cell."""

from __future__ import annotations

import datetime
import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from h2olite.checks import check_choice, has_type
from h2olite.exceptions import H2OTypeError, H2OValueError
from h2olite.expr import Expr
from h2olite.frame.core import NUMERIC, FrameCore
from h2olite.frame.times import Times

if TYPE_CHECKING:
    from h2olite.frame import H2OFrame

_LOGICAL = frozenset(["==", "!=", "<", "<=", ">", ">=", "&", "|"])
# With more values than this, isin() makes one look-up instead of a comparison for each.
_FEW_VALUES = 8


def _operand(value: Any, op: str) -> Any:
    if isinstance(value, FrameCore | str) or has_type(value, float):
        return value
    if value is None and op in ("==", "!="):
        return math.nan
    if isinstance(value, datetime.date) or type(value).__name__ == "datetime64":
        return Times.moment(date=value)
    raise H2OTypeError(
        message=f"Cannot apply {op} to a frame and a {type(value).__name__}. Use a number, text, a date or an H2OFrame."
    )


def _result_like(left: Any, right: Any) -> Expr | None:
    """The operand whose names and rows the result has, if that is certain. One row or one column is repeated."""
    if not (isinstance(left, FrameCore) and isinstance(right, FrameCore)):
        return (left if isinstance(left, FrameCore) else right)._node()
    first, second = left._node(), right._node()
    if first.is_symbolic or second.is_symbolic:
        return None
    if first.rows is second.rows or left.nrows == right.nrows:
        if left.ncols == right.ncols:
            return first
        if 1 in (left.ncols, right.ncols):
            return None
    elif any(one.nrows == 1 and one.ncols in (1, other.ncols) for one, other in ((left, right), (right, left))):
        return None
    raise H2OValueError(
        f"Cannot combine a {left.nrows}x{left.ncols} frame with a {right.nrows}x{right.ncols} one. "
        "They need the same shape, or one of them a single matching row or column."
    )


def _combine(op: str, left: Any, right: Any) -> H2OFrame:
    left, right = _operand(left, op), _operand(right, op)
    like = _result_like(left, right)
    if like is None:
        return FrameCore._call(op, left, right)
    names = None if op in ("==", "!=") else like.names  # H2O renames the results of these two
    types = ["int"] * like.ncols if like.ncols and op in _LOGICAL else None
    return FrameCore._call(op, left, right, names=names, types=types, rows=like.rows, ncols=like.ncols)


def _operator(op: str) -> Callable[[FrameCore, Any], H2OFrame]:
    def method(self: FrameCore, rhs: Any) -> H2OFrame:
        return _combine(op, self, rhs)

    return method


def _reflected(op: str) -> Callable[[FrameCore, Any], H2OFrame]:
    def method(self: FrameCore, lhs: Any) -> H2OFrame:
        return _combine(op, lhs, self)

    return method


def _function(op: str, meaning: str) -> Callable[[FrameCore], H2OFrame]:
    def method(self: FrameCore) -> H2OFrame:
        node = self._node()
        if node.names and node.types and None not in node.types:  # otherwise the backend checks
            self._require(f"{op}()", *NUMERIC)
        names = node.names and [f"{op}({name})" for name in node.names]
        return self._call(op, node, names=names, rows=node.rows, ncols=node.ncols)

    method.__name__ = method.__qualname__ = op
    method.__doc__ = f"The {meaning} of each value."
    return method


class Arithmetic(FrameCore):
    # NumPy's scalars then leave `scalar * frame` to us.
    __array_priority__ = 1000

    __add__, __radd__ = _operator("+"), _reflected("+")
    __sub__, __rsub__ = _operator("-"), _reflected("-")
    __mul__, __rmul__ = _operator("*"), _reflected("*")
    __truediv__, __rtruediv__ = _operator("/"), _reflected("/")
    __div__, __rdiv__ = _operator("/"), _reflected("/")
    __floordiv__, __rfloordiv__ = _operator("intDiv"), _reflected("intDiv")
    __mod__, __rmod__ = _operator("%"), _reflected("%")
    __pow__, __rpow__ = _operator("^"), _reflected("^")
    __and__, __rand__ = _operator("&"), _reflected("&")
    __or__, __ror__ = _operator("|"), _reflected("|")
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")

    def __eq__(self, rhs: object) -> H2OFrame:  # type: ignore[override]
        return _combine("==", self, rhs)

    def __ne__(self, rhs: object) -> H2OFrame:  # type: ignore[override]
        return _combine("!=", self, rhs)

    def __neg__(self) -> H2OFrame:
        return _combine("-", 0, self)

    __invert__ = _function("not", "logical negation")
    __abs__ = _function("abs", "magnitude")

    abs = _function("abs", "magnitude")
    sign = _function("sign", "sign (-1, 0 or 1)")
    ceil = _function("ceiling", "ceiling")
    floor = _function("floor", "floor")
    trunc = _function("trunc", "whole part")
    sqrt = _function("sqrt", "square root")
    exp = _function("exp", "exponential")
    expm1 = _function("expm1", "exponential, less one,")
    log = _function("log", "natural logarithm")
    log1p = _function("log1p", "natural logarithm of the successor")
    log2 = _function("log2", "binary logarithm")
    log10 = _function("log10", "decimal logarithm")
    cos = _function("cos", "cosine")
    sin = _function("sin", "sine")
    tan = _function("tan", "tangent")
    acos = _function("acos", "arc cosine")
    asin = _function("asin", "arc sine")
    atan = _function("atan", "arc tangent")
    cosh = _function("cosh", "hyperbolic cosine")
    sinh = _function("sinh", "hyperbolic sine")
    tanh = _function("tanh", "hyperbolic tangent")
    acosh = _function("acosh", "inverse hyperbolic cosine")
    asinh = _function("asinh", "inverse hyperbolic sine")
    atanh = _function("atanh", "inverse hyperbolic tangent")
    cospi = _function("cospi", "cosine, in half turns,")
    sinpi = _function("sinpi", "sine, in half turns,")
    tanpi = _function("tanpi", "tangent, in half turns,")
    gamma = _function("gamma", "gamma function")
    lgamma = _function("lgamma", "logarithm of the gamma function")
    digamma = _function("digamma", "digamma function")
    trigamma = _function("trigamma", "trigamma function")

    def logical_negation(self) -> H2OFrame:
        """1 where the value is 0, and 0 elsewhere."""
        return ~self

    def round(self, digits: int = 0) -> H2OFrame:
        """Round to `digits` decimal places, halves to the even neighbour."""
        return self._map("round", digits)

    def signif(self, digits: int = 6) -> H2OFrame:
        """Round to `digits` significant digits."""
        return self._map("signif", digits)

    def _cumulative(self, op: str, axis: int) -> H2OFrame:
        check_choice("axis", axis, 0, 1)
        return self._per_row(op, axis)

    def cumsum(self, axis: int = 0) -> H2OFrame:
        """Running sums down the columns, or with `axis=1` along the rows."""
        return self._cumulative("cumsum", axis)

    def cumprod(self, axis: int = 0) -> H2OFrame:
        """Running products down the columns, or with `axis=1` along the rows."""
        return self._cumulative("cumprod", axis)

    def cummin(self, axis: int = 0) -> H2OFrame:
        """Running minima down the columns, or with `axis=1` along the rows."""
        return self._cumulative("cummin", axis)

    def cummax(self, axis: int = 0) -> H2OFrame:
        """Running maxima down the columns, or with `axis=1` along the rows."""
        return self._cumulative("cummax", axis)

    def difflag1(self) -> H2OFrame:
        """Each value of one numeric column less the one above it."""
        self._require("difflag1()", *NUMERIC, single=True)
        return self._per_row("difflag1")

    def mult(self, matrix: H2OFrame) -> H2OFrame:
        """The matrix product of this frame and `matrix`."""
        if self.ncols != matrix.nrows:
            raise H2OValueError(f"mult() needs a matrix with {self.ncols} rows, and this one has {matrix.nrows}.")
        return self._per_row("x", matrix)

    def ifelse(self, yes: Any, no: Any) -> H2OFrame:
        """`yes` where this frame is true and `no` where it is false; each is a frame, a number or a string."""
        return self._call("ifelse", self, *(math.nan if value is None else value for value in (yes, no)))

    def which(self) -> H2OFrame:
        """The numbers of the rows in which this column is not 0."""
        return self._call("which", self)

    def match(self, table: Any, nomatch: float = float("nan"), start_index: int = 1) -> H2OFrame:
        """The position of each value in the list `table`, counted from `start_index`, or else `nomatch`."""
        return self._per_row("match", table, math.nan if nomatch is None else nomatch, start_index, ncols=1)

    def isin(self, item: Any) -> H2OFrame:
        """1 where the value is `item`, or is in the collection `item`, and 0 elsewhere."""
        if isinstance(item, str | FrameCore) or not isinstance(item, Iterable):
            return self == item
        listed = list(item)
        values = [value for value in listed if not _is_missing(value)]
        if len(values) < len(listed):
            return self.isin(values) | self._frame.isna()
        if not values:
            return self._frame.isna() & 0
        if not self._node().is_symbolic and self.ncols == 1:
            alike = has_type(values, [float if self.type(0) in NUMERIC else str])
            if self.type(0) == "enum" or (alike and len(values) > _FEW_VALUES):
                return self.match(values, nomatch=0) > 0
        return functools.reduce(operator.or_, (self == value for value in values))

    def __contains__(self, lhs: Any) -> bool:
        """Whether a value, or each value in a list, occurs in the frame."""
        return all((self == value).any() for value in (lhs if isinstance(lhs, list | tuple) else [lhs]))


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))
