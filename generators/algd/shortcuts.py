"""Ways to answer without the full algorithm, and the cells in which they work."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from llmlimits.columns import Mask
from llmlimits.grid import Cell
from llmlimits.protocol import COMMONEST_ANSWER, Easy, Shortcut

from .arithmetic import to_integers, to_text
from .digits import as_text, count_numbers, most_digits
from .division import LEAST_FACTOR
from .labels import column_features

_LOOK_BACKS = (1, 2, 4)

CarryGuess = Callable[[Mask, Mask], Mask]
"""Which columns carry, given those that make a carry and those that pass one on."""


def _adder(name: str, summary: str, guess: CarryGuess) -> Shortcut:
    def answers(cell: Cell, rows: pa.RecordBatch) -> list[str] | None:
        operation = cell.word("operation")
        if operation not in ("add", "sub"):
            return None
        base, makes, passes = column_features(operation, rows["a"], rows["b"])
        carried_in = np.pad(guess(makes, passes), ((0, 0), (0, 1))).astype(np.int8)
        sums = np.pad(base, ((0, 0), (1, 0))) + (carried_in if operation == "add" else -carried_in)
        pairs = zip(rows["a"].to_pylist(), rows["b"].to_pylist(), strict=True)
        signs = ("-" * (operation == "sub" and (len(a), a) < (len(b), b)) for a, b in pairs)
        sizes = (text.lstrip("0") or "0" for text in as_text(sums % 10).to_pylist())
        return [sign + size for sign, size in zip(signs, sizes, strict=True)]

    return Shortcut(name, summary, answers)


def look_back(columns: int) -> Shortcut:
    """An adder that sees `columns` to the right of each. It reaches a cascade of one fewer."""

    def guess(makes: Mask, passes: Mask) -> Mask:
        carries = makes.copy()
        for _ in range(columns - 1):
            carries[:, :-1] = makes[:, :-1] | passes[:, :-1] & carries[:, 1:]
        return carries

    summary = (
        f"Takes each carry or borrow from the {f'{columns} columns' if columns > 1 else 'column'} "
        f"to the right, and so is right exactly when `cascade` is below {columns}."
    )
    return _adder(f"look back {columns}", summary, guess)


def _always_carry(makes: Mask, passes: Mask) -> Mask:
    carries = np.ones_like(makes)
    carries[:, 0] = False
    return carries


def _a_or_a_less_b(cell: Cell, rows: pa.RecordBatch) -> list[str] | None:
    if cell.word("operation") != "mod":
        return None
    room = max(most_digits(rows["a"]), most_digits(rows["b"]))
    a, b = to_integers(rows["a"], room), to_integers(rows["b"], room)
    return list(to_text(np.where(a < b, a, a - b)).to_pylist())


SHORTCUTS = (
    _adder(
        "no carries",
        "Adds or subtracts each column on its own.",
        lambda makes, passes: np.zeros_like(makes),
    ),
    _adder("always carry", "Carries or borrows from every column but the first.", _always_carry),
    *map(look_back, _LOOK_BACKS),
    Shortcut("a, or a - b", "Gives a as the remainder if a < b, and else a - b.", _a_or_a_less_b),
)
_ADDERS = [shortcut.name for shortcut in SHORTCUTS[:-1]]


def guessing_floor(cell: Cell) -> float:
    """One over the number of values that the operands' lengths leave open to the answer."""
    operation = cell.word("operation")
    if cell.config == "division":
        if operation == "mod":
            return 0.1 ** cell.number("divisor_digits")
        return 1 / count_numbers(cell.number("quotient_digits"), LEAST_FACTOR)
    a = cell.number("digits")
    b = int(cell.axes.get("digits_b", a))
    digits = {"mul": a + b, "div": 5, "floordiv": 1}.get(operation, max(a, b))
    has_double_range = operation == "add" or (operation, cell.config) == ("sub", "classic")
    return 0.1**digits / (2 if has_double_range else 1)


def _has_few_answers(cell: Cell) -> bool:
    fixed = int(cell.axes.get("zeros", cell.axes.get("cascade", 0)))
    is_mostly_fixed = fixed > 0 and cell.number("digits") - fixed <= 5
    is_repeated = cell.config == "nines" or cell.axes.get("unique_digits") in (1, 2)
    return is_mostly_fixed or is_repeated or guessing_floor(cell) > 1e-6


def _within_reach(columns: int) -> Easy:
    return Easy(
        "within reach",
        f"In `carry`, cascades below {max(_LOOK_BACKS)}. They are the ladder's lower rungs, which "
        "a short look back reaches by design.",
        [f"look back {columns}"],
        lambda cell: cell.config == "carry" and cell.number("cascade") < columns,
    )


EASY = (
    Easy(
        "few answers",
        "Cells in which few digits vary: short answers, operands of one or two distinct digits or "
        "mostly zeros, cascades that fill most columns, and `nines`. Some answers are then far "
        "likelier than others, and the smallest cells can be memorised.",
        [COMMONEST_ANSWER],
        _has_few_answers,
    ),
    Easy(
        "twin",
        "In `carry`, the controls with `twin=yes`. They have no cascade.",
        _ADDERS,
        lambda cell: cell.axes.get("twin") == "yes",
    ),
    Easy(
        "short carries",
        "Sums and differences outside `carry` and `nines`. Random digits seldom pass a carry on, "
        "so these cells test length and digits, not carrying. Use `carry` for that.",
        _ADDERS,
        lambda cell: cell.config not in ("carry", "nines"),
    ),
    *map(_within_reach, _LOOK_BACKS),
    Easy(
        "longest cascade",
        "In `carry`, a cascade of `digits` - 2, where every column but the first must carry. Its "
        "twin needs the opposite.",
        ["always carry"],
        lambda cell: cell.config == "carry" and cell.number("cascade") == cell.number("digits") - 2,
    ),
    Easy(
        "pattern",
        "All of `nines`, which a pattern solves. Compare it with `carry`.",
        _ADDERS,
        lambda cell: cell.config == "nines",
    ),
    Easy(
        "equal lengths",
        "`mod` in `classic`, where the quotient is mostly 0 or 1. Use `division`.",
        ["a, or a - b"],
        lambda cell: cell.config == "classic",
    ),
)
