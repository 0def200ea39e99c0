"""Rewrites the many ways to write numbers and operators into one: `-1234.5e6`, `+ - * / // %`."""

import re
import unicodedata
from collections.abc import Callable

_LOOKALIKES = {
    **dict.fromkeys("−–‑‒﹣－", "-"),
    **dict.fromkeys("\t\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    **dict.fromkeys("×✕∗·⋅＊", "*"),
    **dict.fromkeys("\r\u200b\u2060\ufeff", ""),
    **dict(zip("，٬．٫。＝＋÷’（）", ",,...=+/'()", strict=True)),
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_OPERATOR_WORDS = {
    "plus": "+",
    "minus": "-",
    "times": "*",
    "x": "*",
    "multiplied by": "*",
    "divided by": "/",
    "modulo": "%",
    "mod": "%",
}

Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]

_CHARACTERS: list[Rewrite] = [
    (f"[{''.join(_LOOKALIKES)}]", lambda found: _LOOKALIKES[found[0]]),
    ("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: "^" + raised[0].translate(_RAISED)),
    (r"[^\D0-9]", lambda digit: str(unicodedata.digit(digit[0]))),
]
_LATEX: list[Rewrite] = [
    (r"\{([,-])\}", r"\1"),
    (r"\\(?:[,;:! ]|q?quad)", " "),
    (r"\\(?:times|cdot)(?![a-z])", "*"),
    (r"\\div(?![a-z])", "/"),
    (r"\\pmod ?\{?\d++\}?", ""),
    (r"\\(?:b?mod(?![a-z])|%)", "%"),
    (r"\\equiv", "≡"),
    (r"\\approx", "≈"),
    (r"\\(?:[rR]ightarrow|to|implies)(?![a-z])", "→"),
    (r"\\[dt]?frac\{([^{}]*+)\}\{([^{}]*+)\}", r"\1/\2"),
    (r"\\(?:\\|hline|(?:begin|end)\{\w++\*?\}(?:\{[rlc|@{} ]{1,20}\})?)", "\n"),
    (r"\\(?:(?:text|math)[a-z]*+|(?:boldsymbol|displaystyle|left|right|underline|large)\b)", ""),
    (r"\\[()\[\]]|&", ""),
]
_MARKDOWN: list[Rewrite] = [
    (r"~~[^~\n]*+~~", ""),
    (r"\*\*(?<=\d..)(?=\d)", "^"),
    (r"\*\*+|__+|```[a-z]*+|[`$]|</?(?:b|strong|em)>", ""),
]
_WORDS: list[Rewrite] = [
    (
        rf"(?<=\d) ?({'|'.join(_OPERATOR_WORDS)}) ?(?=\d)",
        lambda word: _OPERATOR_WORDS[word[1]],
    ),
    (r"\b(?i:minus|negative) (?=\d)", "-"),
    # A count of digits or steps is a remark, never the answer.
    (
        r"(?:\bto )?(?<![\d.])\d{1,5}+[ -]"
        r"(?:decimal(?:s| places?)|d\.?p\b\.?|digits?|steps?|carries)(?!\w)",
        "",
    ),
]
_SEPARATORS: list[Rewrite] = [
    # A lone comma that cannot be separating thousands is a decimal point.
    (r"(?<![\d.,])(0|\d++(?=,(?!\d{3}(?!\d)))),(\d++)(?![,.]\d)", r"\1.\2"),
    (r"(?<![\d.])\d{1,3}+(?:\.\d{3}){2,}+(?!\.?\d)", lambda dots: dots[0].replace(".", "")),
    (r"(?<=\d)(?:[,_' ]|, (?=\d{3}(?:, \d{3}){0,20}+(?:[.}]|$)))(?=\d)", ""),
]
_POWERS: list[Rewrite] = [(r"(?<=\d) ?\* ?10 ?\^ ?[{(]?([-+]?\d++)[})]?", r"e\1")]

# Each group of rewrites runs only on a text that shows its sign, which most texts do not.
_STEPS = [
    (re.compile(sign), [(re.compile(pattern, re.MULTILINE), into) for pattern, into in rewrites])
    for sign, rewrites in [
        (r"[^\n -~]", _CHARACTERS),
        (r"[\\{]", _LATEX),
        (r"[~`$<]|\*\*|__", _MARKDOWN),
        (r"[0-9][ -]?[cdmpstx]|inus |egative ", _WORDS),
        (r"[0-9](?:[,_' ]|, |\.\d{3}\.)\d", _SEPARATORS),
        (r"\^", _POWERS),
    ]
]


def one_notation(text: str) -> str:
    for sign, rewrites in _STEPS:
        if sign.search(text):
            for pattern, into in rewrites:
                text = pattern.sub(into, text)
    return text
