"""`unique_digits`, `zeros` and `nines`: operands whose digits follow a pattern."""

from math import comb

import numpy as np
import pyarrow as pa

from llmlimits.grid import Axis, Cell, Config
from llmlimits.protocol import ImpossibleCell
from llmlimits.randomness import Dice

from .design import LENGTHS, MOST_DIGITS, Design, Operands
from .digits import as_text

_OPERATION = Axis("operation", ("add", "mul"), ("add", "sub", "mul"))
_DIGITS = Axis("digits", lambda cell: [4 if cell.word("operation") == "mul" else 8], LENGTHS)


def _count_unique(cell: Cell) -> int:
    digits, unique = cell.number("digits"), cell.number("unique_digits")
    if unique > digits:
        raise ImpossibleCell(f"a number of {digits} digits has at most {digits} distinct ones")
    using_all: int = sum(
        (-1) ** left_out * comb(unique, left_out) * (unique - left_out) ** digits
        for left_out in range(unique)
    )
    return (comb(9, unique) * using_all) ** 2


def _with_unique_digits(cell: Cell, dice: Dice, name: str) -> pa.Array:
    digits, unique = cell.number("digits"), cell.number("unique_digits")
    alphabet = dice.permutations(f"{name} alphabet", 9) + 1
    picks = dice.below(f"{name} picks", unique, digits)
    places = dice.permutations(f"{name} places", digits)[:, :unique]
    np.put_along_axis(picks, places, np.arange(unique), axis=1)  # Each digit at least once.
    return as_text(np.take_along_axis(alphabet, picks, axis=1))


UNIQUE_DIGITS = Design(
    Config(
        "unique_digits",
        "Both operands have exactly so many distinct digits, and no zeros.",
        [
            _OPERATION,
            _DIGITS,
            Axis("unique_digits", lambda c: range(1, min(c.number("digits"), 9) + 1), range(1, 10)),
        ],
        size_axis="unique_digits",
    ),
    _count_unique,
    lambda cell, dice: {name: _with_unique_digits(cell, dice, name) for name in "ab"},
)


def _most_zeros(cell: Cell) -> int:
    return max(cell.number("digits") - (1 if cell.word("position") == "trailing" else 2), 0)


def _published_zeros(cell: Cell) -> range:
    # No zeros is the baseline of both positions, and is listed once.
    return range(0 if cell.word("position") == "trailing" else 1, _most_zeros(cell) + 1)


def _count_zeros(cell: Cell) -> int:
    digits, zeros, most = cell.number("digits"), cell.number("zeros"), _most_zeros(cell)
    if zeros > most:
        raise ImpossibleCell(
            f"a number of {digits} digits has at most {most} {cell.word('position')} zeros"
        )
    placings = 1 if cell.word("position") == "trailing" else comb(most, zeros)
    return int(placings * 9 ** (digits - zeros)) ** 2


def _with_zeros(cell: Cell, dice: Dice, name: str) -> pa.Array:
    digits, zeros = cell.number("digits"), cell.number("zeros")
    number = dice.below(name, 9, digits) + 1
    if cell.word("position") == "trailing":
        number[:, digits - zeros :] = 0
    else:
        places = dice.permutations(f"{name} places", _most_zeros(cell))[:, :zeros] + 1
        np.put_along_axis(number, places, 0, axis=1)
    return as_text(number)


ZEROS = Design(
    Config(
        "zeros",
        "Both operands have exactly so many zeros, at the end or inside.",
        [
            _OPERATION,
            _DIGITS,
            Axis("position", ("trailing", "interior"), ("trailing", "interior")),
            Axis("zeros", _published_zeros, range(MOST_DIGITS)),
        ],
        size_axis="zeros",
    ),
    _count_zeros,
    lambda cell, dice: {name: _with_zeros(cell, dice, name) for name in "ab"},
)


def _draw_nines(cell: Cell, dice: Dice) -> Operands:
    shape = (dice.count, cell.number("digits"))
    hollow = np.zeros(shape, np.uint8)
    hollow[:, [0, -1]] = dice.below("ends", 9, 2) + 1
    return {"a": as_text(np.full(shape, 9, np.uint8)), "b": as_text(hollow)}


NINES = Design(
    Config(
        "nines",
        "99...9 plus a number such as 10...01: a long cascade that a pattern solves.",
        [
            Axis("operation", ["add"], ["add"]),
            # Each has a cascade two shorter, the same as a cell of `carry`.
            Axis("digits", (4, 6, 10, 18, 34, 66, 130, 250), LENGTHS[1:]),
        ],
        size_axis="digits",
    ),
    lambda cell: 9 * 9,
    _draw_nines,
)


def small_patterned_cells(operation: str, digits: int) -> list[Cell]:
    """The small cells that the configs above have at one length."""
    axes: dict[str, int | str] = {"operation": operation, "digits": digits}
    cells = [
        Cell("unique_digits", axes | {"unique_digits": 1}),
        Cell("zeros", axes | {"position": "trailing", "zeros": digits - 1}),
    ]
    return [*cells, Cell("nines", axes)] if operation == "add" and digits > 1 else cells
