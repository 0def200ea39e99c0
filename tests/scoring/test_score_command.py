import json
import re
import shutil
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import pyarrow
import pytest

from llmlimits.registry import dataset_names, load_generator
from llmlimits.scoring import matching, records
from llmlimits.scoring.summary import wilson_interval
from support import (
    TESTS,
    TINY,
    build,
    labelled_cases,
    python,
    read_lines,
    refuse,
    rows_of,
    succeed,
    write_lines,
)


def right(row):
    return {"id": row["id"], "response": f"#### {row['answer']}"}


def summary_of(folder, *files):
    return json.loads(succeed("score", folder, *files, "--json"))


@pytest.fixture
def mixed(tiny, tmp_path):
    """Predictions for seven of the ten test rows, with every outcome."""
    rows = rows_of(tiny, "test")
    return write_lines(
        tmp_path / "mixed.jsonl",
        [
            right(rows[9]) | {"model": "m", "error": None, "finish_reason": "stop"},
            right(rows[0]),
            right(rows[1]),
            {"id": rows[2]["id"], "response": "#### 1"},
            {"id": rows[3]["id"], "response": None},
            {
                "id": rows[4]["id"],
                "response": "First we",
                "finish_reason": "FinishReason.MAX_TOKENS",
            },
            {"id": rows[5]["id"], "error": {"code": 429}},
        ],
    )


def test_all_six_outcomes_count_in_the_denominator(tiny, mixed):
    summary = summary_of(tiny, mixed)
    assert summary["outcomes"] == {
        "correct": 3,
        "wrong": 1,
        "no_answer": 1,
        "truncated": 1,
        "error": 1,
        "missing": 3,
    }
    assert (summary["accuracy"], summary["rows"], summary["model"]) == (0.3, 10, "m")
    cells = [(c["cell"], c["accuracy"], c["outcomes"]["missing"]) for c in summary["cells"]]
    assert cells == [("operation=mul,digits=3", 0.4, 0), ("operation=mul,digits=7", 0.2, 3)]


def test_the_table(tiny, mixed):
    lines = [" ".join(line.split()) for line in succeed("score", tiny, mixed).splitlines()]
    assert "operation=mul,digits=3 5 40.0% 11.8-76.9 2 1 1 1 0 0" in lines
    assert "Accuracy 30.0% (95% interval 10.8-60.3) on 10 rows" in lines


@pytest.mark.parametrize(
    ("correct", "rows", "interval"),
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion".
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_intervals(correct, rows, interval):
    assert wilson_interval(correct, rows) == pytest.approx(interval, abs=5e-5)


def test_one_row_in_thousands_is_not_rounded_away(release, tmp_path):
    answers = list(map(right, rows_of(release("algd"), "test", "classic")))
    for given, shown in [(answers[:1], "<0.1%"), (answers[1:], ">99.9%"), (answers, "100.0%")]:
        table = succeed("score", release("algd"), write_lines(tmp_path / "answers", given))
        assert f"Accuracy {shown} " in table


def test_only_touched_splits_are_covered(tiny, tmp_path):
    files = [
        write_lines(tmp_path / split, [right(rows_of(tiny, split)[0])])
        for split in ("train", "validation")
    ]
    splits = summary_of(tiny, *files)["splits"]
    assert [(part["split"], part["rows"]) for part in splits] == [("validation", 4), ("train", 16)]


def test_details_follow_the_predictions_in_any_chunks(tiny, mixed, tmp_path, monkeypatch):
    whole = summary_of(tiny, mixed, "--details", tmp_path / "details")
    monkeypatch.setattr(matching, "_CHUNK_CHARACTERS", 1000)
    assert summary_of(tiny, mixed, "--details", tmp_path / "details") == whole
    details = read_lines(tmp_path / "details")
    assert [line["id"] for line in details] == [line["id"] for line in read_lines(mixed)]
    assert [line["outcome"] for line in details[3:]] == ["wrong", "no_answer", "truncated", "error"]
    assert (details[3]["extracted"], details[3]["rule"]) == ("1", "requested_format")


def test_details_never_overwrite_another_file(tiny, mixed):
    for victim in (mixed, tiny / "manifest.json"):
        before = victim.read_bytes()
        assert "would overwrite" in refuse("score", tiny, mixed, "--details", victim)
        assert victim.read_bytes() == before


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n  \n" + text.replace("\n", "\n\n"),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace('"id"', '"ID"').replace('"response"', '" Response"'),
        lambda text: text.replace('"algd-', '" ALGD-'),
        lambda text: text.replace("null", "NaN"),
        lambda text: text.replace("MAX_", "ＭＡＸ_").replace("#### ", "####\xa0"),
        lambda text: text.replace('"error": null', '"error": 0.0'),
        lambda text: text.replace('"error": null', '"error": "None"'),
        lambda text: text.replace("First we", "First\u2028\x85\twe"),
    ],
    ids=[
        "bom",
        "crlf",
        "blank",
        "unended",
        "keys",
        "ids",
        "nan",
        "wide",
        "zero",
        "none",
        "line-breaks-in-text",
    ],
)
def test_a_file_as_people_save_it(tiny, mixed, tmp_path, resave):
    (tmp_path / "resaved").write_bytes(resave(mixed.read_text()).encode())
    assert summary_of(tiny, tmp_path / "resaved") == summary_of(tiny, mixed)


