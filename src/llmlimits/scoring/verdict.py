"""What scoring one response gives."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

Row = Mapping[str, Any]


class Outcome(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    NO_ANSWER = "no_answer"
    TRUNCATED = "truncated"
    ERROR = "error"
    MISSING = "missing"


class Score(NamedTuple):
    outcome: Outcome
    extracted: str | None = None
    """The answer that was read from the response."""
    rule: str | None = None
    """The extraction rule that decided."""
    diagnostics: Mapping[str, float | str | None] = {}
    """How near an extracted answer came, in its dataset's terms. Never part of the accuracy."""

    @property
    def correct(self) -> bool:
        return self.outcome is Outcome.CORRECT

    def __bool__(self) -> bool:
        # A tuple is always true, so `if score(...)` would pass every wrong answer.
        return self.correct


Scorer = Callable[[Row, str, bool], Score]
"""A dataset's scorer: takes the row, the response, and whether a token limit cut it off."""

TOKEN_LIMIT_REASONS = frozenset(
    {"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
)


@lru_cache(maxsize=64)
def _plain_reason(given: str) -> str:
    # An SDK's enum reads as "FinishReason.MAX_TOKENS".
    return normalize("NFKC", given).strip(" .").lower().rpartition(".")[2]


def judge(
    scorer: Scorer, row: Row, response: str | None, finish_reason: object, failed: bool
) -> Score:
    """One request's outcome: a failure or a cut-off is never counted as a wrong answer."""
    reason = "" if finish_reason is None else _plain_reason(str(finish_reason))
    if failed or reason == "error":
        return Score(Outcome.ERROR)
    cut_off = reason in TOKEN_LIMIT_REASONS
    verdict = scorer(row, response or "", cut_off)
    if cut_off and verdict.outcome is Outcome.NO_ANSWER:
        return verdict._replace(outcome=Outcome.TRUNCATED)
    return verdict
