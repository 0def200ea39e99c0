"""Scores a response with the scorer of its row's dataset."""

from functools import cache

from llmlimits.registry import load_generator
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.verdict import Row, Score, Scorer, judge


@cache
def scorer_of(dataset: str) -> Scorer:
    return load_generator(dataset).scorer


def score(row: Row, response: str | None, *, finish_reason: str | None = None) -> Score:
    """Scores `response` to `row`, which needs `dataset`, `question` and `answer`.

    Pass the API's `finish_reason` to tell a response that was cut off from one with no answer.
    """
    if not (response is None or isinstance(response, str)):
        raise InputError(f"the response must be text, not {quoted(response)}.")
    try:
        return judge(scorer_of(row["dataset"]), row, response, finish_reason, False)
    except KeyError as column:
        raise InputError(f"the row has no {column} column. Pass a row of the dataset.") from None
