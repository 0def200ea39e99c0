"""How one chess move is written: SAN, UCI, long algebraic or figurines, and its annotations."""

import re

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
        (r"(?<=[1-8+#O]) *+;(?= *+[A-Za-z]{2,}+ [a-z]{2})[^\n]*+", ""),
        (r"\b(?:[A-H][1-8]-?){2}[QRBN]?\b", lambda squares: squares[0].lower()),
        (r"(?<=[a-h][1-8]) to (?=[a-h][1-8])", "-"),
        # A table's columns for the two squares, before the move itself.
        (r"\| ?[a-h][1-8] ?\| ?([a-h][1-8]) ?(?=\|[^\n]{0,40}\1)", ""),
    ],
)

# A small b is a bishop only where it cannot be a pawn's file.
_PIECE = r"[KQRBNPkqrn]|b(?=[-x:]?[bd-h][1-8]|[a-h][1-8][-x:]?[a-h])"
_NOTATION = (
    rf"(?P<castling>[Oo](?:-?[Oo]){{1,2}}|0-0(?:-0)?)|(?P<piece>{_PIECE})?"
    r"(?P<origin>[a-h]?[1-8]?)[-x:]?(?P<target>[a-h][1-8])"
    r"(?:(?:[=/]|\((?=.\)))?(?P<new>[QRBNqrbn])(?:(?<=\(.)\))?)?"
)
_ANNOTATIONS = r"[+#†]{0,2}+[!?]{0,3}+(?: ?e\.?p\b\.?)?[+#]?+"
# Not an alternative that is offered in brackets, nor a move in LaTeX's braces.
_COMMENT = (
    r"\((?!or\b|maybe|perhaps|alternatively)(?:[^()\n]|\([^()\n]{0,200}+\)){0,400}+\)"
    r"|\{(?! *+(?:\d++\.++ *+)?[KQRBN]?[a-h]?x?[a-h][1-8][+#]? *+\})[^{}]{0,400}+\}"
)
_ONE_MOVE = re.compile(rf"(?:{_NOTATION})[+#]?")

MOVE_IN_TEXT = re.compile(
    rf"(?<![A-Za-z0-9\\_])(?P<move>{_NOTATION})(?:(?=e\.?p\b)|(?![A-Za-z0-9=]))"
    rf"{_ANNOTATIONS}(?: *+(?:{_COMMENT}))*+"
)


def without_chess_markup(text: str) -> str:
    return rewritten(text, _CHESS_SIGNS, CHARACTERS, LATEX, MARKDOWN, _NOT_MOVES)


def is_move(token: str) -> bool:
    return bool(_ONE_MOVE.fullmatch(token))


def standard_form(token: str) -> str:
    """`token` as python-chess reads it, less any x; empty if it is no move, or a null move."""
    move = _ONE_MOVE.fullmatch(token)
    if not move:
        return ""
    if move["castling"]:
        return "-".join("O" * len(move["castling"].replace("-", "")))
    piece, new = (move["piece"] or "").upper().replace("P", ""), (move["new"] or "").upper()
    return f"{piece}{move['origin']}{move['target']}{new and '=' + new}"
