"""Finds lines of play in a text: in one run, wrapped, or as a list or table with remarks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from llmlimits.scoring.moves import (
    JOINING,
    LABEL,
    PLAIN_LINE,
    Run,
    runs_in,
    standard_form,
    without_chess_markup,
)
from llmlimits.scoring.sequences import SequenceKind, Stretch, sequence_tiers

_LONGEST_HEAD = 120
_LONGEST_REMARKS = 1500

_NUMBERED = re.compile(
    rf"[-|>*•#+( ]*+(?:(?:white|black)(?:'s)?[ ,(]*+)?(?:{LABEL} ?#?)?(?P<number>\d{{1,3}}+)"
    r"(?P<black> ?\.? ?\.\.\.)?(?:[.):|,]| ?[-(—|]| (?:white|black)\b|(?<=\.)| $)",
    re.IGNORECASE,
)
_BULLETED = re.compile(r" ?(?:[-*•]|white\b|black\b)", re.IGNORECASE)
_ONLY_JOINING = re.compile(rf"(?:\n|{JOINING}){{0,80}}+", re.IGNORECASE)
_LAST_NUMBER_BEFORE = re.compile(r"(?<![\w#] )(?<!\w)\d{1,3}+ ?\.[. ]*+$|(?<=## )\d{1,3}+\.[. ]*+$")
_NEW_SECTION = re.compile(r"#### (?![^\n]{0,12}\d)|\banswer\b|\\boxed", re.IGNORECASE)
_CHECK_THE_NOUN = re.compile(
    r"\b(in|with|gives?|giving|is|a|no|not|of|the|and) check\b|\bcheckmate", re.IGNORECASE
)


@dataclass
class _Line:
    start: int
    end: int
    tokens: list[str]
    head: str
    """What stands before its latest run, on that run's line of text."""
    is_list: bool


class LineKind(SequenceKind):
    """It knows from the question how many plies are wanted."""

    unmarked = sequence_tiers(
        r"(?:final|correct(?:ed)?|complete|full) (?:line|sequence|moves|solution|move \w+)"
    )

    def __init__(self, plies: int) -> None:
        self._plies = plies

    def plain(self, text: str) -> str | None:
        return text if PLAIN_LINE.fullmatch(text) else None

    def without_markup(self, text: str) -> str:
        # Elsewhere "check" opens a verification, which is passed over.
        return _CHECK_THE_NOUN.sub(r"\1 mate", without_chess_markup(text))

    def stretches(self, text: str) -> Iterator[Stretch]:
        latest: list[str] = []
        for line in self._lines(text):
            moves = line.tokens
            remaining = iter(latest)
            is_recap = len(moves) < len(latest) and all(move in remaining for move in moves)
            is_whole = self._plies < 2 * len(moves) and all(map(standard_form, moves))
            latest = moves if is_whole and not is_recap else latest
            yield Stretch(line.start, line.end, " ".join(moves), latest is moves)

    def _lines(self, text: str) -> Iterator[_Line]:
        """A list stays open over the runs in its remarks, which are dropped if it goes on."""
        held: list[_Line] = []
        previous_end = 0
        for run in runs_in(text, self._plies):
            line_start = text.rfind("\n", max(run.start - _LONGEST_HEAD, 0), run.start) + 1
            opens = line_start >= previous_end and (line_start > 0 or run.start < _LONGEST_HEAD)
            head = text[line_start : run.start] if opens else "?"
            if opens and held and self._goes_on(text, held[0], head, run):
                del held[1:]
                held[0].tokens += run.tokens
                held[0].end, held[0].head = run.end, head
            else:
                line = self._new_line(text, run, head, previous_end)
                is_remark = (
                    held
                    and held[0].is_list
                    and run.start - held[0].end < _LONGEST_REMARKS
                    and not (line.is_list and _NUMBERED.match(head))
                    and not (line.is_list and not _NUMBERED.match(held[0].head))
                )
                if not is_remark:
                    yield from held
                    held = []
                held.append(line)
            previous_end = run.end
        yield from held

    def _new_line(self, text: str, run: Run, head: str, previous_end: int) -> _Line:
        is_list = len(run.tokens) <= 2 and bool(_NUMBERED.match(head) or _BULLETED.match(head))
        start = run.start
        if is_list and not head.startswith("#"):
            start -= len(head)
        elif number := _LAST_NUMBER_BEFORE.search(text, max(start - 12, previous_end), start):
            start = number.start()
        return _Line(start, run.end, run.tokens, head, is_list)

    def _goes_on(self, text: str, line: _Line, head: str, run: Run) -> bool:
        """Whether `run`, which opens a line of text, continues `line`."""
        if run.start - line.end > _LONGEST_REMARKS:
            return False
        gap = text[line.end : run.start]
        is_short = len(line.tokens) < self._plies
        before, now = _NUMBERED.match(line.head), _NUMBERED.match(head)
        if line.is_list and before and now and len(run.tokens) <= 2:
            rise = int(now["number"]) - int(before["number"])
            is_reply = not before["black"] and (now["black"] or "black" in head.lower())
            return (rise == 1 or (rise == 0 and bool(is_reply))) and not _NEW_SECTION.search(gap)
        if _ONLY_JOINING.fullmatch(gap):
            stands_alone = text[run.end : run.end + 1] in ("", "\n", ",", '"', "}")
            is_wrapped = "\n\n" not in gap and stands_alone and len(run.tokens) < self._plies
            return (is_short and len(run.tokens) < self._plies) or is_wrapped
        is_next_bullet = gap.count("\n") == 1 and head[:1] == line.head[:1].replace("W", "B", 1)
        is_next_side = gap.count("\n") <= 2 and {head[:5], line.head[:5]} == {"White", "Black"}
        return (
            line.is_list
            and not before
            and len(run.tokens) <= 2
            and (is_next_bullet or is_next_side)
        )
