"""Sets `probe`'s search against the fixed grid, on models whose breaking point is known.

`python tests/searching.py TRIALS` prints the table in docs/probing.md.
"""

import sys
from math import exp
from typing import NamedTuple

import numpy as np

from llmlimits.analysis.breaking import breaking_point
from llmlimits.registry import load_generator
from llmlimits.running.ladders import ladders_of
from llmlimits.running.search import Search, log_width

GRID_ROWS = 100


class Curve(NamedTuple):
    point: float
    slope: float
    floor: float = 0.0

    def chance(self, size):
        return self.floor + (1 - self.floor) / (1 + (size / self.point) ** self.slope)


class Comparison(NamedTuple):
    grid_requests: int
    grid_width: float
    requests: float
    width: float
    covered: float


# The first series of each config, and a model for it.
CASES = [
    ("algd", "classic", Curve(3.4, 6)),
    ("algd", "length", Curve(23, 4)),
    ("automata", "depth", Curve(5, 3)),
]
# Much of the grid already lies on the fall, so the search saves less than half.
WELL_PLACED_GRIDS = [
    ("expressions", "modular", Curve(40, 3, 0.1)),
    ("algd", "classic", Curve(5.2, 3)),
    ("expressions", "modular", Curve(40, 2, 0.1)),
]


def search(sizes, curve, dice, precision=0.1, budget=400):
    found = Search(sizes, lambda size: curve.floor, precision, budget)
    while asked := found.next_sizes():
        for size in asked:
            found.record(size, bool(dice.random() < curve.chance(size)))
    return found


def compare(dataset, config, curve, trials):
    """The search is asked for the grid's median width."""
    generator, dice = load_generator(dataset), np.random.default_rng(0)
    ladder = ladders_of(generator, config, {}, None, 0)[0]
    [published] = (each.cells({}) for each in generator.configs if each.name == config)
    grid = [size for size, cell in ladder.cells.items() if cell in published]

    def on_the_grid():
        scores = [dice.random(GRID_ROWS) < curve.chance(size) for size in grid]
        return breaking_point(grid, scores, [curve.floor] * len(grid))

    width = float(np.median([log_width(on_the_grid()) for _ in range(max(trials // 4, 15))]))
    searches = [search(ladder.cells, curve, dice, exp(width / 2) - 1, 5000) for _ in range(trials)]
    points = [each.result() for each in searches]
    return Comparison(
        GRID_ROWS * len(grid),
        width,
        np.mean([each.requests for each in searches]),
        max(map(log_width, points)),
        np.mean([point.low <= curve.point <= point.high for point in points]),
    )


if __name__ == "__main__":
    for dataset, config, curve in CASES + WELL_PLACED_GRIDS:
        found = compare(dataset, config, curve, int(sys.argv[1]))
        print(
            f"| `{dataset}` `{config}` | {curve.point} | {curve.slope} "
            f"| {exp(found.grid_width / 2) - 1:.1%} | {found.grid_requests} | {found.requests:.0f} "
            f"| {found.requests / found.grid_requests:.0%} | {found.covered:.1%} |",
            flush=True,
        )
