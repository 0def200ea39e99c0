"""Removes Markdown and LaTeX, and writes characters that look alike in one way."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_LOOKALIKES = {
    **dict.fromkeys("−–‑‒﹣－", "-"),
    **dict.fromkeys("\t\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    **dict.fromkeys("×✕∗·⋅＊", "*"),
    **dict.fromkeys("\r\u200b\u2060\ufeff", ""),
    **dict(zip("，٬．٫。＝＋÷’（）", ",,...=+/'()", strict=True)),
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")

Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]


class Rewriter:
    """Rewrites that run only on a text that shows their `sign`, which most texts do not."""

    def __init__(self, sign: str, rewrites: Sequence[Rewrite]) -> None:
        self._sign = re.compile(sign)
        self._rewrites = [(re.compile(pattern, re.MULTILINE), into) for pattern, into in rewrites]

    def apply(self, text: str) -> str:
        if self._sign.search(text):
            for pattern, into in self._rewrites:
                text = pattern.sub(into, text)
        return text


def rewritten(text: str, *rewriters: Rewriter) -> str:
    for rewriter in rewriters:
        text = rewriter.apply(text)
    return text


CHARACTERS = Rewriter(
    r"[^\n -~]",
    [
        (f"[{''.join(_LOOKALIKES)}]", lambda found: _LOOKALIKES[found[0]]),
        ("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: "^" + raised[0].translate(_RAISED)),
        (r"[^\D0-9]", lambda digit: str(unicodedata.digit(digit[0]))),
    ],
)
LATEX = Rewriter(
    r"[\\{]",
    [
        (r"\{([,-])\}", r"\1"),
        (r"\\\\(?:\[\w{1,6}\])?|\\hline", "\n"),
        (r"\\! ?", ""),
        (r"\\(?:[,;: ]|q?quad)", " "),
        (r"\\(?:times|cdot)(?![a-z])", "*"),
        (r"\\div(?![a-z])", "/"),
        (r"\\pmod ?\{?\d++\}?", ""),
        (r"\\(?:b?mod(?![a-z])|%)", "%"),
        (r"\\equiv", "≡"),
        (r"\\approx", "≈"),
        (r"\\(?:[rR]ightarrow|to|implies)(?![a-z])", "→"),
        (r"\\[lc]?dots(?![a-z])", "..."),
        (r"\\[dt]?frac\{([^{}]*+)\}\{([^{}]*+)\}", r"\1/\2"),
        (r"\\(?:begin|end)\{\w++\*?\}(?:\{[rlc|@{} ]{1,300}\})?", "\n"),
        (
            r"\\(?:(?:text|math)[a-z]*+|(?:boldsymbol|displaystyle|left|right|underline|large)\b)",
            "",
        ),
        (r"\\[()\[\]]|&|\\(?=[#_])", ""),
    ],
)
MARKDOWN = Rewriter(
    r"[~`$<]|\*\*|__",
    [(r"~~[^~\n]*+~~|\*\*+|__+|```[a-z]*+(?!\w)|[`$]|</?(?:b|strong|em)>", "")],
)
