"""A real model behind a real OpenAI-compatible server, from `run` to `report`."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import pytest

import manual
from support import build, read_lines, succeed

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GRID = "algd --config classic --set operation=add --set digits=1,6 --test 3 --train 0"


@pytest.fixture(scope="module")
def url(with_real_models, tmp_path_factory):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"serve {MODEL} --host 127.0.0.1 --port {port} --device cpu --dtype float32"
    command = [Path(sys.executable).with_name("transformers"), *options.split()]
    log, deadline = tmp_path_factory.mktemp("server") / "log", time.monotonic() + 600
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=with_real_models, stdout=output, stderr=output) as server,
    ):
        try:
            while not is_up(port):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_up(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False


def test_a_served_model_goes_through_run_score_and_report(url, tmp_path):
    folder, replies = build(tmp_path, GRID), tmp_path / "replies.jsonl"
    options = f"--model {MODEL} --base-url {url} --max-tokens 16 --json --out"
    printed = succeed("run", folder, options, replies)
    assert printed == succeed("score", folder, replies, "--json")

    lines, summary = read_lines(replies), json.loads(printed)
    assert (len(lines), summary["samples"], summary["outcomes"]["error"]) == (6, 6, 0)
    assert all(line["response"] and line["usage"]["input_tokens"] > 30 for line in lines)
    cut_off = [line for line in lines if line["finish_reason"] == "max_tokens"]
    assert {line["usage"]["output_tokens"] for line in cut_off} == {16}

    succeed("report", folder, replies, "--out", tmp_path / "report")
    assert MODEL in (tmp_path / "report/index.html").read_text()
    assert list((tmp_path / "report").glob("classic-*.png"))


def test_local_weights_decode_greedily_unless_told_to_sample(url, tmp_path, with_real_models):
    folder, served = build(tmp_path, GRID), tmp_path / "served"
    succeed("run", folder, f"--model {MODEL} --base-url {url} --max-tokens 8 --out", served)
    local = f"llmlimits run {folder} --model hf/{MODEL} -M dtype=float32 --max-tokens 8 --out"
    for options in ("greedy", "sampled --temperature 1.5 --top-p 0.9 --seed 0"):
        manual.run(f"{local} {options}".split(), tmp_path, with_real_models)
    greedy, sampled, expected = (
        {line["id"]: line["response"].strip() for line in read_lines(tmp_path / name)}
        for name in ("greedy", "sampled", "served")
    )
    assert greedy == expected != sampled
