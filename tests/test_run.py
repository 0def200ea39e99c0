"""`llmlimits run`, with a scripted model. tests/extras has it through Inspect."""

import json
from collections import Counter

import pytest

from inspect_double import InspectDouble
from llmlimits.running.journal import open_journal
from llmlimits.running.replies import Reply
from llmlimits.running.secrets import without_secrets
from support import TINY, build, cli, group_by, read_lines, refuse, rows_of, succeed

RUN = "--model a/b --out replies.jsonl"


@pytest.fixture
def model(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return InspectDouble(monkeypatch)


@pytest.fixture
def replies(tmp_path):
    return tmp_path / "replies.jsonl"


def knows_short_ones(folder):
    answers = {row["id"]: row["answer"] if row["size"] < 5 else "1" for row in rows_of(folder)}
    return lambda request: Reply(f"#### {answers[request.id]}", "stop", usage={"output_tokens": 3})


def test_it_asks_each_row_once_and_prints_what_score_prints(tiny, model, replies):
    model.answer = knows_short_ones(tiny)
    done = cli("run", tiny, RUN, "--concurrency 3")
    assert done.stderr.startswith("10 requests to a/b (plain, temperature 0, max_tokens 4096).")
    assert done.stdout == succeed("score", tiny, replies)
    assert "5 correct, 5 wrong" in done.stdout
    assert model.at_once == 3
    sent = {request.id: request.messages for request in model.requests}
    prompts = {r["id"]: [{"role": "user", "content": r["prompt"]}] for r in rows_of(tiny, "test")}
    assert sent == prompts
    first = read_lines(replies)[0]
    assert (first["finish_reason"], first["usage"]) == ("stop", {"output_tokens": 3})

    assert succeed("run", tiny, RUN) == done.stdout
    assert (len(model.requests), len(model.setups)) == (10, 1)


def test_it_sends_what_export_writes(tiny, model):
    succeed("run", tiny, RUN, "--shots 2 --preset paper --top-p 0.5")
    flags = "--shots 2 --no-code --temperature 0.7 --top-p 0.5 --max-tokens 512 --seed 0"
    exported = [json.loads(line) for line in succeed("export", tiny, flags).splitlines()]
    assert {r.id: r.messages for r in model.requests} == {e["id"]: e["messages"] for e in exported}
    assert model.setups[0].settings == exported[0]["settings"]


def test_a_name_goes_from_nothing_to_a_report(model, tmp_path):
    printed = succeed("run expressions --model a/b --limit 26 --json --report report")
    assert json.loads(printed)["rows"] == 26
    assert json.loads(printed)["outcomes"]["missing"] == 0
    assert (tmp_path / "report/index.html").exists()
    [reported] = json.loads((tmp_path / "report/report.json").read_text())["runs"]
    assert reported == json.loads(printed) | {"run": reported["run"]}
    assert len(read_lines(tmp_path / "predictions/expressions/a-b--p-t0-m4096.jsonl")) == 26


def test_a_limit_is_even_keeps_twins_together_and_can_be_raised(model, tmp_path):
    folder = build(tmp_path, "expressions --test 6 --validation 0 --train 0")
    rows = {row["id"]: row for row in rows_of(folder)}
    for limit in (6, 26, 60, 1000):
        succeed("run", folder, RUN, f"--limit {limit}")
        asked = [rows[row_id] for row_id in model.asked]
        assert len(asked) == len(set(model.asked)) == min(limit, len(rows))
        assert {len(pair) for pair in group_by(asked, "pair").values()} == {2}
        counts = Counter((row["config"], row["cell"]) for row in asked)
        assert max(counts.values()) - min(counts.values()) <= 1
        assert len(counts) == min(limit, 26)
        assert len({config for config, _ in counts}) > 1


def test_small_cells_leave_their_share_of_a_limit_to_others(model, tmp_path):
    grid = "--config classic --set operation=add --set digits=1,3 --test 150 --train 0"
    summary = json.loads(succeed("run", build(tmp_path, f"algd {grid}"), RUN, "--limit 230 --json"))
    assert [cell["rows"] for cell in summary["cells"]] == [100, 130]


def test_the_default_budget_fits_the_longest_answer(model, tmp_path):
    grid = "--config classic --set operation=mul --set digits=2,3000 --test 1 --train 0"
    succeed("run", build(tmp_path, f"algd {grid}"), RUN, "--limit 1")
    assert model.setups[0].settings["max_tokens"] == 32_768


def test_failures_are_errors_and_only_they_are_asked_again(tiny, model, replies):
    knows, flaky = knows_short_ones(tiny), [row["id"] for row in rows_of(tiny, "test")[:2]]
    model.answer = lambda r: Reply(error="overloaded") if r.id in flaky else knows(r)
    done = cli("run", tiny, RUN)
    assert done.exit_code == 1
    assert "2 requests failed. The last: overloaded" in done.stderr
    assert "3 correct, 5 wrong, 0 no_answer, 0 truncated, 2 error" in done.stdout
    model.answer = knows
    printed = succeed("run", tiny, RUN)
    assert sorted(model.asked[10:]) == sorted(flaky)
    assert "5 correct, 5 wrong, 0 no_answer, 0 truncated, 0 error" in printed
    assert printed == succeed("score", tiny, replies)


def test_it_gives_up_on_a_dead_model_but_rows_that_always_fail_block_nothing(tiny, model, replies):
    model.answer = lambda request: Reply(error="no such model")
    assert "8 failed requests in a row" in refuse("run", tiny, RUN, "--concurrency 1")
    doomed = set(model.asked)
    assert len(doomed) == 8
    model.answer = lambda r: Reply(error="too long") if r.id in doomed else Reply("1", "stop")
    done = cli("run", tiny, RUN, "--concurrency 1")
    assert done.exit_code == 1
    assert "8 error, 0 missing" in done.stdout
    assert sum("response" in line for line in read_lines(replies)) == 2


@pytest.mark.parametrize("reason", ["model_length", None])
def test_rows_that_always_fail_keep_no_table_back(model, tmp_path, reason):
    folder = build(tmp_path, TINY, "--test 20")
    knows, doomed = knows_short_ones(folder), [r["id"] for r in rows_of(folder) if r["size"] > 5]
    failure = Reply(finish_reason=reason, error="too long")
    model.answer = lambda request: failure if request.id in doomed else knows(request)
    for _attempt in range(2):
        done = cli("run", folder, RUN, "--concurrency 1")
        assert "20 correct, 0 wrong, 0 no_answer, 0 truncated, 20 error" in done.stdout
        assert done.exit_code == 1


def test_each_build_has_its_own_predictions_file(model, tmp_path):
    for place, seed in (("out", 1), ("other", 2)):
        succeed("run", build(tmp_path / "builds" / place, TINY, "--seed", seed), "--model a/b")
    folders = {path.parent for path in tmp_path.glob("predictions/**/*.jsonl")}
    assert folders == {tmp_path / "predictions/algd", tmp_path / "predictions/other/algd"}


def test_a_file_of_failures_does_not_hold_on_to_its_settings(tiny, model, replies):
    model.answer = lambda request: Reply(error="max_tokens is too large")
    refuse("run", tiny, RUN)
    model.answer = knows_short_ones(tiny)
    succeed("run", tiny, RUN, "--max-tokens 99")
    assert [line["settings"]["max_tokens"] for line in read_lines(replies)] == [99] * 10


@pytest.mark.parametrize(("cut", "again"), [(1, 0), (2, 1), (40, 1), (-3, 1)])
def test_a_line_cut_short_by_a_kill_is_asked_again(tiny, model, replies, cut, again):
    succeed("run", tiny, RUN)
    whole = replies.read_bytes()
    replies.write_bytes(whole[: -cut if cut > 0 else whole.rindex(b'{"id"') - cut])
    succeed("run", tiny, RUN)
    assert (replies.read_bytes(), len(model.asked)) == (whole, 10 + again)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("--model a/c", 'model "a/b", not "a/c"'),
        ("--style cot", 'style "plain", not "cot"'),
        ("--temperature 1", "settings"),
        ("-M revision=old", "model_args"),
        ("--base-url http://127.0.0.1:9/v1", "server"),
    ],
)
def test_it_refuses_to_go_on_with_another_setup(tiny, model, replies, change, said):
    succeed("run", tiny, RUN, "--limit 3")
    before = replies.read_bytes()
    assert f"was made with {said}" in refuse("run", tiny, RUN, change)
    assert (replies.read_bytes(), len(model.asked)) == (before, 3)


