# /// script
# requires-python = ">=3.11"
# dependencies = ["pyarrow>=16"]
# ///
"""Scores predictions against the algd 1.0.0 rows in this folder.

    python score.py PREDICTIONS... [--json] [--details FILE]

Generated from the scoring modules of llmlimits. MIT licence.
"""

import argparse
import json
import os
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import re
import reprlib
import shutil
import sys
import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Context, Decimal, MAX_EMAX, MAX_PREC
from enum import StrEnum
from functools import cached_property
from itertools import chain
from math import sqrt
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryFile
from typing import Any, NamedTuple, Protocol


# ---- llmlimits.scoring.turns: Which part of a response is the model's reply to our question.

FORMAT_REQUEST = 'End your response with a last line of the form "#### <answer>".'

_THOUGHT = r"(?:think|thinking|thought|reasoning|scratchpad)"
_REASONING_EDGE = re.compile(
    rf"(?P<open><{_THOUGHT}>|\[think\]|◁think▷|<\|channel\|>analysis|<\|begin_of_thought\|>)"
    rf"|</{_THOUGHT}>|\[/think\]|◁/think▷|<\|channel\|>final|<\|end_of_thought\|>",
    re.IGNORECASE,
)
_CONTROL_TOKEN = re.compile(r"<[|｜][^<>\s]{1,30}[|｜]>|</?s>|<(?:eos|bos|pad|\w+_of_turn)>")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]")
_LABELLED_QUESTION = re.compile(
    r"\n[ #*>\[]*+(?:(?:next|new|another) )?(?:q|question|problem|exercise|user|human) ?\d{0,3}"
    r"\**(?:[:\]]|(?=\n))\**\s?([^\n?]*+)",
    re.IGNORECASE,
)
_UNLABELLED_QUESTION = re.compile(r"(?:\n|What is (?=\d))([^\n?]{0,400}+)\?")
_DIGIT_RUN = re.compile(r"\d+")


def without_reasoning(response: str) -> str:
    """The response less its reasoning blocks and control tokens; empty if a block never closes."""
    if "<" not in response and "[" not in response and "◁" not in response:
        return response
    response = _TERMINAL_CODE.sub("", response)
    kept: list[str] = []
    position, inside = 0, False
    for edge in _REASONING_EDGE.finditer(response):
        if edge["open"] and not inside:
            kept.append(response[position : edge.start()])
        elif not edge["open"] and not inside:
            kept.clear()  # The chat template opened this block, before the response began.
        position, inside = edge.end(), bool(edge["open"])
    if inside:
        return ""
    return _CONTROL_TOKEN.sub("\n", "\n".join([*kept, response[position:]]))


def reply_to(question: str, text: str) -> tuple[str, str]:
    """`text` less any echo of the prompt, up to a new problem under a label such as "Q:".

    Also the part, if any, before a question that may be a new problem or part of the working.
    """
    if question and question in text:
        before, _, after = text.partition(question)
        opens_with_examples = _other_question(_LABELLED_QUESTION, question, "\n" + before) == 0
        text = (after if opens_with_examples else text).replace(question, "\n")
    reply = text.replace(FORMAT_REQUEST, "")
    if labelled := _LABELLED_QUESTION.search(reply):
        reply = reply[: _other_question(_LABELLED_QUESTION, question, reply)]
        return reply, reply[: labelled.start()]
    place = _other_question(_UNLABELLED_QUESTION, question, reply) if "?" in reply else None
    return reply, reply[: place or 0]


def _other_question(pattern: re.Pattern[str], question: str, text: str) -> int | None:
    """Where `text` first asks about other numbers than `question` does."""
    own_numbers = None
    for asked in pattern.finditer(text):
        own_numbers = own_numbers or set(_DIGIT_RUN.findall(question.partition("?")[0]))
        numbers = set(_DIGIT_RUN.findall(asked[1].replace(",", "")))
        if numbers and not numbers >= own_numbers:
            return asked.start()
    return None


# ---- llmlimits.scoring.extraction: Where a response's final answer stands. Shared by every kind of answer; never sees the right one.

# These bounds keep the time linear, and are far above what a real response needs.
_CUES_READ_PER_TIER = 200
_CORRECTIONS_FOLLOWED = 4
_REACH_PAST_CUE = 200
_UNMARKED_TAIL = 100_000

GAP = r"(?:\d++(?:\.\d++)?|[^\d.\n=:]){0,50}?"
"""A few words within one sentence, in which a number of any length counts as one character."""
_IS = r"(?:\b(?:is|equals|comes to|es|est|ist|lautet|é|è)\b|[:：=≈是为は])"
_ANSWER = r"(?:\b(?:answer|respuesta|réponse|antwort|resposta|risposta|ответ)\b|答案|答え)"

MARKS = {
    # Not a Markdown heading such as "#### 1. Split" or "#### 2 partial products".
    "marker": r"(?<!#)####(?!#)(?! *+\d\d?(?:[.):] ++[^\W\d]| [a-z]{4}.{0,80}\n\s*+\S))",
    "boxed": r"\\(?:boxed|fbox)",
    "tag": r"""<(?:final_)?answer>(?!["'`])""",
    "json": r"""["'](?:final_?)?answer["'] *+:""",
    "final_answer": rf"\b(?:final|correct) (?:numerical )?(?:answer|result)\b(?:{GAP}{_IS}|(?=\n))",
}
PHRASES = {"answer_phrase": rf"{_ANSWER}(?:{GAP}{_IS}|(?=\n)|,(?= -?\d))|^a:"}
AMENDMENTS = {
    "correction": r"\b(?:(?:it|that|this|answer|result) should (?:actually |have )?(?:be|been|read)"
    r"|i meant?|make that|it(?:'s| is)(?: actually)?|actually|i get|correction)\b"
}

