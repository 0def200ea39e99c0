"""Rewrites the many ways to write numbers and operators into one: `-1234.5e6`, `+ - * / // %`."""

import re
import unicodedata

_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("−–‑‒﹣－", "-"),
        **dict.fromkeys("\t\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
        **dict.fromkeys("×✕∗·⋅＊", "*"),
        **dict.fromkeys("\r\u200b\u2060\ufeff", ""),
        **dict(zip("，٬．٫。＝＋÷’（）", ",,...=+/'()", strict=True)),
    }
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_RAISED_RUN = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")

_LATEX = [
    (r"\{,\}", ","),
    (r"\\[,;:! ]|\\q?quad|(?<!~)~(?!~)", " "),
    (r"\\(?:times|cdot)(?![a-z])", "*"),
    (r"\\div(?![a-z])", "/"),
    (r"\\pmod ?\{?\d++\}?", ""),
    (r"\\equiv", "≡"),
    (r"\\b?mod(?![a-z])|\\%", "%"),
    (r"\\approx", "≈"),
    (r"\\(?:[rR]ightarrow|to|implies)(?![a-z])", "→"),
    (r"\\[dt]?frac\{([^{}]*+)\}\{([^{}]*+)\}", r"\1/\2"),
    (r"\\\\|\\hline|\\(?:begin|end)\{\w++\*?\}(?:\{[rlc|@{} ]{1,20}\})?", "\n"),
    (r"\\(?:text|math)[a-z]*+|\\(?:boldsymbol|displaystyle|left|right|underline|[lL]arge)\b", ""),
    (r"\\[()\[\]]|&", ""),
]
_MARKDOWN = [
    (r"~~[^~\n]*+~~", ""),
    (r"(?<=\d)\*\*(?=\d)", "^"),
    (r"\*\*+|__+|```[a-z]*+|[`$]|</?(?:b|strong|em)>", ""),
]
_OPERATOR_WORDS = {
    "plus": "+",
    "minus": "-",
    "times": "*",
    "x": "*",
    "multiplied by": "*",
    "divided by": "/",
    "mod": "%",
    "modulo": "%",
}
_OPERATOR_WORD = re.compile(rf"(?<=\d) ?({'|'.join(_OPERATOR_WORDS)}) ?(?=\d)")
_NUMBERS = [
    # A count of digits or steps is a remark, never the answer.
    (r"(?<![\d.])\d{1,5}[ -](?:decimal(?:s| places?)|d\.?p\b\.?|digits?|steps?|carries)(?!\w)", ""),
    (r"(?<![\d.,])(0|\d++(?=,(?!\d{3}(?!\d)))),(\d++)(?![\d,.]\d)", r"\1.\2"),  # A decimal comma.
    (r"(?<![\d.])(\d{1,3}(?:\.\d{3}){2,}+)(?![.\d]\d)", lambda dots: dots[0].replace(".", "")),
    (r"(?<=\d)(?:[,_' ]|, (?=\d{3}(?:, \d{3}){0,20}+(?:[.}]|$)))(?=\d)", ""),
    (r"(?<=\d) ?\* ?10 ?\^ ?[{(]?([-+]?\d++)[})]?", r"e\1"),
]
_LATEX_STEPS, _PLAIN_STEPS = (
    [(re.compile(pattern, re.MULTILINE), into) for pattern, into in steps]
    for steps in (_LATEX, [*_MARKDOWN, *_NUMBERS])
)


def one_notation(text: str) -> str:
    text = text.translate(_LOOKALIKES)
    if not text.isascii():
        text = _RAISED_RUN.sub(lambda raised: "^" + raised[0].translate(_RAISED), text)
        text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    text = _OPERATOR_WORD.sub(lambda word: _OPERATOR_WORDS[word[1]], text)
    for pattern, into in [*(_LATEX_STEPS if "\\" in text or "{" in text else []), *_PLAIN_STEPS]:
        text = pattern.sub(into, text)
    return text
