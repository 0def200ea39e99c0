"""What the harness routes do without a harness: choosing rows, task files, and the reward."""

from collections import Counter
from pathlib import Path

import pytest

import llmlimits
from llmlimits import InputError
from llmlimits.harnesses.questions import Choice, questions_for
from llmlimits.harnesses.trl import as_chat, reward
from llmlimits.registry import dataset_names
from llmlimits.releases import release_of
from scripted_model import label, reply_to
from support import build, manifest_of, refuse, succeed


@pytest.fixture(autouse=True)
def _cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_a_limit_takes_rows_evenly_and_keeps_twins_together():
    questions = questions_for(Choice("words", rows=4))
    first = [row for row, _ in questions.asked[: 2 * len(questions.cells)]]
    assert set(Counter(row["cell"] for row in first).values()) == {2}
    assert [row["pair"] for row in first[::2]] == [row["pair"] for row in first[1::2]]


def test_the_token_budget_grows_with_the_answer():
    questions = questions_for(Choice("algd", rows=1, axes={"operation": ["mul"], "digits": [3000]}))
    assert questions.max_tokens >= 4 * len(questions.asked[0].row["answer"]) > 20_000


def test_a_published_repo_asks_what_its_folder_asks(hub, tiny):
    succeed("publish", tiny)
    local, published = (
        questions_for(Choice("algd", source, style="2-shot"))
        for source in (str(tiny), str(release_of(manifest_of(tiny))))
    )
    assert len(local.asked) == 10
    assert published == local


def test_the_include_path_has_every_dataset_and_is_not_shared_between_options():
    first, again, other = (Path(succeed(f"lm-eval --seed {n}").strip()) for n in (1, 1, 2))
    assert first == again != other
    assert {path.name for path in first.iterdir()} == {
        f"llmlimits_{name}.yaml" for name in dataset_names()
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("algebra", "unknown dataset"),
        ("algd --config nope", "unknown config"),
        ("algd --set digit=3", "unknown axis"),
        ("--config classic", "Name it"),
        ("--style k-shot", "1-shot to 99-shot"),
        ("--rows 0", "1 or more"),
        ("--seed -1", "the seed must be"),
        ("--source out/algd --seed 3", "not both"),
        ("--source out/algd --config carry", "unknown config"),
        ("chess --source out/algd", "holds algd, not chess"),
        ("--source out", "not a dataset folder"),
    ],
)
def test_a_mistake_is_refused_before_lm_eval_starts(options, message, tiny, monkeypatch):
    monkeypatch.chdir(tiny.parents[1])
    assert message in refuse("lm-eval", options)


def test_a_cache_that_cannot_be_written_is_one_message(tmp_path):
    (tmp_path / "cache").touch()
    assert "Set XDG_CACHE_HOME" in refuse("lm-eval")


def test_a_source_without_test_rows_is_refused(tmp_path):
    folder = build(tmp_path, "words --test 0 --train 2")
    with pytest.raises(InputError, match="no test rows"):
        questions_for(Choice("words", str(folder)))


def columns_of(rows):
    """As TRL passes them."""
    return {name: [row[name] for row in rows] for name in rows[0] if name != "prompt"}


@pytest.mark.parametrize("as_messages", [False, True])
@pytest.mark.parametrize("dataset", dataset_names())
def test_the_reward_is_the_scorers_verdict_and_is_logged_by_cell(dataset, as_messages):
    rows, logged = llmlimits.generate(dataset, rows=2).to_pylist(), []
    texts, _, marks = zip(*(reply_to(row, turn) for turn, row in enumerate(rows)), strict=True)
    completions = [[{"role": "assistant", "content": t}] if as_messages else t or "" for t in texts]
    rewards = reward(
        completions,
        prompts=[row["prompt"] for row in rows],
        trainer_state=object(),
        log_metric=lambda *entry: logged.append(entry),
        **columns_of(rows),
    )
    assert rewards == list(map(float, marks))
    names = [f"llmlimits/{dataset}/{label(row['config'], row['cell'])}" for row in rows]
    assert logged == list(zip(names, marks, strict=True))


def test_a_streamed_mixture_rewards_each_rows_own_solution_and_no_other_reply():
    rows = list(llmlimits.stream(dict.fromkeys(dataset_names(), 1)).take(40))
    assert {row["dataset"] for row in rows} == set(dataset_names())
    assert reward(list(map(llmlimits.solution, rows)), **columns_of(rows)) == [1] * 40
    assert reward(["#### 77777"] * 40, **columns_of(rows)) == [0] * 40


SUM = {"dataset": "algd", "question": "What is 12 + 30?", "answer": "42"}


def test_only_the_models_last_words_are_rewarded():
    completions = [
        [{"role": "assistant", "content": "", "reasoning_content": "#### 42"}],
        [{"role": "assistant", "content": "I will ask."}, {"role": "tool", "content": "#### 42"}],
        [{"role": "assistant", "content": "#### 4"}, {"role": "assistant", "content": "#### 42"}],
        [{"role": "assistant", "content": [{"type": "text", "text": "#### 42"}]}],
    ]
    assert reward(completions, **columns_of([SUM] * 4)) == [0, 0, 1, 1]


def test_working_that_was_cut_off_at_the_right_number_earns_nothing():
    given = columns_of([SUM] * 2) | {"completion_ids": [[0] * 7, [0] * 8]}
    assert reward(["So far I have 42"] * 2, max_completion_length=8, **given) == [1, 0]


def test_rows_of_other_data_in_a_mixture_are_left_to_other_rewards():
    assert reward(["#### 42"] * 2, **columns_of([SUM, dict.fromkeys(SUM)])) == [1, None]


@pytest.mark.parametrize("lost", ["dataset", "answer"])
def test_a_lost_column_is_an_error_and_not_a_reward_of_zero(lost):
    with pytest.raises(InputError, match=lost):
        reward(["#### 42"], **{name: [value] for name, value in SUM.items() if name != lost})


def test_prompts_become_messages_in_any_style_that_leaks_nothing():
    row = llmlimits.generate("algd", rows=1).to_pylist()[0]
    assert as_chat(row) == {"prompt": [{"role": "user", "content": row["prompt"]}]}
    system, user = as_chat(row, "cot+no-code")["prompt"]
    assert (system["role"], "step by step" in user["content"]) == ("system", True)
    with pytest.raises(InputError, match="give its answers away"):
        as_chat(row, "3-shot")
