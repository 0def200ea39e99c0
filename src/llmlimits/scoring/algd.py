"""The scorer of `algd`."""

import re
from functools import cached_property

from llmlimits.scoring.extraction import Reading, find_answer
from llmlimits.scoring.fields import optional_number
from llmlimits.scoring.numerals import TASK
from llmlimits.scoring.numeric import NumberKind, compare_numbers, unmarked_tiers
from llmlimits.scoring.verdict import Outcome, Row, Score

_BINARY = re.compile(r"(\d(?<![\d.]\d)\d*+) ?(//|[-+*/%]) ?(\d++)(?!\.\d)")
# Where the answer is whole, the comma of "93,2960" is no decimal point.
_MISPLACED_COMMA = re.compile(r",(?<=\d,)(?<!\b0,)(?=\d{4})")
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
        text = text.replace(TASK, "")
        text = super().tidy(text if operator == "/" else _MISPLACED_COMMA.sub("", text))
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
    if cut_off and _ends_on_operand(found.value, response, question):
        return Score(Outcome.TRUNCATED, None, found.rule)
    decimals = _decimals(row) if found.value and not found.value.isdigit() else None
    return compare_numbers(found, answer, response, cut_off, decimals)


def _ends_on_operand(value: str | None, response: str, question: str) -> bool:
    """As in "= 2281 * 9246 = 2281", where the limit fell while the question was being restated."""
    asked = _BINARY.search(question)
    return bool(asked and value == asked[1] and response.rstrip().endswith(f"= {value}"))


def _decimals(row: Row) -> int | None:
    asked = _ROUNDING_REQUEST.search(row["question"])
    return optional_number(row.get("decimals")) or (int(asked[1]) if asked else None)
