"""Runs an elementary cellular automaton on many rows at once."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from llmlimits.columns import characters_of, text_column
from llmlimits.randomness import Dice

Bits = NDArray[np.uint8]
"""Indexed by place, then by row, so that each operation runs along all the rows."""

_ZERO = np.uint8(ord("0"))


class Automaton(NamedTuple):
    rule: int
    boundary: str
    width: int
    steps: int

    def neighbourhoods(self, bits: Bits) -> Bits:
        """Each cell and its two neighbours, as a number from 0 to 7."""
        numbers = 4 * self.shifted(bits, 1) + 2 * bits + self.shifted(bits, -1)
        return numbers.astype(np.uint8, copy=False)

    def shifted(self, bits: Bits, places: int) -> Bits:
        """`bits` moved to the right, or to the left if `places` is negative."""
        moved = np.roll(bits, places, axis=0)
        if self.boundary == "zero":
            moved[slice(places) if places >= 0 else slice(places, None)] = 0
        return moved

    def history(self, bits: Bits) -> Iterator[Bits]:
        """`bits`, and then the rows after each step."""
        yield bits
        for _ in range(self.steps):
            bits = (np.uint8(self.rule) >> self.neighbourhoods(bits)) & np.uint8(1)
            yield bits

    def run(self, bits: Bits) -> Bits:
        return deque(self.history(bits), 1).pop()


def random_bits(dice: Dice, width: int) -> Bits:
    words = dice.words("cells", -(-width // 64)).astype("<u8", copy=False)
    return np.unpackbits(words.view(np.uint8), axis=1, count=width).T


def to_bits(rows: pa.Array) -> Bits:
    return np.ascontiguousarray(characters_of(rows).T) - _ZERO


def to_rows(bits: Bits) -> pa.Array:
    return text_column(bits.T + _ZERO)


def spaced(bits: Bits) -> pa.Array:
    characters = np.full((bits.shape[1], 2 * len(bits) - 1), ord(" "), np.uint8)
    characters[:, ::2] = bits.T + _ZERO
    return text_column(characters)
