"""The letter-by-letter measures against slow, obvious twins, on seeded random texts."""

import functools
import itertools
import random

import pytest

import h2o

pytestmark = pytest.mark.usefixtures("backend")


def levenshtein(short, long):
    @functools.cache
    def edits(one, other):
        if not one or not other:
            return len(one + other)
        return min(
            edits(one[1:], other[1:]) + (one[0] != other[0]), edits(one[1:], other) + 1, edits(one, other[1:]) + 1
        )

    return 1 - edits(short, long) / len(long)


def substrings(short, long):
    def removable(one, other):
        for size in range(len(one), 1, -1):
            for at in range(len(one) - size + 1):
                if (piece := one[at : at + size]) in other:
                    return size + removable(one[:at] + one[at + size :], other.replace(piece, "", 1))
        return 0

    return (removable(short, long) + removable(long, short)) / 2 / len(short)


def bigrams(short, long):
    ours, theirs = set(itertools.pairwise(short)), set(itertools.pairwise(long))
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def jaro_winkler(short, long):
    reach, places = len(long) // 2, []
    for at, letter in enumerate(short):
        free = [one for one, other in enumerate(long) if other == letter and one not in places]
        places += [one for one in free if at - reach <= one < at + reach][:1]
    if not places:
        return 0
    in_order = len(places) - sum(later < earlier for earlier, later in itertools.pairwise(places))
    score = (len(places) / len(short) + len(places) / len(long) + in_order / len(places)) / 3
    prefix = max(size for size in range(min(len(short), 4) + 1) if short[:size] == long[:size])
    return score + prefix * (1 - score) / 10


def soundex(short, long):
    groups = ["AEIOUY", "BFPV", "CGJKQSXZ", "DT", "L", "MN", "R"]
    digits = {letter: digit for digit, group in enumerate(groups) for letter in group}

    def key(text):
        letters = [letter.upper() for letter in text if letter.isascii() and letter.isalpha()]
        sounds = [digits.get(letter) for letter in letters[:1]] + [digits[one] for one in letters[1:] if one in digits]
        return letters[:1] + [digit for digit, _ in itertools.groupby(sounds)][1:]

    return 0.9 * ([one for one in key(short) if one][:4] == [one for one in key(long) if one][:4])


@pytest.mark.parametrize(
    ("measure", "twin"),
    [("lv", levenshtein), ("lcs", substrings), ("qgram", bigrams), ("jw", jaro_winkler), ("soundex", soundex)],
)
def test_a_measure_agrees_with_its_twin(measure, twin):
    draw = random.Random(1)
    pairs = [["".join(draw.choices("aabBfhdé😀", k=draw.randint(1, 9))) for _ in "ab"] for _ in range(1000)]
    frame = h2o.H2OFrame(pairs, column_types=["string", "string"], header=-1)
    scores = frame[0].strdistance(frame[1], measure).as_data_frame().iloc[:, 0]
    expected = [1 if first == second else twin(*sorted([first, second], key=len)) for first, second in pairs]
    assert scores.tolist() == pytest.approx(expected)
