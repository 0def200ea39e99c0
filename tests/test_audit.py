"""`llmlimits audit`, and the shortcuts that it tries."""

import json
from fractions import Fraction
from math import comb

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmlimits.auditing.audit import chance_of_at_least
from llmlimits.generators.algd.shortcuts import look_back
from llmlimits.grid import Cell
from llmlimits.protocol import Shortcut
from llmlimits.registry import load_generator
from oracles import expressions
from support import TESTS, TINY, axes_of, build, group_by, refuse, rows_of, succeed


def audit_of(folder, *options):
    return json.loads(succeed("audit", folder, "--json", *options))


@pytest.fixture(scope="module")
def cells(release):
    """The release's audited cells of one dataset, by config and cell."""
    return lambda name: {(c["config"], c["cell"]): c for c in audit_of(release(name))["cells"]}


@pytest.mark.parametrize("columns", [1, 2, 3, 4, 5, 9, 33, 249])
def test_the_adder_is_right_exactly_when_the_cascade_is_within_its_reach(columns, release):
    sums = [row for row in rows_of(release("algd"), "test") if row["cascade"] is not None]
    for (config, _), rows in group_by(sums, "config", "cell").items():
        operands = pa.record_batch({name: [row[name] for row in rows] for name in "ab"})
        answers = look_back(columns).answers(Cell(config, axes_of(rows[0])), operands)
        for row, answer in zip(rows, answers, strict=True):
            assert (answer == row["answer"]) == (row["cascade"] < columns), row


def test_algd_scores_match_what_the_rows_say(cells, release):
    audited = cells("algd")
    for place, rows in group_by(rows_of(release("algd"), "test"), "config", "cell").items():
        expected = {}
        if rows[0]["operation"] in ("add", "sub"):
            expected["no carries"] = sum(row["carries"] == 0 for row in rows)
            expected["look back 2"] = sum(row["cascade"] < 2 for row in rows)
        if rows[0]["operation"] == "mod":
            expected["a, or a - b"] = sum(int(row["a"]) < 2 * int(row["b"]) for row in rows)
        for name, hits in expected.items():
            assert audited[place]["scores"][name] == hits / len(rows)
    assert audited["classic", "operation=mul,digits=1"]["scores"] == {"commonest answer": 0.19}


def test_no_automaton_shortcut_scores_outside_the_controls(cells):
    solvers = {204: "copy", 170: "shift left", 90: "xor of shifts"}
    for (config, _), cell in cells("automata").items():
        if config == "controls":
            assert cell["scores"][solvers[cell["axes"]["rule"]]] == 1
            assert cell["easy"] == ["control"]
        else:
            assert cell["above_floor"] == []


def test_it_shows_why_an_unfiltered_rule_is_easy(tmp_path):
    folder = build(tmp_path, "automata --config depth --set rule=0,4,16,51 --set steps=16")
    found = {cell["axes"]["rule"]: cell for cell in audit_of(folder)["cells"]}
    solvers = {0: "commonest answer", 4: "stop early", 16: "stop early, shift right", 51: "copy"}
    for rule, solver in solvers.items():
        assert (found[rule]["best_shortcut"], found[rule]["best_score"]) == (solver, 1)
        assert found[rule]["easy"] == ["unfiltered"]


def test_ignoring_parentheses_is_pythons_own_reading(cells, release):
    audited = cells("expressions")
    for place, rows in group_by(rows_of(release("expressions"), "test"), "config", "cell").items():
        flat = [expressions.value(expressions.problem(row), row["modulus"]) for row in rows]
        hits = sum(str(value) == row["answer"] for value, row in zip(flat, rows, strict=True))
        assert audited[place]["scores"]["ignore parentheses"] == hits / 100
        assert not rows[0]["modulus"] or audited[place]["floor"] == 0.1


def test_in_chess_only_following_the_board_scores(cells):
    audited = cells("chess")
    for (config, _), cell in audited.items():
        scores = cell["scores"]
        assert scores["greedy play"] >= scores["random legal play"] or config == "opening"
        if config == "opening":
            assert scores["memorised line"] == 1
        elif cell["axes"]["plies"] >= 8:
            assert (
                scores["memorised line"] == scores["shuffling"] == scores["commonest answer"] == 0
            )
    assert audited["count", "plies=2,captures=0"]["scores"]["shuffling"] > 0.9
    assert audited["count", "plies=32,captures=16"]["scores"]["greedy play"] > 0.85
    assert audited["schedule", "plies=32,captures=16"]["scores"]["greedy play"] < 0.5


def test_a_shortcut_with_no_label_is_called_out(tmp_path, monkeypatch):
    def multiply(cell, rows):
        assert "answer" not in rows.schema.names
        return [str(int(row["a"]) * int(row["b"])) for row in rows.to_pylist()]

    monkeypatch.setattr(load_generator("algd"), "shortcuts", [Shortcut("sly", "Cheats.", multiply)])
    folder = build(tmp_path, TINY)
    assert not audit_of(folder)["passed"]
    for text in (succeed("audit", folder), (folder / "README.md").read_text()):
        assert text.count("ABOVE THE FLOOR: sly") == 2
        assert "2 above the floor with no label" in text


def test_it_takes_the_first_rows_of_the_first_split(tmp_path, monkeypatch):
    monkeypatch.setattr("llmlimits.building.shards._ROWS_PER_SHARD", 1024)
    options = "algd --config carry --set digits=8 --set cascade=1,2 --test 0 --validation 0"
    folder = build(tmp_path, options, "--train 3000 --workers 1")
    found = audit_of(folder, "--rows 2500")["cells"]
    assert [(cell["split"], cell["rows"]) for cell in found] == [("train", 2500)] * 8
    assert found == audit_of(folder, "--rows 2500 --workers 2")["cells"]


def test_a_stored_folder_of_format_1_can_be_audited():
    assert audit_of(TESTS / "stored/format_1")["passed"]


def test_a_mistake_is_named(tiny):
    assert f"Name one of: {tiny}" in refuse("audit", tiny.parent)
    next(tiny.glob("*/test-*")).write_bytes(b"not Parquet")
    assert "Build or download it again" in refuse("audit", tiny)


@given(st.integers(0, 60), st.integers(0, 60), st.integers(0, 50))
def test_the_binomial_tail(hits, misses, fiftieths):
    rows, chance = hits + misses, Fraction(fiftieths, 50)
    exact = sum(
        comb(rows, n) * chance**n * (1 - chance) ** (rows - n) for n in range(hits, rows + 1)
    )
    assert chance_of_at_least(hits, rows, float(chance)) == pytest.approx(float(exact), rel=1e-9)


def test_one_row_is_not_called_at_the_floor(tmp_path):
    printed = succeed("audit", build(tmp_path, "chess --config opening --set plies=2"))
    assert "too few rows to tell\n" in printed
    assert "Cells: 0 at the floor, 1 with too few rows" in printed
