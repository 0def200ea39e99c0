"""Finds the rows whose answer can be had without running every step."""

from functools import cache
from typing import NamedTuple

import numpy as np

from llmlimits.columns import Hashes, Mask
from llmlimits.randomness import Dice, fingerprint, hash_of

from .evolution import Automaton, Bits, random_bits

# Each of these changes rows. A filter that leaves less than this share would all but empty a cell.
_LEAST_SHARE = 1 / 64
_TRIAL_ROWS = range(128, 1025)
_TRIAL_UPDATES = 1 << 25
_WIDEST_COUNTED = 16

_SCRAMBLE = np.uint8(0b10110101)
_WINDOW_HASHES = fingerprint("window", np.arange(256, dtype=np.uint64))


class Census(NamedTuple):
    is_filtered: bool
    population: int


def pattern_of(bits: Bits) -> Hashes:
    """A hash that a row shares with its rotations and their complements."""
    total: Hashes = _WINDOW_HASHES.take(_windows(bits)).sum(axis=0, dtype=np.uint64)
    return total


def _sketch_of(bits: Bits) -> Bits:
    """As `pattern_of`, but of one byte and far cheaper: it rules out all but a few rows in 100."""
    windows = _windows(bits)
    total: Bits = (windows * (windows ^ _SCRAMBLE) * (windows | 1)).sum(axis=0, dtype=np.uint8)
    return total


def _windows(bits: Bits) -> Bits:
    """At each place, whether each of eight cells differs from the one before."""
    windows = bits ^ np.roll(bits, 1, axis=0)
    for length in (1, 2, 4):
        windows += np.uint8(1 << length) * np.roll(windows, length, axis=0)
    return windows


def needs_every_step(automaton: Automaton, initial: Bits) -> Mask:
    final = automaton.run(initial)
    sketch = _sketch_of(final)
    keep: Mask = np.asarray((final != final[0]).any(axis=0))
    for step, earlier in zip(range(automaton.steps), automaton.history(initial), strict=False):
        # A history that repeats at all is in a cycle, and so repeats its last row.
        keep &= (earlier != final).any(axis=0)
        if 2 * step <= automaton.steps:
            close = np.flatnonzero(keep & (_sketch_of(earlier) == sketch))
            for suspect in close[pattern_of(earlier[:, close]) == pattern_of(final[:, close])]:
                keep[suspect] = not _is_disguise(earlier[:, suspect], final[:, suspect])
    return keep


def _is_disguise(earlier: Bits, final: Bits) -> bool:
    rotations = earlier.tobytes() * 2
    return final.tobytes() in rotations or (final ^ 1).tobytes() in rotations


@cache
def census(automaton: Automaton) -> Census:
    """Whether the filter leaves enough rows to be used, and how many. No seed affects it."""
    width, every_row = automaton.width, 1 << automaton.width
    affordable = _TRIAL_UPDATES // (width * automaton.steps)
    if width <= _WIDEST_COUNTED and every_row <= max(affordable, _TRIAL_ROWS[-1]):
        trial = (np.arange(every_row) >> np.arange(width)[:, None] & 1).astype(np.uint8)
    else:
        count = min(max(affordable, _TRIAL_ROWS[0]), _TRIAL_ROWS[-1])
        trial = np.ascontiguousarray(random_bits(Dice(hash_of("census"), 0, count), width))
    kept = needs_every_step(automaton, trial)
    if kept.mean() < _LEAST_SHARE:
        return Census(False, every_row)
    return Census(True, every_row * int(kept.sum()) // len(kept))
