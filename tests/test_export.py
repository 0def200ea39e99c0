"""`llmlimits export`, and the way back through `score`."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llmlimits
from llmlimits.scoring.prompting import Prompting, prompting_of, tagged_id, untagged_id
from support import TINY, build, read_lines, refuse, rows_of, succeed, write_lines

PAPER = "--no-code --temperature 0.7 --top-p 0.9 --max-tokens 512"


def export(folder, *options):
    return list(map(json.loads, succeed("export", folder, *options).splitlines()))


def batch_results(requests, rows, path):
    choices = ([{"message": {"content": f"#### {row['answer']}"}}] for row in rows)
    return write_lines(
        path,
        [
            {"custom_id": request["custom_id"], "response": {"body": {"choices": said}}}
            for request, said in zip(requests, choices, strict=True)
        ],
    )


def test_by_default_it_gives_each_test_rows_prompt_and_no_answer(tiny, tmp_path):
    succeed("export", tiny, "--out", tmp_path / "prompts")
    for request, row in zip(read_lines(tmp_path / "prompts"), rows_of(tiny, "test"), strict=True):
        assert (request["id"], request["prompt"]) == (row["id"], row["prompt"])
        assert request["messages"] == [{"role": "user", "content": row["prompt"]}]
        assert "answer" not in request
    assert "may hold results" in refuse("export", tiny, "--out", tmp_path / "prompts")


def test_the_requests_of_both_batch_apis(tiny):
    row = rows_of(tiny, "test")[0]
    [openai, anthropic] = (
        export(tiny, f"--format {form} --model m {PAPER}")[0] for form in ("openai", "anthropic")
    )
    system, user = openai["body"].pop("messages")
    assert (system["role"], user) == ("system", {"role": "user", "content": row["prompt"]})
    sampling = {"model": "m", "temperature": 0.7, "top_p": 0.9}
    assert openai == {
        "custom_id": row["id"] + "--pn-t0_7-p0_9-m512",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": sampling | {"max_completion_tokens": 512},
    }
    params = sampling | {"max_tokens": 512, "system": system["content"], "messages": [user]}
    assert anthropic == {"custom_id": openai["custom_id"], "params": params}


def test_style_and_settings_come_back_and_are_never_pooled(tiny, tmp_path):
    rows, files = rows_of(tiny, "test"), []
    for options, style in [
        ("", "plain"),
        ("--style cot", "cot"),
        (f"--shots 2 {PAPER}", "2-shot+no-code"),
    ]:
        requests = export(tiny, "--format openai --model m", options)
        files += [batch_results(requests, rows, tmp_path / style)]
        native = [r | {"response": "#### 1"} for r in export(tiny, options)]
        for path in (files[-1], write_lines(tmp_path / "native", native)):
            summary = json.loads(succeed("score", tiny, path, "--json"))
            assert (summary["style"], summary["samples"]) == (style, 10)
            assert summary["settings"].get("top_p") == (0.9 if PAPER in options else None)
    assert "from 'cot', but earlier predictions are from 'plain'" in refuse("score", tiny, *files)


def test_examples_are_worked_train_rows_of_the_nearest_cell(tmp_path):
    folder = build(tmp_path, "algd --config classic --set digits=1,2,5 --test 2 --train 4")
    train = {row["prompt"]: row for row in rows_of(folder, "train")}
    for request, row in zip(export(folder, "--style k-shot"), rows_of(folder, "test"), strict=True):
        *examples, last = (message["content"] for message in request["messages"])
        assert (len(examples), last) == (6, row["prompt"])
        for prompt, worked in zip(examples[::2], examples[1::2], strict=True):
            assert worked == llmlimits.solution(train[prompt])
            assert train[prompt]["cell"] == row["cell"].replace("digits=1", "digits=2")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--format openai", "Give --model"),
        ("--format anthropic --model m --seed 0", "takes no seed"),
        ("--shots 9", "Build it with --train 9"),
        ("--shots 2 --split train", "give its answers away"),
        ("--shots 2 --style cot", "goes with --style k-shot"),
        ("--config carry", "Choose from: classic"),
        (
            f"--format openai --model m {PAPER} --top-p 0.654321 --seed 1234567890",
            "too long",
        ),
    ],
)
def test_a_mistake_is_named_and_no_file_is_left(options, message, tmp_path):
    assert message in refuse(
        "export", build(tmp_path, TINY), options, "--out", tmp_path / "requests"
    )
    assert not (tmp_path / "requests").exists()


@given(
    st.sampled_from(["plain", "cot", "answer-only", "12-shot"]),
    st.sampled_from(["", "+no-code"]),
    st.dictionaries(
        st.sampled_from(["temperature", "top_p", "max_tokens", "seed"]), st.floats(0, 10**6)
    ),
)
def test_a_tagged_id_gives_back_what_went_in(style, no_code, settings):
    prompting = prompting_of(style + no_code, settings)
    tagged = tagged_id("algd-00ff", prompting)
    assert re.fullmatch(r"[A-Za-z0-9_-]+", tagged)
    assert untagged_id(tagged) == ("algd-00ff", None if prompting == Prompting() else prompting)
