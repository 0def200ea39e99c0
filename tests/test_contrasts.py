"""A report on a dataset whose rows come in clusters."""

import json

import numpy as np
import pytest
from scipy.special import expit

from llmlimits.analysis.breaking import BELOW, BEYOND, breaking_point
from llmlimits.analysis.pairs import paired_difference
from support import build, rows_of, succeed, write_lines


def report_on(folder, out, **models):
    lines = [
        {"id": row["id"], "model": name, "response": row["answer"] if is_right(row) else "0"}
        for name, is_right in models.items()
        for row in rows_of(folder, "test")
    ]
    succeed("report", folder, write_lines(out.with_suffix(".jsonl"), lines), "--out", out)
    return json.loads((out / "report.json").read_text())


def fails_long_varied_stories(row):
    return not (row["condition"] == "varied" and row["size"] == 8 and row["steps"] == 8)


def test_each_weakness_shows_in_its_own_comparison(release, tmp_path):
    found = report_on(
        release("word_problems"),
        tmp_path / "report",
        recalls=lambda row: row["condition"] == "original",
        short=lambda row: row["size"] < 8,
        zeros=lambda row: row["condition"] not in ("varied", "bare") or row["size"] < 6,
        sums=lambda row: row["condition"] == "bare",
    )
    hurt = [(c["run"], c["contrast"], c["size"]) for c in found["contrasts"] if c["high"] < 0]
    assert hurt == [
        ("recalls", "new numbers", 0),
        ("short", "length", 8),
        *(("zeros", "varied digits", size) for size in (6, 8)),
        *(("sums", "reading", size) for size in (2, 4, 6, 8)),
    ]
    assert len(found["contrasts"]) == 4 * 12
    page = (tmp_path / "report/index.html").read_text()
    assert "What each change costs" in page
    assert "File: templates-contrasts.png" in page


def test_more_rows_of_the_same_templates_narrow_no_interval(tmp_path):
    few, many = (
        report_on(
            build(
                tmp_path / rows,
                "word_problems --set digits=4,8 --validation 0 --train 0 --test",
                rows,
            ),
            tmp_path / f"report{rows}",
            weak=fails_long_varied_stories,
            weaker=lambda row: row["size"] < 8 and row["steps"] < 8,
        )
        for rows in ("36", "144")
    )
    for part in ("contrasts", "breaking_points"):
        assert few[part] == many[part]
    for narrow, wide in zip(many["run_differences"], few["run_differences"], strict=True):
        assert narrow["pairs"] == wide["pairs"] == 36
        assert narrow["high"] - narrow["low"] == pytest.approx(wide["high"] - wide["low"], abs=0.01)
    [gap] = (
        c
        for c in many["contrasts"]
        if c["run"] == "weak" and c["contrast"] == "reading" and c["size"] == 8
    )
    assert (gap["pairs"], gap["baseline"]) == (36, "condition=bare,digits=8")
    assert (gap["mean"], gap["accuracy"]) == pytest.approx((-1 / 3, 2 / 3))


@pytest.mark.parametrize(("templates", "rows", "ease"), [(36, 3, 0), (36, 3, 2), (100, 10, 2.5)])
def test_one_row_against_a_mean_of_several_shows_no_false_gap(templates, rows, ease):
    """As `original` against `redrawn`, for a model that is no better at either."""
    dice, missed, significant = np.random.default_rng(2), 0, 0
    for _ in range(400):
        chance = expit(dice.normal(ease, 1, templates))
        sides = (dict(enumerate(dice.binomial(n, chance) / n)) for n in (rows, 1))
        gap = paired_difference(*sides, sign_test=False)
        missed += not gap.low <= 0 <= gap.high
        significant += gap.p_value < 0.05
    assert missed == significant <= 32


def test_a_breaking_point_is_covered_when_templates_differ_widely():
    sizes, names = np.array([2, 4, 6, 8]), [f"story {n}" for n in range(36)]
    dice, covered = np.random.default_rng(3), 0
    for _ in range(100):
        chance = expit(dice.normal(0, 3, 36) - 5 * np.log(sizes / 4.5)[:, None])
        _, low, high = breaking_point(sizes, dice.binomial(3, chance) / 3, [0] * 4, [names] * 4)
        covered += (low == BELOW or low <= 4.5) and (high == BEYOND or high >= 4.5)
    assert 90 <= covered <= 99
