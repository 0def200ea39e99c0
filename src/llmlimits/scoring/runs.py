"""Finds the moves that stand together on one line of text, with any stray word among them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from llmlimits.scoring.moves import MOVE_IN_TEXT

LABEL = r"(?:half[- ]?move|ply|move|step|turn)"
_PLAYS = r"(?:replies|responds|answers|recaptures|continues)"
JOINING = (
    r"(?:[ ,;:|\"'\[\]{}()>→—•*~/✓✔✅!?+=±∓]|-(?!-)|\.\.\.?|\d{1,3}+\b\.*+|\\boxed"
    r"|\. (?=white|black|then|next|finally)"
    rf"|(?:{LABEL}|(?:white|black)(?: (?:then )?{_PLAYS}(?: with)?)?"
    r"|[wb](?=:)|san|side|colou?r|then|and|followed by|finally|next|plays"
    r"|check(?:mate)?|mate|(?:no |non-)?capture|quiet|yes|no|true|false)\b)"
)
"""What may stand between two moves of a line without being a token of it."""
_PROSE = (
    r"(?:or|not|nor|vs|is|are|was|on|to|at|of|in|by|as|so|if|but|for|via|the|from|with|into|where"
    r"|when|while|which|after|before|since|because|instead|takes|captures|recaptures|attacks"
    r"|becomes|works|done|answer|sequence|line|moves|play|uci|pgn|solution|result|final)\b"
)
_STRAY = rf"(?P<stray>(?!{_PROSE})[^\s,;:.()\[\]{{}}\"'|<>\\]{{1,20}}+)"
_BETWEEN = re.compile(rf"{JOINING}{{0,40}}+(?:(?<=[ ,\"'.]){_STRAY}{JOINING}{{1,40}}+)?", re.I)
_STRAY_AFTER = re.compile(
    rf"(?![,;] [a-z]){JOINING}{{1,40}}+(?<=[ ,\"'.])(?=[\w@-]){_STRAY}[ \"'\]}}.]*+$", re.I | re.M
)
_MALFORMED_AFTER = re.compile(r",? (?P<stray>[A-Za-z]{1,3}+\d\w{0,9}+)(?![:.)]? ?\w*+:)")
_STRAY_BEFORE = re.compile(
    rf"(?:(?<=#### )|(?<!\S)(?=--|\w*\d\w*+,? |pass\b|null\b))"
    rf"(?!{JOINING}){_STRAY},? (?:\d++\.++ ?)?$",
    re.IGNORECASE,
)
_NAMES_A_SQUARE = re.compile(
    r"\b(?:on|to|at|of|from|the|via|square|takes|captures"
    r"|pawn|knight|bishop|rook|queen|king) $",
    re.I,
)
_TALK_FOLLOWS = re.compile(rf" (?!{JOINING})[a-z]++ ", re.IGNORECASE)
_LOOK_BEHIND = 40


class Run(NamedTuple):
    start: int
    end: int
    tokens: list[str]


def runs_in(text: str, plies: int) -> Iterator[Run]:
    """A word among the moves is kept as a token, unless it shows that prose has begun."""
    run = Run(0, 0, [])
    for move in MOVE_IN_TEXT.finditer(text):
        start, token = move.start(), move["move"]
        between = run.tokens and _BETWEEN.fullmatch(text, run.end, start)
        if between and len(run.tokens) >= plies and between[0].strip():
            between = None if _TALK_FOLLOWS.match(text, move.end()) else between
        if between:
            run.tokens.extend(filter(None, [between["stray"], token]))
            run = run._replace(end=move.end())
            continue
        if run.tokens:
            yield _with_stray_after(text, run)
        before = max(start - _LOOK_BEHIND, run.end)
        if len(token) == 2 and _NAMES_A_SQUARE.search(text, before, start):
            run = Run(start, move.end(), [])
        elif stray := _STRAY_BEFORE.search(text, before, start):
            run = Run(stray.start(), move.end(), [stray["stray"], token])
        else:
            run = Run(start, move.end(), [token])
    if run.tokens:
        yield _with_stray_after(text, run)


def _with_stray_after(text: str, run: Run) -> Run:
    stray = _MALFORMED_AFTER.match(text, run.end)
    if len(run.tokens) > 1:
        stray = stray or _STRAY_AFTER.match(text, run.end)
    return Run(run.start, stray.end("stray"), [*run.tokens, stray["stray"]]) if stray else run
