"""What a word problem's question gives, and what it asks for."""

import re
from functools import cached_property

NUMBERS = re.compile(r"\d++(?:\.\d++)?")

_UNIT_ASKED = re.compile(
    r"\b[Hh]ow many (?:(?!(?:do|did|are|were|will|can|must|should)\b)[a-z-]++ ){0,3}?"
    r"(?!(?:does|is|its|his|was|has|less)\b)([a-z]{2,}s)\b|\b[Hh]ow much (?=[^?]{0,200}+\?\W*+$)"
)
_AMOUNT = re.compile(r"(\$?)(\d++(?:(?:,|\{,\})\d{3})*+)\**+((?: [a-z]++){0,2})")
_COMPARES = re.compile(
    r"\b(?:how (?:\w++ ){1,2}(?:more|fewer|less)|than[^.]*\?|differ|by how)", re.I
)
_BOUNDS = re.compile(r"\b(?:least|most|needs?|needed|must|can|have to|m..imum)\b", re.I)
_STEM = re.compile(
    r"\b(?!(?:how|many|much|what|th(?:e|ere|at|ey|eir)|does|did|are|were|was|ha(?:s|ve|d)|gets?|got"
    r"|will|its|his|her|she|dollars?|and|for)\b)[a-z]{3}"
)
# Without one of these that the question has, a sentence may be about an earlier stage.
_QUALIFIERS = frozenset(
    _STEM.findall("now not all total together altogether each left still remain")
)
_PRONOUN = re.compile(r"\b(?:it|he|she|they)\b")
_SUBJECT = re.compile(r"^\W*+[Tt]he \w++")
NEGATION = re.compile(r"(?:\bnot|n't) ")


def _stems_of(text: str) -> set[str]:
    return set(_STEM.findall(text.lower()))


class Asked:
    """Each part is worked out only if a response needs it, which most do not."""

    def __init__(self, question: str) -> None:
        self.question = question

    @cached_property
    def given(self) -> set[str]:
        return set(NUMBERS.findall(self.question))

    @cached_property
    def unit(self) -> str | None:
        """A plural noun, such as "crates"."""
        units = _UNIT_ASKED.findall(self.question)
        return (units[-1] or ("dollars" if "$" in self.question else None)) if units else None

    def amounts_in(self, text: str) -> set[str]:
        """The whole numbers that `text` writes in the unit asked for, other than those given."""
        amounts = (
            digits.replace("{,}", "").replace(",", "")
            for sign, digits, words in _AMOUNT.findall(text)
            if self.unit in words.split() or (sign and self.unit == "dollars")
        )
        return set(amounts) - self.given

    @cached_property
    def _last_sentence(self) -> str:
        return self.question.rpartition(". ")[2]

    @cached_property
    def _stems(self) -> set[str]:
        return _stems_of(self._last_sentence)

    def is_restated_by(self, clause: str) -> bool:
        """Whether `clause` has the question's own words and no others, as a direct answer does."""
        if _PRONOUN.search(self._last_sentence):
            clause = _SUBJECT.sub("", clause)
        own, asked = _stems_of(clause), self._stems
        is_whole = own == asked if self.is_a_comparison else len(own) > 1
        return is_whole and asked & _QUALIFIERS <= own <= asked

    @cached_property
    def is_a_comparison(self) -> bool:
        return bool(_COMPARES.search(self.question))

    @property
    def is_a_bound(self) -> bool:
        return bool(_BOUNDS.search(self.question))

    @property
    def is_negative(self) -> bool:
        return bool(NEGATION.search(self.question))
