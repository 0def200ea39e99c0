"""`division`: a = q * b + r, with the lengths of the quotient and the divisor set apart."""

from llmlimits.grid import Axis, Cell, Config
from llmlimits.randomness import Dice

from .arithmetic import to_integers, to_text
from .design import LENGTHS, Design, Operands
from .digits import count_numbers, uniform_numbers

# A quotient of 0 or 1 makes the remainder a or a - b; a divisor of 1 makes the quotient a.
LEAST_FACTOR = 2
# r is a number this much longer than b, modulo b: uniform to one part in ten million.
_SPARE_DIGITS = 8


def _count(cell: Cell) -> int:
    quotients = count_numbers(cell.number("quotient_digits"), LEAST_FACTOR)
    divisors = count_numbers(cell.number("divisor_digits"), LEAST_FACTOR)
    if cell.word("operation") == "div":
        return quotients * divisors
    largest: int = 10 ** cell.number("divisor_digits") - 1
    sum_of_divisors = divisors * (2 * largest - divisors + 1) // 2
    return quotients * sum_of_divisors


def _draw(cell: Cell, dice: Dice) -> Operands:
    digits_q, digits_b = cell.number("quotient_digits"), cell.number("divisor_digits")
    room = digits_b + max(digits_q, _SPARE_DIGITS)
    b = uniform_numbers(dice, "b", digits_b, LEAST_FACTOR)
    divisor = to_integers(b, room)
    dividend = to_integers(uniform_numbers(dice, "q", digits_q, LEAST_FACTOR), room) * divisor
    if cell.word("operation") != "div":
        dividend += (
            to_integers(uniform_numbers(dice, "r", digits_b + _SPARE_DIGITS), room) % divisor
        )
    return {"a": to_text(dividend), "b": b}


DIVISION = Design(
    Config(
        "division",
        "Exact division, floor division and remainders, by length of quotient and divisor.",
        [
            Axis("operation", ("div", "floordiv", "mod"), ("div", "floordiv", "mod")),
            Axis("quotient_digits", (1, 2, 4, 8), LENGTHS),
            Axis("divisor_digits", (1, 2, 4, 8), LENGTHS),
        ],
        size_axis="quotient_digits",
    ),
    _count,
    _draw,
)