def test_a_bare_number_keeps_every_digit(tmp_path):
    folder = build(tmp_path, "algd --config classic --set operation=mul --set digits=3000 --test 1")
    [row] = rows_of(folder, "test")
    (tmp_path / "bare").write_text(f'{{"id": "{row["id"]}", "response": {row["answer"]}.0}}')
    assert summary_of(folder, tmp_path / "bare")["accuracy"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"id": "x", "respo', "not JSON"),
        (b"id,response", "not JSON"),
        (b'["x"]', "'x' is not an object"),
        (b'{"response": "1"}', 'no "id"'),
        (b'{"id": "x", "output": "1"}', "no \"response\" among the keys ['id', 'output']"),
        (b'{"id": "x", "output": "1", "error": null}', 'no "response"'),
        (b'{"id": null, "response": "1"}', '"id" must be text'),
        (b'{"id": "x", "response": ["1"]}', '"response" must be text'),
        (b'{"id": "x", "response": "1", "Response": "2"}', "differ only in case"),
        (b'{"id": "x", "response": "1", "model": "other"}', "one model at a time"),
        (b'{"id": "x", "response": "1", "style": "cot"}', "with one style"),
        (b'{"id": "x", "response": "1"}', "the id 'x' is not in"),
        (b"[" * 200_000, "nested too deeply"),
        (b'"' + b"1" * 3_000_000, "longer than the limit"),
    ],
    ids=lambda value: str(value[:40]),
)
def test_a_broken_line_is_named_by_its_number(tiny, mixed, tmp_path, monkeypatch, line, message):
    monkeypatch.setattr(records, "LONGEST_RECORD", 300_000)
    mixed.write_bytes(mixed.read_bytes() + b"\n" + line + b"\n")
    error = refuse("score", tiny, mixed, "--details", tmp_path / "details")
    assert f"{mixed}, line 9: " in error
    assert message in error
    assert not (tmp_path / "details").exists()


def test_a_file_named_twice_is_refused(tiny, mixed):
    assert "named twice" in refuse("score", tiny, mixed, mixed)


def test_several_samples_give_a_mean_and_a_majority(tiny, tmp_path):
    first, tied, outvoted, retried, failed, *_ = rows_of(tiny, "test")

    def said(row, *responses):
        return [{"id": row["id"], "response": text.format(row["answer"])} for text in responses]

    samples = write_lines(
        tmp_path / "samples",
        said(first, "#### {}", "It is {}.0", "#### 1", "Pass.")
        + said(tied, "#### {}", "#### 1")
        + said(outvoted, "#### 1", "#### 1", "#### {}", "#### 2")
        + [{"id": row["id"], "error": "429"} for row in (retried, failed, failed)]
        + said(retried, "#### {}"),
    )
    summary = summary_of(tiny, samples)
    assert summary["accuracy"] == pytest.approx((0.5 + 0.5 + 0.25 + 1) / 10)
    assert summary["majority_accuracy"] == pytest.approx((1 + 0.5 + 0 + 1) / 10)
    assert (summary["rows"], summary["samples"], summary["followed_format"]) == (10, 12, 9)
    assert list(summary["outcomes"].values()) == [5, 5, 1, 0, 1, 5]
    assert "9 of 12 responses ended as requested\nMajority vote 25.0%" in succeed(
        "score", tiny, samples
    )


