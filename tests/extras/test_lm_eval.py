"""lm-eval really runs the tasks, and prints what `llmlimits score` finds in its samples."""

import json
import os
import re

import lm_eval
import pytest
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

import manual
from llmlimits import InputError
from llmlimits.registry import dataset_names
from scripted_model import ScriptedModel, cells_of, two_rows_a_cell
from support import TESTS, TINY, build, rows_of, succeed

TINY_ROWS = "algd --set operation=mul --set digits=3,7 --rows 5"


@pytest.fixture(autouse=True)
def _apart_from_the_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path / "requests"))
    # It runs pip and more to describe the machine, which takes seconds.
    monkeypatch.setattr("lm_eval.evaluator.add_env_info", lambda results: None)


def manager_of(*options, **model_args):
    path = succeed("lm-eval", *options).strip()
    return TaskManager(include_path=path, include_defaults=False, metadata=model_args)


def evaluate(manager, model, out, **options):
    """The task's figures, and its file of samples."""
    tracker, [task] = EvaluationTracker(output_path=str(out)), manager.all_subtasks
    results = lm_eval.simple_evaluate(
        "local-chat-completions",
        {"model": "scripted", "base_url": f"{model.url}/chat/completions"},
        [task],
        task_manager=manager,
        evaluation_tracker=tracker,
        apply_chat_template=True,
        **options,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results, samples)
    tracker.save_results_samples(task, samples[task])
    return results["results"][task], *out.glob("*/samples_*.jsonl")


def assert_all_agree(printed, samples, folder, model):
    scored = json.loads(succeed("score", folder, samples, "--json"))
    assert 0 < printed["acc,none"] < 1
    assert printed["acc,none"] == pytest.approx(scored["accuracy"])
    assert printed["acc,none"] == pytest.approx(model.accuracy(model.rows))
    cells = {
        name.removesuffix(",none"): value
        for name, value in printed.items()
        if "/" in name and "_stderr" not in name
    }
    assert cells == cells_of(scored) == model.accuracy_by_cell()
    return scored


@pytest.mark.parametrize("dataset", dataset_names())
def test_every_dataset_is_a_task(dataset, tmp_path):
    folder = two_rows_a_cell(tmp_path, dataset, seed=7)
    manager = manager_of(dataset, "--seed 7 --rows 2", seed=1234)  # The model's seed is not ours.
    with ScriptedModel(rows_of(folder)) as model:
        assert_all_agree(*evaluate(manager, model, tmp_path / "results"), folder, model)
    for request in model.requests:
        assert (request["temperature"], request["stop"]) == (0, ["<|endoftext|>"])
        assert request["max_tokens"] >= 4096


@pytest.mark.parametrize("budget", ["max_gen_toks", "max_new_tokens", "max_tokens"])
def test_the_style_and_the_users_settings_reach_the_model_and_the_log(budget, tiny, tmp_path):
    manager = manager_of("--source", tiny, "--style 2-Shot+no-code")
    with ScriptedModel(rows_of(tiny, "test")) as model:
        run = evaluate(manager, model, tmp_path / "r", gen_kwargs={"temperature": 0.7, budget: 99})
    exported = map(json.loads, succeed("export", tiny, "--shots 2 --no-code").splitlines())
    sent = [[(turn["role"], turn["content"]) for turn in r["messages"]] for r in model.requests]
    assert sorted(sent) == sorted([tuple(t.values()) for t in e["messages"]] for e in exported)
    assert {(r["temperature"], r["max_tokens"]) for r in model.requests} == {(0.7, 99)}
    scored = assert_all_agree(*run, tiny, model)
    assert scored["style"] == "2-shot+no-code"
    assert scored["settings"] == {"temperature": 0.7, "max_tokens": 99}


def test_a_new_seed_gives_new_rows_with_every_cache_warm(tmp_path):
    caches = {"cache_requests": True, "use_cache": str(tmp_path / "responses")}
    for seed in (1, 2):
        folder = build(tmp_path / "out", TINY, f"--seed {seed}")
        with ScriptedModel(rows_of(folder, "test")) as model:
            run = evaluate(manager_of("--source", folder), model, tmp_path / str(seed), **caches)
        assert_all_agree(*run, folder, model)


def test_examples_from_the_test_rows_are_refused(tmp_path):
    with ScriptedModel([]) as model, pytest.raises(InputError, match="--style 2-shot"):
        evaluate(manager_of(TINY_ROWS), model, tmp_path, num_fewshot=2)


def requests_of(manager, **options):
    task = manager.load("llmlimits_algd")["tasks"]["llmlimits_algd"]
    task.build_all_requests(**options)
    return [request.args[0] for request in task.instances]


def test_without_a_chat_template_the_prompt_is_the_exported_one(tiny):
    exported = map(json.loads, succeed("export", tiny, "--shots 1 --no-code").splitlines())
    manager = manager_of(TINY_ROWS, "--style 1-shot+no-code")
    sent = requests_of(manager, system_instruction="Be brief.")
    assert sorted(sent) == sorted(f"Be brief.\n\n{line['prompt']}" for line in exported)


def test_a_completions_api_is_not_sent_prompts_that_were_cut():
    url = "http://127.0.0.1/v1/completions"
    with pytest.raises(InputError, match=r"Add max_length=\d+") as refusal:
        requests_of(manager_of(TINY_ROWS, base_url=url))
    enough = int(re.search(r"max_length=(\d+)", str(refusal.value))[1])
    assert len(requests_of(manager_of(TINY_ROWS, base_url=url, max_length=enough))) == 10


def test_the_command_as_users_type_it(tmp_path):
    folder = build(tmp_path, "words --seed 7 --test 3")
    with ScriptedModel(rows_of(folder, "test")) as model:
        command = (
            'lm-eval --include_path "$(llmlimits lm-eval --seed 7 --rows 3)" '
            "--tasks llmlimits_words --apply_chat_template --log_samples --output_path results "
            f"--model local-chat-completions --model_args base_url={model.url}/chat/completions"
        )
        environment = os.environ | {"PYTHONPATH": str(TESTS / "outside")}
        table = manual.run(["sh", "-ec", command], tmp_path, environment)
    [results], [samples] = (list(tmp_path.glob(f"results/*/{k}_*")) for k in ("results", "samples"))
    printed = json.loads(results.read_text())["results"]["llmlimits_words"]
    scored = assert_all_agree(printed, samples, folder, model)
    shown = re.search(r"\|acc +\|. +\| *([\d.]+)\|", table)[1]
    assert float(shown) == pytest.approx(scored["accuracy"], abs=5e-5)
