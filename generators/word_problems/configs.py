"""The grids of `word_problems`, and the comparisons that its conditions are there for."""

from llmlimits.figures import Contrast
from llmlimits.grid import Axis, Cell, Config

TEMPLATES, GSM8K = "templates", "gsm8k"
CONDITIONS = ORIGINAL, REDRAWN, SCALED, VARIED, BARE = (
    "original",
    "redrawn",
    "scaled",
    "varied",
    "bare",
)
HEAD_DIGITS = 2
"""A scaled quantity has up to this many digits before its zeros."""


def _ordinary_size(cell: Cell) -> int | None:
    return 0 if cell.word("condition") in (ORIGINAL, REDRAWN) else None


_AXES = (
    Axis("condition", CONDITIONS, CONDITIONS),
    Axis("digits", (2, 4, 6, 8), range(HEAD_DIGITS, 101), forced=_ordinary_size),
)
CONFIGS = (
    Config(TEMPLATES, "Our own stories of 2, 4 and 8 steps.", _AXES, "digits"),
    Config(GSM8K, "GSM8K's test problems, with other numbers.", _AXES, "digits", on_request=True),
)

CONTRASTS = (
    Contrast("new numbers", {"condition": REDRAWN}, {"condition": ORIGINAL}),
    Contrast("length", {"condition": SCALED}, {"digits": HEAD_DIGITS}),
    Contrast("varied digits", {"condition": VARIED}, {"condition": SCALED}),
    Contrast("reading", {"condition": VARIED}, {"condition": BARE}),
)
