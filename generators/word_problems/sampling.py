"""Draws a template's numbers for one condition, again and again until the story makes sense."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import gmpy2
from xxhash import xxh3_64_intdigest

from llmlimits.grid import Cell
from llmlimits.randomness import Rolls

from .configs import CONFIGS, HEAD_DIGITS, ORIGINAL, REDRAWN, SCALED
from .template import Template, templates_of

_MOST_TRIES = 50_000
_TRIALS_OF_FLOOR = 1000
# 9**12 is so far below 2**64 that one roll gives this many digits evenly.
_DIGITS_PER_ROLL = 12


def problem_hash(template: Template, numbers: Sequence[int]) -> int:
    """The same numbers, in any order or story, may give each other away, so they hash alike."""
    return xxh3_64_intdigest(str(sorted(template.program.leaves(numbers))).encode())


def redraws(template: Template, cell: Cell, rolls: Rolls) -> Iterator[tuple[list[int], int]]:
    """Sensible numbers for the template's slots, each set with its problem's hash."""
    condition, program, below = cell.word("condition"), template.program, rolls.below
    grows = [] if condition == REDRAWN else [n for n, s in enumerate(template.slots) if s.heads]
    choices = [slot.heads if n in grows else slot.alike for n, slot in enumerate(template.slots)]
    tail = max(cell.number("digits") - HEAD_DIGITS, 0)
    memorable = program.answer(template.ordinary)
    for _try in range(_MOST_TRIES):
        numbers = [of[below(len(of))] for of in choices]
        for place in grows if tail else ():
            numbers[place] *= 10**tail
            numbers[place] += 0 if condition == SCALED else _zero_free(tail, rolls)
        answer = program.answer(numbers)
        # Neither recalling the original's answer nor copying a number may score.
        if answer and answer != memorable and answer not in program.leaves(numbers):
            problem = problem_hash(template, numbers)
            if problem not in _original_problems():
                yield numbers, problem


@cache
def commonest_share(config: str, condition: str, digits: int) -> float:
    """The best blind guess is found by trial, which cannot see a share below one in its trials."""
    cell, templates = Cell(config, {"condition": condition, "digits": digits}), templates_of(config)
    answers = Counter[int | None]()
    for place, template in enumerate(templates):
        drawn = redraws(template, cell, Rolls(place))
        for _trial in range(_TRIALS_OF_FLOOR // len(templates)):
            numbers = template.ordinary if condition == ORIGINAL else next(drawn)[0]
            answers[template.program.answer(numbers)] += 1
    return max(answers.values()) / answers.total()


def _zero_free(digits: int, rolls: Rolls) -> int:
    """Digits 0 to 8, from base 9, with 1 added to each."""
    if digits > _DIGITS_PER_ROLL:
        upper = _zero_free(digits - _DIGITS_PER_ROLL, rolls)
        return int(upper * 10**_DIGITS_PER_ROLL + _zero_free(_DIGITS_PER_ROLL, rolls))
    return int(int(gmpy2.digits(rolls.below(9**digits), 9)) + 10**digits // 9)


@cache
def _original_problems() -> frozenset[int]:
    """They are all in `test`, so no redraw, of any config, may be one."""
    every = (template for config in CONFIGS for template in templates_of(config.name))
    return frozenset(problem_hash(template, template.ordinary) for template in every)
