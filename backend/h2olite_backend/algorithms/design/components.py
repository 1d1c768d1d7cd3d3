"""A design's leading singular vectors, which PCA, SVD and GLRM all start from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from h2olite_backend.algorithms.contract import Learned
from h2olite_backend.algorithms.dataset import Dataset, Feature
from h2olite_backend.algorithms.design.layout import Layout, by_blocks
from h2olite_backend.algorithms.design.matrix import Design, require_finite
from h2olite_backend.algorithms.sampling import generator
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidParameter
from h2olite_backend.core.table import Table
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.metrics.result import Metrics

_MOST_FOR_GRAM = 1000


@dataclass(frozen=True)
class Components:
    values: Floats  # singular values, falling
    vectors: Floats  # right singular vectors, a column each, with its largest entry positive
    total: float  # the sum of all the design's squares


@dataclass(frozen=True)
class Projection(Learned):
    """Rows in the coordinates of some components."""

    KIND: ClassVar[str]
    layout: Layout
    vectors: Floats

    def predict(self, data: Dataset, threads: int) -> Floats:
        return by_blocks(
            data, self.vectors.shape[1], threads, lambda rows: self.layout.design(rows, 1).times(self.vectors)
        )

    def transform(self, kind: str, data: Dataset, options: Mapping[str, Any], threads: int) -> Frame:
        if kind != "predict":
            return super().transform(kind, data, options, threads)
        return numbered_frame("PC", self.predict(data, threads))

    def metrics(self, data: Dataset, predictions: Floats, standard: Metrics | None) -> Metrics:
        return Metrics(self.KIND, {"nobs": data.rows})

    def is_sound(self, features: Sequence[Feature], classes: int) -> bool:
        return self.layout.is_sound(features) and self.vectors.ndim == 2 and len(self.vectors) == self.layout.width


def leading_components(design: Design, count: int, seed: int, max_iterations: int) -> Components:
    """Exactly from the Gram matrix; or, if that is large, by Lanczos iterations to about 12 digits."""
    if design.width <= _MOST_FOR_GRAM or 4 * count > design.width:
        require_finite(gram := design.gram())
        squares, vectors = np.linalg.eigh(gram)
        total = float(gram.trace())
    else:
        require_finite(total := float(design.column_squares(np.ones((design.rows, 1))).sum()))
        squares, vectors = _lanczos(design, count, seed, max_iterations)
    squares, vectors = squares[::-1][:count], vectors[:, ::-1][:, :count]
    return Components(np.sqrt(np.maximum(squares, 0)), vectors * leading_signs(vectors), total)


def leading_signs(vectors: Floats) -> Floats:
    """The sign of each column's largest entry."""
    return np.copysign(1, vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def variance_table(singular_values: Floats, total: float, rows: int, prefix: str) -> Table:
    shares = singular_values**2 / (total or 1)
    lines = np.array([singular_values / np.sqrt(max(rows - 1, 1)), shares, np.cumsum(shares)])
    labels = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]
    return numbered_table("Importance of components", labels, prefix, lines)


def numbered_table(title: str, labels: Sequence[str], prefix: str, matrix: Floats) -> Table:
    return Table.of(title, {"": labels} | {f"{prefix}{number}": each for number, each in enumerate(matrix.T, 1)})


def numbered_frame(prefix: str, matrix: Floats) -> Frame:
    return Frame.of({f"{prefix}{number}": Column.of_numbers(each) for number, each in enumerate(matrix.T, 1)})


def _lanczos(design: Design, count: int, seed: int, max_iterations: int) -> tuple[Floats, Floats]:
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh  # slow to import, and seldom needed

    def multiply(vector: Floats) -> Floats:
        return design.transposed_times(design.times(vector.reshape(-1, 1)))

    gram, start = LinearOperator((design.width,) * 2, multiply, dtype=float), generator(seed).normal(size=design.width)
    try:
        squares, vectors = eigsh(gram, count, v0=start, maxiter=max_iterations, tol=1e-12)
    except ArpackError as error:
        raise InvalidParameter("max_iterations", "the components did not settle; raise it.") from error
    return squares, vectors
