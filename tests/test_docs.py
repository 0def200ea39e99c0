"""The manual's examples run as written."""

import json
import os
import re
import sys

import pytest

import manual
from llmlimits.registry import load_generator
from manual import OWN_DATASETS, PAGES
from support import ROOT, python, rows_of, write_lines

ADDING = ROOT / "docs/adding-a-dataset.md"


def run(command, folder, **settings):
    return manual.run(command, folder, os.environ | {"HF_HOME": str(folder / "cache")} | settings)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target in re.findall(r"\]\(([^):]+)\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p != ADDING and not manual.needs_extras(p)], ids=lambda p: p.name
)
def test_examples_run(page, release, tmp_path):
    manual.run_examples(page, release, tmp_path, os.environ | {"HF_HOME": str(tmp_path / "cache")})


def test_the_example_dataset_installs_builds_and_scores(tmp_path):
    text = ADDING.read_text(encoding="utf-8")
    for name, content in re.findall(
        r"^`(\S+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL | re.MULTILINE
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    [commands] = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    # Installed apart from the tests' own environment, and without the network.
    apart = "pip install --no-index --no-build-isolation --target library"
    printed = run(
        ["sh", "-ec", commands.replace("pip install", apart)],
        tmp_path,
        PYTHONPATH=str(tmp_path / "library"),
    )
    assert printed.endswith("0 above the floor with no label.\n")

    folder = tmp_path / "out/digit_sums"
    rows = rows_of(folder, "test")
    replies = [
        {"id": r["id"], "response": f"The sum is {sum(map(int, r['number']))}."} for r in rows
    ]
    done = python(folder / "score.py", write_lines(tmp_path / "replies", replies), "--json")
    assert json.loads(done.stdout)["outcomes"]["correct"] == len(rows) == 200


def test_the_gallery_is_current_and_its_rows_are_real(release, tmp_path):
    gallery = (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
    assert gallery == run([sys.executable, ROOT / "docs/make_gallery.py"], tmp_path), "make gallery"
    for name in OWN_DATASETS:
        shown = [row for row in rows_of(release(name), "test") if row["id"] in gallery]
        assert {row["config"] for row in shown} == {
            c.name for c in load_generator(name).released_configs
        }
        assert all(f"{row['question']}\nAnswer: {row['answer']}\n" in gallery for row in shown)
