"""Where a response's final answer stands. Shared by every kind of answer; never sees the right one.

A rule is a named cue, after which an answer may stand. Rules come in tiers: the first tier that
finds an answer wins, and within a tier the last answer wins. Then a later correction overrides it.
"""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from llmlimits.scoring.disowning import (
    ASIDE,
    DECLINED,
    DOUBT,
    FAULT,
    NULL_ANSWER,
    SOMEONE_ELSES,
    WITHDRAWN,
)
from llmlimits.scoring.turns import reply_to, without_reasoning

# These bounds keep the time linear, and are far above what a real response needs.
_CUES_READ_PER_TIER = 200
_CORRECTIONS_FOLLOWED = 4
_REACH_PAST_CUE = 200
_WINDOW = 60_000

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
    "final_answer": rf"\b(?:final|correct) (?:numerical )?(?:answer|result)\b"
    rf"(?: of(?= -?\d)|{GAP}{_IS}|(?=\n))",
}
PHRASES = {
    "answer_phrase": rf"(?<!wrong )(?<!incorrect ){_ANSWER}(?:{GAP}{_IS}|(?=\n)|,(?= -?\d))|^a:"
    r"|\bmakes the answer\b"
}
PHRASE_STARTS = "[armо答]"
AMENDMENTS = {
    "correction": r"\b(?:(?:it|that|this|answer|result|row|line|sequence|moves) should"
    r" (?:actually |have )?(?:be|been|read)"
    r"|i meant?|make that|it(?:'s| is)(?: actually)?|actually|i get|correction"
    r"|corrected \w++|correct (?:amount|total|number|value))\b"
}


class Tier:
    """Rules of equal rank. Only a `firm` rule can read a response that was cut off.

    `starts` matches wherever any cue does, and only spares trying them all at every character.
    """

    def __init__(
        self, firm: Mapping[str, str] = {}, loose: Mapping[str, str] = {}, starts: str = ""
    ) -> None:
        cues = "|".join(f"(?P<{name}>{cue})" for name, cue in {**firm, **loose}.items())
        # No cue starts inside a word, so the alternatives need not be tried there.
        self.cues = re.compile(rf"(?={starts})(?<![a-z](?=[a-z]))(?:{cues})", re.I | re.MULTILINE)
        self.firm, self.loose = frozenset(firm), frozenset(loose)


MARKED = Tier(MARKS, starts=r"""[#\\<"'fc]""")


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
    if opening and not DOUBT.search(reply, opening.rfind("\n") + 1, len(opening) + _WINDOW):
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
    if DECLINED.match(last_line) or NULL_ANSWER.search(reply[-_WINDOW:]):
        return Found(None, "declined")
    text = kind.tidy(_within_reach(reply))
    found = _find_by_tier(text, kind, firm_only)
    for _round in range(_CORRECTIONS_FOLLOWED):
        text = text[found.end :]
        if not found.rule or not (corrected := _find_correction(text, kind, firm_only)):
            break
        found = corrected
    return found


def _within_reach(reply: str) -> str:
    """Of a very long reply, its end and what follows the last mark before that."""
    if len(reply) <= 2 * _WINDOW:
        return reply
    earlier = reply[:-_WINDOW]
    marks = (earlier.rfind(mark) for mark in ("####", "\\boxed", "nswer"))
    start = max(next((place for place in marks if place >= 0), 0) - _REACH_PAST_CUE, 0)
    if start + 2 * _WINDOW >= len(reply):
        return reply[start:]
    return f"{reply[start : start + _WINDOW]}\n.\n{reply[-_WINDOW:]}"


def _find_by_tier(text: str, kind: AnswerKind, firm_only: bool) -> Found:
    for tier in kind.marked:
        if found := _find_last(text, 0, tier, kind, firm_only):
            return found
    main_text = ASIDE.sub(lambda aside: "." + " " * (len(aside[0]) - 1), text)
    tail = max(len(text) - _WINDOW, 0)
    for tier in kind.unmarked:
        for candidate in dict.fromkeys([main_text, text]):
            if found := _find_last(candidate, tail, tier, kind, firm_only):
                return found
    return Found(None, None)


def _find_correction(after: str, kind: AnswerKind, firm_only: bool) -> Found | None:
    """What replaces an answer, given the text `after` it. A withdrawal alone leaves no answer."""
    doubt = DOUBT.search(after)
    if not doubt:
        return None
    withdrawn = WITHDRAWN.search(after)
    admitted = FAULT.search(after, doubt.start())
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
        is_usable = rule in tier.firm or not firm_only
        if rule in PHRASES and SOMEONE_ELSES.search(text, max(cue.start() - 40, 0), cue.start()):
            is_usable = False
        reading = kind.read(text, cue.end(), end, rule) if is_usable else None
        if reading:
            # In "\boxed{1} or \boxed{2}" the hedge begins at the cue before this one.
            before = cues and kind.read(text, cues[-1].end(), end, str(cues[-1].lastgroup))
            if before and before.value is None and before.end > cue.end():
                reading = Reading(None, reading.end)
            return Found(reading.value, rule if reading.value else "hedge", reading.end)
        end = min(end, cue.end() + _REACH_PAST_CUE)
    return None
