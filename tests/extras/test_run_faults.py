"""`run` and `probe` through Inspect, against a server that fails."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from chat_double import ChatServer, completion, failure
from support import cli, read_lines, refuse, rows_of, succeed

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LLMLIMITS_API_KEY", KEY)
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "TMPDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    served = ChatServer()
    served.options = f"--model org/served --base-url {served.url} --out replies.jsonl"
    yield served
    served.close()
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


def outcomes(printed):
    return {name: count for name, count in json.loads(printed)["outcomes"].items() if count}


def test_the_request_carries_the_settings_and_only_its_own_key(server, tiny, tmp_path, monkeypatch):
    assert outcomes(succeed("run", tiny, server.options, "--json --preset paper")) == {
        "correct": 10
    }
    sent = {"model": "org/served", "temperature": 0.7, "top_p": 0.9, "max_tokens": 512, "seed": 0}
    assert all(body.items() >= sent.items() for body in server.bodies)
    assert read_lines(tmp_path / "replies.jsonl")[0]["usage"]["output_tokens"] == 5

    monkeypatch.delenv("LLMLIMITS_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-somebody-else")
    succeed("run", tiny, server.options, "--out greedy.jsonl")
    succeed("run", tiny, server.options, f"--out given.jsonl -M api_key={KEY}")
    assert server.bodies[-1]["temperature"] == 0
    assert server.keys == {f"Bearer {KEY}", "Bearer none"}


def test_passing_faults_are_retried(server, tiny, tmp_path):
    prompts = [row["prompt"] for row in rows_of(tiny, "test")]
    faults = [lambda: failure(429, "slow down"), lambda: failure(500, "oops"), server.hang]
    first = dict(zip(prompts, faults, strict=False))
    server.fault = lambda prompt, n: first[prompt]() if prompt in first and n == 1 else None
    assert outcomes(succeed("run", tiny, server.options, "--json --timeout 8")) == {"correct": 10}
    assert [server.attempts[prompt] for prompt in prompts] == [2] * 3 + [1] * 7
    assert len(read_lines(tmp_path / "replies.jsonl")) == 10


def test_lasting_faults_are_errors_until_a_later_run_cures_them(server, tiny, tmp_path):
    rows = rows_of(tiny, "test")
    too_long = f"The context is too long. The answer is {rows[6]['answer']}"
    faults = [
        lambda: failure(429, "slow down"),
        lambda: failure(500, f"no upstream for {KEY}"),
        server.hang,
        lambda: (200, None),
        lambda: (200, completion("")[1] | {"choices": []}),
        lambda: completion(None, tokens=0),
        lambda: failure(400, too_long, "context_length_exceeded"),
        lambda: completion(None, "length"),
        lambda: completion(None, tokens=1),
    ]
    of = {row["prompt"]: fault for row, fault in zip(rows, faults, strict=False)}
    server.fault = lambda prompt, n: of[prompt]() if prompt in of else None
    done = cli("run", tiny, server.options, "--json --timeout 8 --retries 0")
    assert outcomes(done.stdout) == {"error": 7, "truncated": 1, "no_answer": 1, "correct": 1}
    assert done.exit_code == 1
    errors = {line["id"]: line.get("error") for line in read_lines(tmp_path / "replies.jsonl")}
    refused = [
        line for line in read_lines(tmp_path / "replies.jsonl") if line["id"] == rows[6]["id"]
    ]
    assert refused[0]["finish_reason"] == "model_length"
    assert "no upstream for [hidden]" in errors[rows[1]["id"]]

    server.fault = lambda prompt, n: None
    server.attempts.clear()
    printed = succeed("run", tiny, server.options, "--json")
    assert server.attempts == {row["prompt"]: 1 for row in rows[:7]}
    assert outcomes(printed) == {"truncated": 1, "no_answer": 1, "correct": 8}
    assert printed == succeed("score", tiny, "replies.jsonl --json")


@pytest.mark.parametrize("status", [400, 401, 404])
def test_a_refusal_of_everything_is_one_message_without_the_key(server, tiny, status):
    server.fault = lambda prompt, n: failure(status, f"{KEY} may not use this model")
    said = refuse("run", tiny, server.options, "--concurrency 1")
    assert "[hidden] may not use this model" in said
    assert KEY not in said
    assert server.attempts.total() == 8


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_loses_nothing_and_nothing_is_asked_twice(server, tiny, tmp_path, how):
    stuck = {row["prompt"] for row in rows_of(tiny, "test")[3:7]}
    server.fault = lambda prompt, n: server.hang() if prompt in stuck and n == 1 else None
    command = [sys.executable, "-m", "llmlimits", "run", tiny, *server.options.split()]
    replies, deadline = tmp_path / "replies.jsonl", time.monotonic() + 120
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        while time.monotonic() < deadline and child.poll() is None:
            if len(server.attempts) == 10 and replies.read_bytes().count(b"\n") == 6:
                break
            time.sleep(0.05)
        os.kill(child.pid, how)
        said = child.stderr.read()
    assert "Traceback" not in said
    assert ("6 replies are kept" in said) == (how == signal.SIGINT)

    assert outcomes(succeed("run", tiny, server.options, "--json")) == {"correct": 10}
    assert {prompt for prompt, n in server.attempts.items() if n > 1} == stuck
    assert len(read_lines(replies)) == 10


def test_probe_talks_to_a_server_over_many_rounds(server):
    server.fault = lambda prompt, n: completion("#### 1") if prompt.index("?") > 21 else None
    printed = succeed("probe algd --set operation=mul --json", server.options)
    [series] = json.loads(printed)["series"]
    assert 5 < series["estimate"] < 6
    assert series["requests"] == server.attempts.total() == len(server.attempts)


@pytest.mark.parametrize(("name", "said"), [("gpt-4o", "PROVIDER/NAME"), ("no/such", "PROVIDER/")])
def test_a_model_that_cannot_be_loaded_is_one_message(server, tiny, tmp_path, name, said):
    assert said in refuse("run", tiny, f"--model {name} --out replies.jsonl")
    assert not (tmp_path / "replies.jsonl").exists()