# Ways of going back on an answer. The stronger the words, the more rules may replace it.
_SECOND_THOUGHT = r"wait|actually|hmm|sorry|hold on|no,|i meant?\b"
_ADMISSION = (
    r"i (?:made an? (?:\w+ )?(?:mistake|error|slip)|forgot|dropped|missed|mis(?:calc|count|read))"
    r"|(?:my|for the) (?:mistake|bad|error|slip)|correction\b|corrected\b|oops|edit:|update:"
)
_REJECTION = (
    r"(?<!if )(?:that|this|it)(?:'s| is| was) "
    r"(?:wrong|incorrect|not (?:quite )?(?:right|correct)|an? (?:mistake|error|typo))"
    r"|scratch that|withdraw|retract|(?:ignore|disregard) (?:that|this|the above)"
)
_GIVING_UP = (
    r"i (?:don't|do not) (?:trust|know\.)|have no answer"
    r"|(?:can't|cannot|won't|(?:not |un|\w+n't )able to) "
    r"(?:decide|pick|narrow|commit|say which|(?:give|offer) (?:you )?(?:an|any|a final) answer)"
)
_DOUBT = re.compile(rf"\b(?:{_SECOND_THOUGHT}|{_ADMISSION}|{_REJECTION}|{_GIVING_UP})", re.I)
_FAULT = re.compile(rf"\b(?:{_ADMISSION}|{_REJECTION})", re.I)
# After another number, "that's wrong" may mean that one.
_WITHDRAWN = re.compile(rf"\A\D{{0,300}}?\b(?:{_REJECTION})|\b(?:{_GIVING_UP})", re.I)
_ASIDE = re.compile(
    r"\b(?:check(?! (?:if|whether|how))|verif|confirm|proof)(?s:.*)"
    r"|\b(?:note\b|by the way|for (?:comparison|reference)|fun fact|tip:|if (?:you|we|i)\b).*"
    r"|(?<=\n)\([a-z].*"
    r"|\b(?:want to|would you|do you|can you|shall|what is)\b[^\n?]{0,200}+\?",
    re.IGNORECASE,
)


class Tier:
    """Rules of equal rank. Only a `firm` rule can read a response that was cut off."""

    def __init__(self, firm: Mapping[str, str] = {}, loose: Mapping[str, str] = {}) -> None:
        cues = "|".join(f"(?P<{name}>{cue})" for name, cue in {**firm, **loose}.items())
        # No cue starts inside a word, so the alternatives need not be tried there.
        self.cues = re.compile(rf"(?<![a-z](?=[a-z]))(?:{cues})", re.IGNORECASE | re.MULTILINE)
        self.firm = frozenset(firm)


class Reading(NamedTuple):
    value: str | None
    """None where the text hedges between candidates."""
    end: int


class Found(NamedTuple):
    value: str | None
    rule: str | None
    end: int = 0


class AnswerKind(Protocol):
    """How one kind of answer is written."""

    marked: Sequence[Tier]
    """Rules for text that calls itself the answer, best first."""
    unmarked: Sequence[Tier]
    """Rules for the rest, best first. They pass over checks and remarks where they can."""
    amending: Tier
    """The rules that can replace an answer after a mere "wait" or "actually"."""

    def plain(self, text: str) -> str | None:
        """The answer, if `text` is one with no markup and nothing else."""

    def tidy(self, text: str) -> str:
        """`text` with its markup removed and each notation written one way."""

    def read(self, text: str, start: int, end: int, rule: str) -> Reading | None:
        """The answer that begins at `start`, if one does."""


def find_answer(response: str, question: str, kind: AnswerKind, cut_off: bool) -> Found:
    reply, opening = reply_to(question, without_reasoning(response))
    if opening and not _DOUBT.search(reply, opening.rfind("\n") + 1):
        found = _find_in_reply(opening, kind, firm_only=True)
        if found.rule:
            return found
    return _find_in_reply(reply, kind, firm_only=cut_off)


def _find_in_reply(reply: str, kind: AnswerKind, firm_only: bool) -> Found:
    earlier, _, last_line = reply.strip().rpartition("\n")
    if last_line.startswith("#### ") and (value := kind.plain(last_line[5:])):
        return Found(value, "requested_format")
    if not earlier and (value := kind.plain(last_line)):
        return Found(value, "whole_response")
    text = kind.tidy(reply)
    found = _find_by_tier(text, kind, firm_only)
    for _round in range(_CORRECTIONS_FOLLOWED):
        text = text[found.end :]
        if not found.rule or not (corrected := _find_correction(text, kind, firm_only)):
            break
        found = corrected
    return found


def _find_by_tier(text: str, kind: AnswerKind, firm_only: bool) -> Found:
    for tier in kind.marked:
        if found := _find_last(text, 0, tier, kind, firm_only):
            return found
    main_text = _ASIDE.sub(lambda aside: "." + " " * (len(aside[0]) - 1), text)
    tail = max(len(text) - _UNMARKED_TAIL, 0)
    for tier in kind.unmarked:
        for candidate in dict.fromkeys([main_text, text]):
            if found := _find_last(candidate, tail, tier, kind, firm_only):
                return found
    return Found(None, None)


