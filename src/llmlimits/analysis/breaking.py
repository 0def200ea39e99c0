"""The breaking point of a series: the size at which accuracy is halfway down to the floor.

Accuracy is modelled as floor + (1 - floor) * logistic(-slope * (log size - log point)).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import chi2

Floats = NDArray[np.float64]

BEYOND, BELOW, NO_FALL = "beyond the grid", "below the grid", "no clear fall"

_RESAMPLES = 1000
# The likelihood is read off a lattice, where an optimiser would run away whenever one size is all
# right and the next all wrong. One product of matrices then fits every resample.
_POINTS = 1200
_SLOPES = np.geomspace(0.1, 100, 70)
_MARGIN = 2.0
_NEGLIGIBLE = 15.0
_MOST_CANDIDATES = 6000
# A search may have asked a size only once or twice, which then lies on either side by luck.
_STRAY_SHARE = 0.045
_LIKELIHOOD_95 = chi2.ppf(0.95, 1) / 2


class BreakingPoint(NamedTuple):
    """Each part is a size, or says in words that it lies outside the sizes tried."""

    estimate: float | str
    low: float | str | None = None
    high: float | str | None = None

    def __str__(self) -> str:
        estimate, low, high = (f"{p:.3g}" if isinstance(p, float) else p for p in self)
        interval = f"{low} to {high}".replace(" the grid", "")
        return str(estimate) if low == high else f"{estimate} ({interval})"


def breaking_point(
    sizes: Sequence[int],
    scores: Sequence[Sequence[float]],
    floors: Sequence[float],
    clusters: Sequence[Sequence[str]] | None = None,
) -> BreakingPoint:
    """With its 95% interval. `scores` has, for each size, each problem's score from 0 to 1.

    Where the same things are tried at every size, `clusters` names the one behind each score.
    """
    shift = 1 if 0 in sizes else 0
    logs = np.log(np.array(sizes, float) + shift)
    rows, right = np.array([len(of) for of in scores]), np.array([sum(of) for of in scores])
    points = np.linspace(logs.min() - _MARGIN, logs.max() + _MARGIN, _POINTS)
    point, slope = (grid.ravel() for grid in np.meshgrid(points, _SLOPES))
    floor = np.array(floors)[:, None]
    chance = floor + (1 - floor) * expit(slope * (point - logs[:, None]))
    log_right, log_wrong = (np.log(np.clip(p, 1e-12, 1)) for p in (chance, 1 - chance))
    fit = right @ log_right + (rows - right) @ log_wrong

    def as_size(log_size: float) -> float | str:
        if logs.min() <= log_size <= logs.max():
            return float(np.exp(log_size) - shift)
        return BELOW if log_size < logs.min() else BEYOND

    estimate = as_size(_centre(fit[None], point)[0])
    above = rows[right / rows > (1 + floor.ravel()) / 2].sum() / rows.sum()
    is_mixed = isinstance(estimate, float) or min(above, 1 - above) >= _STRAY_SHARE
    if is_mixed and fit.max() - _level_fit(rows, right) < _LIKELIHOOD_95:
        return BreakingPoint(NO_FALL)
    near = np.flatnonzero(fit > fit.max() - _NEGLIGIBLE)
    near = near[:: -(-len(near) // _MOST_CANDIDATES)]
    again, of = _resampled_clusters(scores, clusters) if clusters else (_resampled(scores), rows)
    fits = again @ log_right[:, near] + (of - again) @ log_wrong[:, near]
    # Resampling cannot see past a cell that is all right or all wrong; the likelihood can.
    ends = [*np.quantile(_centre(fits, point[near]), [0.025, 0.975])]
    ends += [*point[fit >= fit.max() - _LIKELIHOOD_95]]
    return BreakingPoint(estimate, as_size(min(ends)), as_size(max(ends)))


def _centre(fits: Floats, points: Floats) -> Floats:
    """For each line of `fits`, the best point; where many are as good, their middle."""
    best = fits >= fits.max(axis=1, keepdims=True) - 0.01
    centres: Floats = best @ points / best.sum(axis=1)
    return centres


def _level_fit(rows: NDArray[np.int64], right: Floats) -> float:
    share = np.clip(right.sum() / rows.sum(), 1e-12, 1 - 1e-12)
    return float(right.sum() * np.log(share) + (rows - right).sum() * np.log(1 - share))


def _resampled(scores: Sequence[Sequence[float]]) -> Floats:
    """Problems are drawn again within each size, each with all its samples."""
    dice = np.random.default_rng(0)
    tallies = (np.unique_counts(np.asarray(of, float)) for of in scores)
    return np.column_stack(
        [
            dice.multinomial(counts.sum(), counts / counts.sum(), _RESAMPLES) @ values
            for values, counts in tallies
        ]
    )


def _resampled_clusters(
    scores: Sequence[Sequence[float]], clusters: Sequence[Sequence[str]]
) -> tuple[Floats, Floats]:
    """The total score and count at each size, when a cluster is drawn with all its sizes."""
    names = sorted({name for of in clusters for name in of})
    totals, counts = np.zeros((2, len(names), len(scores)))
    for size, (of_size, named) in enumerate(zip(scores, clusters, strict=True)):
        places = np.searchsorted(names, named)
        totals[places, size], counts[places, size] = of_size, 1
    evenly = np.full(len(names), 1 / len(names))
    drawn = np.random.default_rng(0).multinomial(len(names), evenly, _RESAMPLES)
    return drawn @ totals, drawn @ counts
