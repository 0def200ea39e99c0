"""The scorer of `word_problems`: numbers have units, and a conclusion is a sentence."""

import re
from collections.abc import Sequence
from functools import cached_property

from llmlimits.scoring.extraction import Reading, Tier, find_answer
from llmlimits.scoring.markup import Rewriter
from llmlimits.scoring.number_words import NUMBER_IN_WORDS, value_of_words
from llmlimits.scoring.numeric import NumberKind, compare_numbers
from llmlimits.scoring.verdict import Row, Score

_NOT_A_UNIT = r"because|since|as|so|and|or|if|when|where|is|are|x|times|hundred|thousand|.illion"
_UNIT_WORD = rf"(?!(?:{_NOT_A_UNIT})\b)[a-zA-Z][a-zA-Z'-]{{0,20}}+"
_UNIT = rf"(?:[ {{/]{{1,3}}+{_UNIT_WORD}(?: ?\}})?)"
_CURRENCY = Rewriter(r"[$€£]|USD", [(r"(?:\bUS)?\\?[$€£]|\bUSD ?(?=\d)", "")])
_UNITS = Rewriter(
    r"\d,? ?[a-zA-Z{/]",
    [
        (r"(?<=\d)(?=(?:kg|lbs?|ft|km|mi|hrs?|mins?)\b)", " "),
        # An amount in two units is not one whole number, so it reads as a hedge.
        (r"(?<=\d) (?:hours?|dollars?),? (?:and )?(?=0?[1-9]\d? (?:min|cents))", " or "),
        # Without its units, "6 boxes x 20 pears = 120" is a chain that the number reader follows.
        (rf"(?<=\d){_UNIT}{{1,4}}(?= ?(?:[-+*/=x]|or) [({{]?\d| ?[+*/=]\d)", ""),
        (r"(?<=[\d)]) x (?=[\d(])", " * "),
        (rf"(?<=\d)({_UNIT}{{0,6}}),? (?:because|since|saving) (?:[^.\n]|\.\d){{0,200}}+", r"\1"),
        (rf"(?<=\d)({_UNIT}{{0,4}}) \([^()\n]{{1,200}}+\)(?=[.!]|$)", r"\1"),
    ],
)
# "If we subtract 35, there are 56" is a step, where another "if" opens an aside.
_STEP = r" (?:we|you|I) (?:subtract|add|multiply|divide)\b(?!.{0,200}(?:would|'d|instead))"
_STEPS = Rewriter(r"f [wyI]", [(rf"\b[Ii]f(?={_STEP})", "When")])
# Only such as "fifty-six": a lone "one" or "two" is seldom the result.
_COUNT_IN_WORDS = re.compile(
    r"(?<!hundred )(?<!illion )(?<!and )\b"
    r"(?=[a-z]{3,5}ty-(?:one|two|three|four|five|six|seven|eight|nine) )"
    rf"{NUMBER_IN_WORDS}"
)
_UNMARKED_NUMBERS = (
    Tier(firm={"whole_response": r"\A(?=[\s{]*+-?\d[\d.e]*+[\s}]*+\Z)"}),
    # Not an operand, a rejected value, or the number of an item in a list.
    Tier(
        loose={
            "last_number": r"(?=-?\d)(?<![a-z](?=-))(?<![-+*/^%\d.])(?<!\de)(?<![\d)] [-+*/^] )"
            r"(?<!not )(?<!step )(?!^\d\d?[.)] +\S)"
        }
    ),
)
_NUMBERS = re.compile(r"\d++(?:\.\d++)?")
_SENTENCE_START = re.compile(r"\n|[.!?] ")
_CIRCUMSTANCE = re.compile(
    r"\b(?:in|for|after|over|per|each|every|than|the|all|from|among|across|(?:out|instead) of) $",
    re.I,
)
_ONLY_A_BOUND = re.compile(r"\b(?:(?:more|less|fewer) than|between \d++ and|whether[^,]*) $", re.I)
_AT_LEAST = re.compile(r"\bat (?:least|most) $", re.I)
_ASKS_FOR_A_BOUND = re.compile(r"\b(?:least|most|needs?|needed|must|can|have to|m..imum)\b", re.I)
_NEGATION = re.compile(r"(?:\bnot|n't) ")
_DENIED = re.compile(rf"{_NEGATION.pattern}\w++ $")
_UNFINISHED = re.compile(
    r"(?:[-+*/=,:({]|\b(?:the|an?|to|and|we|is|of|by|so|now|next|then|if|that))\s*+\Z", re.I
)
_LONGEST_SENTENCE = 400


class _Story(NumberKind):
    unmarked: Sequence[Tier] = _UNMARKED_NUMBERS

    def __init__(self, question: str) -> None:
        self._question = question

    @cached_property
    def _given(self) -> set[str]:
        return set(_NUMBERS.findall(self._question))

    def tidy(self, text: str) -> str:
        text = _COUNT_IN_WORDS.sub(lambda words: str(value_of_words(words[0]) or words[0]), text)
        if "dozen" not in self._question:
            text = text.replace(" dozen", " * 12")
        return _STEPS.apply(_UNITS.apply(super().tidy(_CURRENCY.apply(text))))

    def read(self, text: str, start: int, end: int, rule: str) -> Reading | None:
        if rule != "last_number":
            return super().read(text, start, end, rule)
        # Under no rule's name, since words after a number do not make it mere working here.
        reading = super().read(text, start, end, "")
        if not reading or _UNFINISHED.search(text[-_LONGEST_SENTENCE:]):
            return None
        before = _SENTENCE_START.split(text[max(start - _LONGEST_SENTENCE, 0) : start])[-1]
        # In "she makes 18 from her 16 eggs in 7 days", the later numbers only set the scene.
        sets_scene = reading.value in self._given or _CIRCUMSTANCE.search(before)
        follows_result = set(_NUMBERS.findall(before)) - self._given or "=" in before
        is_result = before.rstrip(" {").endswith("=") or "=" in text[start : reading.end]
        if sets_scene and follows_result and not is_result:
            return None
        # "It did not sow 39" is an answer if the question asks how many it did not.
        is_denied = _DENIED.search(before) and not _NEGATION.search(self._question)
        is_bound = _ONLY_A_BOUND.search(before) or (
            _AT_LEAST.search(before) and not _ASKS_FOR_A_BOUND.search(self._question)
        )
        return Reading(None, reading.end) if is_denied or is_bound else reading


def score_word_problems(row: Row, response: str, cut_off: bool) -> Score:
    found = find_answer(response, row["question"], _Story(row["question"]), cut_off)
    return compare_numbers(found, str(row["answer"]), response, cut_off)
