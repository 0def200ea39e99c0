"""Where a response's final answer stands. Shared by every kind of answer; never sees the right one.

A rule is a named cue, after which an answer may stand. Rules come in tiers: the first tier that
finds an answer wins, and within a tier the last answer wins. Then a later correction overrides it.
"""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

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
AMENDMENTS = {
    "correction": r"\b(?:(?:it|that|this|answer|result|row|line|sequence|moves) should"
    r" (?:actually |have )?(?:be|been|read)"
    r"|i meant?|make that|it(?:'s| is)(?: actually)?|actually|i get|correction)\b"
}

# Ways of going back on an answer. The stronger the words, the more rules may replace it.
_SECOND_THOUGHT = r"wait|actually|hmm|sorry|hold on|no,|i meant?\b"
_ADMISSION = (
    r"i (?:made an? (?:\w+ )?(?:mistake|error|slip)|forgot|dropped|missed|mis(?:calc|count|read))"
    r"|(?:my|for the) (?:mistake|bad|error|slip)|correction\b|corrected\b|oops|edit:|update:"
)
_THAT_ANSWER = r"(?<!if )(?:it|(?:that|this)(?: answer| result| row| line| sequence)?)"
_REJECTION = (
    rf"{_THAT_ANSWER}(?:'s| is| was) "
    r"(?:wrong|incorrect|illegal|invalid|an? (?:mistake|error|typo)"
    r"|not (?:quite )?(?:right|correct|legal|valid))"
    rf"|{_THAT_ANSWER} (?:fails|(?:doesn't|does not|won't) work)"
    r"|(?:that|this) can(?:'t|not) be (?:right|correct)|(?:scratch|scrap) that|withdraw|retract"
    r"|(?:ignore|disregard) (?:that|this|the (?:\w+ )?above)"
)
GIVING_UP = (
    r"i (?:don't|do not) (?:trust|know\.)|have no answer"
    r"|(?:can't|cannot|won't|(?:not |un|\w+n't )able to) "
    r"(?:decide|pick|narrow|commit|(?:say|tell|determine) which"
    r"|(?:give|offer) (?:you )?(?:an|any|a final|it as an|the right) (?:answer|row|line))"
)
_DOUBT = re.compile(rf"\b(?:{_SECOND_THOUGHT}|{_ADMISSION}|{_REJECTION}|{GIVING_UP})", re.I)
_FAULT = re.compile(rf"\b(?:{_ADMISSION}|{_REJECTION})", re.I)
_PART_REJECTED = (
    rf"(?:{_SECOND_THOUGHT}|{_ADMISSION})[^\n]{{0,100}}?\b(?:is (?:illegal|not legal)|replace"
    r"|(?:move|ply|cell|digit)\b[^.\n]{0,20}? should be(?![^\n]{0,40}\bit is\b))"
)
# After another number, "that's wrong" may mean that one.
_WITHDRAWN = re.compile(
    rf"\A\D{{0,300}}?\b(?:{_REJECTION}|{_PART_REJECTED})|\b(?:{GIVING_UP})", re.IGNORECASE
)
_SOMEONE_ELSES = re.compile(
    r"\b(?:(?<!i )(?:might|may|could) (?:say|think|guess|argue|assume)|(?<!i )claim\w*)[^.:\n]*+$",
    re.IGNORECASE,
)
_DECLINED = re.compile(
    r"#### \W{0,4}(?:none|unknown|unsure|impossible|n/a|not possible"
    r"|no (?:such|valid|legal|solution|answer)|(?:i )?(?:can't|cannot))\b",
    re.IGNORECASE,
)
_NULL_ANSWER = re.compile(r'"answer" *+: *+(?:null|"")(?=[^{}]{0,2000}+\}[\s`]*+\Z)')
_ASIDE = re.compile(
    r"\b(?:check(?! (?:if|whether|how))|verif|confirm|proof)(?s:.*)"
    r"|\b(?:note\b|by the way|for (?:comparison|reference)|fun fact|tip:|if (?:you|we|i)\b).*"
    r"|, (?:(?:al)?though|whereas)\b.*| \([a-z]{2}[^()\n]{0,200}+\)"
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
        self.firm, self.loose = frozenset(firm), frozenset(loose)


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
    if opening and not _DOUBT.search(reply, opening.rfind("\n") + 1, len(opening) + _WINDOW):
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
    if _DECLINED.match(last_line) or _NULL_ANSWER.search(reply[-_WINDOW:]):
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
    main_text = _ASIDE.sub(lambda aside: "." + " " * (len(aside[0]) - 1), text)
    tail = max(len(text) - _WINDOW, 0)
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
        is_usable = rule in tier.firm or not firm_only
        if rule in PHRASES and _SOMEONE_ELSES.search(text, max(cue.start() - 40, 0), cue.start()):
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
