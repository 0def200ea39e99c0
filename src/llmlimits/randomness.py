"""Keyed randomness and seed-free fingerprints. Changing either changes every row."""

import hashlib
import json
from collections.abc import Iterator
from typing import TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from llmlimits.columns import Hashes, characters_of

Item = TypeVar("Item")

_WORDS_PER_PHILOX_STEP = 4
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def hash_of(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()


class Dice:
    """The random numbers of `count` candidates in a stream, from number `first` on.

    What a candidate gets depends only on the stream's key, its own number and the name of the
    draw. So neither the size of a block nor the order of the calls can change a row.
    """

    def __init__(self, key: bytes, first: int, count: int) -> None:
        self._key = key.hex()
        self._first = first
        self.count = count

    @property
    def numbers(self) -> NDArray[np.int64]:
        """Each candidate's place in the stream, for a choice that must go round in turn."""
        return np.arange(self._first, self._first + self.count, dtype=np.int64)

    def words(self, name: str, width: int = 1) -> Hashes:
        """`width` raw 64-bit words for each candidate. The same name gives the same words."""
        step, skipped = divmod(self._first * width, _WORDS_PER_PHILOX_STEP)
        key = int.from_bytes(hash_of(self._key, name)[:16], "little")
        # NumPy promises Philox's raw output across releases, and nothing built on top of it.
        raw = np.random.Philox(key=key, counter=step).random_raw(skipped + self.count * width)
        return raw[skipped:].reshape(self.count, width)

    def below(self, name: str, bound: int | NDArray[np.int64], width: int = 1) -> NDArray[np.int64]:
        """`width` numbers in [0, bound) for each candidate, uniform to within bound / 2**64."""
        words, modulus = self.words(name, width), np.asarray(bound, np.uint64)
        words -= words // modulus * modulus  # Several times quicker than % for one bound.
        return words.view(np.int64)

    def permutations(self, name: str, length: int) -> NDArray[np.intp]:
        """A shuffle of range(length) for each candidate."""
        return np.argsort(self.words(name, length), axis=1, kind="stable")


class Rolls:
    """One candidate's random numbers, one at a time, for a search that may need any number."""

    def __init__(self, word: int) -> None:
        self._key = word.to_bytes(8, "little")
        self._rolled = 0

    def below(self, bound: int) -> int:
        self._rolled += 1
        return xxh3_64_intdigest(self._key, self._rolled) % bound

    def deal(self, items: list[Item]) -> Iterator[Item]:
        """Empties `items` in a random order, rolling only for those that are taken."""
        while items:
            yield items.pop(self.below(len(items)))


def fingerprint(*parts: pa.Array | Hashes | str) -> Hashes:
    """A 64-bit hash of each row of text columns, other fingerprints and constants, in order."""
    state = np.zeros(1, np.uint64)
    for part in parts:
        if isinstance(part, str):
            part = np.frombuffer(hash_of(part)[:8], "<u8")
        elif not isinstance(part, np.ndarray):
            part = _fingerprint_texts(part)
        state = _mix(state + _GOLDEN_RATIO + part)
    return state


def _fingerprint_texts(column: pa.Array) -> Hashes:
    characters = characters_of(column)
    rows, width = characters.shape
    padded = np.zeros((rows, width + -width % 8), np.uint8)
    padded[:, -width % 8 :] = characters
    # Words are weighted from the right and _mix(0) is 0, so padding on the left changes nothing.
    words = padded.view("<u8")
    weights = _mix(np.arange(words.shape[1], 0, -1, dtype=np.uint64)) | np.uint64(1)
    total: Hashes = _mix(words * weights).sum(axis=1, dtype=np.uint64)
    return total


def _mix(words: Hashes) -> Hashes:
    """SplitMix64's finaliser: a bijection in which each input bit reaches every output bit."""
    words = words ^ (words >> np.uint64(30))
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> np.uint64(27)
    words *= np.uint64(0x94D049BB133111EB)
    words ^= words >> np.uint64(31)
    return words
