"""Rewrites the many ways to write numbers and operators into one: `-1234.5e6`, `+ - * / // %`."""

from llmlimits.scoring.markup import CHARACTERS, LATEX, MARKDOWN, Rewriter, rewritten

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

_PYTHON_POWERS = Rewriter(r"\*\*\d", [(r"\*\*(?<=\d..)(?=\d)", "^")])
_WORDS = Rewriter(
    r"[0-9][ -]?[cdmpstx]|inus |egative ",
    [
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
    ],
)
_SEPARATORS = Rewriter(
    r"[0-9](?:[,_' ]|, |\.\d{3}\.)\d",
    [
        # A lone comma that cannot be separating thousands is a decimal point.
        (r"(?<![\d.,])(0|\d++(?=,(?!\d{3}(?!\d)))),(\d++)(?![,.]\d)", r"\1.\2"),
        (r"(?<![\d.])\d{1,3}+(?:\.\d{3}){2,}+(?!\.?\d)", lambda dots: dots[0].replace(".", "")),
        (r"(?<=\d)(?:[,_' ]|, (?=\d{3}(?:, \d{3}){0,20}+(?:[.}]|$)))(?=\d)", ""),
    ],
)
_POWERS = Rewriter(r"\^", [(r"(?<=\d) ?\* ?10 ?\^ ?[{(]?([-+]?\d++)[})]?", r"e\1")])


def one_notation(text: str) -> str:
    return rewritten(
        text, CHARACTERS, LATEX, _PYTHON_POWERS, MARKDOWN, _WORDS, _SEPARATORS, _POWERS
    )
