"""Works from an expression's text: step by step, and by the shortcut of ignoring parentheses."""

import operator
import re
from collections.abc import Iterator

import gmpy2
import pyarrow as pa

from llmlimits.grid import Cell
from llmlimits.protocol import Easy, Shortcut

from .configs import modulus_of

_TOKEN = re.compile(r"\d+|[-+*)]")
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def steps_of(expression: str, modulus: int | None) -> Iterator[str]:
    """One line for each pair of parentheses, in the order in which they close."""
    reducing = f", and reduce each result modulo {modulus}" if modulus else ""
    yield f"Work out each pair of parentheses as it closes{reducing}."
    values: list[int] = []
    symbols: list[str] = []
    for token in _TOKEN.findall(expression):
        if token in _OPERATIONS:
            symbols.append(token)
        elif token != ")":
            values.append(int(token))
        else:
            right, left, symbol = values.pop(), values.pop(), symbols.pop()
            exact = _OPERATIONS[symbol](left, right)
            values.append(exact % modulus if modulus else exact)
            reduced = f", and {exact} mod {modulus} = {values[-1]}" if values[-1] != exact else ""
            yield f"{left} {symbol} {f'({right})' if right < 0 else right} = {exact}{reduced}"
    yield f"The result is {values.pop()}."


def _by_precedence(tokens: list[str], modulus: int | None) -> str:
    total, term = 0, int(tokens[0])
    for symbol, leaf in zip(tokens[1::2], map(int, tokens[2::2]), strict=True):
        if symbol == "*":
            term *= leaf
        else:
            total, term = total + term, _OPERATIONS[symbol](0, leaf)
    return str((total + term) % modulus if modulus else total + term)


def _left_to_right(tokens: list[str], modulus: int | None) -> str:
    value = gmpy2.mpz(tokens[0])  # It may pass the 4,300 digits that Python's int will print.
    for symbol, leaf in zip(tokens[1::2], map(int, tokens[2::2]), strict=True):
        value = _OPERATIONS[symbol](value, leaf)
    return str(value % modulus if modulus else value)


def _bare_tokens(rows: pa.RecordBatch) -> list[list[str]]:
    return [_TOKEN.findall(text.replace(")", "")) for text in rows["expression"].to_pylist()]


def _ignore_parentheses(cell: Cell, rows: pa.RecordBatch) -> list[str]:
    return [_by_precedence(tokens, modulus_of(cell)) for tokens in _bare_tokens(rows)]


def _read_left_to_right(cell: Cell, rows: pa.RecordBatch) -> list[str]:
    return [_left_to_right(tokens, modulus_of(cell)) for tokens in _bare_tokens(rows)]


SHORTCUTS = (
    Shortcut(
        "ignore parentheses",
        "Drops the parentheses, and multiplies before it adds.",
        _ignore_parentheses,
    ),
    Shortcut(
        "left to right",
        "Drops the parentheses, and applies each operator as it comes.",
        _read_left_to_right,
    ),
)
EASY = (
    Easy(
        "reading order",
        "The `left` shape, whose parentheses ask for just that order. It is the control that "
        "separates depth from reading order; every operation must still be done.",
        ["left to right"],
        lambda cell: cell.word("shape") == "left",
    ),
    Easy(
        "few leaves",
        "Up to 8 leaves modulo a prime, and up to 16 in `integer`. With so few operators, the "
        "parentheses often make no difference to the value.",
        [shortcut.name for shortcut in SHORTCUTS],
        lambda cell: cell.number("leaves") <= (8 if modulus_of(cell) else 16),
    ),
)
