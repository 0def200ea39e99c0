"""`list`, `show`, `build`, `build.py` and `llmlimits.generate`, as users call them."""

import numpy as np
import pyarrow as pa
import pytest

import llmlimits
from llmlimits.registry import dataset_names, load_generator
from support import ROOT, TINY, build, manifest_of, python, read_lines, refuse, rows_of, succeed


def test_list_names_every_config_and_axis():
    listing = succeed("list")
    for config in load_generator("algd").configs:
        assert f"  {config.name} (" in listing
        assert all(f"    {axis.name} " in listing for axis in config.axes)
    assert "words 1.0.0" in listing


def test_show_prints_real_rows():
    shown = succeed("show algd --config zeros --rows 3")
    rows = llmlimits.generate("algd", "zeros", rows=1).to_pylist()
    assert sum(f"{row['prompt']}\nAnswer: {row['answer']}\n" in shown for row in rows) == 3


def test_show_keeps_twins_together():
    shown = succeed("show algd --config carry --set digits=8")
    assert shown.count("twin=no") == shown.count("twin=yes") == 3


def test_build_with_no_names_builds_every_dataset_into_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    succeed("build --test 1 --validation 0 --train 0")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == dataset_names()
    assert manifest_of(tmp_path / "out/algd")["counts"]["classic"] == {"test": 35}


def test_set_replaces_an_axis_however_it_is_typed(tmp_path):
    typed = "ALGD --config Classic --set Operation=MUL --set digits=07,100, --set digits=7"
    succeed("build", typed, "--test 2 --out", tmp_path)
    cells = [row["cell"] for row in rows_of(tmp_path / "algd", "test")]
    assert cells == ["operation=mul,digits=7"] * 2 + ["operation=mul,digits=100"] * 2


def test_later_axes_follow_a_replaced_one(tmp_path):
    folder = build(tmp_path, "algd --config carry --set digits=12 --test 1 --train 0")
    assert {cell["size"] for cell in manifest_of(folder)["grid"]["carry"]} == {0, 1, 2, 4, 8}


def test_the_command_reports_short_and_small_cells(tmp_path):
    report = succeed("build algd --config classic --set digits=1 --out", tmp_path)
    assert "classic operation=div,digits=1: 90 of 100 test rows" in report
    assert "test only, having at most 1,000 problems: 5" in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "algebra",
            "unknown dataset 'algebra'. Choose from: algd, automata, chess, expressions, "
            "word_problems, words.",
        ),
        ("algd --config long", "unknown config 'long'. Choose from: classic, length, division"),
        ("algd --config classic --set size=3", "'size'. Choose from: operation, digits."),
        ("algd --config classic --set operation=pow", "'pow'. Choose from: add, sub, mul"),
        ("algd --set digits", "AXIS=V1,V2"),
        ("algd --set digits=10,000", "commas separate values"),
        ("algd --set digits=0", "from 1 to 20,000, not '0'"),
        ("algd --set digits=20001", "from 1 to 20,000"),
        ("algd --set digits=2.5", "whole number"),
        ("algd --set digits=" + "9" * 5000, "from 1 to 20,000"),
        ("algd --config carry --set cascade=7", "8 digits hold a cascade of at most 6"),
        ("algd --config unique_digits --set unique_digits=5", "4 digits has at most 4 distinct"),
        ("algd --config zeros --set zeros=7", "at most 6 interior zeros"),
        ("algd --config length --set digits_b=3", "b cannot be longer than a"),
        ("algd --config zeros --set digits=20000", "limit of 20,000 cells"),
        ("algd --config zeros --set position=interior --set digits=2", "no zeros fit"),
        ("algd --seed -1", "the seed must be from 0 to"),
        ("algd --train -1", "train rows per cell must be from 0 to 1,000,000,000"),
        ("algd --test 1000000001", "from 0 to 1,000,000,000"),
        ("algd --config nines --test 0", "no rows"),
        ("algd --workers 0", "--workers"),
    ],
    ids=lambda value: value[:50],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, message, tmp_path):
    assert message in refuse("build", arguments, "--out", tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_a_cell_whose_candidates_all_fail_is_an_error(monkeypatch):
    def reject(cell, problems):
        return problems, np.zeros(len(problems), bool)

    monkeypatch.setattr(load_generator("words"), "solve", reject)
    with pytest.raises(llmlimits.InputError, match=r"letters=9: none of .* candidates fits"):
        llmlimits.generate("words", axes={"letters": 9})


def test_generate_gives_plain_columns_even_with_no_rows():
    table = llmlimits.generate("algd", config="classic", split="test", seed=np.int64(7), rows=100)
    assert len(table) == 3480
    assert set(table.schema.types) == {pa.string(), pa.int32()}
    assert llmlimits.generate("algd", "nines", "train").schema == table.schema


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"split": "dev"}, "test, validation, train"),
        ({"seed": 1.5}, "whole number"),
        ({"rows": "many"}, "whole number"),
        ({"axes": {"digits": []}}, "no values"),
    ],
)
def test_generate_names_a_mistake(arguments, message):
    with pytest.raises(llmlimits.InputError, match=message):
        llmlimits.generate("algd", **arguments)


def test_build_py_is_the_build_command(tiny, tmp_path):
    done = python(ROOT / "build.py", *TINY.split(), "--workers", "2", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert manifest_of(tmp_path / "algd") == manifest_of(tiny)


def test_build_py_does_not_hide_the_packaging_tool():
    assert python("-m", "build", "--version", cwd=ROOT).stdout.startswith("build ")


def test_an_output_folder_named_llmlimits_does_not_hide_the_package(tmp_path):
    build(tmp_path / "llmlimits", TINY)
    assert python("-c", "import llmlimits; llmlimits.generate", cwd=tmp_path).returncode == 0


def test_help_imports_nothing_heavy():
    imports = python("-X", "importtime", "-m", "llmlimits", "build", "--help").stderr
    assert "llmlimits.cli" in imports
    assert "numpy" not in imports


def test_the_example_runs(tmp_path):
    folder = build(tmp_path, "algd --config classic --set operation=mul --set digits=7,12")
    predictions, details = tmp_path / "predictions.jsonl", tmp_path / "details.jsonl"
    done = python(ROOT / "examples/float_calculator.py", folder, predictions, HF_HOME=str(tmp_path))
    assert done.returncode == 0, done.stderr
    succeed("score", folder, predictions, "--details", details)
    verdicts = {(line["cell"], line["outcome"]) for line in read_lines(details)}
    assert verdicts == {("operation=mul,digits=7", "correct"), ("operation=mul,digits=12", "wrong")}


def test_show_prints_worked_solutions():
    [row] = llmlimits.generate(
        "expressions", rows=1, axes={"leaves": 5, "shape": "right"}
    ).to_pylist()
    shown = succeed("show expressions --set leaves=5 --set shape=right --rows 1 --solution")
    assert shown.endswith(f"{row['prompt']}\nSolution:\n{llmlimits.solution(row)}\n")
