"""The number that a word problem's solution sets in bold, and whether it rests on it."""

import re
from collections.abc import Set

from llmlimits.scoring.asked import NUMBERS
from llmlimits.scoring.stories import LONGEST_SENTENCE, SENTENCE_START, goes_on_from, without_units

_BOLD = re.compile(r"\*\*([^*\n]{1,200}+)\*\*|\\(?:textbf|mathbf)\{((?:[^{}\n]|\{,\}){1,200}+)\}")
_HEADING = re.compile(r"^\W*+(?:\d\d?[.)] |(?:step|part|term|case|option) \d)|:\s*+$", re.I)
_TWO_IN_LAST_SENTENCE = re.compile(r"\*\*, [a-z ]{1,40}+\*\*[^*\n]++\*\*[^.\n]*+\W*+\Z")
_OPENING = re.compile(r"\s*+[^\n*=]*+\*\*[^\n=]*+\n\n")
_RESULT = re.compile(r"(?:=|\b(?:gives|makes|leaves|is|are|get)) (\d++)")
_BOLDS_READ = 50


class Bold:
    def __init__(self, text: str, given: Set[str], in_unit: Set[str]) -> None:
        """`text` still has its markup. `in_unit` are its amounts in the unit asked for."""
        spans = (without_units("".join(each)) for each in _BOLD.findall(text)[-_BOLDS_READ:])
        numbers = (NUMBERS.findall(span) for span in spans if not _HEADING.search(span))
        every = [of[-1] for of in numbers if of]
        bold = [number for number in every if number not in given]
        # Of "**12 files**, leaving **37**", the first.
        only_first_has_unit = [number in in_unit for number in bold[-2:]] == [True, False]
        if only_first_has_unit and _TWO_IN_LAST_SENTENCE.search(text[-LONGEST_SENTENCE:]):
            bold.pop()
        self.value = bold[-1] if bold else None
        self._is_one_of_many, self._given, self._in_unit = len(set(every)) > 1, given, in_unit
        self._opens = bool(_OPENING.match(text))

    def is_final(self, rest: str) -> bool:
        """Whether the working ends with it, given the `rest` of the tidied text."""
        if goes_on_from(str(self.value), rest):
            return False
        if self.value not in self._in_unit and not self._in_unit.isdisjoint(NUMBERS.findall(rest)):
            return False
        after = SENTENCE_START.split(rest, 1)[1:] or [""]
        new = set(NUMBERS.findall(after[0])) - self._given
        if self._is_one_of_many:
            return not new
        # An answer that stands alone at the top may be followed by its working.
        goes_on = not new.isdisjoint({*self._in_unit, *_RESULT.findall(after[0])})
        return self._opens or not goes_on
