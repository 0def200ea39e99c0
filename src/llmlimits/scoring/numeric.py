"""Answers that are one number: the rules that find one, and what spoils one."""

import re
from collections.abc import Sequence
from decimal import Decimal

from llmlimits.scoring.extraction import (
    AMENDMENTS,
    GAP,
    MARKED,
    PHRASE_STARTS,
    PHRASES,
    Found,
    Reading,
    Tier,
    find_answer,
)
from llmlimits.scoring.notation import one_notation
from llmlimits.scoring.numerals import CLOSERS, LINK, TASK, read_chain, read_number, rounds_to
from llmlimits.scoring.verdict import Outcome, Row, Score

_PLAIN_NUMBER = re.compile(r"(-?[1-9](?:[0-9]*+|[0-9]{0,2}(?:,[0-9]{3})++)(?:|\.[0-9]*[1-9])|0)\.?")
_NUMBER_THEN = r"(?<![-\d.])(?=-?\d[\d.]*+ is (?:{})(?![a-z]))"

_MARKED = (
    MARKED,
    Tier(
        firm={**PHRASES, "answer_after": _NUMBER_THEN.format(r"(?:\w+ ){1,3}answer")},
        starts=rf"[-\d]|{PHRASE_STARTS}",
    ),
)
WHOLE_RESPONSE = {"whole_response": r"\A(?=[\s{]*+-?\d[\d.e]*+[\s}]*+\Z)"}
_RESTATED = {"restated_question": rf"{TASK}[ ),}}]*+(?:rounded[^\d.\n]{{0,30}}?)?\s?{LINK}"}
_CONCLUDING = (
    r"so|therefore|thus|hence|(?:al)?together|final(?:ly)?"
    r"|lastly|to finish|putting|combining|reading|round(?:ed|ing)"
)
_LAST_NUMBER = Tier(
    loose={
        # Not part of an expression, a rejected value, or the number of an item in a list.
        "last_number": r"(?=[-+\d])(?<![a-z](?=-))(?<![-+±*/^%\d.])"
        r"(?<!\de)(?<![\d)] [-+*/^%] )(?<!^[a-e]\) )"
        r"(?<! by )(?<! of )(?<!and )(?<!not )(?<!than )(?<!from )(?<!step )(?<!carry )"
        r"(?!^\d\d?[.)] +\S)(?=.?\d|\d)",
        "number_in_words": rf"(?:\A|{LINK} |\bbe )(?=[a-z])",
    }
)

