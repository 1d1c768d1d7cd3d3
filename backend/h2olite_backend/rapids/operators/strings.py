"""Text operators. On a factor they work on the levels, each once."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames.convert import text_to_enum, to_text
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids import patterns
from h2olite_backend.rapids.blocks import transform
from h2olite_backend.rapids.columns import code_points, flags, frame_of, only_column, or_false, pick, require
from h2olite_backend.rapids.limits import check_size
from h2olite_backend.rapids.positions import column_position
from h2olite_backend.rapids.table import operator

OnText = Callable[[pl.Series], pl.Series]
_CONTROL_AND_SPACE = "".join(map(chr, range(33)))
_LONGEST = 2**31 - 1


def _textual(frame: Frame) -> tuple[Column, ...]:
    return require(frame, "string", "enum").columns


def _texts(column: Column) -> pl.Series:
    return pl.Series(column.levels, dtype=pl.String) if column.kind == "enum" else column.values


def _per_row(column: Column, results: pl.Series) -> pl.Series:
    return results.gather(column.values) if column.kind == "enum" else results


def _with_texts(column: Column, texts: pl.Series) -> Column:
    """Levels keep their order, unless some have become equal or missing."""
    if column.kind != "enum":
        return Column("string", texts)
    if not texts.has_nulls() and texts.n_unique() == len(texts):
        return Column("enum", column.values, tuple(texts))
    merged = text_to_enum(texts)
    return merged.with_values(merged.values.gather(column.values))


def _rewrite(frame: Frame, change: OnText) -> Frame:
    return frame_of(_with_texts(column, transform(change, _texts(column))) for column in _textual(frame))


def _measure(frame: Frame, measure: OnText) -> Frame:
    def numbers(column: Column) -> pl.Series:
        values = transform(measure, _texts(column))
        return _per_row(column, values.cast(pl.Int64) if values.dtype.is_integer() else values)

    return frame_of(Column("numeric", numbers(column)) for column in _textual(frame))


@operator("toupper", cellwise=True)
def upper_case(frame: Frame) -> Frame:
    return _rewrite(frame, lambda texts: texts.str.to_uppercase())


@operator("tolower", cellwise=True)
def lower_case(frame: Frame) -> Frame:
    return _rewrite(frame, lambda texts: texts.str.to_lowercase())


@operator("trim", cellwise=True)
def trim(frame: Frame) -> Frame:
    return _rewrite(frame, lambda texts: texts.str.strip_chars(_CONTROL_AND_SPACE))


@operator("lstrip", cellwise=True)
def strip_start(frame: Frame, characters: str) -> Frame:
    return _rewrite(frame, lambda texts: texts.str.strip_chars_start(characters))


@operator("rstrip", cellwise=True)
def strip_end(frame: Frame, characters: str) -> Frame:
    return _rewrite(frame, lambda texts: texts.str.strip_chars_end(characters))


@operator("substring", cellwise=True)
def substring(frame: Frame, start: int, stop: int | None = None) -> Frame:
    start = min(max(start, 0), _LONGEST)
    length = None if stop is None else min(max(stop - start, 0), _LONGEST)
    return _rewrite(frame, lambda texts: texts.str.slice(start, length))


@operator("replaceall", cellwise=True)
def replace_all(frame: Frame, pattern: str, replacement: str, ignore_case: bool = False) -> Frame:
    # The group keeps Polars from taking a plain pattern, and with it the replacement, literally.
    old, new = f"(?:{patterns.regex(pattern, ignore_case)})", patterns.replacement(replacement)
    return _rewrite(frame, lambda texts: texts.str.replace_all(old, new))


@operator("replacefirst", cellwise=True)
def replace_first(frame: Frame, pattern: str, replacement: str, ignore_case: bool = False) -> Frame:
    old, new = f"(?:{patterns.regex(pattern, ignore_case)})", patterns.replacement(replacement)
    return Frame(frame.names, _rewrite(frame, lambda texts: texts.str.replace(old, new)).columns)


@operator("strlen", cellwise=True)
def length_in_characters(frame: Frame) -> Frame:
    return _measure(frame, lambda texts: texts.str.len_chars())


@operator("countmatches", cellwise=True)
def count_matches(frame: Frame, words: list[str]) -> Frame:
    def count(texts: pl.Series) -> pl.Series:
        counts = (texts.str.count_matches(word, literal=True) for word in words if word)
        return sum(counts, texts.str.len_bytes() * 0)

    return _measure(frame, count)


@operator("entropy", cellwise=True)
def entropy(frame: Frame) -> Frame:
    """In bits per character."""

    def bits(texts: pl.Series) -> pl.Series:
        characters, lengths = code_points(texts)
        pairs = np.repeat(np.arange(len(texts), dtype=np.int64) << 21, lengths) | characters
        pairs.sort()
        starts = np.flatnonzero(np.diff(pairs, prepend=-1))
        rows = pairs[starts] >> 21
        shares = np.diff(starts, append=len(pairs)) / lengths[rows]
        return pl.Series(np.bincount(rows, -shares * np.log2(shares), len(texts)), dtype=pl.Float64).set(
            texts.is_null(), None
        )

    return _measure(frame, bits)


@operator("num_valid_substrings")
def count_words_within(frame: Frame, path: str) -> Frame:
    """How many substrings of two or more characters are lines of the file."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise InvalidInput(f"Cannot read the word list {path!r} as UTF-8 text: {error}") from None
    words = list({line for line in lines if len(line) > 1})
    # Not in blocks: each would build its own automaton of the words.
    counts = ((one, _texts(one).str.find_many(words, overlapping=True).list.len()) for one in _textual(frame))
    return frame_of(Column("numeric", _per_row(column, found.cast(pl.Int64))) for column, found in counts)


