"""The scorer of `word_problems`, in which a conclusion is a sentence that holds other numbers."""

import re
from collections.abc import Sequence

from llmlimits.scoring.asked import NEGATION, NUMBERS, Asked
from llmlimits.scoring.bold import Bold
from llmlimits.scoring.expressions import Evaluation
from llmlimits.scoring.extraction import Reading, Tier, find_answer
from llmlimits.scoring.fields import optional_number
from llmlimits.scoring.numeric import WHOLE_RESPONSE, NumberKind, compare_numbers
from llmlimits.scoring.stories import (
    LONGEST_SENTENCE,
    SENTENCE_START,
    goes_on_from,
    in_digits,
    used_in_reasons,
    without_units,
)
from llmlimits.scoring.verdict import Row, Score

# Not an operand, a rejected value, or the number of an item in a list.
_STATED_NUMBER = (
    r"(?=-?\d)(?<![a-z](?=-))(?<![-+*/^%\d.])(?<!\de)(?<![\d)] [-+*/^] )"
    r"(?<!not )(?<!step )(?!^\d\d?[.)] +\S)"
)
_UNMARKED_NUMBERS = (
    Tier(firm=WHOLE_RESPONSE, loose={"direct_answer": _STATED_NUMBER}),
    Tier(loose={"bold": _STATED_NUMBER}),
    Tier(loose={"last_number": _STATED_NUMBER}),
)
_CIRCUMSTANCE = re.compile(
    r"\b(?:in|for|after|over|per|each|every|than|the|all|from|among|across|by \w+ing"
    r"|(?:out|instead) of) $"
    r"|\bso that (?:both|each)\b[^,]*+$|\bfrom [a-z]++ (?:\d to [a-z]++ )?$",
    re.I,
)
_COMPARISON = re.compile(r" (?:\w++ )?(?:(?:more|fewer|less) (?:\w++ )?than|behind \w|ahead of)")
_COUNTED = re.compile(r" (?!(?:is|was|has|as|less|plus|minus|equals)\b)[a-z]{2,}s\b(?: [a-z]++)?")
_ONLY_A_BOUND = re.compile(r"\b(?:(?:more|less|fewer) than|between \d++ and|whether[^,]*) $", re.I)
_AT_LEAST = re.compile(r"\bat (?:least|most) $", re.I)
_ONLY_ASKED = re.compile(r"\W*+how (?:many|much)\b[^?:]*+$", re.I)
_DENIED = re.compile(rf"{NEGATION.pattern}\w++ $")
_UNFINISHED = re.compile(
    r"(?:[-+*/=,:({]|\b(?:the|an?|to|and|we|is|of|by|so|now|next|then|if|that)|\d [-+*/] \d++)"
    r"\s*+\Z",
    re.I,
)
_OPERANDS = re.compile(r"(?<!\d)(?=(\d++)\)? ?[-+*/] ?\(?(\d++))")
_CLAUSE_EDGE = re.compile(r"[\n:;,!?]|\.(?!\d)| (?:and|but|so) ")
_REACH_PAST_ANSWER = 5000
_NO_STORY = "Evaluate this expression."


class _Story(NumberKind):
    unmarked: Sequence[Tier] = _UNMARKED_NUMBERS

    def __init__(self, question: str) -> None:
        self._asked = Asked(question)

    def tidy(self, text: str) -> str:
        if "dozen" not in self._asked.question:
            text = text.replace(" dozen", " * 12")
        text = in_digits(text, self._asked.unit)
        self._in_unit = self._asked.amounts_in(text)
        self._not_final = self._asked.given | used_in_reasons(text)
        self._bold = Bold(text, self._asked.given, self._in_unit)
        return without_units(text)

    def read(self, text: str, start: int, end: int, rule: str) -> Reading | None:
        if rule == "direct_answer":
            return self._read_direct(text, start, end)
        if rule == "bold":
            return self._read_bold(text, start, end)
        if rule == "last_number":
            return self._read_stated(text, start, end)
        return super().read(text, start, end, rule)

    def _read_direct(self, text: str, start: int, end: int) -> Reading | None:
        """A new number in a clause that restates the question, unless the working goes on."""
        before = _CLAUSE_EDGE.split(text[max(start - LONGEST_SENTENCE, 0) : start])[-1]
        clause = before + _CLAUSE_EDGE.split(text[start : start + LONGEST_SENTENCE], 1)[0]
        numbers = NUMBERS.findall(clause)
        if len(numbers) > 1 or not self._asked.is_restated_by(clause):
            return None
        if numbers[0] in self._not_final or not (reading := self._read_stated(text, start, end)):
            return None
        return None if goes_on_from(numbers[0], _rest(text, reading)) else reading

    def _read_bold(self, text: str, start: int, end: int) -> Reading | None:
        value = self._bold.value
        if not value or not text.startswith(value, start):
            return None
        reading = self._read_stated(text, start, end)
        if not reading or NUMBERS.findall(text, start, reading.end) != [value]:
            return None
        return reading if self._bold.is_final(_rest(text, reading)) else None

    def _read_stated(self, text: str, start: int, end: int) -> Reading | None:
        # Under no rule's name, since words after a number do not make it mere working here.
        reading = super().read(text, start, end, "")
        if not reading or _UNFINISHED.search(text[-LONGEST_SENTENCE:]):
            return None
        before = SENTENCE_START.split(text[max(start - LONGEST_SENTENCE, 0) : start])[-1]
        asked = self._asked
        # In "she makes 18 from her 16 eggs in 7 days", the later numbers only set the scene.
        sets_scene = reading.value in asked.given or _CIRCUMSTANCE.search(before)
        follows_result = set(NUMBERS.findall(before)) - asked.given or "=" in before
        is_result = before.rstrip(" {").endswith("=") or "=" in text[start : reading.end]
        if not is_result and ((sets_scene and follows_result) or _ONLY_ASKED.match(before)):
            return None
        if self._counts_something_else(text, start, reading):
            return None
        # "It did not sow 39" is an answer if the question asks how many it did not.
        is_denied = _DENIED.search(before) and not asked.is_negative
        is_bound = _ONLY_A_BOUND.search(before) or (
            _AT_LEAST.search(before) and not asked.is_a_bound
        )
        return Reading(None, reading.end) if is_denied or is_bound else reading

    def _counts_something_else(self, text: str, start: int, reading: Reading) -> bool:
        """As in "7 pines and 42 oaks", or "5,200 points, 1,300 behind Tomas"."""
        counted = _COUNTED.match(text, reading.end)
        is_other = counted and self._asked.unit not in counted[0].split()
        compares = _COMPARISON.match(text, reading.end) and not self._asked.is_a_comparison
        if not (is_other or compares):
            return False
        recent = text[max(start - LONGEST_SENTENCE, 0) : reading.end]
        amounts = [number for number in NUMBERS.findall(recent)[:-1] if number in self._in_unit]
        # One that is computed with was only a step on the way here.
        return bool(amounts) and not any(amounts[-1] in two for two in _OPERANDS.findall(recent))


def _rest(text: str, reading: Reading) -> str:
    return text[reading.end : reading.end + _REACH_PAST_ANSWER]


def score_word_problems(row: Row, response: str, cut_off: bool) -> Score:
    question = row["question"]
    opening, _, expression = question.partition("\n")
    if opening == _NO_STORY:
        kind: NumberKind = Evaluation(expression, optional_number(row.get("steps")) or 0)
    else:
        kind = _Story(question)
    found = find_answer(response, question, kind, cut_off)
    return compare_numbers(found, str(row["answer"]), response, cut_off)
