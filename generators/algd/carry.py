"""`carry`: sums and differences built column by column around one cascade of a chosen length."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from llmlimits.grid import Axis, Cell, Config
from llmlimits.protocol import ImpossibleCell
from llmlimits.randomness import Dice

from .design import LENGTHS, MOST_DIGITS, Design, Operands
from .digits import as_text

# What a column does with carries. The leading one stops them too, and holds no zero.
_MAKES, _STOPS, _PASSES, _LEADS = range(4)
# Every kind's number of digit pairs (45, 10, 28 or 36) divides this, so each is picked evenly.
_PICKS = 1260

_PUBLISHED = {8: range(7), 32: (0, 1, 2, 4, 8, 16), 256: (32, 64, 128, 248)}


def _published_cascades(cell: Cell) -> Sequence[int]:
    digits = cell.number("digits")
    doubling = [0, *(2**power for power in range((digits - 2).bit_length()))]
    return _PUBLISHED.get(digits, doubling)


@cache
def _digit_pairs(operation: str) -> NDArray[np.uint8]:
    """For each operand, its digit in each pick of each kind of column."""
    pairs: list[list[tuple[int, int]]] = [[], [], [], []]
    for a, b in product(range(10), repeat=2):
        excess = a + b - 9 if operation == "add" else b - a
        kind = _MAKES if excess > 0 else _STOPS if excess < 0 else _PASSES
        pairs[kind].append((a, b))
        if kind == _STOPS and a and b:
            pairs[_LEADS].append((a, b))
    picks = [pair for of_kind in pairs for pair in of_kind * (_PICKS // len(of_kind))]
    return np.array(picks, np.uint8).T.copy()


def _count(cell: Cell) -> int:
    digits, cascade = cell.number("digits"), cell.number("cascade")
    if cascade > digits - 2:
        raise ImpossibleCell(
            f"one column must start the carry and one end it, so {digits} digits hold a cascade of "
            f"at most {digits - 2}. Set digits as well"
        )
    return int(28 * 45 * 10 ** (digits - 2))


def _column_kinds(cell: Cell, dice: Dice) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each column's kind, most significant first, and the column that carries into the run."""
    digits, cascade = cell.number("digits"), cell.number("cascade")
    free = digits - 2 - cascade
    start = 1 + dice.below("start", free + 1)
    places = np.arange(digits)
    kinds = np.where((start <= places) & (places < start + cascade), _PASSES, _MAKES)
    kinds[:, 0] = _LEADS

    # A fixed number of columns give no carry, so the total is the same for every cascade that
    # leaves room for them. One besides the leading column is enough to defeat "always carry".
    stops = min(int(np.clip(digits // 4, 2, 6)) - 1, free)
    chosen = np.empty((dice.count, 0), np.int64)
    for last in range(free - stops, free):  # Floyd's sampling without replacement.
        pick = dice.below(f"stop {last}", last + 1)
        chosen = np.hstack([chosen, np.where((chosen == pick).any(1, keepdims=True), last, pick)])
    np.put_along_axis(kinds, 1 + chosen + (1 + chosen >= start) * (cascade + 1), _STOPS, axis=1)
    return kinds, start + cascade


def _draw(cell: Cell, dice: Dice) -> Operands:
    kinds, trigger = _column_kinds(cell, dice)
    picks = kinds * _PICKS + dice.below("pairs", _PICKS, cell.number("digits"))
    twin_pick = _STOPS * _PICKS + dice.below("twin", _PICKS)
    operands = {}
    for name, digit_of_pick in zip("ab", _digit_pairs(cell.word("operation")), strict=True):
        digits = digit_of_pick.take(picks)
        operands[name] = as_text(digits)
        np.put_along_axis(digits, trigger, digit_of_pick.take(twin_pick), axis=1)
        operands[f"twin_{name}"] = as_text(digits)
    return operands


CARRY = Design(
    Config(
        "carry",
        "One carry or borrow passes through a run of columns; in the twin, none enters the run.",
        [
            Axis("operation", ("add", "sub"), ("add", "sub")),
            Axis("digits", tuple(_PUBLISHED), LENGTHS[2:]),
            Axis("cascade", _published_cascades, range(MOST_DIGITS - 1)),
            Axis("twin", ("no", "yes"), ("no", "yes")),
        ],
        size_axis="cascade",
        twin_axis="twin",
    ),
    _count,
    _draw,
)
