"""What one row's dataset does for it: scoring a response, and working out a solution."""

from functools import cache
from numbers import Integral

from llmlimits.registry import load_generator
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.verdict import Row, Score, Scorer, judge

LONGEST_SOLUTION = 50_000_000

_EMPTY_CELLS = ("None", "nan", "<NA>")


@cache
def scorer_of(dataset: str) -> Scorer:
    return load_generator(dataset).scorer


def score(row: Row, response: str | None, *, finish_reason: object = None) -> Score:
    """Scores `response` to `row`, which needs `dataset`, `question` and `answer`.

    Pass the API's `finish_reason` to tell a response that was cut off from one with no answer.
    """
    if not isinstance(response, str) and str(response) not in _EMPTY_CELLS:
        raise InputError(f"the response must be text, not {quoted(response)}.")
    try:
        _check_row(row)
        text = response if isinstance(response, str) else None
        return judge(scorer_of(row["dataset"]), row, text, finish_reason, False)
    except KeyError as column:
        raise _lacks(column) from None


def solution(row: Row) -> str:
    """A worked solution to `row`, which ends as the prompt asks: with `#### <answer>`."""
    lines, length = [], 0
    try:
        _check_row(row)
        for line in load_generator(row["dataset"]).work_out(row):
            lines.append(line)
            length += len(line) + 1
            if length > LONGEST_SOLUTION:
                raise InputError(
                    f"the solution passes the limit of {LONGEST_SOLUTION:,} characters. "
                    "Choose a smaller problem."
                )
    except KeyError as column:
        raise _lacks(column) from None
    return "\n".join([*lines, f"#### {row['answer']}"])


def _lacks(column: KeyError) -> InputError:
    return InputError(f"the row has no {column} column. Pass a row of the dataset.")


def _check_row(row: Row) -> None:
    if not hasattr(row, "get") or not isinstance(row["dataset"], str):
        raise InputError(f"the row must map column names to one value each, not {quoted(row)}.")
    if not isinstance(row["answer"], (str, Integral)):
        raise InputError(
            f"the row's answer must be text, not {quoted(row['answer'])}: a float loses digits. "
            "Read the dataset's columns as strings."
        )
