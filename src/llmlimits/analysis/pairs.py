"""The difference between two sets of scores on the same problems."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest, norm


class Difference(NamedTuple):
    pairs: int
    mean: float
    low: float
    high: float
    p_value: float
    """By default of the exact sign test, which for right-or-wrong scores is McNemar's."""


def paired_difference(
    first: Mapping[str, float], second: Mapping[str, float], sign_test: bool = True
) -> Difference | None:
    """`first` less `second` over the keys that both have, with Agresti and Min's 95% interval.

    A mean of many rows is usually below a single row of the same high accuracy, which misleads
    the sign test. Without it, p comes from the interval's own normal approximation.
    """
    gaps = np.array([score - second[key] for key, score in first.items() if key in second])
    if not len(gaps):
        return None
    # Half a pair of each of the four kinds keeps the interval honest when few pairs differ.
    pairs = len(gaps) + 2
    centre = gaps.sum() / pairs
    error = np.sqrt(((gaps @ gaps + 1) / pairs - centre**2) / pairs)
    margin, p_value = norm.ppf(0.975) * error, 2 * norm.sf(abs(centre) / error)
    if sign_test and (differing := int((gaps != 0).sum())):
        p_value = binomtest(int((gaps > 0).sum()), differing).pvalue
    ends = np.clip([centre - margin, centre + margin], -1, 1)
    return Difference(len(gaps), float(gaps.mean()), float(ends[0]), float(ends[1]), float(p_value))
