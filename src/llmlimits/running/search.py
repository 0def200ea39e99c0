"""The search for one series' breaking point: which sizes to ask next, and when to stop."""

from collections.abc import Callable, Collection
from enum import StrEnum
from itertools import pairwise
from math import exp, inf, log
from statistics import fmean

from llmlimits.analysis.breaking import BreakingPoint, breaking_point
from llmlimits.running.belief import Belief

_LEAST_ROUND = 8
_ROUNDS_TO_DOUBLE = 12
# Large problems cost most, so the search climbs to them in steps of at most this factor.
_REACH = 4
# Fewer answers than this can look precise, or out of range, by luck.
_LEAST_ANSWERS = 32
# Where answers are informative, 1% more of them remove 1% of the doubt.
_LEAST_YIELD = 0.1


class Stop(StrEnum):
    PRECISE = "precise"
    BUDGET = "budget spent"
    NO_MORE = "no size tells more"
    NO_ROOM = "larger sizes do not fit"


class Search:
    def __init__(
        self,
        sizes: Collection[int],
        floor_of: Callable[[int], float | None],
        precision: float,
        budget: int,
    ) -> None:
        """`floor_of` gives the chance of a blind guess, or None for a size with no problems.

        It may be slow, and is asked only of sizes that come within reach.
        """
        self.scores: dict[int, list[float]] = {}
        self.requests = 0
        self.stop: Stop | None = None
        self._open, self._floor_of, self._budget = set(sizes), floor_of, budget
        self._is_capped = False
        self._floors: dict[int, float] = {}
        self._clusters: dict[int, dict[str, list[float]]] = {}
        self._shift = 1 if 0 in sizes else 0
        self._width = 2 * log(1 + precision)
        self._belief = Belief(log(min(sizes) + self._shift), log(max(sizes) + self._shift))

    def next_sizes(self) -> list[int]:
        """The size of each question of the next round. None are left once it has stopped."""
        if self.stop:
            return []
        answers = sum(map(len, self.scores.values()))
        count = max(_LEAST_ROUND, answers // _ROUNDS_TO_DOUBLE)
        sizes, gain = self._plan(count)
        is_settled = answers >= _LEAST_ANSWERS
        is_futile = gain < _LEAST_YIELD * count / (answers + count) or self._is_a_cliff()
        if is_settled and self._is_precise():
            self.stop = Stop.PRECISE
        elif not sizes or (is_settled and (is_futile or self._lies_beyond())):
            lacks_room = self._is_capped and (not sizes or self._lies_beyond(surely=False))
            self.stop = Stop.NO_ROOM if lacks_room else Stop.NO_MORE
        elif self.requests >= self._budget:
            self.stop = Stop.BUDGET
        return [] if self.stop else sizes[: self._budget - self.requests]

    def record(self, size: int, correct: bool | None, cluster: str | None = None) -> None:
        """None is a failed request, which costs as much and says nothing."""
        self.requests += 1
        if correct is not None:
            self.scores.setdefault(size, []).append(float(correct))
            self._belief.update(size, correct)
            if cluster is not None:
                self._clusters.setdefault(size, {}).setdefault(cluster, []).append(float(correct))

    def close(self, size: int, and_above: bool = False) -> None:
        """There is nothing more to ask at this size, or no room for it and those above."""
        self._is_capped |= and_above
        self._open = {s for s in self._open if s < size or (s > size and not and_above)}

    def result(self) -> BreakingPoint | None:
        point = self._fit()
        if not point or self.stop is not Stop.PRECISE:
            return point
        # The search stops when the interval happens to be narrow, so its own width is too hopeful.
        # It gets the whole width that was asked for, within the sizes tried.
        shift, spare = self._shift, exp((self._width - log_width(point, self._shift)) / 2)
        low, high = (float(end or 0) + shift for end in (point.low, point.high))
        return point._replace(
            low=max(low / spare - shift, float(min(self.scores))),
            high=min(high * spare - shift, float(max(self.scores))),
        )

    def _fit(self) -> BreakingPoint | None:
        sizes = sorted(self.scores)
        scores, floors = [self.scores[s] for s in sizes], [self._floors[s] for s in sizes]
        names = None
        if self._clusters:  # Each counts once at a size, as in a report.
            names = [[*self._clusters[size]] for size in sizes]
            scores = [[*map(fmean, self._clusters[size].values())] for size in sizes]
        return breaking_point(sizes, scores, floors, names) if len(sizes) > 1 else None

    def _plan(self, count: int) -> tuple[list[int], float]:
        near = self._within_reach()
        if not near:
            return [], 0.0
        if not self.scores:  # The smallest size anchors the curve, and a fit needs two.
            return [near[i * (len(near) - 1) // (count - 1)] for i in range(count)], 1.0
        return self._belief.best_sizes(near, count)

    def _within_reach(self) -> list[int]:
        """Always with a size above those tried, if there is one, however far off it is."""
        near: list[int] = []
        for size in sorted(self._open):
            largest = max(self.scores, default=near[0] if near else size)
            if near and near[-1] > largest and size > _REACH * (largest + self._shift):
                break
            if size not in self._floors:
                if (floor := self._floor_of(size)) is None:
                    self.close(size)
                    continue
                self._floors[size] = floor
                self._belief.admit(size, log(size + self._shift), floor)
            near.append(size)
        return near

    def _is_a_cliff(self) -> bool:
        """All right at one size and all wrong at the next: more answers would only repeat it."""
        sure = {s: set(of) for s, of in self.scores.items() if len(of) >= _LEAST_ANSWERS}
        neighbours = pairwise(sorted(self._open))
        return any((sure.get(a), sure.get(b)) == ({1.0}, {0.0}) for a, b in neighbours)

    def _lies_beyond(self, surely: bool = True) -> bool:
        """Whether the point is past every size that can still be asked, or may be."""
        low, high = self._belief.interval()
        return (low if surely else high) > log(max(self._open) + self._shift)

    def _is_precise(self) -> bool:
        low, high = self._belief.interval()
        return high - low <= self._width and log_width(self._fit(), self._shift) <= self._width


def log_width(point: BreakingPoint | None, shift: int = 0) -> float:
    """Of the interval, which is endless unless both its ends are sizes."""
    if point and isinstance(point.low, float) and isinstance(point.high, float):
        return log((point.high + shift) / (point.low + shift))
    return inf
