"""ALGD: arithmetic length generalization, after Rai, Peddaputha and Gupta (2024)."""

from collections.abc import Iterable
from importlib.resources import files

import numpy as np
import pyarrow as pa

from llmlimits.columns import join
from llmlimits.figures import Beside, Map, Positions
from llmlimits.grid import Cell
from llmlimits.protocol import Columns, Generator, Identity, Problems
from llmlimits.randomness import Dice, fingerprint
from llmlimits.scoring.algd import score_algd
from llmlimits.scoring.fields import optional_number
from llmlimits.scoring.verdict import Row

from .arithmetic import answers
from .carry import CARRY
from .division import DIVISION
from .labels import carry_labels, digit_labels
from .patterned import NINES, UNIQUE_DIGITS, ZEROS, small_patterned_cells
from .shortcuts import EASY, SHORTCUTS, guessing_floor
from .uniform import CLASSIC, LENGTH
from .working import work_out

_DESIGNS = {
    design.config.name: design
    for design in (CLASSIC, LENGTH, DIVISION, UNIQUE_DIGITS, ZEROS, CARRY, NINES)
}
_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "floordiv": "//", "mod": "%"}
_CONVENTIONS = {
    "floordiv": " Here // is division rounded down to a whole number.",
    "mod": " Here % is the remainder after division.",
}
# b - a differs from a - b only in its sign, so it gives the answer away as b + a does.
_REVERSIBLE = ("add", "sub", "mul")


class Algd(Generator):
    name = "algd"
    version = "1.0.0"
    summary = "Arithmetic length generalization: where long arithmetic breaks."
    configs = tuple(design.config for design in _DESIGNS.values())
    schema = files("llmlimits.schemas") / "algd.json"
    card = files("llmlimits.dataset_cards") / "algd.md"
    scorer = staticmethod(score_algd)
    shortcuts = SHORTCUTS
    easy = EASY
    figures = (
        Map("Products of m by n digits", "length", "digits", "digits_b", {"operation": "mul"}),
        Positions("Accuracy by digit position", ["classic", "length"], from_the_right=True),
        Beside("Distinct digits against zeros", ["unique_digits", "zeros"], "operation"),
    )

    def population(self, cell: Cell) -> int:
        return _DESIGNS[cell.config].population(cell)

    def draw(self, cell: Cell, dice: Dice) -> Problems:
        return pa.record_batch(_DESIGNS[cell.config].draw(cell, dice))

    def identify(self, cell: Cell, problems: Problems) -> Identity:
        operation = cell.word("operation")
        a, b = map(fingerprint, _operands(cell, problems))
        question = fingerprint(operation, a, b)
        if operation not in _REVERSIBLE:
            return Identity(question, question)
        return Identity(question, fingerprint(operation, np.minimum(a, b), np.maximum(a, b)))

    def rows(self, cell: Cell, problems: Problems) -> Columns:
        operation = cell.word("operation")
        a, b = _operands(cell, problems)
        decimals = 4 if (cell.config, operation) == ("classic", "div") else None
        convention = _CONVENTIONS.get(operation, "")
        if decimals:
            convention = f" Round half up to {decimals} decimal places."
        return {
            "question": join("What is ", a, f" {_SYMBOLS[operation]} ", b, "?" + convention),
            "answer": answers(operation, a, b, decimals),
            "operation": operation,
            "a": a,
            "b": b,
            "decimals": decimals,
            **digit_labels("a", a),
            **digit_labels("b", b),
            **(carry_labels(operation, a, b) if operation in ("add", "sub") else {}),
        }

    def overlaps(self, cell: Cell) -> Iterable[Cell]:
        operation, digits = cell.word("operation"), cell.axes.get("digits")
        if operation in _REVERSIBLE:
            return small_patterned_cells(operation, cell.number("digits"))
        if (operation, digits) == ("div", 2):  # Such as 84 / 12.
            return [
                Cell("division", {"operation": "div", "quotient_digits": 1, "divisor_digits": 2})
            ]
        return ()

    def floor(self, cell: Cell) -> float:
        return guessing_floor(cell)

    def seconds_per_row(self, cell: Cell) -> float:
        digits = max(cell.number(axis) for axis in cell.axes if axis.endswith("digits"))
        return max(super().seconds_per_row(cell), 8e-8 * digits)

    def work_out(self, row: Row) -> Iterable[str]:
        decimals = optional_number(row["decimals"])
        return work_out(row["operation"], str(row["a"]), str(row["b"]), decimals)


def _operands(cell: Cell, problems: Problems) -> tuple[pa.Array, pa.Array]:
    prefix = "twin_" if cell.axes.get("twin") == "yes" else ""
    return problems[prefix + "a"], problems[prefix + "b"]
