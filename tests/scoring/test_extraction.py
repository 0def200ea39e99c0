import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llmlimits
from llmlimits import InputError, Outcome
from support import TESTS, read_lines

CASES = [
    pytest.param(case, id=f"{name}-{line}-{case['kind']}")
    for name in ("numbers", "blind_numbers", "worked_responses", "smollm2")
    for line, case in enumerate(read_lines(TESTS / "cases" / f"{name}.jsonl"), 1)
]


def row(question="What is 38 * 24?", answer="912", **columns):
    return {"dataset": "algd", "question": question, "answer": answer, **columns}


@pytest.mark.parametrize("case", CASES)
def test_labelled_cases(case):
    score = llmlimits.score(case["row"], case["response"])
    assert score.correct == bool(score) == case["correct"]
    if case["extracted"] is None:
        assert (score.outcome, score.extracted) == (Outcome.NO_ANSWER, None)
    else:
        assert Decimal(score.extracted) == Decimal(case["extracted"])
        other_answer = llmlimits.score(case["row"] | {"answer": "123"}, case["response"])
        assert other_answer.extracted == score.extracted


def test_the_papers_real_responses(reference):
    real = [r for r in read_lines(reference / "algd_paper/responses.jsonl") if not r["ambiguous"]]
    assert len(real) == 5599
    misjudged = [
        r
        for r in real
        if llmlimits.score(row(r["question"], r["answer"]), r["response"]).correct != r["correct"]
    ]
    assert misjudged == []


@pytest.mark.parametrize(
    ("response", "extracted", "rule"),
    [
        ("Easy.\n#### 912", "912", "requested_format"),
        ("912", "912", "whole_response"),
        ("#### \x1b[32m912\x1b[0m", "912", "requested_format"),
        ("**#### 912**\r\n", "912", "marker"),
        ("#### <answer>912</answer>", "912", "tag"),
        ("The answer to 38 * 24: #### 811", "811", "marker"),
        ("#### 38 * 24", None, None),
        ("#### 1824/2", None, None),
        ("#### 9.12 × 10²", "912", "marker"),
        ("#### 9 1 2", "912", "marker"),
        ("38 * 24 = 93,2960", "932960", "restated_question"),
        ("#### 1.234.567", "1234567", "marker"),
        ("#### 91,2", "91.2", "marker"),
        ("#### 912 or 913", None, "hedge"),
        ("#### 912\nWait, that's wrong.", None, "retracted"),
        ("#### 912\nWait, let me check: 912 / 24 = 38.", "912", "marker"),
        ("#### 912\nSorry if that's wrong.", "912", "marker"),
        ("The correct answer is 912. I made a mistake earlier.", "912", "final_answer"),
        ("The answer is 912. Some say 902, but that's wrong.", "912", "answer_phrase"),
        ("#### 902\nWait, is 38 * 4 really 142?\n#### 912", "912", "requested_format"),
        ("The answer is 912. Glad I was able to give an answer!", "912", "answer_phrase"),
        ("The answer is 912. I was able to narrow it down.", "912", "answer_phrase"),
        ("The answer is 912. I can't give a simpler answer.", "912", "answer_phrase"),
        ("The answer is 912, I thought, but I wasn't able to decide.", None, "retracted"),
        ("#### 912\nOn reflection I am unable to give you an answer.", None, "retracted"),
        ("#### 902\nOops, I mean 912.", "912", "correction"),
        ("24 x 38 = 760 + 152 = 912", "912", "restated_question"),
        ("38 * 20 = 760. What is 38 * 4? 152. So we get 912.", "912", "conclusion"),
        ("Q: What is 2 * 2?\n#### 4\nQ: What is 38 * 24?\n#### 912", "912", "requested_format"),
        ("#### 911\n\nQuestion: What is 456 * 2?\n#### 912", "911", "requested_format"),
        ("<think>#### 912</think>", None, None),
        ("#### 912</think>#### 911", "911", "requested_format"),
        ("#### 1e999999999", "1E+999999999", "marker"),
        ("#### 1e" + "9" * 50, None, None),
    ],
)
def test_rules(response, extracted, rule):
    score = llmlimits.score(row(), response)
    assert (score.extracted, score.rule) == (extracted, rule)


@pytest.mark.parametrize(
    ("symbol", "extracted"), [("%", "2"), ("//", "5"), ("/", None)], ids=["mod", "floordiv", "div"]
)
def test_the_question_decides_between_quotient_and_remainder(symbol, extracted):
    assert llmlimits.score(row(f"What is 47 {symbol} 9?"), "#### 5 R 2").extracted == extracted


@pytest.mark.parametrize(
    "rounded",
    [
        row("What is 13 / 32? Round half up to 4 decimal places.", "0.4063"),
        row("What is 13 / 32? Round half up to 4 decimal places.", "0.4063", decimals=float("nan")),
        row("What is 13 / 32?", "0.4063", decimals=4),
    ],
)
def test_a_longer_answer_is_right_if_it_rounds_to_the_answer(rounded):
    right = ["0.4063", ".4063", "0.40630", "0.40625", "0.40634" + "9" * 40]
    wrong = ["0.4062", "0.406", "0.41", "0.40635", "0.40624" + "9" * 40, "-0.4063", "1e-999999999"]
    assert [v for v in right + wrong if llmlimits.score(rounded, f"#### {v}").correct] == right


