"""The scorer of `algd`."""

import re
from functools import cached_property

from llmlimits.scoring.extraction import Reading, find_answer
from llmlimits.scoring.fields import optional_number
from llmlimits.scoring.numerals import TASK
from llmlimits.scoring.numeric import NumberKind, compare_numbers, unmarked_tiers
from llmlimits.scoring.verdict import Row, Score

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
    found = find_answer(response, question, _Arithmetic(question), cut_off)
    decimals = _decimals(row) if found.value and not found.value.isdigit() else None
    return compare_numbers(found, answer, response, cut_off, decimals)


def _decimals(row: Row) -> int | None:
    asked = _ROUNDING_REQUEST.search(row["question"])
    return optional_number(row.get("decimals")) or (int(asked[1]) if asked else None)