def _find_correction(after: str, kind: AnswerKind, firm_only: bool) -> Found | None:
    """What replaces an answer, given the text `after` it. A withdrawal alone leaves no answer."""
    doubt = _DOUBT.search(after)
    if not doubt:
        return None
    withdrawn = _WITHDRAWN.search(after)
    admitted = _FAULT.search(after, doubt.start())
    unmarked = kind.unmarked if withdrawn else kind.unmarked[:1] if admitted else []
    for tier in [*kind.marked, kind.amending, *unmarked]:
        if found := _find_last(after, doubt.start(), tier, kind, firm_only):
            return found._replace(rule="correction" if found.value else found.rule)
    return Found(None, "retracted", len(after)) if withdrawn else None


def _find_last(
    text: str, start: int, tier: Tier, kind: AnswerKind, firm_only: bool
) -> Found | None:
    cues = deque(tier.cues.finditer(text, start), _CUES_READ_PER_TIER)
    end = len(text)
    while cues:
        cue = cues.pop()
        rule = str(cue.lastgroup)
        reading = (
            None if firm_only and rule not in tier.firm else kind.read(text, cue.end(), end, rule)
        )
        if reading:
            # In "\boxed{1} or \boxed{2}" the hedge begins at the cue before this one.
            before = cues and kind.read(text, cues[-1].end(), end, str(cues[-1].lastgroup))
            if before and before.value is None and before.end > cue.end():
                reading = Reading(None, reading.end)
            return Found(reading.value, rule if reading.value else "hedge", reading.end)
        end = min(end, cue.end() + _REACH_PAST_CUE)
    return None


# ---- llmlimits.scoring.number_words: English number words.

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)},
}
SCALE_EXPONENTS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}

_FIRST_WORD = rf"(?:{'|'.join(_WORD_VALUES)})\b"
_LATER_WORD = rf"(?:{_FIRST_WORD}|(?:hundred|{'|'.join(SCALE_EXPONENTS)})\b)"
NUMBER_IN_WORDS = rf"{_FIRST_WORD}(?:(?:-|,? (?:and )?){_LATER_WORD}){{0,30}}+"


def value_of_words(words: str) -> int | None:
    """The value of a match of `NUMBER_IN_WORDS`, or None if the words are not one number."""
    total = group = 0
    room = 100  # What the next word must stay below: "twenty one" is a number, "one two" is not.
    for word in re.findall(r"[a-z]+", words.casefold()):
        if word in _WORD_VALUES:
            value = _WORD_VALUES[word]
            if value >= room:
                return None
            group, room = group + value, 10 if value >= 20 else 0
        elif word == "hundred":
            group, room = group * 100, 100
        elif word in SCALE_EXPONENTS:
            total, group, room = total + group * 10 ** SCALE_EXPONENTS[word], 0, 100
    return total + group


# ---- llmlimits.scoring.numerals: Reads the number that stands at one place in a text, exactly. Evaluates nothing.

TASK = "§"
"""Stands for the question's own expression, so that its operands are never read as an answer."""
LINK = (
    r"(?:[=≈≡→:|]|\b(?:is|equals?|giv(?:es?|ing)(?: us)?|get|got|yields|makes|leaves"
    r"|have|(?:it|that)'s"
    r"|(?:comes?|rounds?|rounded|out|up|down|it) to|go(?:ing)? with)\b)"
)
CLOSERS = r"(?:[ })\]\"'…]|\.\.\.|</answer>){0,20}+"

_LONGEST_EXPANSION = 100_000
_LONGEST_CHAIN = 50
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)

_FILLER = (
    r"(?:approximately|about|around|roughly|exactly|precisely|therefore|thus|simply|just|indeed"
    r"|then|still|equal to|probably|likely|actually|really|positive|the number|answer|is|be)\b"
)
_OPENERS = rf"(?:[ |{{(\[<>\"':=≈~—…]|\.\.\.|\n *+[-*•] |\n|\*(?! )|\\boxed|{_FILLER}){{0,60}}+"
_LEAD = re.compile(
    rf"{_OPENERS}(?:(?P<hedge>either|(?:somewhere )?between|one of){_OPENERS})?", re.IGNORECASE
)
_NUMBER = re.compile(
    r"(?:(?P<minus>- ?|negative |minus )|\+)?\{?"
    r"(?:(?P<digits>\d++(?:\.\d++)?+|\.\d++)(?:e(?P<exponent>[-+]?\d{1,15}+)(?!\d))?"
    rf"(?: (?P<scale>{'|'.join(SCALE_EXPONENTS)})\b)?(?!(?!r\d)[a-z]|\.\d)"
    rf"|(?P<words>{NUMBER_IN_WORDS})(?= *+(?:[^\w ]|$|or\b)))",
    re.IGNORECASE | re.ASCII,
)
_EXPRESSION = re.compile(rf"[-+*/%^\d.() {{}}{TASK}⌊⌋]++\s{{0,9}}(?:[=≈]|is\b|equals\b)")
_EXPRESSION_GOES_ON = re.compile(rf"{CLOSERS}(?:[-+*/^] ?[({{]?-?[\d{TASK}]|%|\| ?\d|\\overline)")
_SAME_AS = re.compile(rf"{CLOSERS}\s{{0,9}}=")
_ROUNDED_TO = re.compile(
    rf"{CLOSERS}(?:[≈→]|,? ?\(?(?:(?:which|and|so|or) )?(?:is )?round{GAP}(?:{LINK}|\bto\b)"
    r"(?= *+[-{\\\d]))",
    re.IGNORECASE,
)


