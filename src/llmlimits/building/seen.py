"""A set of 64-bit hashes that takes about 10 bytes for each."""

import numpy as np
from numpy.typing import NDArray

from llmlimits.columns import Hashes, Mask

_LEAST_BITS_PER_HASH = 8
_FLAGGED_AT_ONCE = 1 << 16


class SeenHashes:
    def __init__(self) -> None:
        # Sorted runs, each longer than the next, so that there are only a few.
        self._runs: list[Hashes] = []
        # A bit for each value of a hash's top bits. Most are clear, which spares most searches:
        # those miss the processor's cache more often as the runs grow.
        self._flags = np.zeros(1, np.uint8)

    def add(self, hashes: Hashes) -> Mask:
        """Adds `hashes`, and marks the first appearance of each one that is new."""
        ordered = np.sort(hashes)
        is_new = np.ones(len(ordered), bool)
        is_new[1:] = ordered[1:] != ordered[:-1]
        places, bits = self._flags_of(ordered)
        doubtful = np.flatnonzero(self._flags[places] & bits)
        sought = ordered[doubtful]
        for run in self._runs:
            is_new[doubtful[run.take(np.searchsorted(run, sought), mode="clip") == sought]] = False
        np.bitwise_or.at(self._flags, places, bits)
        self._add_run(ordered[is_new])
        if is_new.all():
            return is_new
        in_given_order = np.empty_like(is_new)
        in_given_order[np.argsort(hashes, kind="stable")] = is_new
        return in_given_order

    def _flags_of(self, hashes: Hashes) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
        top = (hashes >> np.uint64(62 - len(self._flags).bit_length())).view(np.int64)
        return top >> 3, np.uint8(1) << (top & 7).astype(np.uint8)

    def _add_run(self, run: Hashes) -> None:
        while self._runs and len(self._runs[-1]) <= 1.5 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")  # Merges the two sorted halves in linear time.
        if len(run):
            self._runs.append(run)
        needed = sum(map(len, self._runs)) * _LEAST_BITS_PER_HASH // 8
        if needed > len(self._flags):
            self._flags = np.zeros(2 << needed.bit_length(), np.uint8)
            for each in self._runs:
                for start in range(0, len(each), _FLAGGED_AT_ONCE):
                    piece = each[start : start + _FLAGGED_AT_ONCE]
                    np.bitwise_or.at(self._flags, *self._flags_of(piece))
