"""Finds lines of play in a text: in one run, wrapped, or as a list or table with remarks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from llmlimits.scoring.moves import is_move, without_chess_markup
from llmlimits.scoring.runs import JOINING, LABEL, Run, runs_in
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
_LAST_NUMBER_BEFORE = re.compile(r"(?<!\w)\d{1,3}+ ?\.[. ]*+$")
_STRAY_ITEM = re.compile(r"[^\n]{0,200}+\n *+\d{1,3}+[.)] ++(?P<stray>\S{1,9}) *+$", re.M)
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
        return text if all(map(is_move, text.split(" "))) else None

    def without_markup(self, text: str) -> str:
        # Elsewhere "check" opens a verification, which is passed over.
        return _CHECK_THE_NOUN.sub(r"\1 mate", without_chess_markup(text))

    def stretches(self, text: str) -> Iterator[Stretch]:
        latest: list[str] = []
        for line in self._lines(text):
            moves = line.tokens
            item = _STRAY_ITEM.match(text, line.end) if line.is_list else None
            if item and not is_move(item["stray"]):
                moves = [*moves, item["stray"]]
            remaining = iter(latest)
            is_recap = len(moves) < len(latest) and all(move in remaining for move in moves)
            is_whole = self._plies < 2 * len(moves) and all(map(is_move, moves))
            latest = moves if is_whole and not is_recap else latest
            yield Stretch(line.start, line.end, " ".join(moves), latest is moves)

    def _lines(self, text: str) -> Iterator[_Line]:
        """A list stays open over the runs in its remarks, which are dropped if it goes on."""
        held: list[_Line] = []
        previous_end = 0
        for run in runs_in(text, self._plies):
            head = _head_of(text, run, previous_end)
            if held and head is not None and self._goes_on(text, held[0], head, run):
                del held[1:]
                held[0].tokens += run.tokens
                held[0].end, held[0].head = run.end, head
            else:
                line = _new_line(text, run, head or "", previous_end)
                if not (held and _is_remark(line, held[0])):
                    yield from held
                    held = []
                held.append(line)
            previous_end = run.end
        yield from held

    def _goes_on(self, text: str, line: _Line, head: str, run: Run) -> bool:
        """Whether `run`, which opens a line of text, continues `line`."""
        if run.start - line.end > _LONGEST_REMARKS:
            return False
        gap = text[line.end : run.start]
        is_item = line.is_list and len(run.tokens) <= 2
        before, now = _NUMBERED.match(line.head), _NUMBERED.match(head)
        if is_item and before and now:
            rise = int(now["number"]) - int(before["number"])
            is_reply = not before["black"] and bool(now["black"] or "black" in head.lower())
            return (rise == 1 or (rise == 0 and is_reply)) and not _NEW_SECTION.search(gap)
        if _ONLY_JOINING.fullmatch(gap):
            # After a full line, only a bare move or two just below can be more of it.
            is_bare = "\n\n" not in gap and text[run.end : run.end + 1] in '\n,"}'
            return len(run.tokens) < self._plies and (len(line.tokens) < self._plies or is_bare)
        is_next_bullet = gap.count("\n") == 1 and head[:1] == line.head[:1]
        is_next_side = gap.count("\n") <= 2 and {head[:5], line.head[:5]} == {"White", "Black"}
        return is_item and not before and (is_next_bullet or is_next_side)


def _head_of(text: str, run: Run, previous_end: int) -> str | None:
    """What stands before `run` on its line of text; None if that is long, or holds another run."""
    line_start = text.rfind("\n", max(run.start - _LONGEST_HEAD, 0), run.start) + 1
    is_first = line_start >= previous_end and run.start - line_start < _LONGEST_HEAD
    return text[line_start : run.start] if is_first else None


def _new_line(text: str, run: Run, head: str, previous_end: int) -> _Line:
    is_list = len(run.tokens) <= 2 and bool(_NUMBERED.match(head) or _BULLETED.match(head))
    start = run.start
    if is_list and not head.startswith("#"):
        start -= len(head)
    elif number := _LAST_NUMBER_BEFORE.search(text, max(start - 12, previous_end), start):
        start = number.start()
    return _Line(start, run.end, run.tokens, head, is_list)


def _is_remark(line: _Line, earlier: _Line) -> bool:
    """Whether `line` may be talk under an item of `earlier`: prose, or a bullet under a number."""
    is_subordinate = bool(_NUMBERED.match(earlier.head) and not _NUMBERED.match(line.head))
    is_near = line.start - earlier.end < _LONGEST_REMARKS
    return earlier.is_list and is_near and (is_subordinate or not line.is_list)
