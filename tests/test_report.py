"""`llmlimits report`."""

import json
import shutil

import pytest
from selenium import webdriver

import simulated
from support import build, refuse, rows_of, succeed, write_lines

HOSTILE = "<script>document.title = 'run'</script><img src=x onerror=alert(1)>"
SMALL = {
    "algd": "--config length --config unique_digits --config zeros --config carry --set digits=4,8 "
    "--set operation=sub",
    "automata": "--config depth --set rule=30",
    "expressions": "--config modular",
    "chess": "--config all_captures --set plies=2,4,8",
    "words": "",
}


def report(folder, out, *files):
    succeed("report", folder, *files, "--out", out)
    return json.loads((out / "report.json").read_text())


def two_models(folder, tmp_path, sizes=(3, 6)):
    rows = rows_of(folder, "test")
    return [
        write_lines(tmp_path / f"{size}.jsonl", simulated.predictions(rows, f"model {size}", size))
        for size in sizes
    ]


@pytest.mark.parametrize(
    ("dataset", "plots"),
    [
        ("algd", "carry-twins length-positions unique_digits-zeros zeros-accuracy"),
        ("automata", "depth-accuracy depth-positions depth-cell_accuracy"),
        ("expressions", "modular-accuracy modular-twins"),
        ("chess", "all_captures-legal_prefix all_captures-first_failure"),
        ("words", "vowel-accuracy vowel-twins"),
    ],
)
def test_each_dataset_gets_its_plots(dataset, plots, tmp_path):
    folder = build(tmp_path, dataset, SMALL[dataset], "--test 8 --train 0 --validation 0")
    out = tmp_path / "report"
    report(folder, out, *two_models(folder, tmp_path))
    page = (out / "index.html").read_text()
    for name in plots.split():
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert f"File: {name}.png" in page


def test_it_finds_the_points_and_the_gap_between_two_models(tmp_path):
    folder = build(
        tmp_path, "algd --config length --set operation=mul --set digits_b=2,3 --train 0"
    )
    files = two_models(folder, tmp_path)
    found = report(folder, tmp_path / "report", *files, "--plots svg")
    assert len(found["breaking_points"]) == 4
    for point in found["breaking_points"]:
        assert point["estimate"] == pytest.approx(int(point["run"].split()[1]), rel=0.15)
    assert [gap["high"] < 0 and gap["pairs"] for gap in found["run_differences"]] == [800, 800]
    assert found["runs"][0] == {"run": "model 3"} | json.loads(
        succeed("score", folder, files[0], "--json")
    )
    assert b"<svg" in (tmp_path / "report/length-map.svg").read_bytes()


def test_twins_are_compared_pair_by_pair(tmp_path):
    folder = build(tmp_path, "expressions --config modular --set leaves=8 --test 40 --train 0")
    rows = rows_of(folder, "test")
    said = [r["answer"] if r["shape"] == "balanced" or n < 20 else "0" for n, r in enumerate(rows)]
    lines = [{"id": row["id"], "response": text} for row, text in zip(rows, said, strict=True)]
    [gap] = report(folder, tmp_path / "report", write_lines(tmp_path / "run", lines[1:]))[
        "twin_differences"
    ]
    assert (gap["twins"], gap["pairs"], gap["mean"]) == (
        ["shape=balanced", "shape=right"],
        39,
        30 / 39,
    )


def test_failed_and_missing_rows_are_not_the_models_failures(tiny, tmp_path):
    rows = rows_of(tiny, "test")
    lines = [{"id": row["id"], "response": row["answer"], "model": "m"} for row in rows[:6]]
    errors = write_lines(tmp_path / "errors", [{"id": r["id"], "error": "500"} for r in rows[6:9]])
    found = report(tiny, tmp_path / "report", errors, write_lines(tmp_path / "run", lines))
    assert [(each["run"], each["accuracy"]) for each in found["runs"]] == [("m", 0.6)]
    assert found["breaking_points"][0]["estimate"] == "beyond the grid"


def test_styles_and_unnamed_files_are_runs_of_their_own(tiny, tmp_path):
    lines = [{"id": row["id"], "response": "1"} for row in rows_of(tiny, "test")]
    first = write_lines(
        tmp_path / "first.jsonl", lines + [line | {"style": "cot"} for line in lines]
    )
    runs = report(tiny, tmp_path / "report", first, write_lines(tmp_path / "second.jsonl", lines))[
        "runs"
    ]
    assert [run["run"] for run in runs] == ["first", "first (cot)", "second"]


def test_it_replaces_an_earlier_report_and_nothing_else(tiny, tmp_path):
    out, files = tmp_path / "report", two_models(tiny, tmp_path)
    report(tiny, out, *files)
    (out / "notes.png").write_text("mine")
    report(tiny, out, *files, "--plots svg")
    assert [path.name for path in out.glob("*.png")] == ["notes.png"]
    (out / "report.json").unlink()
    assert "is not from a report" in refuse("report", tiny, *files, "--out", out)


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver")
def test_in_a_browser_it_needs_no_network_and_runs_nothing(tiny, tmp_path):
    rows = rows_of(tiny, "test")
    wrong = [f"{HOSTILE}\ud800\n#### {int(row['answer']) ^ 1}" for row in rows]
    lines = [
        {"id": r["id"], "response": text, "model": f"_$\\x$ {HOSTILE}"}
        for r, text in zip(rows, wrong, strict=True)
    ]
    report(tiny, tmp_path / "report", write_lines(tmp_path / "run", lines))
    alone = shutil.copy(tmp_path / "report/index.html", tmp_path)

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in ("--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.get(f"file://{alone}")
        ask = browser.execute_script
        assert browser.title == "algd: where the models break"
        assert (
            ask("return document.scripts.length + performance.getEntriesByType('resource').length")
            == 0
        )
        assert (
            ask("return [...document.images].map(image => image.naturalWidth > 500)") == [True] * 2
        )
        assert ask("return document.querySelector('.response').textContent").startswith(HOSTILE)
        marks = ask("return [...document.querySelectorAll('mark')].map(mark => mark.textContent)")
        assert marks == [wrong[0][-1], wrong[5][-1]]
        assert browser.get_log("browser") == []