_REMAINDER = re.compile(
    r",? ?\(?(?:r|rem\.?|(?:with |and )?(?:a )?remainder(?: of)?) ?(?=\d)", re.I
)
_ALTERNATIVE = re.compile(
    rf"{CLOSERS}(?:[,.;(]? ?(?:or|maybe|perhaps|possibly"
    r"|(?:but|though) it (?:could|might|may))\b"
    r"(?: (?:maybe|perhaps|possibly|it|could|might|may|also|equally|just as|well|the))*+"
    r"|to\b|(?:,|and) *+(?=\\boxed)"
    r"|, ?(?=-?\d++(?:,| or\b)))",
    re.IGNORECASE,
)
_CLAUSE_ENDS = re.compile(
    rf"{CLOSERS}(?:$|[^a-zA-Z\d :=]"
    r"|(?:times|in (?:total|all)|exactly|when|after|with no|as|it is|rather than|instead of)\b)",
    re.M,
)
_STATED = re.compile(r"(?:\bis|\bget|\d ?=|: ) ?$")
_COLUMN_STEP = re.compile(r"[^\n]{0,40}?\b(?:carry|borrow|write|bring)\b", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\bi(?: can't| cannot| won't|(?:'m| am) (?:unable|not able))\b"
    r"(?:(?!\b(?:but|however)\b)[^.\n])*+$",
    re.IGNORECASE,
)
_MORE_WORKING = re.compile(r"\d(?: ?[-+*/=] ?| is | to | gives )\d")


def unmarked_tiers(result_names: str) -> Sequence[Tier]:
    """The rules for a response that marks no answer, given the words that name its result."""
    name = rf"(?:result|{result_names})"
    conclusions = Tier(
        firm={**_RESTATED, **WHOLE_RESPONSE},
        loose={
            "named_result": rf"\ba {name} of(?= -?\d)|"
            rf"(?<!partial )\b{name}\b(?:(?= -?\d)|{GAP}{LINK})|"
            r"\A\s*+(?:it|that)(?:'s| is)\b|" + _NUMBER_THEN.format(f"the {name}|what|{TASK}"),
            "conclusion": rf"\b(?:{_CONCLUDING})\b(?![^.\n]{{0,50}}{TASK}){GAP}{LINK}"
            r"|\bround(?:s|ed|ing)? -?[\d.]++ to\b",
        },
        starts=rf"[-\d{TASK}acfhlprst{''.join(w[0] for w in result_names.split('|'))}]|\A",
    )
    return conclusions, _LAST_NUMBER


class NumberKind:
    """Reads numbers. A subclass that knows the question can name its result and its operands."""

    marked: Sequence[Tier] = _MARKED
    unmarked = unmarked_tiers("sum|total")
    amending = Tier(firm={**AMENDMENTS, **_RESTATED})
    operands: Sequence[str] = ()

    def plain(self, text: str) -> str | None:
        number = _PLAIN_NUMBER.fullmatch(text)
        return number[1].replace(",", "") if number else None

    def tidy(self, text: str) -> str:
        return one_notation(text)

    def pick(self, quotient: Reading, remainder: Reading) -> Reading:
        """What "7 remainder 2" answers: by default, nothing that is one number."""
        return Reading(quotient.value if remainder.value == "0" else None, remainder.end)

    def read(self, text: str, start: int, end: int, rule: str) -> Reading | None:
        reading = read_chain(text, start, end)
        if not reading or reading.value is None:
            return reading
        if (link := _REMAINDER.match(text, reading.end, end)) and (
            remainder := read_number(text, link.end(), end)
        ):
            reading = self.pick(reading, remainder)
        if reading.value and (link := _ALTERNATIVE.match(text, reading.end, end)):
            other = read_chain(text, link.end(), end)
            if other and _is_rounding(other.value, reading.value):
                return other
            if other and other.value != reading.value:
                return Reading(None, other.end)
        return None if self._is_only_working(text, start, reading, rule) else reading

    def _is_only_working(self, text: str, start: int, reading: Reading, rule: str) -> bool:
        """Whether a number that a loose rule found is a step or an operand, not a result."""
        if not any(rule in tier.loose for tier in self.unmarked):
            return False
        if _COLUMN_STEP.match(text, reading.end):
            return True
        if rule == "named_result":
            return False
        if reading.value in self.operands and not _STATED.search(text, max(start - 5, 0), start):
            return True
        return (
            not _CLAUSE_ENDS.match(text, reading.end)
            or bool(_MORE_WORKING.search(text, reading.end, reading.end + 500))
            or _trails_off(text)
            or bool(_REFUSAL.search(text, max(start - 200, 0), start))
        )


def score_number(row: Row, response: str, cut_off: bool) -> Score:
    """A scorer for any dataset whose answer is one number."""
    found = find_answer(response, row["question"], NumberKind(), cut_off)
    return compare_numbers(found, str(row["answer"]), response, cut_off)


def compare_numbers(
    found: Found, answer: str, response: str, cut_off: bool, decimals: int | None = None
) -> Score:
    """With `decimals`, a longer number is right if it rounds to the answer."""
    value, rule, _ = found
    if value is None:
        return Score(Outcome.NO_ANSWER, None, rule)
    if value == answer or _is_same(Decimal(value), Decimal(answer), decimals):
        return Score(Outcome.CORRECT, value, rule)
    if cut_off and answer.startswith(value) and response.rstrip(",. ")[-1:].isdigit():
        # The limit fell inside the number: neither right nor yet wrong.
        return Score(Outcome.TRUNCATED, value, rule)
    return Score(Outcome.WRONG, value, rule)


def _is_same(value: Decimal, answer: Decimal, decimals: int | None) -> bool:
    return value == answer if decimals is None else rounds_to(value, answer, decimals)


def _is_rounding(short: str | None, long: str) -> bool:
    """Whether "`long`, or `short`" gives one value twice, as in "0.0831, or 0.083"."""
    places = len((short or "").partition(".")[2])
    if not short or "E" in short + long or not 0 < places < len(long.partition(".")[2]):
        return False
    return rounds_to(Decimal(long), Decimal(short), places)


def _trails_off(text: str) -> bool:
    last = text[-200:].rstrip()[-1:] or "."
    return (last.isascii() and last.isalpha()) or last in ",:=({+-*/"
