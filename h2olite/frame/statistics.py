"""Summaries of the values in a frame."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from h2olite.checks import check_choice, check_type
from h2olite.exceptions import H2ODeprecationWarning, H2OValueError
from h2olite.frame.core import Column, FrameCore
from h2olite.utils.config import get_config_value

if TYPE_CHECKING:
    from h2olite.frame import H2OFrame

_DEFAULT_PROBABILITIES = (0.01, 0.1, 0.25, 0.333, 0.5, 0.667, 0.75, 0.9, 0.99)


def _read_options(skipna: bool, axis: int, options: dict[str, Any]) -> tuple[bool, bool]:
    """`skipna`, and whether the result is a frame, from the arguments of sum() or mean()."""
    if "na_rm" in options:
        warnings.warn("na_rm is deprecated. Use skipna.", H2ODeprecationWarning, stacklevel=3)
        skipna = options.pop("na_rm")
    frame_by_default = axis == 1 or get_config_value("general.allow_breaking_changes", "").lower() == "true"
    return_frame = options.pop("return_frame", frame_by_default)
    if options:
        raise H2OValueError(f"Unknown parameters {list(options)}. There are skipna, axis and return_frame.")
    check_type("skipna", skipna, bool)
    check_type("return_frame", return_frame, bool)
    check_choice("axis", axis, 0, 1)
    if axis == 1 and not return_frame:
        raise H2OValueError("With axis=1 the result has a value for each row, and is a frame. Drop return_frame=False.")
    return skipna, return_frame


class Statistics(FrameCore):
    def min(self) -> float:
        """The least value in the whole frame."""
        return self._reduce("min")

    def max(self) -> float:
        """The greatest value in the whole frame."""
        return self._reduce("max")

    def sum(self, skipna: bool = True, axis: int = 0, **kwargs: Any) -> Any:
        """The total. With `return_frame=True`, a frame of the columns' sums; with `axis=1`, of the rows' sums."""
        skipna, return_frame = _read_options(skipna, axis, kwargs)
        if return_frame:
            return self._call("sumaxis", self, skipna, axis)
        return self._reduce("sumNA" if skipna else "sum")

    def mean(self, skipna: bool = True, axis: int = 0, **kwargs: Any) -> Any:
        """A list of the columns' means, or a frame of them with `return_frame=True`; with `axis=1`, the rows' means."""
        skipna, return_frame = _read_options(skipna, axis, kwargs)
        if return_frame or self._node().is_symbolic:
            return self._call("mean", self, skipna, axis)
        return self._call("mean", self, skipna, axis)._reduce("getrow")

    def prod(self, na_rm: bool = False) -> float:
        """The product of all values."""
        return self._reduce("prod.na" if na_rm else "prod")

    def median(self, na_rm: bool = False) -> list[float]:
        """The median of each column."""
        return self._reduce("median", na_rm)

    def sd(self, na_rm: bool = False) -> list[float]:
        """The standard deviation of each column."""
        return self._reduce("sd", na_rm)

    def skewness(self, na_rm: bool = False) -> list[float]:
        """The skewness of each column."""
        return self._reduce("skewness", na_rm)

    def kurtosis(self, na_rm: bool = False) -> list[float]:
        """The kurtosis of each column; that of a normal distribution is 3."""
        return self._reduce("kurtosis", na_rm)

    def _truth(self, op: str) -> bool:
        answer = self._reduce(op)
        return answer if self._node().is_symbolic else bool(answer)

    def any(self) -> bool:
        """Whether any value is true."""
        return self._truth("any")

    def any_na_rm(self) -> bool:
        """Whether any value that is not missing is true."""
        return self._truth("any.na")

    def all(self) -> bool:
        """Whether all values are true."""
        return self._truth("all")

    def idxmax(self, skipna: bool = True, axis: int = 0) -> H2OFrame:
        """The row of each column's greatest value, or with `axis=1` the column of each row's."""
        return self._call("which.max", self, skipna, axis)

    def idxmin(self, skipna: bool = True, axis: int = 0) -> H2OFrame:
        """The row of each column's least value, or with `axis=1` the column of each row's."""
        return self._call("which.min", self, skipna, axis)

    def _pairwise(self, op: str, y: H2OFrame | None, na_rm: bool, use: str | None, option: object) -> Any:
        check_type("y", y, type(self), None)
        check_choice("use", use, None, "everything", "all.obs", "complete.obs")
        other = self if y is None else y
        arguments = (other, use or ("complete.obs" if na_rm else "everything"), option)
        if self._node().is_symbolic or self.nrows == 1 or self.ncols == other.ncols == 1:
            return self._reduce(op, *arguments)
        return self._call(op, self, *arguments)._evaluated()

    def var(self, y: H2OFrame | None = None, na_rm: bool = False, use: str | None = None) -> Any:
        """The covariances with the columns of `y`, or of this frame: a number for single columns, else a frame.

        `use` says what a missing value does: "everything" spreads it, "complete.obs" drops its row, "all.obs" raises.
        """
        return self._pairwise("var", y, na_rm, use, y is None)

    def cor(
        self, y: H2OFrame | None = None, na_rm: bool = False, use: str | None = None, method: str = "Pearson"
    ) -> Any:
        """Like `var`, but correlations, by the `method` "Pearson" or "Spearman"."""
        return self._pairwise("cor", y, na_rm, use, method)

    def distance(self, y: H2OFrame, measure: str | None = None) -> H2OFrame:
        """The distance from each row here to each row of `y`: "l2" (the default), "l1", "cosine" or "cosine_sq"."""
        check_type("y", y, type(self))
        return self._call("distance", self, y, measure or "l2")._evaluated()

    def quantile(
        self,
        prob: Sequence[float] | None = None,
        combine_method: str = "interpolate",
        weights_column: str | H2OFrame | None = None,
    ) -> H2OFrame:
        """The quantiles of each column. Between two values, "interpolate", or take the "average", "low" or "high"."""
        check_type("weights_column", weights_column, str, type(self), None)
        frame = self._frame
        if not len(frame):
            return frame
        if isinstance(weights_column, FrameCore):
            weights_column._require("weights_column", single=True)
            frame = frame.cbind(weights_column)
            weights_column = frame.names[-1]
        probabilities = _DEFAULT_PROBABILITIES if prob is None else prob
        return self._call("quantile", frame, probabilities, combine_method, weights_column or "_")

    def scale(self, center: bool | Sequence[float] = True, scale: bool | Sequence[float] = True) -> H2OFrame:
        """Standardise the numeric columns. Lists give the numbers to subtract and, as in H2O, to multiply by."""
        return self._map("scale", center, scale)

    def table(self, data2: H2OFrame | None = None, dense: bool = True) -> H2OFrame:
        """How often each value, or pair of values, occurs. Without `dense`, pairs come as a cross table."""
        return self._call("table", self, *([] if data2 is None else [data2]), dense)

    def unique(self, include_nas: bool = False) -> H2OFrame:
        """The distinct values of one column."""
        return self._call("unique", self, include_nas)

    def topNBottomN(self, column: Column = 0, nPercent: float = 10, grabTopN: int = -1) -> H2OFrame:
        """`bottomN`, or `topN` if `grabTopN` is 1."""
        if not 0 <= nPercent <= 100 or round(nPercent * 0.01 * self.nrows) == 0:
            raise H2OValueError(f"nPercent must be at most 100 and cover one of the {self.nrows} rows; got {nPercent}.")
        return self._call("topn", self, self._position(column), nPercent, grabTopN)

    def topN(self, column: Column = 0, nPercent: float = 10) -> H2OFrame:
        """The row numbers and values of the highest `nPercent` percent of a column."""
        return self.topNBottomN(column, nPercent, 1)

    def bottomN(self, column: Column = 0, nPercent: float = 10) -> H2OFrame:
        """The row numbers and values of the lowest `nPercent` percent of a column."""
        return self.topNBottomN(column, nPercent, -1)

    def isax(self, num_words: int, max_cardinality: int, optimize_card: bool = False, **kwargs: Any) -> H2OFrame:
        """The iSAX index of each row, read as a time series of `num_words` segments."""
        if kwargs:
            raise H2OValueError(f"Unknown parameters {list(kwargs)}.")
        if num_words <= 0 or max_cardinality <= 0:
            raise H2OValueError(f"num_words and max_cardinality must be positive; got {num_words}, {max_cardinality}.")
        return self._per_row("isax", num_words, max_cardinality, optimize_card)
