"""Java's regular expressions, translated for Polars' engine, whose time is linear in the text."""

import functools
import re
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.rapids.blocks import over_blocks

# Java's classes cover ASCII only.
_CLASSES = {"d": "0-9", "w": "0-9A-Za-z_", "s": r" \t\n\x0B\f\r", "h": r"\t\p{Zs}", "v": r"\n-\r\x85\u2028\u2029"}
_ESCAPES = {
    **{letter: f"[{members}]" for letter, members in _CLASSES.items()},
    **{letter.upper(): f"[^{members}]" for letter, members in _CLASSES.items()},
    "Z": "$",
    "e": r"\x1B",
    "R": r"(?:\r\n|[\n-\r\x85\u2028\u2029])",
}
_POSIX = re.compile("Lower|Upper|ASCII|Alpha|Digit|Alnum|Punct|Graph|Print|Blank|Cntrl|XDigit|Space")
_ESCAPE = re.compile(
    r"\\(?:Q(?P<quoted>.*?)(?:\\E|\Z)|(?P<sign>[pP])\{(?P<name>\w+)\}|0(?P<octal>[0-7]{1,3})|(.))", re.S
)
_REFERENCE = re.compile(r"\\(.)|\$(?:([0-9])|\{(\w+)\})|\$", re.DOTALL)


def _translate(escape: re.Match[str]) -> str:
    if escape["quoted"] is not None:
        return pl.escape_regex(escape["quoted"])
    if escape["octal"]:
        return f"\\x{{{int(escape['octal'], 8):X}}}"
    if name := escape["name"]:
        if _POSIX.fullmatch(name):
            return f"[[:{'^' if escape['sign'] == 'P' else ''}{name.lower()}:]]"
        return f"\\{escape['sign']}{{{name.removeprefix('Is')}}}"
    character = escape[0][1]
    return _ESCAPES.get(character, escape[0] if character.isalnum() else pl.escape_regex(character))


@functools.lru_cache(maxsize=64)
def regex(java: str, ignore_case: bool = False) -> str:
    pattern = ("(?i)" if ignore_case else "") + _ESCAPE.sub(_translate, java)
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError as error:
        reason = next((line[7:] for line in str(error).splitlines() if line.startswith("error: ")), "it is too large")
        raise InvalidInput(
            f"Cannot use the regular expression {java[:200]!r}: {reason}. To match a symbol such as ( or *, "
            "put a backslash before it; in place of look-arounds, capture the context and use $1."
        ) from None
    return pattern


def replacement(java: str) -> str:
    """`$1` and `${name}` refer to groups, and a backslash protects the next character."""

    def translate(piece: re.Match[str]) -> str:
        group = piece[2] or piece[3]
        return f"${{{group}}}" if group else (piece[1] or "$").replace("$", "$$")

    return _REFERENCE.sub(translate, java)


class Pieces(NamedTuple):
    rows: NDArray[np.uint32]
    places: NDArray[np.intp]  # within the row
    texts: pl.Series


def split(texts: pl.Series, java: str) -> Pieces:
    """As in Java, empty pieces at the end of a text are dropped."""
    pattern, text = regex(java), pl.col("text")
    is_plain = java != "" and pl.escape_regex(java) == java
    pieces = text.str.split(java) if is_plain else text.str.split(pattern, literal=False)
    if java and not is_plain and pl.Series(["", "a", " "]).str.extract(f"^({pattern})").eq("").any():
        # A match of no width at the start makes no piece.
        pieces = (
            pl.when((text != "") & (text.str.extract(f"^({pattern})") == ""))
            .then(pieces.list.slice(1))
            .otherwise(pieces)
        )

    def split_block(start: int, count: int) -> Pieces:
        return _flattened(texts.slice(start, count).to_frame("text").select(pieces).to_series(), start)

    rows, places, cells = zip(*over_blocks(split_block, len(texts)))
    return Pieces(np.concatenate(rows), np.concatenate(places), pl.concat(cells, rechunk=False))


def _flattened(lists: pl.Series, first_row: int) -> Pieces:
    counts = lists.list.len().fill_null(0).to_numpy().astype(np.intp)
    cells = lists.explode(empty_as_null=False, keep_nulls=False)
    rows = np.repeat(np.arange(len(lists), dtype=np.uint32), counts)
    places = np.arange(len(cells)) - (np.cumsum(counts) - counts)[rows]
    is_empty = (cells == "").to_numpy() & (counts[rows] > 1)
    # A piece stays if the next one that is not empty is in the same row.
    kept = np.minimum.accumulate(np.where(is_empty, len(lists), rows)[::-1])[::-1] == rows
    return Pieces(rows[kept] + first_row, places[kept], cells.filter(pl.Series(kept)))
