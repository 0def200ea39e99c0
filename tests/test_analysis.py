import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from llmlimits.analysis.breaking import BELOW, BEYOND, NO_FALL, breaking_point
from llmlimits.analysis.pairs import paired_difference
from llmlimits.analysis.positions import PositionCounts
from support import ROOT, python


def cells(*right, rows=100):
    return [[1] * hits + [0] * (rows - hits) for hits in right]


def chances(sizes, point, slope, floor):
    return floor + (1 - floor) * expit(-slope * np.log(np.array(sizes) / point))


@pytest.mark.parametrize(
    ("sizes", "point", "slope", "floor", "rows"),
    [
        (range(1, 8), 3.4, 6, 0, 100),
        ((8, 16, 32, 64, 128), 40, 2, 0.1, 100),
        ((1, 2, 4, 8, 16, 32), 5, 3, 0, 20),
        ((2, 4, 8, 16, 32), 11, 1.2, 0.25, 400),
    ],
)
def test_the_interval_covers_a_known_point_in_90_to_99_percent(sizes, point, slope, floor, rows):
    dice, covered = np.random.default_rng(1), 0
    for _ in range(200):
        scores = cells(*dice.binomial(rows, chances(sizes, point, slope, floor)), rows=rows)
        _, low, high = breaking_point(sizes, scores, [floor] * len(sizes))
        covered += (low == BELOW or low <= point) and (high == BEYOND or point <= high)
    assert 180 <= covered <= 198


def test_the_estimate_is_the_likeliest_point():
    sizes, right = [8, 16, 32, 64, 128], np.array([97, 85, 52, 25, 9])

    def misfit(logs):
        chance = chances(sizes, *np.exp(logs), 0.1)
        return -(right @ np.log(chance) + (100 - right) @ np.log(1 - chance))

    likeliest = np.exp(minimize(misfit, [3, 1]).x[0])
    assert breaking_point(sizes, cells(*right), [0.1] * 5).estimate == pytest.approx(
        likeliest, 0.01
    )


@pytest.mark.parametrize(
    ("right", "estimate"),
    [
        ((100, 100, 100, 100), BEYOND),
        ((100, 95, 80, 62), BEYOND),
        ((0, 0, 0, 0), BELOW),
        ((30, 10, 2, 0), BELOW),
        ((52, 47, 53, 49), NO_FALL),
        ((5, 20, 40, 95), NO_FALL),
    ],
)
def test_it_never_extrapolates(right, estimate):
    assert breaking_point([1, 2, 3, 4], cells(*right), [0] * 4).estimate == estimate


def test_a_cliff_leaves_the_gap_between_two_sizes_open():
    estimate, low, high = breaking_point([0, 2, 4, 8, 16], cells(100, 100, 100, 0, 0), [0] * 5)
    assert 4 < low < 4.5 < estimate < 7.5 < high < 8


def test_a_paired_difference():
    # 86 and 150 discordant pairs of 1,600.
    first, second = [1] * 86 + [0] * 150 + [1] * 1364, [0] * 86 + [1] * 150 + [1] * 1364
    gap = paired_difference(dict(enumerate(first)), dict(enumerate([*second, 1])))
    assert (gap.pairs, gap.mean) == (1600, -0.04)
    assert (gap.low, gap.high) == pytest.approx((-0.0587, -0.0212), abs=1e-4)
    assert gap.p_value == pytest.approx(3.7e-5, rel=0.02)
    same = paired_difference({"a": 1, "b": 0}, {"a": 1, "b": 0})
    assert same.low < same.mean == 0 < same.high


def test_digits_line_up_at_the_right_and_cells_at_the_left():
    digits, row = PositionCounts(from_the_right=True), PositionCounts(from_the_right=False)
    for counts in (digits, row):
        for given in ("1234", "234", "91234", "1294", "1E+999999"):
            counts.add("1234", given)
    assert (digits.accuracy, digits.too_short, digits.too_long) == ([1, 0.75, 1, 0.75], 1, 1)
    assert row.accuracy == [0.5, 0.5, 0.25, 0.5]


def test_the_example_regrades_the_paper(reference, tmp_path):
    responses = reference / "algd_paper/responses.jsonl"
    printed = python(ROOT / "examples/regrade_paper.py", responses, tmp_path / "paper.png").stdout
    assert "gpt-4o-mini add: 100 100 100 98 95 54 39;" in printed
    assert "llama-3.1-70b mul: 100 96 44 0 0 0 0;" in printed
    assert "7 digits: 100% of units digits" in printed
    assert (tmp_path / "paper.png").read_bytes().startswith(b"\x89PNG")