def test_ids_from_another_seed_are_refused(mixed, tmp_path):
    error = refuse("score", build(tmp_path, TINY, "--seed 1"), mixed)
    assert "(algd 1.0.0, seed 1), nor are 6 more" in error


def test_ids_from_another_version_are_refused(mixed, tmp_path, monkeypatch):
    monkeypatch.setattr(load_generator("algd"), "version", "2.0.0")
    assert "(algd 2.0.0, seed" in refuse("score", build(tmp_path, TINY), mixed)


def test_other_mistakes_are_named(tiny, mixed, tmp_path):
    assert "no predictions" in refuse("score", tiny, write_lines(tmp_path / "empty", []))
    assert "cannot read" in refuse("score", tiny, tmp_path / "absent")
    assert f"Name one of: {tiny}" in refuse("score", tiny.parent, mixed)
    next(tiny.glob("classic/test-*")).write_bytes(b"damaged")
    assert "Build or download it again" in refuse("score", tiny, mixed)
    (tiny / "manifest.json").write_text('{"llmlimits_format": 99}')
    assert "Upgrade llmlimits" in refuse("score", tiny, mixed)


def test_a_stored_folder_of_format_1_still_opens(tmp_path):
    folder = TESTS / "stored/format_1"
    answers = write_lines(tmp_path / "answers", map(right, rows_of(folder)))
    assert summary_of(folder, answers)["outcomes"]["correct"] == 10


class TestBundledScript:
    @pytest.fixture
    def run_alone(self, tmp_path):
        """Runs a script with the standard library, and what its header asks for but the Hub."""

        def run(script, *arguments):
            header = re.search(r"# dependencies = (.+)", Path(script).read_text())[1]
            library = Path(mkdtemp(dir=tmp_path))
            for package in re.findall(r'"(\w+)>', header):
                for path in Path(pyarrow.__file__).parent.parent.glob(f"{package}*"):
                    (library / path.name).symlink_to(path)
            alone = partial(python, "-S", cwd=tmp_path, PYTHONPATH=str(library))
            assert "No module named" in alone("-c", "import llmlimits").stderr
            return alone(script, *arguments)

        return run

    @pytest.mark.parametrize("dataset", dataset_names())
    def test_it_prints_what_the_command_prints(self, dataset, release, run_alone, tmp_path):
        folder = release(dataset)
        styles = [case["response"] for case in labelled_cases("numbers", "automata", "chess")]
        answers = write_lines(
            tmp_path / "answers",
            [
                right(row) | ({"response": styles[n % len(styles)]} if n % 5 == 0 else {})
                for n, row in enumerate(rows_of(folder, "test")[::3])
            ],
        )
        for form in ([], ["--json"]):
            script = run_alone(folder / "score.py", answers, *form, "--details", "from_script")
            command = succeed("score", folder, answers, *form, "--details", tmp_path / "own")
            assert (script.stdout, script.stderr) == (command, "")
            assert (tmp_path / "from_script").read_bytes() == (tmp_path / "own").read_bytes()

    def test_it_works_through_links_as_in_the_hubs_cache(self, tiny, mixed, run_alone, tmp_path):
        (tiny / "score.py").rename(tmp_path / "blob")
        (tiny / "score.py").symlink_to(tmp_path / "blob")
        assert json.loads(run_alone(tiny / "score.py", mixed, "--json").stdout)["accuracy"] == 0.3

    def test_alone_and_without_the_hubs_client_it_says_so(self, tiny, mixed, run_alone, tmp_path):
        done = run_alone(shutil.copy(tiny / "score.py", tmp_path), mixed)
        assert done.returncode == 1
        assert done.stderr.startswith("Error: score.py is not in its dataset folder")
        assert 'pip install "huggingface-hub' in done.stderr

    def test_it_declares_its_dependencies(self, tiny):
        assert (tiny / "score.py").read_text().startswith("# /// script\n")
