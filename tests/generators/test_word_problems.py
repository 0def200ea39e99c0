"""The conditions of `word_problems`, its programs, and how it gets GSM8K's text."""

import hashlib
import json
import re
from collections import Counter
from math import prod

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import llmlimits
from llmlimits.generators.word_problems import sampling, stories, template
from llmlimits.generators.word_problems.program import Program
from oracles import word_problems as oracle
from support import (
    ROOT,
    build,
    group_by,
    manifest_of,
    read_lines,
    refuse,
    rows_of,
    succeed,
    write_lines,
)

GSM8K_DIGEST = "045a1e040e6f16082aac5ae31497a242164f75911eaa630ddc77ce268b30c993"
FEW_OF_GSM8K = "word_problems --config gsm8k --test 4 --validation 0 --train 0 --workers 1"
MADE_UP = "Zoë’s 40 hens lay 3 eggs each, and 17 eggs break.  How many are whole?"


@pytest.fixture(scope="module")
def rows(release):
    return rows_of(release("word_problems"))


def numbers_of(row):
    return re.findall(r"\d+", row["expression"])


def test_there_are_twelve_stories_of_each_length_and_none_is_a_plain_sum_or_product(rows):
    originals = [row for row in rows if row["condition"] == "original"]
    assert Counter(row["steps"] for row in originals) == {2: 12, 4: 12, 8: 12}
    assert len({re.sub(r"\d+", "n", row["expression"]) for row in originals}) >= 33
    for row in originals:
        numbers = list(map(int, re.findall(r"\d+", row["question"])))
        assert int(row["answer"]) not in (sum(numbers), prod(numbers), *numbers)


def test_every_cell_has_the_same_templates_about_equally_often(release):
    cells = group_by(rows_of(release("word_problems"), "test"), "cell").values()
    for of_cell in cells:
        counts = Counter(row["template"] for row in of_cell)
        assert len(counts) == 36
        assert max(counts.values()) - min(counts.values()) <= 2


def test_only_quantities_grow_and_each_as_its_condition_says(rows):
    entries = template.entries_of("templates")
    for row in (row for row in rows if row["condition"] != "original"):
        entry = entries[row["template"]]
        drawn = dict(zip(re.findall(r"\w+", entry["program"]), numbers_of(row), strict=True))
        for name, ordinary in (entry["quantities"] | entry.get("rates", {})).items():
            number, usual = drawn[name], str(ordinary)
            if row["condition"] == "redrawn" or name not in entry["quantities"]:
                assert len(number) == len(usual), row
                assert len(number.rstrip("0")) == len(usual.rstrip("0")), row
            else:
                zeros = row["size"] - 2 if row["condition"] == "scaled" else 0
                assert re.fullmatch(rf"[1-9]+0{{{zeros}}}", number), row
        lengths = {len(drawn[name]) for name in entry["quantities"]}
        assert not row["size"] or {row["size"]} <= lengths <= {row["size"], row["size"] - 1}


def test_a_redraws_answer_cannot_be_recalled_or_copied(rows):
    known = {row["template"]: row["answer"] for row in rows if row["condition"] == "original"}
    for row in (row for row in rows if row["condition"] != "original"):
        assert row["answer"] not in (known[row["template"]], *numbers_of(row))


def test_set_changes_digits_only_where_they_vary(tmp_path):
    folder = build(tmp_path, "word_problems --set digits=100 --test 36 --validation 0 --train 0")
    rows = rows_of(folder)
    assert Counter(row["size"] for row in rows) == {0: 72, 100: 108}
    assert all(map(oracle.is_right, rows))
    assert "from 2 to 100" in refuse("build word_problems --set digits=1 --out", tmp_path)


@pytest.mark.parametrize(
    ("numbers", "answer"),
    [([9, 3], 3), ([8, 3], None), ([3, 3], None), ([3, 9], None), ([40, 2], None)],
)
def test_a_program_refuses_fractions_nothing_debts_and_broken_inequalities(numbers, answer):
    assert Program("(a - b) / 2", "ab", ["a < 10 * b"]).answer(numbers) == answer


@pytest.mark.parametrize("text", ["__import__('os')", "a ** 9", "a + 0.5", "a + z", "-a"])
def test_a_program_is_only_arithmetic_on_its_slots(text):
    with pytest.raises(ValueError, match="is not a slot"):
        Program(text, "a")


def test_a_solution_works_a_repeated_part_once():
    row = {"dataset": "word_problems", "answer": "45", "expression": "5 + 5 * 4 + 5 * 4"}
    assert llmlimits.solution(row) == "5 * 4 = 20\n5 + 20 = 25\n25 + 20 = 45\n#### 45"
    with pytest.raises(llmlimits.InputError, match="expression"):
        llmlimits.solution(row | {"expression": "open('x')"})


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    """One made-up problem takes the place of GSM8K's. Gives the path of the user's copy."""
    entry = {
        "index": 6,
        "sha256": hashlib.sha256(MADE_UP.encode()).hexdigest(),
        "program": "a * b - c",
        "quantities": {"a": 40, "c": 17},
        "rates": {"b": 3},
        "spans": {"a": [6, 8], "b": [18, 19], "c": [35, 37]},
    }
    real = template.entries_of
    for module in (template, stories):
        monkeypatch.setattr(
            module, "entries_of", lambda name: {"gsm8k_6": entry} if name == "gsm8k" else real(name)
        )
    monkeypatch.setenv("LLMLIMITS_GSM8K", str(tmp_path / "test.jsonl"))
    caches = template.templates_of, stories._gsm8k_stories, sampling._original_problems
    for cache in caches:
        cache.cache_clear()
    yield tmp_path / "test.jsonl"
    for cache in (*caches, sampling.commonest_share):
        cache.cache_clear()


