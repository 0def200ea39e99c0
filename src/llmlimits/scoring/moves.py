"""Finds the moves that stand together on one line of text, and writes each in one notation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from llmlimits.scoring.markup import CHARACTERS, LATEX, MARKDOWN, Rewriter, rewritten

_FIGURINES = dict(zip("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNP" * 2, strict=True))
_CHESS_SIGNS = Rewriter(
    r"[^\n -~]|\$\d",
    [
        (f"([{''.join(_FIGURINES)}])[\ufe0e\ufe0f]? ?", lambda found: _FIGURINES[found[1]]),
        (r"×(?=[a-h][1-8])", "x"),
        (r"(?<= )\$\d{1,3}(?![.\d])", ""),
        ("…", "..."),
    ],
)
_NOT_MOVES = Rewriter(
    r"\d",
    [
        (r"(?<![\w/])(?:\w{1,8}+/){7}\w{1,8}+(?: [wb] \S++ \S++(?: \d++ \d++)?)?", "FEN"),
        (r'^\[[A-Z]\w++ "[^"\n]*+"\]', ""),
        (r"(?<=[a-h][1-8]) to (?=[a-h][1-8])", "-"),
        # A table's columns for the two squares, before the move itself.
        (r"\| ?[a-h][1-8] ?\| ?([a-h][1-8]) ?(?=\|[^\n]{0,40}\1)", ""),
    ],
)

_PIECE_LETTER = r"[KQRBNPkqrn]|b(?=[-x:]?[bd-h][1-8]|[a-h][1-8][-x:]?[a-h])"
"""A small b is a bishop only where it cannot be a pawn's file."""
_WRITTEN = re.compile(
    rf"(?P<castling>[Oo](?:-?[Oo]){{1,2}}|0-0(?:-0)?)|(?P<piece>{_PIECE_LETTER})?"
    r"(?P<origin>[a-h]?[1-8]?)[-x:]?(?P<target>[a-h][1-8])(?:[=/(]?(?P<new>[QRBNqrbn])\)?)?"
)
_SQUARES_IN_CAPITALS = re.compile(r"\b(?:[A-H][1-8]-?){2}[QRBN]?\b")
_COMMENT = (
    r"\((?!or\b|maybe|perhaps|alternatively)(?:[^()\n]|\([^()\n]{0,200}+\)){0,400}+\)"
    r"|\{(?! *+(?:\d++\.++ *+)?[KQRBN]?[a-h]?x?[a-h][1-8][+#]? *+\})[^{}]{0,400}+\}"
)
_MOVE = re.compile(
    r"(?<![A-Za-z0-9\\_])(?P<move>[Oo]-?[Oo](?:-?[Oo])?|0-0(?:-0)?"
    r"|[KQRBNPkqrbn]?[a-h]?[1-8]?[-x:]?[a-h][1-8](?:[=/]?[QRBNqrbn]|\([QRBN]\))?)(?![A-Za-z0-9=])"
    r"[+#†]{0,2}+[!?]{0,3}+(?: ?e\.?p\b\.?)?[+#]?+"
    rf"(?: *+(?:{_COMMENT}))*+"
)
_PLAIN_MOVE = r"(?:O-O(?:-O)?|[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=[QRBN]|[qrbn])?)[+#]?"
PLAIN_LINE = re.compile(rf"{_PLAIN_MOVE}(?: {_PLAIN_MOVE})*+")

LABEL = r"(?:half[- ]?move|ply|move|step|turn)"
JOINING = (
    r"(?:[ ,;:|\"'\[\]{}()>→—•*~/✓✔✅!?+=±∓]|-(?!-)|\.\.\.?|\d{1,3}+\b\.*+|\\boxed"
    rf"|(?:{LABEL}|white|black|[wb](?=:)|san|side|colou?r|then|and|followed by|finally|next|plays"
    r"|check(?:mate)?|mate|(?:no |non-)?capture|quiet|yes|no)\b)"
)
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
_STRAY_BEFORE = re.compile(
    rf"(?:(?<=#### )|(?<!\S)(?=--|\w*\d\w*+ |pass\b|null\b))(?!{JOINING}){_STRAY},? (?:\d++\.++ ?)?$",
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


def without_chess_markup(text: str) -> str:
    text = rewritten(text, _CHESS_SIGNS, CHARACTERS, LATEX, MARKDOWN, _NOT_MOVES)
    return _SQUARES_IN_CAPITALS.sub(lambda squares: squares[0].lower(), text)


def standard_form(token: str) -> str | None:
    """`token` as python-chess reads it best; None if it is no move. It drops the x, unread."""
    move = _WRITTEN.fullmatch(token.rstrip("+#"))
    if not move:
        return None
    if move["castling"]:
        return "-".join("O" * len(move["castling"].replace("-", "")))
    piece, new = (move["piece"] or "").upper().replace("P", ""), (move["new"] or "").upper()
    return f"{piece}{move['origin']}{move['target']}{new and '=' + new}"


def runs_in(text: str, plies: int) -> Iterator[Run]:
    """A word among the moves is kept as a token, unless it shows that prose has begun."""
    run = Run(0, 0, [])
    for move in _MOVE.finditer(text):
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
    stray = _STRAY_AFTER.match(text, run.end) if len(run.tokens) > 1 else None
    return Run(run.start, stray.end("stray"), [*run.tokens, stray["stray"]]) if stray else run