def read_chain(text: str, position: int, end: int) -> Reading | None:
    """The last lone number of `a + b = c + d = e`. A lead-in such as "either" makes it a hedge."""
    last, hedged = None, False
    for _term in range(_LONGEST_CHAIN):
        if lead := _LEAD.match(text, position, end):
            position, hedged = lead.end(), hedged or bool(lead["hedge"])
        number = read_number(text, position, end)
        if number and not _EXPRESSION_GOES_ON.match(text, number.end, end):
            last = number
            link = _SAME_AS.match(text, number.end, end)
            if "." in str(number.value):
                link = link or _ROUNDED_TO.match(text, number.end, end)
        else:
            link = _EXPRESSION.match(text, position, end)
        if not link:
            break
        position = link.end()
    return Reading(None, last.end) if last and hedged else last


def read_number(text: str, position: int, end: int) -> Reading | None:
    number = _NUMBER.match(text, position, end)
    if not number or text[number.end() : number.end() + 1].isdigit():
        return None
    digits = number["digits"] or value_of_words(number["words"])
    if digits is None:
        return None
    scale = SCALE_EXPONENTS.get((number["scale"] or "").lower(), 0)
    exponent = int(number["exponent"] or 0) + scale
    # Decimal, not int: it has no limit on digits, and holds 1e999999999 without expanding it.
    value = Decimal(f"{'-' if number['minus'] else ''}{digits}e{exponent}")
    return Reading(_shortest_text(value, exponent), number.end())


def rounds_to(value: Decimal, rounded: Decimal, places: int) -> bool:
    """Whether `value`, rounded half up to `places` decimals, is `rounded`."""
    half = Decimal(f"5e{-places - 1}")
    return _EXACT.subtract(rounded, half) <= value < _EXACT.add(rounded, half)


def _shortest_text(value: Decimal, exponent: int) -> str:
    if not value:
        return "0"
    if abs(exponent) > _LONGEST_EXPANSION:
        return str(value)
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


# ---- llmlimits.scoring.notation: Rewrites the many ways to write numbers and operators into one: `-1234.5e6`, `+ - * / // %`.