def test_run_builds_gsm8k_beside_the_usual_folder(reference, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LLMLIMITS_GSM8K", str(reference / "gsm8k/test.jsonl"))
    printed = succeed("run word_problems --config gsm8k --model a/b --dry-run")
    assert printed.startswith("1,400 requests")
    assert [*tmp_path.glob("out/**/manifest.json")] == [
        tmp_path / "out/gsm8k/word_problems/manifest.json"
    ]


def test_gsm8k_is_built_only_on_request_and_keeps_its_credit(stand_in, release, tmp_path):
    assert list(manifest_of(release("word_problems"))["grid"]) == ["templates"]
    assert "custom build" not in (release("word_problems") / "README.md").read_text()
    assert "gsm8k (only with --config, 14 cells)" in succeed("list")
    write_lines(stand_in, [{"question": "Another?"}, {"question": MADE_UP, "answer": "#### 103"}])
    folder = build(tmp_path, FEW_OF_GSM8K)
    original, *others = rows_of(folder)
    assert (original["question"], original["answer"]) == (MADE_UP, "103")
    for row in others:
        hens, eggs, broken = map(int, re.findall(r"\d+", row["question"]))
        assert int(row["answer"]) == hens * eggs - broken
    card = (folder / "README.md").read_text()
    assert all(part in card for part in ("custom build", "--config gsm8k", "(c) 2021 OpenAI"))
    assert "verified" in succeed("verify", folder, "--workers 1")


def test_without_a_copy_it_comes_from_the_hub(stand_in, hub, monkeypatch, tmp_path):
    monkeypatch.delenv("LLMLIMITS_GSM8K")
    message = refuse("build", FEW_OF_GSM8K, "--out", tmp_path)
    assert "could not read openai/gsm8k" in message
    assert "Set LLMLIMITS_GSM8K" in message
    pq.write_table(pa.table({"question": [MADE_UP]}), file := tmp_path / "test.parquet")
    hub.create("openai/gsm8k").commit({"main/test-00000-of-00001.parquet": file.read_bytes()})
    assert rows_of(build(tmp_path, FEW_OF_GSM8K))[0]["question"] == MADE_UP


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (json.dumps({"question": MADE_UP.replace("’", "'")}), "one is question 7 of the test set"),
        (json.dumps({"problem": MADE_UP}), "lacks 1 of the 1 questions"),
        ('{"question": "cut', "line 1: not JSON"),
        ("<!doctype html>", "neither JSON nor a table"),
    ],
)
def test_a_bad_copy_is_refused_before_any_work(stand_in, content, cause, tmp_path):
    if content:
        stand_in.write_text(content)
    message = refuse("build algd", FEW_OF_GSM8K, "--config classic --out", tmp_path / "out")
    assert cause in message
    assert "Set LLMLIMITS_GSM8K" in message
    assert "--id-column" not in message
    assert not (tmp_path / "out").exists()


def test_gsm8ks_programs_give_the_published_answers(reference, monkeypatch, tmp_path):
    monkeypatch.setenv("LLMLIMITS_GSM8K", str(reference / "gsm8k/test.jsonl"))
    published = read_lines(reference / "gsm8k/test.jsonl")
    folder = build(tmp_path, "word_problems --config gsm8k")
    assert manifest_of(folder)["digest"] == GSM8K_DIGEST, "new rows need a new version"
    assert json.loads(succeed("audit", folder, "--json"))["passed"]
    for of_cell in group_by(rows_of(folder, "test"), "cell").values():
        assert len({row["template"] for row in of_cell}) == 100
    for row in rows_of(folder):
        assert oracle.value(row["expression"]) == int(row["answer"])
        source = published[int(row["template"].removeprefix("gsm8k_"))]
        if row["condition"] == "original":
            assert row["question"] == source["question"]
            assert row["answer"] == source["answer"].split("#### ")[1].replace(",", "")
        if row["condition"] != "bare":
            assert re.split(r"\d+", row["question"]) == re.split(r"\d+", source["question"])
            assert set(re.findall(r"\d+", row["question"])) <= set(numbers_of(row))
            assert not llmlimits.score(row, row["prompt"]).correct


def test_the_project_holds_no_gsm8k_sentence(reference):
    def runs_of_words(text):
        words = re.findall(r"[a-z]+", text.lower())
        return set(zip(*(words[start:] for start in range(9)), strict=False))

    folders = ("generators", "dataset_cards", "schemas", "docs", "src", "tests")
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    texts = (p for p in paths if p.suffix in (".py", ".md", ".json", ".jsonl", ".toml"))
    theirs = runs_of_words(
        " ".join(problem["question"] for problem in read_lines(reference / "gsm8k/test.jsonl"))
    )
    assert not theirs & runs_of_words(" ".join(path.read_text("utf-8") for path in texts))
