"""Finds rows of cells in a text: spaced, compact, grouped, listed, or wrapped over lines."""

import re
from collections.abc import Iterator

from llmlimits.scoring.markup import CHARACTERS, LATEX, MARKDOWN, Rewriter, rewritten
from llmlimits.scoring.sequences import SequenceKind, Stretch, sequence_tiers

_STEP = r"(?:step|generation|gen|iteration|time|t)"
_CELL_LABELS = Rewriter(
    r"\d",
    [
        (r"(?i:\b(?:cells?|positions?|bits?) \d++ ?(?:-|to) ?\d++:)|\b0b(?=[01])", ""),
        (r"^ *+\d{1,5}[.)] (?=[^\W\d])", ""),
    ],
)
_PLAIN_ROW = re.compile(r"[01](?: ?[01])*+")
# Any digit belongs to it, so that a stray 2 makes a row wrong and is not passed over.
_DIGITS = r"(?!(?:1\d{1,3}|[2-9]\d{0,3}) (?:cells|bits|digits)\b|\d{1,5} steps?\b)\d++"
_PIECE = re.compile(rf"(?<![\d^_.])(?<![a-zA-Z]){_DIGITS}(?:(?: {{1,4}}+|[-~_]){_DIGITS})*+")
_JOINT = re.compile(r"[-,;|'\"{} *•]*+(?:\n\n?[-,|'\"{} *•]*+)?|\],?\s{0,9}\[")
_NO_CELL = re.compile(r"\D")
_TRAILS_OFF = re.compile(r"[, ]*+(?:\.\.\.|…|\?)[, ]*+\d")

_STEP_WORD = re.compile(rf"(?<!final )(?<!last )(?<!one )(?<!1 )\b{_STEP} ?[=#]? ?$", re.IGNORECASE)
_STEP_COLUMN = re.compile(rf"^\|? *+{_STEP}\b[^|\n]{{0,9}}\|", re.IGNORECASE | re.MULTILINE)
_STEP_NUMBER = re.compile(r"\d{1,5}+(?!\d)\D*+")
_WHEN = re.compile(
    rf"\b{_STEP} ?[=#]? ?(?P<step>\d{{1,5}}+)\b|\b(?P<steps>\d{{1,5}}+) steps?\b"
    r"|^\| *+(?P<line>\d{1,5}+) *+\|"
    r"|\b(?P<first>initial|start(?:ing)?|original|given|input|current|previous|rule|column)(?![a-z])"
    r"|\b(?P<last>final|result|giv(?:es|ing)|becomes|new|output|get|unchanged|same|still)"
    r"|→|->",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL_REACH = 120


class CellsKind(SequenceKind):
    """It knows what the question says: the initial row, and the number of steps."""

    unmarked = sequence_tiers(
        r"(?:final|correct(?:ed)?) (?:row|state|configuration|output)|final_\w+"
    )

    def __init__(self, initial: str, steps: int) -> None:
        self._initial, self._width, self._steps = initial, len(initial), steps

    def plain(self, text: str) -> str | None:
        return text.replace(" ", "") if _PLAIN_ROW.fullmatch(text) else None

    def without_markup(self, text: str) -> str:
        return rewritten(text, CHARACTERS, LATEX, MARKDOWN, _CELL_LABELS)

    def stretches(self, text: str) -> Iterator[Stretch]:
        previous_end = 0
        for start, end, cells in self._rows(text):
            if len(cells) < min(4, self._width):
                continue
            label = text[max(previous_end, start - _LABEL_REACH) : start]
            is_whole = self._width < 2 * len(cells) and not cells.strip("01")
            if _TRAILS_OFF.match(text, end):
                cells += "..."
            yield Stretch(start, end, cells, is_whole and self._may_be_final(label, cells))
            previous_end = end

    def _rows(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Joins neighbouring pieces, unless each is a whole row."""
        start = end = 0
        held: list[str] = []
        for piece_start, piece_end, cells in self._pieces(text):
            is_part = bool(held) and min(len(cells), len(held[-1])) < self._width
            if not (is_part and _JOINT.fullmatch(text, end, piece_start)):
                yield start, end, "".join(held)
                start, held = piece_start, []
            held.append(cells)
            end = piece_end
        yield start, end, "".join(held)

    def _pieces(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Runs of digits, less any step number in front."""
        has_step_column = bool(_STEP_COLUMN.search(text))
        for piece in _PIECE.finditer(text):
            start, end = piece.span()
            before = text[max(start - 18, 0) : start]
            is_numbered = _STEP_WORD.search(before) or (
                has_step_column and before.rpartition("\n")[2].strip() == "|"
            )
            if is_numbered and (number := _STEP_NUMBER.match(text, start, end)):
                start = number.end()
            if start < end:
                yield start, end, _NO_CELL.sub("", text[start:end])

    def _may_be_final(self, label: str, cells: str) -> bool:
        """Whether the words before a row leave open that it is the last."""
        # A row on a line of its own is described by the line above.
        near = label.rstrip("\n [({-*").rpartition("\n")[2]
        step = 0 if cells == self._initial else self._steps
        for when in _WHEN.finditer(near):
            if number := when["step"] or when["steps"] or when["line"]:
                return int(number) >= self._steps and "from" not in near[when.end() :]
            step = 0 if when["first"] else self._steps
        return step == self._steps
