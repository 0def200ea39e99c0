"""`llmlimits probe`: the search on simulated models, and the command with a scripted one."""

import json
import random
from itertools import islice

import numpy as np
import pytest

import simulated
from inspect_double import InspectDouble
from llmlimits.analysis.breaking import BELOW, BEYOND, breaking_point
from llmlimits.registry import load_generator
from llmlimits.running.ladders import ladders_of, problems_of
from llmlimits.running.replies import Reply
from llmlimits.running.search import Search, Stop, log_width
from manual import OWN_DATASETS
from searching import CASES, Curve, compare, search
from support import axes_of, cli, read_lines, refuse, succeed

PROBE = "--model a/b --out replies.jsonl"
SUMS = f"probe algd --set operation=add {PROBE}"


def test_it_matches_the_grids_width_with_half_the_requests_and_covers_the_truth():
    found = [compare(*case, trials=60) for case in CASES]
    for each in found:
        assert each.width <= each.grid_width + 1e-9
        assert each.requests <= each.grid_requests / 2
    assert 0.9 <= np.mean([each.covered for each in found]) <= 0.99


@pytest.mark.parametrize(
    ("curve", "estimate"),
    [
        (Curve(10**6, 3), BEYOND),
        (Curve(0.1, 3), BELOW),
        (Curve(3.5, 150), pytest.approx(3.5, abs=0.1)),
    ],
)
def test_it_stops_early_when_no_size_tells_more(curve, estimate):
    found = search(range(1, 65), curve, np.random.default_rng(0))
    assert (found.result().estimate, found.stop) == (estimate, Stop.NO_MORE)
    assert found.requests < 120


def test_a_coin_toss_spends_the_budget_and_gets_no_interval():
    found = search(range(1, 65), Curve(5, 0), np.random.default_rng(0), budget=203)
    assert (found.requests, found.stop, log_width(found.result())) == (203, Stop.BUDGET, np.inf)


def test_it_looks_only_at_sizes_within_reach_and_steps_over_gaps():
    looked = []

    def floor_of(size):
        looked.append(size)
        return None if 2 < size < 30 else 0.0

    assert set(Search(range(1, 1000), floor_of, 0.1, 99).next_sizes()) == {1, 2}
    assert max(looked) == 4
    found = Search(range(1, 1000), floor_of, 0.1, 400)
    while sizes := found.next_sizes():
        for size in sizes:
            found.record(size, size < 100)
    assert 90 < found.result().estimate < 110


@pytest.mark.parametrize("dataset", OWN_DATASETS)
def test_ladders_hold_the_published_cells_of_their_series(dataset):
    generator = load_generator(dataset)
    for config in generator.released_configs:
        for ladder in ladders_of(generator, config.name, {}, None, 0):
            assert all(cell.number(config.size_axis) == s for s, cell in ladder.cells.items())
            [name] = {config.series_of(cell) for cell in ladder.cells.values()}
            twins = [c for cell in ladder.cells.values() for c in config.twins_of(cell)]
            assert all(c in twins for c in config.cells({}) if config.series_of(c) == name)


