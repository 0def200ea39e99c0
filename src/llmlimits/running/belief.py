"""What the answers so far say of the breaking point, and which sizes would say most.

It only steers the search. What is reported comes from `analysis.breaking`, as in a report.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from llmlimits.analysis.breaking import Floats

_STEP = 0.02
_MARGIN = 0.7
_SLOPES = np.geomspace(0.7, 40, 18)
# A lucky run looks like a cliff. Stopping on one would give an interval that is too narrow.
_DOUBT_OF_CLIFFS = 2
# One slip or lucky guess must not rule a curve out.
_SLIP = 0.002
_NEGLIGIBLE = 1e-7
# Answers at the point alone leave the slope unknown, and the interval's width depends on it.
_SLOPE_WEIGHT = 0.15


class Belief:
    """A posterior over the logarithm of the breaking point and the slope, on a lattice."""

    def __init__(self, least: float, most: float) -> None:
        points = np.arange(least - _MARGIN, most + _MARGIN, _STEP)
        self._point, self._slope = (grid.ravel() for grid in np.meshgrid(points, _SLOPES))
        self._chances: dict[int, Floats] = {}
        self._fit: Floats = -_DOUBT_OF_CLIFFS * np.log(self._slope)

    def admit(self, size: int, log_size: float, floor: float) -> None:
        chance = floor + (1 - floor) * expit(self._slope * (self._point - log_size))
        self._chances[size] = np.clip(chance, _SLIP, 1 - _SLIP)

    def update(self, size: int, correct: bool) -> None:
        self._fit += np.log(self._chances[size] if correct else 1 - self._chances[size])

    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(
            self._point, [0.025, 0.975], weights=softmax(self._fit), method="inverted_cdf"
        )
        return float(low), float(high)

    def best_sizes(self, sizes: Sequence[int], count: int) -> tuple[list[int], float]:
        """Where to ask `count` questions, and the share of the doubt that they should remove.

        Each goes where it cuts the point's variance most, given those before it. Taking the answers
        as linear evidence makes that independent of what they will be, so all can be sent at once.
        """
        weights = softmax(self._fit)
        likely = np.flatnonzero(weights > _NEGLIGIBLE)
        chance, weights = np.array([self._chances[size][likely] for size in sizes]), weights[likely]
        noise = (chance * (1 - chance)) @ weights
        unknowns = np.vstack([chance, np.log(self._slope[likely]), self._point[likely]])
        spread = np.cov(unknowns, aweights=weights, ddof=0)
        before, chosen = spread[-1, -1], []
        for _ in range(count):
            variance = spread.diagonal()[:-2] + noise
            worth = np.array([_SLOPE_WEIGHT, 1]) / (spread.diagonal()[-2:] + _NEGLIGIBLE)
            best = int(np.argmax(worth @ spread[-2:, :-2] ** 2 / variance))
            spread = spread - np.outer(spread[best], spread[best]) / variance[best]
            chosen.append(sizes[best])
        return chosen, float(1 - spread[-1, -1] / before) if before else 0.0
