"""Sets `probe`'s search against the fixed grid, on models whose breaking point is known.

`python tests/searching.py MODELS` prints the table in docs/probing.md.
"""

import sys
from itertools import cycle, islice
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
# For models drawn at random: a config, the range of the point, and the floor.
GRIDS = [
    ("algd", "classic", (2, 6), 0),
    ("algd", "length", (4, 128), 0),
    ("automata", "depth", (2, 16), 0),
    ("expressions", "modular", (12, 90), 0.1),
    ("chess", "schedule", (3, 24), 0),
]
SLOPES = [(2, 3.5), (3.5, 6), (6, 12)]


def search(sizes, curve, dice, precision=0.1, budget=400):
    found = Search(sizes, lambda size: curve.floor, precision, budget)
    while asked := found.next_sizes():
        for size in asked:
            found.record(size, bool(dice.random() < curve.chance(size)))
    return found


def compare(dataset, config, curve, trials, seed=0):
    """The search is asked for the grid's median width."""
    generator, dice = load_generator(dataset), np.random.default_rng(seed)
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


def on_random_models(slopes, models, dice):
    def between(ends):
        return float(np.exp(dice.uniform(*np.log(ends))))

    for dataset, config, points, floor in islice(cycle(GRIDS), models):
        curve = Curve(between(points), between(slopes), floor)
        yield compare(dataset, config, curve, 10, dice.integers(2**32))


def print_line(name, found):
    shares = [each.requests / each.grid_requests for each in found]
    print(
        f"| {name} | {np.mean(shares):.0%} | {min(shares):.0%} to {max(shares):.0%} "
        f"| {sum(share <= 0.5 for share in shares)} of {len(shares)} "
        f"| {np.mean([each.covered for each in found]):.1%} |",
        flush=True,
    )


if __name__ == "__main__":
    dice, every = np.random.default_rng(1), []
    for slopes in SLOPES:
        every += (found := list(on_random_models(slopes, int(sys.argv[1]), dice)))
        print_line("{} to {}".format(*slopes), found)
    print_line("All", every)