_LOOKALIKES = {
    **dict.fromkeys("−–‑‒﹣－", "-"),
    **dict.fromkeys("\t\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    **dict.fromkeys("×✕∗·⋅＊", "*"),
    **dict.fromkeys("\r\u200b\u2060\ufeff", ""),
    **dict(zip("，٬．٫。＝＋÷’（）", ",,...=+/'()", strict=True)),
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_OPERATOR_WORDS = {
    "plus": "+",
    "minus": "-",
    "times": "*",
    "x": "*",
    "multiplied by": "*",
    "divided by": "/",
    "modulo": "%",
    "mod": "%",
}

Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]

_CHARACTERS: list[Rewrite] = [
    (f"[{''.join(_LOOKALIKES)}]", lambda found: _LOOKALIKES[found[0]]),
    ("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: "^" + raised[0].translate(_RAISED)),
    (r"[^\D0-9]", lambda digit: str(unicodedata.digit(digit[0]))),
]
_LATEX: list[Rewrite] = [
    (r"\{([,-])\}", r"\1"),
    (r"\\(?:[,;:! ]|q?quad)", " "),
    (r"\\(?:times|cdot)(?![a-z])", "*"),
    (r"\\div(?![a-z])", "/"),
    (r"\\pmod ?\{?\d++\}?", ""),
    (r"\\(?:b?mod(?![a-z])|%)", "%"),
    (r"\\equiv", "≡"),
    (r"\\approx", "≈"),
    (r"\\(?:[rR]ightarrow|to|implies)(?![a-z])", "→"),
    (r"\\[dt]?frac\{([^{}]*+)\}\{([^{}]*+)\}", r"\1/\2"),
    (r"\\(?:\\|hline|(?:begin|end)\{\w++\*?\}(?:\{[rlc|@{} ]{1,20}\})?)", "\n"),
    (r"\\(?:(?:text|math)[a-z]*+|(?:boldsymbol|displaystyle|left|right|underline|large)\b)", ""),
    (r"\\[()\[\]]|&", ""),
]
_MARKDOWN: list[Rewrite] = [
    (r"~~[^~\n]*+~~", ""),
    (r"\*\*(?<=\d..)(?=\d)", "^"),
    (r"\*\*+|__+|```[a-z]*+|[`$]|</?(?:b|strong|em)>", ""),
]
_WORDS: list[Rewrite] = [
    (
        rf"(?<=\d) ?({'|'.join(_OPERATOR_WORDS)}) ?(?=\d)",
        lambda word: _OPERATOR_WORDS[word[1]],
    ),
    (r"\b(?i:minus|negative) (?=\d)", "-"),
    # A count of digits or steps is a remark, never the answer.
    (
        r"(?:\bto )?(?<![\d.])\d{1,5}+[ -]"
        r"(?:decimal(?:s| places?)|d\.?p\b\.?|digits?|steps?|carries)(?!\w)",
        "",
    ),
]
_SEPARATORS: list[Rewrite] = [
    # A lone comma that cannot be separating thousands is a decimal point.
    (r"(?<![\d.,])(0|\d++(?=,(?!\d{3}(?!\d)))),(\d++)(?![,.]\d)", r"\1.\2"),
    (r"(?<![\d.])\d{1,3}+(?:\.\d{3}){2,}+(?!\.?\d)", lambda dots: dots[0].replace(".", "")),
    (r"(?<=\d)(?:[,_' ]|, (?=\d{3}(?:, \d{3}){0,20}+(?:[.}]|$)))(?=\d)", ""),
]
_POWERS: list[Rewrite] = [(r"(?<=\d) ?\* ?10 ?\^ ?[{(]?([-+]?\d++)[})]?", r"e\1")]

# Each group of rewrites runs only on a text that shows its sign, which most texts do not.
_STEPS = [
    (re.compile(sign), [(re.compile(pattern, re.MULTILINE), into) for pattern, into in rewrites])
    for sign, rewrites in [
        (r"[^\n -~]", _CHARACTERS),
        (r"[\\{]", _LATEX),
        (r"[~`$<]|\*\*|__", _MARKDOWN),
        (r"[0-9][ -]?[cdmpstx]|inus |egative ", _WORDS),
        (r"[0-9](?:[,_' ]|, |\.\d{3}\.)\d", _SEPARATORS),
        (r"\^", _POWERS),
    ]
]


def one_notation(text: str) -> str:
    for sign, rewrites in _STEPS:
        if sign.search(text):
            for pattern, into in rewrites:
                text = pattern.sub(into, text)
    return text


# ---- llmlimits.scoring.numeric: Answers that are one number: the rules that find one, and what spoils one.

_PLAIN_NUMBER = re.compile(r"(-?[1-9](?:[0-9]{0,2}(?:,[0-9]{3})++|[0-9]*+)(?:\.[0-9]*[1-9])?|0)\.?")
_NUMBER_THEN = r"(?<![-\d.])(?=-?\d[\d.]*+ is (?:{})(?![a-z]))"

_MARKED = (
    Tier(firm=MARKS),
    Tier(firm={**PHRASES, "answer_after": _NUMBER_THEN.format(r"(?:\w+ ){1,3}answer")}),
)
_RESTATED = {"restated_question": rf"{TASK}[ ),}}]*+(?:rounded[^\d.\n]{{0,30}}?)?\s?{LINK}"}
_CONCLUDING = (
    r"so|therefore|thus|hence|(?:al)?together|final(?:ly)?"
    r"|putting|combining|reading|round(?:ed|ing)"
)
_LAST_NUMBER = Tier(
    loose={
        # Not part of an expression, a rejected value, or the number of an item in a list.
        "last_number": r"(?=[-+\d])(?<![-+*/^%\d.])(?<!\de)(?<![\d)] [-+*/^%] )(?<!^[a-e]\) )"
        r"(?<! by )(?<! of )(?<!and )(?<!not )(?<!than )(?<!step )(?<!carry )"
        r"(?!^\d\d?[.)] +\S)(?=.?\d|\d)",
        "number_in_words": rf"(?:\A|{LINK} )(?=[a-z])",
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
    r"|(?:times|in (?:total|all)|exactly|when|after|with no|as|it is)\b)",
    re.M,
)
_STATED = re.compile(r"(?:\bis|\bget|\d ?=|: ) ?$")
_COLUMN_STEP = re.compile(r"[^\n]{0,40}?\b(?:carry|borrow|write|bring)\b", re.IGNORECASE)
_MORE_WORKING = re.compile(r"\d(?: ?[-+*/=] ?| is | to )\d")


def unmarked_tiers(result_names: str) -> tuple[Tier, ...]:
    """The rules for a response that marks no answer, given the words that name its result."""
    name = rf"(?:result|{result_names})"
    conclusions = Tier(
        firm={**_RESTATED, "whole_response": r"\A(?=[\s{]*+-?\d[\d.e]*+[\s}]*+\Z)"},
        loose={
            "named_result": rf"\ba {name} of(?= -?\d)|"
            rf"(?<!partial )\b{name}\b(?:(?= -?\d)|{GAP}{LINK})|"
            r"\A\s*+(?:it|that)(?:'s| is)\b|" + _NUMBER_THEN.format(f"the {name}|what|{TASK}"),
            "conclusion": rf"\b(?:{_CONCLUDING})\b(?![^.\n]{{0,50}}{TASK}){GAP}{LINK}"
            r"|\bround(?:s|ed|ing)? -?[\d.]++ to\b",
        },
    )
    return conclusions, _LAST_NUMBER


class NumberKind:
    """Reads numbers. A subclass that knows the question can name its result and its operands."""

    marked: Sequence[Tier] = _MARKED
    unmarked: Sequence[Tier] = ()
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
        if rule not in ("named_result", "conclusion", "last_number", "number_in_words"):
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
        )


def _is_rounding(short: str | None, long: str) -> bool:
    """Whether "`long`, or `short`" gives one value twice, as in "0.0831, or 0.083"."""
    places = len((short or "").partition(".")[2])
    if not short or "E" in short + long or not 0 < places < len(long.partition(".")[2]):
        return False
    return rounds_to(Decimal(long), Decimal(short), places)


def _trails_off(text: str) -> bool:
    last = text[-200:].rstrip()[-1:] or "."
    return (last.isascii() and last.isalpha()) or last in ",:=(+-*/"


# ---- llmlimits.scoring.verdict: What scoring one response gives.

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


def judge(
    scorer: Scorer, row: Row, response: str | None, finish_reason: object, failed: bool
) -> Score:
    """One request's outcome: a failure or a cut-off is never counted as a wrong answer."""
    # An SDK's enum reads as "FinishReason.MAX_TOKENS".
    reason = (
        "" if finish_reason is None else str(finish_reason).strip(" .").lower().rpartition(".")[2]
    )
    if failed or reason == "error":
        return Score(Outcome.ERROR)
    cut_off = reason in TOKEN_LIMIT_REASONS
    verdict = scorer(row, response or "", cut_off)
    if cut_off and verdict.outcome is Outcome.NO_ANSWER:
        return verdict._replace(outcome=Outcome.TRUNCATED)
    return verdict


# ---- llmlimits.scoring.algd: The scorer of `algd`.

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


# ---- llmlimits.scoring.errors: The error for a user's mistake.

class InputError(ValueError):
    """A mistake in what the user asked for. The message names the cause and the way out."""


def quoted(value: object) -> str:
    """`value` for a message: short, and with control characters escaped."""
    short = reprlib.Repr()
    short.maxstring = 80
    return short.repr(value)


def unknown(what: str, given: object, valid: Iterable[object]) -> InputError:
    choices = ", ".join(map(str, valid))
    return InputError(f"unknown {what} {quoted(given)}. Choose from: {choices}.")


# ---- llmlimits.scoring.folder: Reads a dataset folder: its manifest, and the rows that predictions refer to.

MANIFEST_FILE = "manifest.json"
FOLDER_FORMAT = 1
SPLITS = ("test", "validation", "train")

Manifest = dict[str, Any]

_MANIFEST_KEYS = {"dataset", "version", "seed", "digest", "grid", "shards", "files"}


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        inside = sorted(str(found.parent) for found in folder.glob(f"*/{MANIFEST_FILE}"))
        way_out = (
            f"Name one of: {', '.join(inside)}." if inside else "`llmlimits build` writes one."
        )
        raise InputError(f"{folder} is not a dataset folder: it has no {MANIFEST_FILE}. {way_out}")
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as problem:
        raise InputError(f"cannot read {path}: {problem}.") from None
    found = manifest.get("llmlimits_format") if isinstance(manifest, dict) else None
    if found not in (None, FOLDER_FORMAT):
        raise InputError(f"{folder} has format {quoted(found)}. Upgrade llmlimits to read it.")
    if found is None or not manifest.keys() >= _MANIFEST_KEYS:
        raise InputError(f"{path} is not a manifest that `llmlimits build` wrote.")
    return dict(manifest)


def find_rows(folder: Path, manifest: Manifest, ids: Sequence[str]) -> Iterator[tuple[str, Row]]:
    """The split and row of each of the distinct `ids` that the folder has."""
    wanted, remaining = pa.array(ids, pa.string()), len(ids)
    # Test shards first: they usually hold every id, and the far larger train shards stay closed.
    for shard in sorted(manifest["shards"], key=lambda shard: SPLITS.index(shard["split"])):
        if not remaining:
            return
        try:
            for row in _rows_in_shard(folder / shard["path"], wanted):
                remaining -= 1
                yield shard["split"], row
        except (OSError, pa.ArrowException) as problem:
            raise InputError(
                f"cannot read {folder / shard['path']}: {problem}. Build or download it again."
            ) from None


def _rows_in_shard(path: Path, wanted: pa.Array) -> Iterator[Row]:
    with pq.ParquetFile(path) as shard:
        is_wanted = pc.is_in(shard.read(columns=["id"])["id"], value_set=wanted)
        for group in range(shard.num_row_groups):
            size = shard.metadata.row_group(group).num_rows
            mask, is_wanted = is_wanted[:size], is_wanted[size:]
            if pc.any(mask).as_py():
                columns = _Columns(shard.read_row_group(group).filter(mask))
                yield from (_Row(columns, index) for index in range(len(columns["id"])))


class _Columns(dict[str, list[Any]]):
    """Converts a column to Python when it is first asked for: a scorer needs only a few."""

    def __init__(self, rows: pa.Table) -> None:
        self.names: list[str] = rows.column_names
        self._rows = rows

    def __missing__(self, name: str) -> list[Any]:
        return self.setdefault(name, self._rows[name].to_pylist())


class _Row(Row):
    def __init__(self, columns: _Columns, index: int) -> None:
        self._columns, self._index = columns, index

    def __getitem__(self, name: str) -> Any:
        return self._columns[name][self._index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns.names)

    def __len__(self) -> int:
        return len(self._columns.names)


# ---- llmlimits.scoring.predictions: Reads the native predictions file: JSON Lines with `id` and `response`.

LONGEST_LINE = 16_000_000

# Numbers stay text: a bare 24-digit response must keep every digit.
# NaN is how an empty cell comes out of pandas.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_NO_ERROR = {"", "0", "0.0", "false", "none", "null", "nan"}
_SHAPE = 'Each line must be one JSON object such as {"id": "...", "response": "..."}.'


class Prediction(NamedTuple):
    id: str
    response: str | None
    finish_reason: str | None
    failed: bool
    model: str | None
    path: Path
    line: int

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"


def read_predictions(path: Path) -> Iterator[Prediction]:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
                try:
                    if not line.isspace() or len(line) > LONGEST_LINE:
                        yield _parse_line(line, path, number)
                except InputError as problem:
                    raise InputError(f"{path}, line {number}: {problem}") from None
    except OSError as problem:
        raise InputError(f"cannot read {path}: {problem.strerror}.") from None


def _parse_line(line: str, path: Path, number: int) -> Prediction:
    fields = _decode(line)
    error = fields.get("error")
    failed = bool(error) and str(error).strip().lower() not in _NO_ERROR
    if "id" not in fields or not ("response" in fields or failed):
        lacking = "response" if "id" in fields else "id"
        raise InputError(f'no "{lacking}" among the keys {quoted(list(fields))}. {_SHAPE}')
    for key in ("id", "response", "finish_reason", "model"):
        value = fields.get(key)
        if not isinstance(value, str) and (value is not None or key == "id"):
            raise InputError(f'"{key}" must be text, not {quoted(value)}.')
    return Prediction(
        fields["id"].strip().lower(),
        fields.get("response"),
        fields.get("finish_reason"),
        failed,
        fields.get("model"),
        path,
        number,
    )


def _decode(line: str) -> dict[str, Any]:
    if len(line) > LONGEST_LINE:
        raise InputError(f"longer than the limit of {LONGEST_LINE:,} characters.")
    try:
        line.encode()
        record = _DECODER.decode(line)
    except UnicodeEncodeError:
        raise InputError(
            "not UTF-8 text. Save the file as uncompressed JSON Lines, in UTF-8."
        ) from None
    except json.JSONDecodeError as problem:
        if line.lstrip().startswith("["):
            raise InputError(f"a JSON array, not JSON Lines. {_SHAPE}") from None
        raise InputError(f"not JSON ({problem.msg}, column {problem.pos + 1}). {_SHAPE}") from None
    except RecursionError:
        raise InputError(f"nested too deeply. {_SHAPE}") from None
    if not isinstance(record, dict):
        raise InputError(f"a JSON array or a bare value, not an object. {_SHAPE}")
    fields = {key.strip().lower(): value for key, value in record.items()}
    if len(fields) < len(record):
        raise InputError(f"two of the keys {quoted(list(record))} differ only in case or spaces.")
    return fields


# ---- llmlimits.scoring.matching: Pairs each prediction with its row and scores it.

# Predictions are held a chunk at a time, so that a file of any size fits in memory.
_CHUNK_CHARACTERS = 150_000_000
_CHARACTERS_PER_PREDICTION = 600


class Scored(NamedTuple):
    id: str
    model: str | None
    config: str
    split: str
    cell: str
    answer: str
    score: Score


def score_predictions(
    folder: Path, manifest: Manifest, predictions: Iterable[Prediction], scorer: Scorer
) -> Iterator[Scored]:
    """Each prediction's score, in the order given."""
    for chunk in _chunks(_one_run(predictions)):
        scored = {}
        for split, row in find_rows(folder, manifest, list(chunk)):
            made = chunk[row["id"]]
            score = judge(scorer, row, made.response, made.finish_reason, made.failed)
            scored[made.id] = Scored(
                made.id, made.model, row["config"], split, row["cell"], row["answer"], score
            )
        if strangers := [made for made in chunk.values() if made.id not in scored]:
            others = f", nor are {len(strangers) - 1:,} more" if strangers[1:] else ""
            raise InputError(
                f"{strangers[0].place}: the id {quoted(strangers[0].id)} is not in {folder} "
                f"({manifest['dataset']} {manifest['version']}, seed {manifest['seed']}){others}. "
                "Ids change with the seed, version and grid: score against the build that the "
                "prompts came from."
            )
        yield from map(scored.__getitem__, chunk)


def _one_run(predictions: Iterable[Prediction]) -> Iterator[Prediction]:
    """Refuses what one accuracy cannot honestly cover: two models, or two tries at a row."""
    seen: set[str] = set()
    model = None
    for made in predictions:
        model = model or made.model
        if made.model and made.model != model:
            raise InputError(
                f"{made.place}: the model is {quoted(made.model)}, but earlier lines are from "
                f"{quoted(model)}. Score one model at a time."
            )
        if made.id in seen:
            raise InputError(
                f"{made.place}: a second prediction for the id {quoted(made.id)}. "
                "Keep one for each id, and score separate runs separately."
            )
        seen.add(made.id)
        yield made


def _chunks(predictions: Iterable[Prediction]) -> Iterator[dict[str, Prediction]]:
    chunk: dict[str, Prediction] = {}
    size = 0
    for made in predictions:
        chunk[made.id] = made
        size += len(made.response or "") + _CHARACTERS_PER_PREDICTION
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = {}, 0
    yield chunk


# ---- llmlimits.scoring.details: The `--details` file: one JSON line per prediction.

def with_details(predictions: Iterable[Scored], path: Path) -> Iterator[Scored]:
    """Passes `predictions` on, and writes `path` once the last has been scored."""
    try:
        _refuse_other_files(path)
        with TemporaryFile() as lines:
            for scored in predictions:
                lines.write(json.dumps(_details(scored)).encode() + b"\n")
                yield scored
            lines.seek(0)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(lines, file)
    except OSError as problem:
        raise InputError(f"cannot write {path}: {problem.strerror}.") from None


def _details(scored: Scored) -> dict[str, object]:
    return {
        "outcome": scored.score.outcome,
        "id": scored.id,
        "config": scored.config,
        "split": scored.split,
        "cell": scored.cell,
        "correct": scored.score.correct,
        "answer": scored.answer,
        "extracted": scored.score.extracted,
        "rule": scored.score.rule,
    }


def _refuse_other_files(path: Path) -> None:
    """`--details a.jsonl b.jsonl` must not destroy the predictions in a.jsonl."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.readline(1000)
        if start and not (start.startswith(b'{"outcome": ') and b'"correct": ' in start):
            raise InputError(f"--details would overwrite {path}, which holds something else.")


# ---- llmlimits.scoring.summary: Accuracy and outcome counts: overall, per config and split, and per cell.

Summary = dict[str, Any]

_Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(correct: int, rows: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    centre = correct + _Z_95**2 / 2
    margin = _Z_95 * sqrt(correct * (rows - correct) / rows + _Z_95**2 / 4)
    scale = rows + _Z_95**2
    return (
        (centre - margin) / scale if correct else 0.0,
        (centre + margin) / scale if correct < rows else 1.0,
    )


def summarise(manifest: Manifest, predictions: Iterable[Scored]) -> Summary:
    """Covers each split of a config that a prediction touches. Its other rows count as missing."""
    tally: Counter[tuple[str, str, str, Outcome]] = Counter()
    model = None
    for scored in predictions:
        tally[scored.config, scored.split, scored.cell, scored.score.outcome] += 1
        model = model or scored.model
    if not tally:
        raise InputError("there are no predictions to score: the file is empty.")
    touched = {(config, split) for config, split, _, _ in tally}
    splits, cells = [], []
    for config, grid in manifest["grid"].items():
        for split in (split for split in SPLITS if (config, split) in touched):
            where = {"config": config, "split": split}
            in_split = [
                _cell_figures(where, cell, tally) for cell in grid if cell["counts"].get(split)
            ]
            splits.append(where | _pooled(in_split))
            cells += in_split
    build = {key: manifest[key] for key in ("dataset", "version", "seed", "digest")}
    return build | {"model": model} | _pooled(splits) | {"splits": splits, "cells": cells}


def _cell_figures(
    where: dict[str, str], cell: dict[str, Any], tally: Counter[tuple[str, str, str, Outcome]]
) -> Summary:
    config, split = where["config"], where["split"]
    outcomes = {str(outcome): tally[config, split, cell["cell"], outcome] for outcome in Outcome}
    outcomes[Outcome.MISSING] = cell["counts"][split] - sum(outcomes.values())
    return where | {key: cell[key] for key in ("cell", "axes", "size")} | _figures(outcomes)


def _pooled(parts: list[Summary]) -> Summary:
    return _figures({str(key): sum(part["outcomes"][key] for part in parts) for key in Outcome})


def _figures(outcomes: dict[str, int]) -> Summary:
    rows, correct = sum(outcomes.values()), outcomes[Outcome.CORRECT]
    return {
        "rows": rows,
        "accuracy": correct / rows,
        "interval": wilson_interval(correct, rows),
        "outcomes": outcomes,
    }


# ---- llmlimits.scoring.display: A summary as a table for people.

def format_summary(summary: Summary) -> str:
    model = f", model {quoted(summary['model'])}" if summary["model"] else ""
    lines = [f"{summary['dataset']} {summary['version']}, seed {summary['seed']}{model}"]
    for split in summary["splits"]:
        title = f"{split['config']} / {split['split']}"
        cells = [
            _table_row(cell["cell"], cell)
            for cell in summary["cells"]
            if (cell["config"], cell["split"]) == (split["config"], split["split"])
        ]
        header = [title, "rows", "accuracy", "95% interval", *Outcome]
        lines += ["", *_aligned([header, *cells, _table_row("all cells", split)])]
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in summary["outcomes"].items())
    lines += [
        "",
        f"Accuracy {_percent(summary['accuracy'])} (95% interval {_interval(summary)}) "
        f"on {summary['rows']:,} rows",
        counts,
    ]
    return "\n".join(lines)


def _table_row(name: str, figures: Summary) -> list[str]:
    counts = [f"{count:,}" for count in figures["outcomes"].values()]
    return [
        name,
        f"{figures['rows']:,}",
        _percent(figures["accuracy"]),
        _interval(figures),
        *counts,
    ]


def _percent(share: float) -> str:
    text = f"{share:.1%}"
    # 0.0% and 100.0% are kept for none and all.
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text) if 0 < share < 1 else text


def _interval(figures: Summary) -> str:
    low, high = figures["interval"]
    return f"{100 * low:.1f}-{100 * high:.1f}"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]


# ---- llmlimits.scoring.command: The scoring command, behind both `llmlimits score` and `score.py`.

def score_command(
    program: str,
    arguments: Sequence[str],
    scorer_of: Callable[[str], Scorer],
    folder: Path | None = None,
) -> str:
    """What the command prints. Without a `folder`, the first argument names one."""
    parser = argparse.ArgumentParser(program, description="Score a model's responses.")
    if folder is None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="a built dataset")
    parser.add_argument(
        "predictions",
        type=Path,
        nargs="+",
        metavar="PREDICTIONS",
        help="JSON Lines with id and response, and optionally finish_reason, error and model",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, not a table")
    parser.add_argument("--details", type=Path, metavar="FILE", help="write a line per prediction")
    options = parser.parse_intermixed_args(arguments)

    folder = folder or options.folder
    manifest = read_manifest(folder)
    predictions = chain.from_iterable(map(read_predictions, options.predictions))
    scored = score_predictions(folder, manifest, predictions, scorer_of(manifest["dataset"]))
    summary = summarise(
        manifest, with_details(scored, options.details) if options.details else scored
    )
    return json.dumps(summary, indent=2) if options.json else format_summary(summary)


def run_script(script: str, dataset: str, scorer: Scorer) -> None:
    """The entry point of `score.py`, which scores against the folder that it lies in."""

    def scorer_of(found: str) -> Scorer:
        if found != dataset:
            raise InputError(f"this script scores {dataset}, but lies beside {quoted(found)}.")
        return scorer

    # Not resolved: in the Hub's cache the script is a link, and the shards are beside the link.
    folder = Path(script).parent
    try:
        if not (folder / MANIFEST_FILE).exists():
            raise InputError(f"score.py must lie in its dataset's folder, beside {MANIFEST_FILE}.")
        print(score_command("score.py", sys.argv[1:], scorer_of, folder), flush=True)
    except InputError as problem:
        sys.exit(f"Error: {problem}")
    except (KeyboardInterrupt, BrokenPipeError):
        os._exit(1)  # A normal exit would flush to the closed pipe, and complain.


if __name__ == "__main__":
    run_script(__file__, 'algd', score_algd)
