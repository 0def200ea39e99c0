"""Sums up scores' diagnostics: the mean of each number, and a count of each word."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any


class Diagnostics:
    def __init__(self) -> None:
        self._values: defaultdict[str, Counter[float | str]] = defaultdict(Counter)

    def add(self, found: Mapping[str, float | str | None]) -> None:
        for name, value in found.items():
            if value is not None:
                self._values[name][value] += 1

    def means(self) -> dict[str, Any]:
        return {name: _sum_up(self._values[name]) for name in sorted(self._values)}

    def summary(self) -> dict[str, object]:
        return {"diagnostics": self.means()}


def _sum_up(values: Counter[float | str]) -> object:
    # Sorted, so that the order of the predictions cannot change a digit.
    counts = sorted(values.items())
    if isinstance(counts[0][0], str):
        return dict(counts)
    return sum(float(value) * count for value, count in counts) / values.total()
