"""Reads the number that stands at one place in a text, exactly. Evaluates nothing."""

import re
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal

from llmlimits.scoring.extraction import GAP, Reading
from llmlimits.scoring.number_words import NUMBER_IN_WORDS, SCALE_EXPONENTS, value_of_words

TASK = "§"
"""Stands for the question's own expression, so that its operands are never read as an answer."""
LINK = (
    r"(?:[=≈≡→:|]|\b(?:is|equals?|giv(?:es?|ing)(?: us)?|get|got|yields|makes|leaves"
    r"|have|(?:it|that)'s"
    r"|(?:comes?|rounds?|rounded|out|up|down|it) to|go(?:ing)? with)\b)"
)
CLOSERS = r"(?:[ })\]\"'…]|\.\.\.|</answer>){0,20}+"

_LONGEST_EXPANSION = 100_000
_LONGEST_CHAIN = 50
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)

_FILLER = (
    r"(?:approximately|about|around|roughly|exactly|precisely|therefore|thus|simply|just|indeed"
    r"|then|still|equal to|probably|likely|actually|really|positive|the number|answer|is|be)\b"
)
_OPENERS = rf"(?:[ |{{(\[<>\"':=≈~—…]|\.\.\.|\n *+[-*•] |\n|\*(?! )|\\boxed|{_FILLER}){{0,60}}+"
_LEAD = re.compile(
    rf"{_OPENERS}(?:(?P<hedge>either|(?:somewhere )?between|one of){_OPENERS})?", re.IGNORECASE
)
_NUMBER = re.compile(
    r"(?:(?P<minus>- ?|negative |minus )|\+)?\{?"
    r"(?:(?P<digits>\d++(?:\.\d++)?+|\.\d++)(?:e(?P<exponent>[-+]?\d{1,15}+)(?!\d))?"
    rf"(?: (?P<scale>{'|'.join(SCALE_EXPONENTS)})\b)?(?!(?!r\d)[a-z]|\.\d)"
    rf"|(?P<words>{NUMBER_IN_WORDS})(?= *+(?:[^\w ]|$|or\b)))",
    re.IGNORECASE | re.ASCII,
)
_EXPRESSION = re.compile(rf"[-+*/%^\d.() {{}}{TASK}⌊⌋]++\s{{0,9}}(?:[=≈]|is\b|equals\b)")
_EXPRESSION_GOES_ON = re.compile(rf"{CLOSERS}(?:[-+*/^] ?[({{]?-?[\d{TASK}]|%|\| ?\d|\\overline)")
_SAME_AS = re.compile(rf"{CLOSERS}\s{{0,9}}=")
_ROUNDED_TO = re.compile(
    rf"{CLOSERS}(?:[≈→]|,? ?\(?(?:(?:which|and|so|or) )?(?:is )?round{GAP}(?:{LINK}|\bto\b)"
    r"(?= *+[-{\\\d]))",
    re.IGNORECASE,
)


def read_chain(text: str, position: int, end: int) -> Reading | None:
    """The last lone number of `a + b = c + d = e`. A lead-in such as "either" makes it a hedge."""
    last, hedged = None, False
    for _term in range(_LONGEST_CHAIN):
        if lead := _LEAD.match(text, position, end):
            position, hedged = lead.end(), hedged or bool(lead["hedge"])
        number = read_number(text, position, end)
        if number and not _EXPRESSION_GOES_ON.match(text, number.end, end):
            last = number
            link = _SAME_AS.match(text, number.end, end)
            if "." in str(number.value):
                link = link or _ROUNDED_TO.match(text, number.end, end)
        else:
            link = _EXPRESSION.match(text, position, end)
        if not link:
            break
        position = link.end()
    return Reading(None, last.end) if last and hedged else last


def read_number(text: str, position: int, end: int) -> Reading | None:
    number = _NUMBER.match(text, position, end)
    if not number or text[number.end() : number.end() + 1].isdigit():
        return None
    digits = number["digits"] or value_of_words(number["words"])
    if digits is None:
        return None
    scale = SCALE_EXPONENTS.get((number["scale"] or "").lower(), 0)
    exponent = int(number["exponent"] or 0) + scale
    # Decimal, not int: it has no limit on digits, and holds 1e999999999 without expanding it.
    value = Decimal(f"{'-' if number['minus'] else ''}{digits}e{exponent}")
    return Reading(_shortest_text(value, exponent), number.end())


def rounds_to(value: Decimal, rounded: Decimal, places: int) -> bool:
    """Whether `value`, rounded half up to `places` decimals, is `rounded`."""
    half = Decimal(f"5e{-places - 1}")
    return _EXACT.subtract(rounded, half) <= value < _EXACT.add(rounded, half)


def _shortest_text(value: Decimal, exponent: int) -> str:
    if not value:
        return "0"
    if abs(exponent) > _LONGEST_EXPANSION:
        return str(value)
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
