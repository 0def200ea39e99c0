"""Answers that are a sequence, such as cells or moves: the rules that choose among those found.

A subclass finds the sequences. Each is then replaced by a numbered stand-in, so that the rules see
a short text whatever the sequences hold.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from llmlimits.scoring.disowning import GIVING_UP
from llmlimits.scoring.extraction import (
    AMENDMENTS,
    GAP,
    MARKED,
    MARKS,
    PHRASE_STARTS,
    PHRASES,
    Reading,
    Tier,
)

_LONGEST_TRACE = 20_000
_LOOK_BACK = 300

_WRAPPING = r"(?:[-\s|{}()\[\]<>\"':=~—*•.…]|\\boxed|</?(?:final_)?answer>)"
_LEAD_IN = (
    r"(?:therefore|thus|simply|just|indeed|then|still|probably|actually|exactly|as follows|is|be"
    r"|(?:(?:the|a|my) )?(?:final |following |whole )?(?:answer|row|line|moves|sequence))\b"
)
_STAND_IN = re.compile(
    rf"(?:{_WRAPPING}|{_LEAD_IN}){{0,60}}+(?P<hedge>either {_WRAPPING}{{0,9}}+)?⟦\+?(?P<n>\d+)⟧",
    re.IGNORECASE,
)
_BECOMES = re.compile(r"[ }\])]{0,9}+(?:→|->|=>|⇒|(?:becomes|evolves (?:in)?to|turns into)\b)")
_OR_ELSE = re.compile(
    rf"(?:{_WRAPPING}|[,;]){{0,20}}+(?:or|maybe|perhaps|possibly|alternatively"
    r"|(?:but|though) it (?:could|might|may))\b"
    r"(?:,? (?:maybe|perhaps|possibly|else|alternatively|it|could|might|may|also|equally))*+,?",
    re.IGNORECASE,
)
_BESIDE = re.compile(r"[-\s,;/|{}\[\]\"'*•]{1,20}+(?:\\boxed\{++)?(?=⟦\+)")
_UNDECIDED = re.compile(rf"{GIVING_UP}|one of these|\beither ⟦", re.IGNORECASE)
_STILL_OPEN = re.compile(
    r"\b(?:hmm|wait|fails|(?:not|n't) (?:sure|certain|work|right|possible)|unsure|impossible"
    r"|no such|start (?:over|again)|redo|try (?:again|another)|what about|one of them|give up"
    r"|overlooks|i (?:cannot|can't|will not|won't|do not|don't))\b"
    r"|\b(?:the|a|an|is|of|to|and|so|then|has|with)\Z|[,:=(]\Z",
    re.IGNORECASE,
)
_ANOTHER_ANSWER = re.compile(r"(?!\W*+(?:answer|done)\b)[^\w\n⟦]*+\w[^\n⟦]*+\s*+\Z", re.I)
_SET_ASIDE = re.compile(
    r"\b(?:not|than|instead of|from|with the (?:original|initial)|such as|e\.g\.)\W{0,4}$", re.I
)
_RULED_OUT = re.compile(
    r"\W{0,4}(?:(?:which|this|that|but(?: this| that| it)?) )?"
    r"(?:fails|(?:does not|doesn't|won't|would not) work"
    r"|(?:is|would be) (?:illegal|invalid|wrong))",
    re.IGNORECASE,
)


class Stretch(NamedTuple):
    """A sequence, and where a text has it."""

    start: int
    end: int
    value: str
    may_be_answer: bool
    """False for a fragment or a piece of working, which counts only if it is marked."""


def sequence_tiers(result_names: str) -> Sequence[Tier]:
    """The rules for a response that marks no answer, given the words that name its result."""
    named = rf"\b(?:{result_names})\b(?:{GAP}(?:\b(?:is|are|be)\b|[:=])|(?=\W{{0,9}}⟦))"
    return (
        Tier(
            firm={"whole_response": r"\A(?=[^\w⟦]*+⟦[+\d]++⟧\W*+\Z)"}, loose={"named_result": named}
        ),
        Tier(loose={"last_sequence": r"(?=⟦\+)"}),
    )


class SequenceKind(ABC):
    marked: Sequence[Tier] = (MARKED, Tier(PHRASES, starts=PHRASE_STARTS))
    unmarked: Sequence[Tier]
    amending = Tier(firm=AMENDMENTS)

    @abstractmethod
    def without_markup(self, text: str) -> str: ...

    @abstractmethod
    def stretches(self, text: str) -> Iterator[Stretch]:
        """The sequences in `text`, in order."""

    def tidy(self, text: str) -> str:
        text = self.without_markup(text.replace("⟦", "[").replace("⟧", "]"))
        self._found = list(self.stretches(text))
        parts, position = [], 0
        for number, (start, end, _, may_be_answer) in enumerate(self._found):
            may_be_answer &= not _SET_ASIDE.search(text, max(start - 25, 0), start)
            if ruled_out := _RULED_OUT.match(text, end):
                may_be_answer, end = False, ruled_out.end()
            parts += [text[position:start], f"⟦{'+' * may_be_answer}{number}⟧"]
            position = end
        return "".join([*parts, text[position:]])

    def read(self, text: str, start: int, end: int, rule: str) -> Reading | None:
        found = _STAND_IN.match(text, start, end)
        if not found:
            # What a last line marks is the answer, even if it is not of the kind asked for.
            is_other = rule == "marker" and end == len(text) and _ANOTHER_ANSWER.match(text, start)
            return Reading(None, len(text)) if is_other else None
        is_hedged = bool(found["hedge"])
        for _ in range(_LONGEST_TRACE):
            link = _BECOMES.match(text, found.end(), end)
            if not (later := link and _STAND_IN.match(text, link.end(), end)):
                break
            found = later
        stretch = self._found[int(found["n"])]
        is_marked = rule in MARKS or rule in PHRASES or rule == "whole_response"
        if not (is_marked or stretch.may_be_answer):
            return None
        link = _OR_ELSE.match(text, found.end(), end)
        if not link and rule != "last_sequence":
            link = _BESIDE.match(text, found.end(), end)
        other = link and _STAND_IN.match(text, link.end(), end)
        if other and self._found[int(other["n"])].value != stretch.value:
            return Reading(None, other.end())
        if rule == "last_sequence":
            is_hedged |= not _is_settled(text, start, found.end())
        return Reading(None if is_hedged else stretch.value, found.end())


def _is_settled(text: str, start: int, end: int) -> bool:
    """Whether a response rests on a sequence that it never calls its answer."""
    return not (
        _UNDECIDED.search(text, max(start - _LOOK_BACK, 0), start)
        or _STILL_OPEN.search(text.rstrip(), end)
    )