@pytest.mark.parametrize(("change", "said"), [("--seed 1", "seed 1"), ("--test 1", "another")])
def test_it_refuses_to_go_on_with_other_rows(tiny, model, tmp_path, change, said):
    succeed("run", tiny, RUN)
    assert said in refuse("run", build(tmp_path / "other", TINY, change), RUN)
    assert len(model.asked) == 10


@pytest.mark.parametrize(
    "text", ["notes", '{"id": "a", "response": "1"}', "id,response\n", "[1]\n"]
)
def test_it_leaves_other_files_alone(tiny, model, replies, text):
    replies.write_text(text)
    assert "line 1, is not from" in refuse("run", tiny, RUN)
    assert replies.read_text() == text


def test_two_runs_cannot_share_a_file(tiny, model, replies):
    with open_journal(replies, {}):
        assert "another run is writing" in refuse("run", tiny, RUN)


def test_a_dry_run_writes_nothing(tiny, model, replies, tmp_path):
    succeed("run", tiny, "--model a/b --dry-run")
    assert not (tmp_path / "predictions").exists()
    model.answer = lambda request: Reply(error="overloaded")
    cli("run", tiny, RUN, "--limit 2")
    failures = replies.read_bytes()
    assert succeed("run", tiny, RUN, "--dry-run --max-tokens 9").startswith("10 requests")
    assert replies.read_bytes() == failures != b""


