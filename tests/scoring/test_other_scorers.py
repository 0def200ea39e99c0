"""The scorers of `automata` and `expressions`, and the labelled cases of all but `algd`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llmlimits
from llmlimits import Outcome
from support import build, labelled_cases, read_lines, rows_of, succeed, write_lines

CASES = labelled_cases("automata", "chess", "blind_automata", "blind_chess", "blind_expressions")


def cells_row(answer="00101000", steps=2):
    initial = "1" * (len(answer) - 1) + "0"
    return {"dataset": "automata", "question": "Run.", "answer": answer} | {
        "initial": initial,
        "steps": steps,
    }


def expression_row(answer="7", modulus=11):
    return {"dataset": "expressions", "question": "Evaluate.", "answer": answer, "modulus": modulus}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['row']['dataset']}-{case['kind']}")
def test_labelled_cases(case):
    score = llmlimits.score(case["row"], case["response"])
    assert score.correct == case["correct"]
    blind = llmlimits.score(case["row"] | {"answer": "1" * 99}, case["response"])
    assert blind.extracted == score.extracted


def test_a_real_small_models_responses():
    for case in labelled_cases("smollm2_others"):
        score = llmlimits.score(case["row"], case["response"], finish_reason=case["finish_reason"])
        assert score.correct == case["correct"], case


LAYOUTS = [
    "".join,
    " ".join,
    ",".join,
    " | ".join,
    lambda cells: str(list(map(int, cells))),
    lambda cells: json.dumps(list(cells), indent=2),
    lambda cells: " ".join(cells[n : n + 4] for n in range(0, len(cells), 4)),
    lambda cells: "\n".join(" ".join(cells[n : n + 3]) for n in range(0, len(cells), 3)),
    lambda cells: "\\,".join(cells),
]


@given(
    st.text("01", min_size=8, max_size=70).filter(lambda cells: "0" in cells[:-1]),
    st.sampled_from(LAYOUTS),
    st.sampled_from(["{}", "#### {}", "Step 1: 1011 0011\nStep 2: {}", "So it is **{}**. Done!"]),
    st.sampled_from("01"),
)
def test_a_row_is_read_whole_however_it_is_written(cells, layout, frame, extra):
    asked = cells_row(cells)
    assert llmlimits.score(asked, frame.format(layout(cells))).correct
    for other in (cells + extra, extra + cells, cells[1:], cells[:-1], cells + "2"):
        assert not llmlimits.score(asked, frame.format(layout(other))).correct


@pytest.mark.parametrize(
    ("response", "finish_reason", "outcome", "diagnostics"),
    [
        ("#### 00101000", "stop", Outcome.CORRECT, {"cell_accuracy": 1, "wrong_length": False}),
        ("#### 00101011", "stop", Outcome.WRONG, {"cell_accuracy": 0.75, "wrong_length": False}),
        ("#### 101000", "stop", Outcome.WRONG, {"cell_accuracy": None, "wrong_length": True}),
        ("#### 0 0 1 0 1", "length", Outcome.TRUNCATED, {}),
        ("#### 0 1 1 0 1", "length", Outcome.WRONG, {"cell_accuracy": None, "wrong_length": True}),
        ("Step 1: 00101000", "stop", Outcome.NO_ANSWER, {}),
        ("Step 1: 11110000\nStep 2: 00101000\nNow", "length", Outcome.TRUNCATED, {}),
    ],
)
def test_automata_outcomes(response, finish_reason, outcome, diagnostics):
    score = llmlimits.score(cells_row(), response, finish_reason=finish_reason)
    assert (score.outcome, score.diagnostics) == (outcome, diagnostics)


def test_a_row_of_cells_that_became_a_number_is_refused():
    with pytest.raises(llmlimits.InputError, match="loses leading zeros"):
        llmlimits.score(cells_row() | {"answer": 101000}, "#### 101000")


@pytest.mark.parametrize(
    ("response", "extracted", "unreduced"),
    [
        ("#### 7 (mod 11)", "7", False),
        ("#### 7 mod 11", "7", False),
        ("#### 18 mod 11 = 7", "7", False),
        (r"\boxed{-4 \equiv 7 \pmod{11}}", "7", False),
        ("The expression evaluates to 7, as 3 - 7 = -4.", "7", False),
        ("#### 18", "18", True),
        ("#### -4 (mod 11)", "-4", True),
        ("#### 8", "8", False),
        ("#### 7e99999999", "7E+99999999", False),
    ],
)
def test_a_residue(response, extracted, unreduced):
    score = llmlimits.score(expression_row(), response)
    assert (score.extracted, score.correct) == (extracted, extracted == "7")
    assert score.diagnostics == {"unreduced": unreduced}


def test_the_command_sums_up_diagnostics(tmp_path):
    folder = build(
        tmp_path, "chess --config count --set plies=4 --set captures=1,2 --test 2 --train 0"
    )
    rows = rows_of(folder, "test")
    lines = [rows[0]["answer"], rows[1]["answer"].rpartition(" ")[0], "a1a1 e4", "I give up."]
    predictions = write_lines(
        tmp_path / "predictions.jsonl",
        [{"id": row["id"], "response": line} for row, line in zip(rows, lines, strict=True)],
    )
    details = tmp_path / "details.jsonl"
    summary = json.loads(succeed("score", folder, predictions, "--json --details", details))
    assert [cell["diagnostics"] for cell in summary["cells"]] == [
        {"first_failure": {"wrong_length": 1}, "legal_prefix": 3.5},
        {"first_failure": {"illegal": 1}, "legal_prefix": 0},
    ]
    assert [line["diagnostics"].get("legal_prefix") for line in read_lines(details)] == [
        4,
        3,
        0,
        None,
    ]
    table = succeed("score", folder, predictions)
    assert "first failure: 1 illegal, 1 wrong_length\nlegal prefix: mean 2.333\n" in table


FRAGMENTS = st.sampled_from(
    [
        *"01 ,\n|(){}[]-.:*#x⟦⟧§",
        "e4",
        "Nf3",
        "O-O",
        "#### ",
        "1. ",
        "answer is ",
        "or ",
        "Wait",
        "mod",
    ]
)


@given(st.lists(FRAGMENTS, max_size=40).map("".join), st.sampled_from(CASES[::7]), st.booleans())
def test_any_text_gets_a_verdict(text, case, is_cut_off):
    score = llmlimits.score(case["row"], text, finish_reason="length" * is_cut_off)
    assert (score.extracted is None) <= (score.outcome in (Outcome.NO_ANSWER, Outcome.TRUNCATED))