def test_rows_and_empty_cells_from_pandas_and_csv():
    frame = llmlimits.generate("algd", rows=1, axes={"digits": 3}).to_pandas()
    rows = [
        *(line for _, line in frame.iterrows()),
        *(line for _, line in frame.convert_dtypes().iterrows()),
        *csv.DictReader(frame.to_csv().splitlines(keepends=True)),
    ]
    for line in rows:
        longer = line["answer"] + ("1" if "." in line["answer"] else ".01")
        score = llmlimits.score(line, longer, finish_reason=float("nan"))
        assert score.correct == (line["operation"] == "div")
        assert llmlimits.score(line, float("nan")).outcome is Outcome.NO_ANSWER


@pytest.mark.parametrize(
    "remark",
    [
        "I'm not sure which method you wanted to see.",
        "Please clarify which format you prefer.",
        "My first answer was wrong.",
        "#### <answer>",
    ],
)
def test_a_remark_that_is_not_about_the_answer_leaves_it_standing(remark):
    assert llmlimits.score(row(), f"The answer is 912.\n{remark}").correct


def test_a_reply_may_call_our_task_exercise_1():
    task = row("Evaluate this expression.\n(5 + (3 - 2))", "6", dataset="expressions")
    assert llmlimits.score(task, "Sure.\n**Exercise 1.** Work from the inside.\n#### 6").correct


def test_latexs_thin_negative_space_does_not_part_a_number():
    score = llmlimits.score(row(answer="15137052"), r"\boxed{15,\!137,\!052 \text{ in all}}")
    assert score.correct


def test_an_exact_answer_is_not_rounded():
    assert llmlimits.score(row(), "#### 912.00001").outcome is Outcome.WRONG


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        ("", "truncated"),
        ("<think>It is 912", "truncated"),
        ("38 * 20 = 760, so we have 760.", "truncated"),
        ("#### 91", "truncated"),
        ("#### 91\nThat", "wrong"),
        ("#### 81", "wrong"),
        ("#### 912", "correct"),
        ("The answer is 912. To see why, we", "correct"),
        ("38 * 24 = 38 * 24 = 38", "truncated"),
    ],
)
def test_a_response_cut_off_by_the_token_limit(response, outcome):
    assert llmlimits.score(row(), response, finish_reason="length").outcome == outcome


@given(
    st.integers(-(10**40), 10**40),
    st.sampled_from(["", ",", " ", "_", "{,}", "\\,", "\u202f"]),
    st.sampled_from(["#### N", "\\boxed{N}", "The answer is **N**.", "38 * 24 = N", "N", "So: N."]),
)
def test_any_integer_in_any_dress(number, separator, dress):
    response = dress.replace("N", f"{number:,}".replace(",", separator))
    assert llmlimits.score(row(answer=str(number)), response).correct
    assert llmlimits.score(row(answer=str(number + 1)), response).outcome is Outcome.WRONG


PIECES = [
    *"0179.,-=+*/^e{}()\\\n :|½²٣１§İſ\ud800",
    *("#### ", "\\boxed{", "answer is ", "<think>", "</think>", " or ", "wait ", "oops ", "so "),
    *(
        "38 * 24",
        "one ",
        "sıx",
        "hundred ",
        "million",
        " remainder ",
        "\nQ: ",
        "What is ",
        "e99999",
    ),
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text())
def test_any_text_gets_a_verdict(response):
    score = llmlimits.score(row(), response)
    assert (score.extracted is None) == (score.outcome is Outcome.NO_ANSWER)
    assert score.correct == (score.extracted == "912")


@pytest.mark.parametrize("piece", ["1", "1,", "1=", " ", "\n", "\\boxed{", "so ", "<", "What is 1"])
def test_a_huge_response_is_read_to_its_end(piece):
    """With quadratic matching this would not finish."""
    assert llmlimits.score(row(), piece * (300_000 // len(piece)) + ".\n#### 912 :)").correct


def test_long_numbers_in_threads_leave_the_int_limit_alone():
    limit, answer = sys.get_int_max_str_digits(), "7" * 40_000
    responses = [f"It is {answer}.0", f"It is {answer[1:]}8."] * 4
    with ThreadPoolExecutor(4) as threads:
        scores = list(
            threads.map(lambda text: llmlimits.score(row(answer=answer), text), responses)
        )
    assert [score.outcome for score in scores] == ["correct", "wrong"] * 4
    assert sys.get_int_max_str_digits() == limit


@pytest.mark.parametrize(
    ("bad_row", "response", "message"),
    [
        ({"question": "?", "answer": "1"}, "1", "no 'dataset' column"),
        ({"dataset": "algd", "question": "?"}, "1", "no 'answer' column"),
        (row(dataset="gsm8k"), "1", "unknown dataset"),
        (row(answer=9.12e20), "1", "a float loses digits"),
        (("algd", "?", "1"), "1", "must map column names"),
        (row(dataset=["algd"]), "1", "one value each"),
        (row(), [{"content": "1"}], "must be text"),
    ],
)
def test_a_mistake_is_named(bad_row, response, message):
    with pytest.raises(InputError, match=message):
        llmlimits.score(bad_row, response)


@pytest.mark.parametrize("filler", ["so 1 + 1 = 2. ", "7", "\n"])
def test_an_answer_is_found_at_either_end_of_a_megabyte(filler):
    padding = filler * (1_000_000 // len(filler))
    assert llmlimits.score(row(), f"{padding}\nThe answer is 912.\n{padding}").correct
    assert llmlimits.score(row(), f"{padding}\n\nThe product is 912.").correct