@operator("grep")
def grep(frame: Frame, pattern: str, ignore_case: bool, invert: bool, as_flags: bool) -> Frame:
    column = only_column(require(frame, "string", "enum"))
    regex = patterns.regex(pattern, ignore_case)
    found = or_false(_per_row(column, transform(lambda texts: texts.str.contains(regex), _texts(column))))
    found = ~found if invert else found
    return frame_of([flags(found) if as_flags else Column("numeric", found.arg_true().cast(pl.Int64))])


@operator("strsplit")
def split_into_columns(frame: Frame, pattern: str) -> Frame:
    columns = []
    for column in _textual(frame):
        texts = _texts(column)
        pieces = patterns.split(texts, pattern)
        width = int(pieces.places.max(initial=0)) + 1
        check_size(max(len(column), len(texts)), width)
        origins = np.full((width, len(texts)), len(pieces.texts), dtype=np.uint32)
        origins[pieces.places, pieces.rows] = np.arange(len(pieces.texts))
        padded = pl.concat([pieces.texts, pl.Series([None], dtype=pl.String)], rechunk=True)
        columns += [_with_texts(column, padded[origin]) for origin in origins]
    return frame_of(columns)


@operator("tokenize")
def tokenize(frame: Frame, pattern: str) -> Frame:
    """One column of all tokens, with a missing cell after each row."""
    parts = [patterns.split(to_text(column), pattern) for column in _textual(frame)]
    rows = np.concatenate([*(part.rows for part in parts), np.arange(frame.nrows, dtype=np.uint32)])
    ends = pl.Series([None], dtype=pl.String).new_from_index(0, frame.nrows)
    tokens = pl.concat([*(part.texts for part in parts), ends], rechunk=True)
    return frame_of([Column("string", tokens[np.argsort(rows, kind="stable")])])


@operator("tf-idf")
def weigh_words(frame: Frame, id_column: int, text_column: int, split_text: bool, case_sensitive: bool) -> Frame:
    ids = only_column(require(pick(frame, [column_position(frame, id_column)]), "numeric")).values
    texts = to_text(only_column(require(pick(frame, [column_position(frame, text_column)]), "string", "enum")))
    texts = texts if case_sensitive else texts.str.to_lowercase()
    documents = frame.nrows if split_text else ids.n_unique()
    words = pl.DataFrame({"DocID": ids, "Word": texts}).lazy()
    if split_text:
        words = words.with_columns(pl.col("Word").str.extract_all(patterns.regex(r"\S+"))).explode("Word")
    table = (
        words.drop_nulls()
        .group_by("DocID", "Word")
        .agg(TF=pl.len().cast(pl.Int64))
        .with_columns(IDF=((documents + 1) / (pl.len().over("Word") + 1)).log())
        .with_columns((pl.col("TF") * pl.col("IDF")).alias("TF-IDF"))
        .sort("Word", "DocID")
        .collect()
    )
    return frame_of((Column("string" if one.name == "Word" else "numeric", one) for one in table), table.columns)