def test_a_dry_run_only_counts(tiny, model, replies):
    assert succeed("run", tiny, RUN, "--dry-run --limit 7").startswith("7 requests")
    assert not model.setups
    assert not replies.exists()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--config clasic", "unknown config"),
        ("--shots 9", "--train 9"),
        ("--base-url localhost:8000", "http://"),
        ("-M dtype", "NAME=VALUE"),
        ("--temperature nan", "not nan"),
        ("--out /dev/null/x", "cannot write"),
        ("--out out/algd/replies.jsonl", "inside the dataset"),
        ("--model gpt-4o-mini --dry-run", "names no provider"),
    ],
)
def test_mistakes_are_refused_before_any_request(tiny, model, options, said):
    assert said in refuse("run", tiny, RUN, options)
    assert not model.setups


def test_a_misspelt_name_and_a_missing_extra_name_the_way_out(tiny, monkeypatch):
    monkeypatch.setattr("llmlimits.running.models.find_spec", lambda name: None)
    assert "Choose from: algd" in refuse("run algb --model a/b --dry-run")
    assert "word_problems" in refuse("run word-problems --model a/b --dry-run")
    assert 'pip install ".[inspect]"' in refuse("run", tiny, "--model a/b")


def test_keys_are_hidden_wherever_they_come_from(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "first-secret")
    arguments = {
        "default_headers": {"Authorization": "Bearer second-secret"},
        "tokenizer": "public",
    }
    text = "first-secret second-secret public http://me:third@host/v1?key=fourth"
    assert without_secrets(text, arguments) == (
        "[hidden] [hidden] public http://[hidden]@host/v1?[hidden]"
    )


def test_a_key_inside_an_argument_is_not_recorded(tiny, model, replies):
    nested = '-M default_query={"api-key":"hunter2hunter2","api-version":"7"}'
    succeed("run", tiny, RUN, nested, "-M base_url=https://me:hunter2hunter2@127.0.0.1/v1")
    assert "hunter2" not in replies.read_text()
    assert read_lines(replies)[0]["model_args"]["default_query"] == {"api-version": "7"}
    assert without_secrets("no: hunter2", {"query": {"api-key": "hunter2"}}) == "no: [hidden]"
