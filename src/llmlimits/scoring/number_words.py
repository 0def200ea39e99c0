"""English number words."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)},
}
SCALE_EXPONENTS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}

_FIRST_WORD = rf"(?:{'|'.join(_WORD_VALUES)})\b"
_LATER_WORD = rf"(?:{_FIRST_WORD}|(?:hundred|{'|'.join(SCALE_EXPONENTS)})\b)"
NUMBER_IN_WORDS = rf"{_FIRST_WORD}(?:(?:-|,? (?:and )?){_LATER_WORD}){{0,30}}+"


def value_of_words(words: str) -> int | None:
    """The value of a match of `NUMBER_IN_WORDS`, or None if the words are not one number."""
    total = group = 0
    room = 100  # What the next word must stay below: "twenty one" is a number, "one two" is not.
    for word in re.findall(r"[a-z]+", words.casefold()):
        if word in _WORD_VALUES:
            value = _WORD_VALUES[word]
            if value >= room:
                return None
            group, room = group + value, 10 if value >= 20 else 0
        elif word == "hundred":
            group, room = group * 100, 100
        elif word in SCALE_EXPONENTS:
            total, group, room = total + group * 10 ** SCALE_EXPONENTS[word], 0, 100
    return total + group
