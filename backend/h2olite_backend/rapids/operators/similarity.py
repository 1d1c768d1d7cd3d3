"""How alike two texts are, from 0 to 1."""

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.convert import to_text
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.blocks import over_blocks
from h2olite_backend.rapids.columns import Doubles, choice, code_points, frame_of, require
from h2olite_backend.rapids.table import operator

MAX_LENGTH = 2000  # the work for one pair grows with the square of this, or faster


def _score_letters(measure: str, first: pl.Series, second: pl.Series, scores: Doubles) -> None:
    from h2olite_backend.rapids import similarity_kernels as kernels  # Numba is slow to load

    def packed(texts: pl.Series) -> kernels.Texts:
        letters, lengths = code_points(texts)
        if lengths.max(initial=0) > MAX_LENGTH:
            raise InvalidInput(
                f"This measure takes texts of up to {MAX_LENGTH:,} characters. Shorten them with substring()."
            )
        return kernels.Texts(letters, np.cumsum(np.append(0, lengths)))

    scratch = np.empty((kernels.SCRATCH_ROWS, MAX_LENGTH + 1), dtype=np.int32)
    kernels.score_pairs(kernels.MEASURES.index(measure), packed(first), packed(second), scratch, scores)


def _score_words(first: pl.Series, second: pl.Series, scores: Doubles) -> None:
    has_words = (first.str.contains(" ", literal=True) | second.str.contains(" ", literal=True)).to_numpy()
    rows = np.flatnonzero((scores == 0) & has_words.astype(bool))
    if len(rows):  # single words that differ share nothing
        ours, theirs = (texts.gather(rows).str.extract_all("[^ ]+") for texts in (first, second))
        shares = ours.list.set_intersection(theirs).list.len() / ours.list.set_union(theirs).list.len()
        scores[rows] = shares.fill_nan(0).to_numpy()


@operator("strDistance")
def similarity(left: Frame, right: Frame, measure: str, compare_empty: bool = True) -> Frame:
    measure = choice(measure, ("lv", "lcs", "qgram", "jw", "jaccard", "soundex"), "measure")
    if (left.nrows, left.ncols) != (right.nrows, right.ncols):
        raise InvalidInput("The frames must have equally many rows and columns.")

    def score(first: pl.Series, second: pl.Series) -> Doubles:
        scores = (first == second).cast(pl.Float64).to_numpy(writable=True)
        if measure == "jaccard":
            _score_words(first, second, scores)
        else:
            _score_letters(measure, first, second, scores)
        if not compare_empty:
            scores[((first == "") | (second == "")).arg_true().to_numpy()] = np.nan
        return scores

    def compare(one: Column, other: Column) -> Column:
        sides = to_text(one), to_text(other)
        parts = over_blocks(lambda start, count: score(*(side.slice(start, count) for side in sides)), len(one))
        return Column.of_numbers(np.concatenate(parts))

    return frame_of(map(compare, require(left, "string", "enum").columns, require(right, "string", "enum").columns))
