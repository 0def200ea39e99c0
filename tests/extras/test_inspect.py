"""Inspect really runs the tasks, and prints what `llmlimits score` finds in its log."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log

import manual
from llmlimits import InputError
from llmlimits.registry import dataset_names
from scripted_model import ScriptedModel, cells_of, two_rows_a_cell
from support import ROOT, TESTS, TINY, build, python, rows_of, succeed

INSPECT = Path(sys.executable).with_name("inspect")
MODEL = "openai-api/scripted/model"
TINY_ROWS = {"config": "classic", "operation": "mul", "digits": [3, 7], "rows": 5}


@pytest.fixture(autouse=True)
def _apart_from_the_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("SCRIPTED_API_KEY", "none")


def evaluate(dataset, model, task_args, **options):
    [log] = inspect_ai.eval(
        f"llmlimits/{dataset}",
        MODEL,
        model_base_url=model.url,
        task_args=task_args,
        display="none",
        **options,
    )
    return log


def figures_of(log):
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


def assert_all_agree(log, folder, model):
    printed = figures_of(log)
    scored = json.loads(succeed("score", folder, log.location, "--json"))
    assert 0 < printed["accuracy"] < 1
    assert printed["accuracy"] == pytest.approx(scored["accuracy"])
    assert printed["accuracy"] == pytest.approx(model.accuracy(model.rows))
    assert [printed["low_95"], printed["high_95"]] == pytest.approx(scored["interval"])
    assert {name: printed.get(name, 0) for name in scored["outcomes"]} == scored["outcomes"]
    cells = {name: value for name, value in printed.items() if "/" in name}
    assert cells == cells_of(scored) == model.accuracy_by_cell()
    return scored


@pytest.mark.parametrize("dataset", dataset_names())
def test_every_dataset_is_a_task(dataset, tmp_path):
    folder = two_rows_a_cell(tmp_path, dataset, seed=7)
    with ScriptedModel(rows_of(folder)) as model:
        log = evaluate(dataset, model, {"seed": 7, "rows": 2})
    scored = assert_all_agree(log, folder, model)
    assert scored["outcomes"]["truncated"] > 0
    assert (scored["style"], scored["settings"]["temperature"]) == ("plain", 0)
    for request in model.requests:
        assert (request["temperature"], request.get("stop")) == (0, None)
        assert request["max_tokens"] >= 4096


def test_the_style_and_the_users_settings_reach_the_model_and_the_log(tiny):
    with ScriptedModel(rows_of(tiny, "test")) as model:
        arguments = TINY_ROWS | {"style": "2-shot+no-code"}
        log = evaluate("algd", model, arguments, temperature=0.7, max_tokens=99)
    exported = map(json.loads, succeed("export", tiny, "--shots 2 --no-code").splitlines())
    sent = [request["messages"] for request in model.requests]
    assert sorted(sent, key=str) == sorted((line["messages"] for line in exported), key=str)
    assert {(r["temperature"], r["max_tokens"]) for r in model.requests} == {(0.7, 99)}
    scored = assert_all_agree(log, tiny, model)
    assert scored["style"] == "2-shot+no-code"
    assert scored["settings"] == {"temperature": 0.7, "max_tokens": 99}


@pytest.mark.parametrize(("epochs", "errors"), [(1, 3), (2, 0)])
def test_failed_requests_and_epochs_count_as_score_counts_them(tiny, epochs, errors):
    rows = rows_of(tiny, "test")
    with ScriptedModel(rows, failing=rows[5:8]) as model:
        log = evaluate("algd", model, {"source": str(tiny)}, epochs=epochs, fail_on_error=False)
    assert assert_all_agree(log, tiny, model)["outcomes"]["error"] == errors


def test_a_failed_run_is_finished_by_a_retry_and_scored_again_alike(tiny):
    rows = rows_of(tiny, "test")
    with ScriptedModel(rows, failing=rows[5:8]) as model:
        failed = evaluate("algd", model, TINY_ROWS)
        assert failed.status == "error"
        [log] = inspect_ai.eval_retry(failed.location, display="none")
    assert len(model.requests) == len(rows) + 3
    assert assert_all_agree(log, tiny, model)["outcomes"]["error"] == 0
    both = succeed("score", tiny, failed.location, log.location)
    assert both == succeed("score", tiny, log.location)
    options = "--scorer llmlimits/reference_scorer --action overwrite --overwrite"
    done = python(INSPECT, "score", log.location, *options.split())
    assert done.returncode == 0, done.stdout + done.stderr
    assert figures_of(read_eval_log(log.location)) == figures_of(log)


def test_several_configs_make_one_task():
    arguments = {"config": ["carry", "Nines"], "rows": 1}
    task = inspect_ai.util.registry_create("task", "llmlimits/algd", **arguments)
    assert {sample.metadata["config"] for sample in task.dataset} == {"carry", "nines"}


def test_yes_and_no_are_axis_values_though_yaml_reads_them_as_booleans():
    arguments = {"config": "carry", "twin": False, "digits": 8, "rows": 1}
    task = inspect_ai.util.registry_create("task", "llmlimits/algd", **arguments)
    assert {sample.metadata["cell"].rpartition(",")[2] for sample in task.dataset} == {"twin=no"}


@pytest.mark.parametrize(
    ("do_sample", "temperature", "message"),
    [(True, None, "do_sample=false"), (True, 0, "do_sample=false"), (False, 0.7, "no effect")],
)
def test_a_sampling_switch_that_overrules_the_temperature_is_refused(
    do_sample, temperature, message, monkeypatch
):
    provider = "inspect_ai.model._providers.openai_compatible.OpenAICompatibleAPI"
    monkeypatch.setattr(f"{provider}.do_sample", do_sample, raising=False)
    with ScriptedModel([]) as model, pytest.raises(InputError, match=message):
        evaluate("algd", model, TINY_ROWS, temperature=temperature)


def install_wheel(folder):
    """Into a folder that Inspect takes for an installation, and that comes before ours."""
    ignored = shutil.ignore_patterns(".*", "build", "out", "tests", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, folder / "clone", ignore=ignored)
    library = folder / "site-packages"
    pip = "-m pip install -q --no-deps --no-index --no-build-isolation --target"
    assert python(*pip.split(), library, folder / "clone").returncode == 0
    where = python("-c", "import llmlimits; print(llmlimits.__file__)", PYTHONPATH=str(library))
    assert where.stdout.startswith(str(library))
    return library


@pytest.mark.parametrize("install", ["editable", "wheel"])
def test_the_command_as_users_type_it(install, tmp_path):
    library = install_wheel(tmp_path) if install == "wheel" else TESTS / "outside"
    # In the folder from which the task's name is also a path.
    folder = build(tmp_path / "llmlimits", TINY, "--seed 7")
    command = "inspect eval llmlimits/algd -T seed=7 -T rows=5 -T operation=mul -T digits=3,7"
    with ScriptedModel(rows_of(folder, "test")) as model:
        options = ["--model", MODEL, "--model-base-url", model.url, "--display", "plain"]
        environment = os.environ | {"PYTHONPATH": str(library)}
        printed = manual.run([*command.split(), *options], tmp_path, environment)
    log = read_eval_log(next(tmp_path.glob("logs/*.eval")))
    scored = assert_all_agree(log, folder, model)
    assert re.search(rf"^accuracy +{scored['accuracy']:.3f}", printed, re.MULTILINE)


def test_a_misspelt_argument_is_one_message():
    with ScriptedModel([]) as model:
        arguments = f"eval llmlimits/algd -T sed=7 --model {MODEL} --model-base-url {model.url}"
        done = python(INSPECT, *arguments.split())
    assert done.returncode != 0
    assert done.stderr.endswith("Error: unknown axis 'sed'. Choose from: operation, digits.\n")
    assert "Traceback" not in done.stdout + done.stderr
