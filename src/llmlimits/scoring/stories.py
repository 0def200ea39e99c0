"""The prose of a word problem's solution: its sentences, and the units that hide its numbers."""

import re

from llmlimits.scoring.asked import NUMBERS
from llmlimits.scoring.disowning import DOUBT
from llmlimits.scoring.markup import Rewriter, rewritten
from llmlimits.scoring.notation import one_notation
from llmlimits.scoring.number_words import NUMBER_IN_WORDS, value_of_words

SENTENCE_START = re.compile(r"\n|[.!?] ")
LONGEST_SENTENCE = 400

_NOT_A_UNIT = r"because|since|as|so|and|or|if|when|where|is|are|x|times|hundred|thousand|.illion"
_UNIT_WORD = rf"(?!(?:{_NOT_A_UNIT})\b)[a-zA-Z][a-zA-Z'-]{{0,20}}+"
_UNIT = rf"(?:[ {{/]{{1,3}}+{_UNIT_WORD}(?: ?\}})?)"
_REST_OF_SENTENCE = r"(?:[^.\n]|\.\d){0,200}+"
_REASON_CLAUSE = re.compile(rf"\b(?:because|since) {_REST_OF_SENTENCE}")
_CURRENCY = Rewriter(r"[$€£]|USD", [(r"(?:\bUS)?\\?[$€£]|\bUSD ?(?=\d)", "")])
_ITALICS = Rewriter(r" \*\d", [(r"(?<=[a-z] )\*(\d[\d,]*+(?: [a-z]++){0,3})\*(?![\d*])", r"\1")])
_UNITS = Rewriter(
    r"\d,? ?[a-zA-Z{/]",
    [
        (r"(?<=\d)(?=(?:kg|lbs?|ft|km|mi|hrs?|mins?)\b)", " "),
        # An amount in two units is not one whole number, so it reads as a hedge.
        (r"(?<=\d) (?:hours?|dollars?),? (?:and )?(?=0?[1-9]\d? (?:min|cents))", " or "),
        # Without its units, "6 boxes x 20 pears = 120" is a chain that the number reader follows.
        (rf"(?<=\d){_UNIT}{{1,4}}(?= ?(?:[-+*/=x]|or) [({{]?\d| ?[+*/=]\d)", ""),
        (r"(?<=[\d)]) x (?=[\d(])", " * "),
        (
            rf"(?<=\d)({_UNIT}{{0,6}}(?: (?:is|are){_UNIT}{{1,3}})?),? (?:because|since|saving) "
            + _REST_OF_SENTENCE,
            r"\1",
        ),
        (rf"(?<=\d)({_UNIT}{{0,4}}) \([^()\n]{{1,200}}+\)(?=[.!]|$)", r"\1"),
        # Its parts, as in "24 jars: 22 good ones and 2 cracked", or a score, "381 to 342".
        (rf"(?<=\d)({_UNIT}{{1,4}}): \d++{_UNIT}{{1,4}},? and \d++{_UNIT}{{1,4}}(?=\.|$)", r"\1"),
        (rf"(?<=\d)({_UNIT}{{1,4}}), \d++ to \d++(?=[.!]|$)", r"\1"),
    ],
)
# "If we subtract 35, there are 56" is a step, where another "if" opens an aside.
_STEP = r" (?:we|you|I) (?:subtract|add|multiply|divide)\b(?!.{0,200}(?:would|'d|instead))"
_STEPS = Rewriter(r"f [wyI]", [(rf"\b[Ii]f(?={_STEP})", "When")])
_CHECKS = Rewriter("Indeed", [(r"\bIndeed(?=\W{1,4}\d++ ?[-+*/])", "Check")])
_LATER_CONCLUSION = re.compile(
    r"\b(?:so|therefore|thus|hence|finally|total|in all|(?:al)?together|adding)\b(?! that)"
    r"[^.\n\d]{0,200}+\d|\d[a-z ]{0,40}? (?:in all|in total|altogether)\b"
    r"|(?:\n|\. )(?:then|next|after that)\b[^.\n\d]{0,200}+\d",
    re.IGNORECASE,
)
_COUNT_IN_WORDS = re.compile(
    r"\b(?=[tfsen])(?<!hundred )(?<!illion )(?<!and )(?<!the )"
    r"(?=[a-z]++(?:-[a-z]++)? (?!.illion|hundred|thousand))"
    rf"{NUMBER_IN_WORDS}"
)


def used_in_reasons(text: str) -> set[str]:
    """The numbers that clauses such as "because 40 + 60 = 100" work with. Tidying drops those."""
    return {
        number for reason in _REASON_CLAUSE.findall(text) for number in NUMBERS.findall(reason)[:-1]
    }


def goes_on_from(number: str, rest: str) -> bool:
    """Whether the `rest` of a solution uses `number` again, doubts it, or concludes anew."""
    return number in NUMBERS.findall(rest) or bool(
        _LATER_CONCLUSION.search(rest) or DOUBT.search(rest)
    )


def in_digits(text: str, unit: str | None) -> str:
    """Counts in words become digits: "fifty-six", and a lone word before the unit asked for."""

    def rewrite(found: re.Match[str]) -> str:
        is_a_count = "-" in found[0] or text.startswith(f" {unit}", found.end())
        return str((is_a_count and value_of_words(found[0])) or found[0])

    return _COUNT_IN_WORDS.sub(rewrite, text)


def without_units(text: str) -> str:
    return rewritten(one_notation(rewritten(text, _CURRENCY, _ITALICS)), _UNITS, _STEPS, _CHECKS)
