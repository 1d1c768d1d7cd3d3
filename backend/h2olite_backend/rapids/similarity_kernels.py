"""How alike two texts are, letter by letter. Each measure takes the shorter text first; neither is empty."""

from typing import NamedTuple

import numpy as np

from h2olite_backend.core.arrays import Read1, Write1, Write2
from h2olite_backend.core.kernels import inner, lean_kernel

MEASURES = ("lv", "lcs", "qgram", "jw", "soundex")
_LEVENSHTEIN, _SUBSTRINGS, _BIGRAMS, _JARO_WINKLER, _SOUNDEX = range(len(MEASURES))
SCRATCH_ROWS = 3

# Soundex's digit for each ASCII character. Vowels are 0; H and W, which do not separate equal digits, are -1.
_NOT_A_LETTER = -2
_SOUNDS = np.full(128, _NOT_A_LETTER, dtype=np.int32)
_SOUNDS[65:91] = _SOUNDS[97:123] = [-1 if digit == "-" else int(digit) for digit in "0123012-02245501262301-202"]

Letters = Read1[np.int32]


class Texts(NamedTuple):
    letters: Letters  # code points, end to end
    starts: Write1[np.int64]  # and the end of the last text


@lean_kernel
def score_pairs(
    measure: int, first: Texts, second: Texts, scratch: Write2[np.int32], scores: Write1[np.float64]
) -> None:
    """Only where `scores` is 0. A row of `scratch` is longer than any text."""
    for row in range(len(scores)):
        short = first.letters[first.starts[row] : first.starts[row + 1]]
        long = second.letters[second.starts[row] : second.starts[row + 1]]
        if len(short) > len(long):
            short, long = long, short
        if scores[row] != 0 or not len(short):
            continue
        if measure == _LEVENSHTEIN:
            scores[row] = 1 - _edits(short, long, scratch[0]) / len(long)
        elif measure == _SUBSTRINGS:
            scores[row] = (_removable(short, long, scratch) + _removable(long, short, scratch)) / 2 / len(short)
        elif measure == _BIGRAMS:
            fewer = min(_distinct_bigrams_in(short, short), _distinct_bigrams_in(long, long))
            scores[row] = _distinct_bigrams_in(short, long) / max(fewer, 1)
        elif measure == _JARO_WINKLER:
            scores[row] = _jaro_winkler(short, long, scratch[0])
        else:
            scores[row] = 0.9 * (_soundex(short) == _soundex(long))


@inner
def _edits(short: Letters, long: Letters, costs: Write1[np.int32]) -> int:
    for place in range(len(long) + 1):
        costs[place] = place
    for at in range(len(short)):
        diagonal, costs[0] = costs[0], at + 1
        for place in range(len(long)):
            cost = min(diagonal + (short[at] != long[place]), min(costs[place], costs[place + 1]) + 1)
            diagonal, costs[place + 1] = costs[place + 1], cost
    return costs[len(long)]


@inner
def _jaro_winkler(short: Letters, long: Letters, taken: Write1[np.int32]) -> float:
    """The variant that H2O uses, which counts a transposition wherever a match lies before the previous one."""
    taken[: len(long)] = 0
    reach = len(long) // 2
    common = swaps = previous = prefix = 0
    for at in range(len(short)):
        for place in range(max(at - reach, 0), min(at + reach, len(long))):
            if short[at] == long[place] and not taken[place]:
                taken[place] = 1
                common, swaps, previous = common + 1, swaps + (place < previous), place
                break
    if not common:
        return 0.0
    while prefix < min(len(short), 4) and short[prefix] == long[prefix]:
        prefix += 1
    score = (common / len(short) + common / len(long) + (common - swaps) / common) / 3
    return score + prefix * (1 - score) / 10


@inner
def _removable(first: Letters, second: Letters, scratch: Write2[np.int32]) -> int:
    """How many letters go by cutting out the longest common substring, while one of two or more letters is left."""
    ours, theirs, runs = scratch[0], scratch[1], scratch[2]
    _copy(first, 0, len(first), ours, 0)
    _copy(second, 0, len(second), theirs, 0)
    removed = 0
    while True:
        our_length, their_length = len(first) - removed, len(second) - removed
        runs[:their_length] = 0
        longest, our_end, their_end = 1, 0, 0
        for at in range(our_length):
            diagonal = 0
            for place in range(their_length):
                run = (diagonal + 1) * (ours[at] == theirs[place])
                diagonal, runs[place] = runs[place], run
                if run > longest:
                    longest, our_end, their_end = run, at + 1, place + 1
        if longest == 1:
            return removed
        _copy(ours, our_end, our_length, ours, our_end - longest)
        _copy(theirs, their_end, their_length, theirs, their_end - longest)
        removed += longest


@inner
def _copy(source: Letters, start: int, stop: int, target: Write1[np.int32], to: int) -> None:
    for step in range(stop - start):
        target[to + step] = source[start + step]


@inner
def _distinct_bigrams_in(text: Letters, other: Letters) -> int:
    """How many different pairs of neighbouring letters of `text` occur in `other`."""
    count = 0
    for at in range(len(text) - 1):
        count += _find_bigram(text, text[at], text[at + 1]) == at and _find_bigram(other, text[at], text[at + 1]) >= 0
    return count


@inner
def _find_bigram(text: Letters, first: int, second: int) -> int:
    for at in range(len(text) - 1):
        if (text[at] == first) & (text[at + 1] == second):
            return at
    return -1


@inner
def _soundex(text: Letters) -> int:
    """The first letter and three digits, as one number. Branches on random letters would take twice as long."""
    key = previous = written = 0
    for letter in text:
        sound = _SOUNDS[min(letter, 127)]
        starts = (written == 0) & (sound != _NOT_A_LETTER)
        adds = (written > 0) & (written < 4) & (sound > 0) & (sound != previous)
        key += starts * (letter & 31) + adds * (sound << (2 + 3 * written))
        written += starts | adds
        previous = sound if sound >= 0 else previous
    return key
