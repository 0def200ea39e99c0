"""The scorer of `algd`."""

import re
from decimal import Decimal
from functools import cached_property

from llmlimits.scoring.extraction import Reading, find_answer
from llmlimits.scoring.numerals import TASK, rounds_to
from llmlimits.scoring.numeric import NumberKind, unmarked_tiers
from llmlimits.scoring.verdict import Outcome, Row, Score

_BINARY = re.compile(r"(\d(?<![\d.]\d)\d*+) ?(//|[-+*/%]) ?(\d++)(?!\.\d)")
_ROUNDING_REQUEST = re.compile(r"\b(\d{1,3}) decimal places?")
_UNMARKED = {
    "+": unmarked_tiers("sum|total"),
    "-": unmarked_tiers("difference"),
    "*": unmarked_tiers("product|total"),
    "/": unmarked_tiers("quotient"),
    "//": unmarked_tiers("quotient"),
    "%": unmarked_tiers("remainder"),
}


class _Arithmetic(NumberKind):
    def __init__(self, question: str) -> None:
        self._question = question

    @cached_property
    def _task(self) -> tuple[str, ...]:
        asked = _BINARY.search(self._question)
        return asked.groups() if asked else ("", "+", "")

    def tidy(self, text: str) -> str:
        a, operator, b = self._task
        self.unmarked, self.operands = _UNMARKED[operator], (a, b)
        forms = {(a, operator, b), (b, operator, a) if operator in "+*" else None}
        text = super().tidy(text.replace(TASK, ""))
        return _BINARY.sub(lambda found: TASK if found.groups() in forms else found[0], text)

    def pick(self, quotient: Reading, remainder: Reading) -> Reading:
        if self._task[1] == "%":
            return remainder
        if self._task[1] == "//":
            return Reading(quotient.value, remainder.end)
        return super().pick(quotient, remainder)


def score_algd(row: Row, response: str, cut_off: bool) -> Score:
    question, answer = row["question"], str(row["answer"])
    value, rule, _ = find_answer(response, question, _Arithmetic(question), cut_off)
    if value is None:
        return Score(Outcome.NO_ANSWER, None, rule)
    if value == answer or _is_same(value, answer, _decimals(row)):
        return Score(Outcome.CORRECT, value, rule)
    if cut_off and answer.startswith(value) and response.rstrip(",. ")[-1:].isdigit():
        # The limit fell inside the number: neither right nor yet wrong.
        return Score(Outcome.TRUNCATED, value, rule)
    return Score(Outcome.WRONG, value, rule)


def _decimals(row: Row) -> int | None:
    # Read as text: by way of pandas or CSV, 4 may have become 4.0 or "4", and null NaN, NA or "".
    column = str(row.get("decimals")).removesuffix(".0")
    if column.isdecimal():
        return int(column)
    asked = _ROUNDING_REQUEST.search(row["question"])
    return int(asked[1]) if asked else None


def _is_same(value: str, answer: str, decimals: int | None) -> bool:
    if decimals is None:
        return Decimal(value) == Decimal(answer)
    return rounds_to(Decimal(value), Decimal(answer), decimals)
