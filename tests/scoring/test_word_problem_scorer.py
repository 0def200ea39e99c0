"""Reading answers that have units, and conclusions that are sentences."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llmlimits
from support import labelled_cases, read_lines

CASES = labelled_cases("word_problems")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["response"][:40])
def test_a_labelled_response(case):
    score = llmlimits.score(case["row"], case["response"])
    assert (score.extracted, score.correct) == (case["extracted"], case["correct"])


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            case, id=str(line), marks=[pytest.mark.xfail(strict=True)] * ("misread" in case)
        )
        for line, case in enumerate(labelled_cases("blind_word_problems"), 1)
    ],
)
def test_a_response_written_without_sight_of_the_scorer(case):
    assert llmlimits.score(case["row"], case["response"]).extracted == case["extracted"]


def test_each_worked_solution_is_read_without_its_last_line():
    for row in llmlimits.generate("word_problems", rows=36).to_pylist():
        working = llmlimits.solution(row).rpartition("\n")[0]
        assert llmlimits.score(row, working).correct, working


PIECES = "7|-3|1,200|0.5|$|**|*| crates| pears|The depot now holds | = | + |. |: |"
PIECES += ", |\n|\n\n| because |?|nine| Wait"


@given(st.lists(st.sampled_from(PIECES.split("|"))).map("".join))
def test_what_is_read_never_depends_on_the_right_answer(response):
    read = (llmlimits.score(CASES[0]["row"] | {"answer": each}, response) for each in ("7", "56"))
    assert len({score.extracted for score in read}) == 1


def test_a_response_that_was_cut_off_has_no_conclusion():
    score = llmlimits.score(CASES[0]["row"], "That leaves 56 crates", finish_reason="length")
    assert score.outcome == "truncated"


@pytest.mark.parametrize(
    "piece",
    [
        "7 big red ",
        "7 a/",
        "7 { ",
        "7 x (",
        "7 because ",
        "whether 64 ",
        "**7** so\n",
        "two ",
        "7 crates: 8 pears ",
    ],
)
def test_a_long_response_is_read_quickly(piece):
    started = time.process_time()
    assert not llmlimits.score(CASES[0]["row"], piece * 100_000).correct
    assert time.process_time() - started < 3


def test_gsm8ks_own_solutions_are_read_without_their_last_line(reference):
    right = 0
    for problem in read_lines(reference / "gsm8k/test.jsonl"):
        working, answer = re.sub("<<.*?>>", "", problem["answer"]).split("#### ")
        row = problem | {"dataset": "word_problems", "answer": answer.replace(",", "")}
        right += llmlimits.score(row, working).correct
    assert right >= 1288
