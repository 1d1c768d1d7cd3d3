"""Column types, and the levels of factors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from h2olite.checks import check_type
from h2olite.frame.core import NUMERIC, Column, FrameCore

if TYPE_CHECKING:
    from h2olite.frame import H2OFrame


class Factors(FrameCore):
    def asfactor(self) -> H2OFrame:
        """Whole numbers or strings as factors."""
        self._require("asfactor()", "int", "string", "enum")
        return self._map("as.factor", type="enum")

    def asnumeric(self) -> H2OFrame:
        """The columns as numbers. A factor gives its levels' positions, unless they spell numbers."""
        return self._map("as.numeric")

    def ascharacter(self) -> H2OFrame:
        """The columns as strings."""
        return self._map("as.character", type="string")

    def isfactor(self) -> list[bool]:
        """For each column, whether it is a factor."""
        return [kind == "enum" for kind in self._types()]

    def isnumeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        return [bool(flag) for flag in self._reduce("is.numeric")]

    def isstring(self) -> list[bool]:
        """For each column, whether it holds strings."""
        return [kind == "string" for kind in self._types()]

    def ischaracter(self) -> list[bool]:
        """The same as `isstring`."""
        return self.isstring()

    def anyfactor(self) -> bool:
        """Whether any column is a factor."""
        return any(self.isfactor())

    def levels(self) -> list[list[str]]:
        """The levels of each column, none for those that are not factors. A frame without factors gives []."""
        domains = [column["domain"] or [] for column in self._node().describe()["columns"]]
        return domains if any(domains) else []

    def nlevels(self) -> list[int] | int:
        """The number of levels of each column. A frame without factors gives 0."""
        return [len(domain) for domain in self.levels()] or 0

    def categories(self) -> list[str]:
        """The levels of a single factor column."""
        self._require("categories()", "enum", single=True)
        return next(iter(self.levels()), [])

    def set_level(self, level: str) -> H2OFrame:
        """A factor column with `level` in every row."""
        return self._map("setLevel", level, type="enum")

    def set_levels(self, levels: Sequence[str]) -> H2OFrame:
        """A factor column with its levels renamed, in order."""
        check_type("levels", levels, [str])
        return self._map("setDomain", False, levels, type="enum")

    def append_levels(self, levels: Sequence[str]) -> H2OFrame:
        """A factor column with more levels, which no row has yet."""
        check_type("levels", levels, [str])
        return self._map("appendLevels", False, levels, type="enum")

    def relevel(self, y: str) -> H2OFrame:
        """A factor column with `y` as its first level."""
        return self._per_row("relevel", y)

    def relevel_by_frequency(self, weights_column: str | None = None, top_n: int = -1) -> H2OFrame:
        """Factors with their levels from commonest to rarest; with `top_n`, only that many move to the front."""
        return self._per_row("relevel.by.freq", weights_column, top_n)

    def cut(
        self,
        breaks: Sequence[float],
        labels: Sequence[str] | None = None,
        include_lowest: bool = False,
        right: bool = True,
        dig_lab: int = 3,
    ) -> H2OFrame:
        """A numeric column as a factor of the intervals between `breaks`, which are closed on the `right` or left."""
        check_type("breaks", breaks.tolist() if hasattr(breaks, "tolist") else breaks, [float], range)
        self._require("cut()", *NUMERIC, single=True)
        return self._map("cut", list(breaks), labels, include_lowest, right, dig_lab, type="enum")

    def interaction(
        self,
        factors: Sequence[Column],
        pairwise: bool,
        max_factors: int,
        min_occurrence: int,
        destination_frame: str | None = None,
    ) -> H2OFrame:
        """Factors made of combinations of other factors; see `h2o.interaction`."""
        from h2olite.synthetic import interaction

        return interaction(self._frame, factors, pairwise, max_factors, min_occurrence, destination_frame)
