"""H2O's random generators, bit for bit, so that a seed picks the same rows and models as it does there."""

import secrets
from collections.abc import Callable, MutableSequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MULTIPLIER = 6364136223846793005
_INCREMENT = 3  # H2O always uses PCG's stream 1
_MASK_64 = 2**64 - 1
_MASK_32 = 2**32 - 1
_BLOCK = 16384  # rows whose generator states fit in the processor's cache


def resolve_seed(seed: int) -> int:
    """The seed itself, or a fresh one for H2O's -1, which is small enough for R to read back."""
    return secrets.randbits(31) if seed == -1 else seed


def _signed(value: int, bits: int) -> int:
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


class JavaRandom:
    """`java.util.Random`, as its specification defines it."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ 0x5DEECE66D) % 2**48

    def next_bits(self, bits: int) -> int:
        self._state = (self._state * 0x5DEECE66D + 11) % 2**48
        return self._state >> (48 - bits)

    def next_int(self) -> int:
        return _signed(self.next_bits(32), 32)

    def next_below(self, bound: int) -> int:
        """Java's `nextInt(bound)`."""
        if bound.bit_count() == 1:
            return bound * self.next_bits(31) >> 31
        while (draw := self.next_bits(31)) - draw % bound + bound > 2**31:
            pass
        return draw % bound

    def next_long(self) -> int:
        return _signed((self.next_int() << 32) + self.next_int(), 64)

    def next_float(self) -> float:
        return self.next_bits(24) / 2**24

    def next_double(self) -> float:
        return ((self.next_bits(26) << 27) + self.next_bits(27)) / 2**53

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Java's `Collections.shuffle`."""
        for last in range(len(items) - 1, 0, -1):
            other = self.next_below(last + 1)
            items[last], items[other] = items[other], items[last]


class Pcg(JavaRandom):
    """H2O's own generator, `getRNG(seed)`: PCG-XSH-RR behind Java's interface."""

    def __init__(self, seed: int) -> None:
        self._state = ((seed + _INCREMENT) * _MULTIPLIER + _INCREMENT) & _MASK_64

    def _next_word(self) -> int:
        old = self._state
        self._state = (old * _MULTIPLIER + _INCREMENT) & _MASK_64
        word, turn = ((old >> 18 ^ old) >> 27) & _MASK_32, old >> 59
        return (word >> turn | word << (-turn & 31)) & _MASK_32

    def next_bits(self, bits: int) -> int:
        return self.next_long() % 2**bits

    def next_int(self) -> int:
        return _signed(self._next_word(), 32)

    def next_below(self, bound: int) -> int:
        return self._next_word() % bound

    def next_long(self) -> int:
        return _signed(self._next_word() << 32 | self._next_word(), 64)


class PcgArray:
    """One `Pcg` per seed, all drawing at once."""

    def __init__(self, seeds: NDArray[np.uint64]) -> None:
        self._state = seeds + np.uint64(_INCREMENT)
        self._advance()

    def _advance(self) -> None:
        self._state *= np.uint64(_MULTIPLIER)
        self._state += np.uint64(_INCREMENT)

    def _next_word(self) -> NDArray[np.uint32]:
        old = self._state
        word, turn = ((old >> 18 ^ old) >> 27).astype(np.uint32), (old >> 59).astype(np.uint32)
        self._advance()
        return np.bitwise_or(word >> turn, word << (-turn & 31), dtype=np.uint32)

    def next_bits(self, bits: int) -> NDArray[np.uint32]:
        self._advance()  # H2O draws 64 bits and keeps the low ones
        return self._next_word() & np.uint32(2**bits - 1)

    def next_int(self) -> NDArray[np.int32]:
        return self._next_word().view(np.int32)

    def next_below(self, bound: int) -> NDArray[np.uint32]:
        return self._next_word() % np.uint32(bound)

    def next_long(self) -> NDArray[np.int64]:
        return (self._next_word().astype(np.uint64) << np.uint64(32) | self._next_word()).view(np.int64)

    def next_float(self) -> NDArray[np.float64]:
        return self.next_bits(24) / 2**24

    def next_double(self) -> NDArray[np.float64]:
        return (self.next_bits(26) * 2.0**27 + self.next_bits(27)) / 2**53


def row_seeds(seed: int, nrows: int) -> NDArray[np.uint64]:
    """`seed + row` for every row, wrapping as Java's long does."""
    seeds = np.arange(nrows, dtype=np.uint64)
    seeds += np.uint64(seed & _MASK_64)
    return seeds


def per_seed(seeds: NDArray[np.uint64], draw: Callable[[PcgArray], NDArray[Any]]) -> NDArray[Any]:
    """What `draw` takes from a fresh generator for each seed."""
    return np.concatenate(
        [draw(PcgArray(seeds[start : start + _BLOCK])) for start in range(0, len(seeds) or 1, _BLOCK)]
    )


def runif(nrows: int, seed: int) -> NDArray[np.float64]:
    """The values of `h2o.runif`."""
    return per_seed(row_seeds(resolve_seed(seed), nrows), PcgArray.next_float)