@pytest.fixture
def model(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return InspectDouble(monkeypatch)


def breaks_at(point, axis="digits"):
    def answer(request):
        row = request.notes | {"size": axes_of(request.notes)[axis]}
        return Reply(**simulated.respond(row, point, random.Random(request.id)))

    return answer


def test_it_finds_a_point_past_the_grid_and_replays_it_for_free(model):
    model.answer = breaks_at(40)
    printed = succeed(SUMS, "--json --precision 15")
    [series] = json.loads(printed)["series"]
    assert series["low"] < 40 < series["high"] == pytest.approx(series["low"] * 1.15**2)
    assert series["stopped"] == "precise"
    assert series["requests"] == len(model.asked) == len(set(model.asked))
    assert sum(sum(size["outcomes"].values()) for size in series["sizes"]) == len(model.asked)
    assert succeed(SUMS, "--json --precision 15") == printed
    assert len(model.setups) == 1
    [finer] = json.loads(succeed(SUMS, "--json"))["series"]
    assert series["requests"] < finer["requests"] == len(model.asked)


@pytest.mark.parametrize(
    ("options", "axis", "series"),
    [
        ("chess --config count", "plies", 3),
        ("expressions --config integer", "leaves", 2),
        ("automata --config width", "width", 1),
        ("algd --config carry --set operation=add --set digits=8", "cascade", 2),
    ],
)
def test_every_series_is_searched_within_its_budget(model, options, axis, series):
    model.answer = breaks_at(4, axis)
    done = cli("probe", options, PROBE, "--budget 20 --max-size 8")
    assert done.stderr.startswith(f"At most {20 * series} requests")
    assert done.stdout.count("budget spent") == series
    assert len(set(model.asked)) == 20 * series
    assert max(axes_of(request.notes)[axis] for request in model.requests) <= 8


def test_problems_are_fresh_and_examples_are_never_asked(model, tmp_path):
    succeed(SUMS, "--set digits=9,12 --budget 16 --shots 2")
    shown = {turn["content"] for request in model.requests for turn in request.messages[:-1]}
    assert {len(request.messages) for request in model.requests} == {5}
    assert not shown & {request.messages[-1]["content"] for request in model.requests}
    assert "seed" in refuse(SUMS, "--shots 2 --problem-seed 5")
    succeed(SUMS, "--set digits=9,12 --budget 16 --shots 2 --problem-seed 5 --out other.jsonl")
    assert len(set(model.asked)) == 32
    assert {line["cell"][-2:] for line in read_lines(tmp_path / "other.jsonl")} == {"=9", "12"}


def test_it_asks_nothing_whose_answer_would_not_fit(model):
    model.answer = breaks_at(10**6)
    assert "beyond the grid" in succeed(SUMS, "--max-tokens 100")
    assert 40 < max(len(request.notes["answer"]) for request in model.requests) <= 50


@pytest.mark.parametrize(("point", "stopped"), [(8, "precise"), (40, "larger sizes do not fit")])
def test_it_keeps_below_what_the_server_refuses_as_too_long(model, point, stopped):
    knows, too_long = breaks_at(point), Reply(finish_reason="model_length", error="too long")
    model.answer = lambda r: too_long if axes_of(r.notes)["digits"] > 14 else knows(r)
    [series] = json.loads(succeed(SUMS, "--json"))["series"]
    assert series["stopped"] == stopped
    assert series["estimate"] == (pytest.approx(8, rel=0.15) if point == 8 else BEYOND)


def test_a_server_that_refuses_every_size_is_a_failure(model):
    model.answer = lambda request: Reply(finish_reason="model_length", error="max_tokens is large")
    done = cli(SUMS)
    assert done.exit_code == 1
    assert "max_tokens is large" in done.stderr


@pytest.mark.parametrize("seed", range(10))
def test_a_point_out_of_reach_takes_few_requests(seed):
    found = search(range(1, 8), Curve(23, 4), np.random.default_rng(seed))
    assert found.requests < 120
    assert found.result().estimate == BEYOND


def test_one_unlucky_answer_is_no_second_fall():
    scores = [[1] * 8, [1] * 8, [1] * 8, [0], [1] * 20 + [0] * 3]
    assert breaking_point([1, 2, 3, 4, 6], scores, [0] * 5).estimate == BEYOND


def test_it_stops_when_the_problems_run_out(model):
    printed = succeed("probe chess --config opening --set captures=0 --max-size 3", PROBE)
    assert "no size tells more" in printed
    assert len(model.asked) == 3


def test_failed_requests_do_not_move_the_point(model):
    knows = breaks_at(6)
    model.answer = lambda r: Reply(error="busy") if len(model.asked) % 3 else knows(r)
    done = cli(SUMS, "--json --concurrency 1")
    [series] = json.loads(done.stdout)["series"]
    assert series["low"] < 6 < series["high"]
    assert (done.exit_code, series["requests"]) == (1, 400)
    assert "requests failed" in done.stderr


def test_mistakes_and_a_dry_run_send_nothing(model):
    assert "two sizes" in refuse(SUMS, "--set digits=3")
    assert "unknown config" in refuse(SUMS, "--config clasic")
    assert succeed(SUMS, "--dry-run").endswith("classic operation=add\n")
    assert not model.setups


def test_answers_of_one_cluster_count_once():
    def width(cluster_of):
        found = Search([2, 4, 8, 16], lambda size: 0.0, 0.01, 10**6)
        while len(found._floors) < 4:
            found.record(max(found.next_sizes()), True, cluster_of(0))
        for turn in range(600):
            for size in (2, 4, 8, 16):  # Each of twelve stories breaks at a size of its own.
                found.record(size, size < 3 + turn % 12, cluster_of(turn))
        return log_width(found.result())

    assert width(lambda turn: f"story {turn % 12}") > 3 * width(lambda turn: None)


def test_word_problems_are_probed_on_all_kinds_of_story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = InspectDouble(monkeypatch)
    model.answer = lambda request: Reply(f"#### {request.notes['answer'][:6]}", "stop")
    found = json.loads(succeed("probe word_problems --budget 40 --json", PROBE))
    assert [each["series"][20:] for each in found["series"]] == ["scaled", "varied", "bare"]
    generator = load_generator("word_problems")
    cell = ladders_of(generator, None, {}, None, 0)[0].cells[4]
    assert {row["steps"] for row in islice(problems_of(generator, cell, 0), 12)} == {2, 4, 8}
