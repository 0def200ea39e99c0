"""A set of 64-bit hashes that takes 8 bytes for each."""

import numpy as np

from llmlimits.columns import Hashes, Mask


class SeenHashes:
    def __init__(self) -> None:
        # Sorted runs, each several times longer than the next, so that there are only a few.
        self._runs: list[Hashes] = []

    def add(self, hashes: Hashes) -> Mask:
        """Adds `hashes`, and marks the first appearance of each one that is new."""
        ordered = np.sort(hashes)
        is_new = np.ones(len(ordered), bool)
        is_new[1:] = ordered[1:] != ordered[:-1]
        for run in self._runs:
            is_new &= run.take(np.searchsorted(run, ordered), mode="clip") != ordered
        self._add_run(ordered[is_new])
        if is_new.all():
            return is_new
        in_given_order = np.empty_like(is_new)
        in_given_order[np.argsort(hashes, kind="stable")] = is_new
        return in_given_order

    def _add_run(self, run: Hashes) -> None:
        while self._runs and len(self._runs[-1]) <= 4 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")  # Merges the two sorted halves in linear time.
        if len(run):
            self._runs.append(run)
