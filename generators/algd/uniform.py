"""`classic` and `length`: operands drawn uniformly from the numbers of a given length."""

import pyarrow.compute as pc

from llmlimits.grid import Axis, Cell, Config
from llmlimits.protocol import ImpossibleCell
from llmlimits.randomness import Dice

from .design import LENGTHS, Design, Operands
from .digits import count_numbers, uniform_numbers

_FACTOR_LENGTHS = (1, 2, 3, 4, 6, 8, 12, 16)
_TERM_LENGTHS = (2, 4, 8, 16, 32, 64, 128, 256)


def _least_b(cell: Cell) -> int:
    return 0 if cell.word("operation") in ("add", "sub", "mul") else 1


def _count_classic(cell: Cell) -> int:
    digits = cell.number("digits")
    return count_numbers(digits) * count_numbers(digits, _least_b(cell))


def _draw_classic(cell: Cell, dice: Dice) -> Operands:
    digits = cell.number("digits")
    return {
        "a": uniform_numbers(dice, "a", digits),
        "b": uniform_numbers(dice, "b", digits, _least_b(cell)),
    }


CLASSIC = Design(
    Config(
        "classic",
        "The paper's design: five operations on two operands of equal length.",
        [
            Axis(
                "operation",
                ("add", "sub", "mul", "div", "mod"),
                ("add", "sub", "mul", "div", "floordiv", "mod"),
            ),
            Axis("digits", range(1, 8), LENGTHS),
        ],
        size_axis="digits",
    ),
    _count_classic,
    _draw_classic,
)


def _is_product(cell: Cell) -> bool:
    return cell.word("operation") == "mul"


def _shape(cell: Cell) -> tuple[int, int, int]:
    """The two lengths, and the least one-digit operand."""
    digits_a, digits_b = cell.number("digits"), cell.number("digits_b")
    # A long number times 0 or 1 takes no arithmetic, and would be a fifth of its cell.
    return digits_a, digits_b, 2 if _is_product(cell) and digits_a != digits_b else 0


def _count_length(cell: Cell) -> int:
    digits_a, digits_b, least = _shape(cell)
    choices_a, choices_b = count_numbers(digits_a, least), count_numbers(digits_b, least)
    if cell.word("operation") != "sub" or digits_a > digits_b:
        return choices_a * choices_b
    if digits_a < digits_b:
        raise ImpossibleCell("differences here are never negative, so b cannot be longer than a")
    return choices_a * (choices_a + 1) // 2


def _draw_length(cell: Cell, dice: Dice) -> Operands:
    digits_a, digits_b, least = _shape(cell)
    a, b = uniform_numbers(dice, "a", digits_a, least), uniform_numbers(dice, "b", digits_b, least)
    if cell.word("operation") == "sub" and digits_a == digits_b:
        a, b = pc.max_element_wise(a, b), pc.min_element_wise(a, b)
    return {"a": a, "b": b}


def _series(cell: Cell) -> dict[str, int | str]:
    """In sums and differences both operands grow together."""
    grow_together = not _is_product(cell) and cell.axes["digits"] == cell.axes["digits_b"]
    return {axis: cell.axes[axis] for axis in ["operation", *["digits_b"] * (not grow_together)]}


LENGTH = Design(
    Config(
        "length",
        "Long sums and differences, and products of every pair of lengths.",
        [
            Axis("operation", ("add", "sub", "mul"), ("add", "sub", "mul")),
            Axis("digits", lambda c: _FACTOR_LENGTHS if _is_product(c) else _TERM_LENGTHS, LENGTHS),
            Axis(
                "digits_b",
                lambda c: _FACTOR_LENGTHS if _is_product(c) else [c.number("digits")],
                LENGTHS,
            ),
        ],
        size_axis="digits",
        series=_series,
    ),
    _count_length,
    _draw_length,
)
