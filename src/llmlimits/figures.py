"""The figures that a dataset can ask a report for, beyond those that every config gets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from llmlimits.grid import Value


class Map(NamedTuple):
    """Accuracy over two axes of one config."""

    title: str
    config: str
    down: str
    across: str
    where: Mapping[str, Value]


class Positions(NamedTuple):
    """Accuracy at each position of the answer, for answers that are a run of digits."""

    title: str
    configs: Sequence[str]
    from_the_right: bool
    """Numbers line up at their units digit, rows of cells at their first."""


class Beside(NamedTuple):
    """Two configs' curves in one figure, a line of panels for each value of an axis."""

    title: str
    configs: Sequence[str]
    axis: str


class Contrast(NamedTuple):
    """What one change costs: cells against their baselines, paired by the dataset's `cluster`."""

    title: str
    where: Mapping[str, Value]
    """The cells that have the change."""
    baseline: Mapping[str, Value]
    """The axes in which each one's baseline differs from it."""


Figure = Map | Positions | Beside | Contrast
