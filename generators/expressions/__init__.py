"""Expressions in twins: the same leaves and operators, parenthesised as a tree and as a chain."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from math import comb

import gmpy2
import numpy as np
import pyarrow as pa

from llmlimits.columns import Mask, join, text_column
from llmlimits.grid import Cell
from llmlimits.protocol import Columns, Generator, Identity, ImpossibleCell, Problems
from llmlimits.randomness import Dice, fingerprint, hash_of
from llmlimits.scoring.expressions import score_expressions
from llmlimits.scoring.fields import optional_number
from llmlimits.scoring.verdict import Row

from .configs import CONFIGS, modulus_of
from .reading import EASY, SHORTCUTS, steps_of
from .sampling import draw_integers, draw_modular
from .trees import ADD, MULTIPLY, SUBTRACT, Table, as_text, tree_of

# Past these, nearly every draw meets a leaf at which each value makes some node 0.
_MOST_LEAVES = {5: 128, 7: 2048}
_OPERATOR_COLUMNS = {"additions": ADD, "subtractions": SUBTRACT, "multiplications": MULTIPLY}


class Expressions(Generator):
    name = "expressions"
    version = "1.0.0"
    summary = "Balanced against nested expressions: whether shape alone makes work harder."
    configs = CONFIGS
    schema = files("llmlimits.schemas") / "expressions.json"
    card = files("llmlimits.dataset_cards") / "expressions.md"
    scorer = staticmethod(score_expressions)
    shortcuts = SHORTCUTS
    easy = EASY

    def population(self, cell: Cell) -> int:
        """It counts sequences with a zero in them too, which makes no small cell large."""
        modulus, leaves = modulus_of(cell) or 11, cell.number("leaves")
        if not gmpy2.is_prime(modulus):
            raise ImpossibleCell(f"the modulus must be prime, as {gmpy2.next_prime(modulus)} is")
        if modulus < 5:
            raise ImpossibleCell("a modulus below 5 leaves no choice of leaf other than 0 and 1")
        if leaves > (most := _MOST_LEAVES.get(modulus, leaves)):
            raise ImpossibleCell(f"modulo {modulus}, only up to {most:,} leaves can avoid zeros")
        third, odd = divmod(leaves - 1, 3)
        orders = comb(3, odd) * comb(leaves - 1, third) * comb(leaves - 1 - third, third + odd // 2)
        return int(orders * (modulus - 2) ** leaves)

    def draw(self, cell: Cell, dice: Dice) -> Problems:
        trees = [tree_of(shape, cell.number("leaves")) for shape in ("balanced", "chain")]
        if modulus := modulus_of(cell):
            drawn = draw_modular(trees, modulus, _is_mirrored(cell), dice)
        else:
            drawn = draw_integers(trees, dice)
        return pa.record_batch(
            {
                "leaves": _pack(drawn.leaves, "<i4"),
                "operators": _pack(drawn.operators, "u1"),
                "balanced": drawn.answers[0],
                "chain": drawn.answers[1],
                "is_sound": drawn.is_sound,
            }
        )

    def identify(self, cell: Cell, problems: Problems) -> Identity:
        # Neither shape nor modulus is in it: twins share a split, and a value gives its residues.
        parts = (np.asarray(problems[name].flatten()) for name in ("leaves", "operators"))
        sequence = fingerprint(
            *(text_column(part.view(np.uint8).reshape(len(problems), -1)) for part in parts)
        )
        return Identity(sequence, sequence)

    def solve(self, cell: Cell, problems: Problems) -> tuple[Problems, Mask]:
        return problems, np.asarray(problems["is_sound"])

    def rows(self, cell: Cell, problems: Problems) -> Columns:
        modulus, shape = modulus_of(cell), cell.word("shape")
        form = "balanced" if shape == "balanced" else "chain"
        tree, operators = tree_of(form, cell.number("leaves")), _unpack(problems["operators"])
        expression = as_text(tree, _is_mirrored(cell), _unpack(problems["leaves"]), operators)
        request = "Evaluate this expression"
        if modulus:
            request += f" modulo {modulus}. The result is a whole number from 0 to {modulus - 1}"
        return {
            "question": join(request + ".\n", expression),
            "answer": problems[form],
            "expression": expression,
            "shape": shape,
            "leaves": cell.number("leaves"),
            "depth": tree.depth,
            "modulus": modulus,
            **{name: (operators == kind).sum(axis=0) for name, kind in _OPERATOR_COLUMNS.items()},
        }

    def overlaps(self, cell: Cell) -> Iterable[Cell]:
        leaves = cell.number("leaves")
        return [
            Cell(config, {"modulus": modulus, "leaves": leaves, "shape": "balanced"})
            for config in ("modular", "modular_left")
            for modulus in _MOST_LEAVES
            if leaves <= 4
        ]

    def floor(self, cell: Cell) -> float:
        if modulus := modulus_of(cell):
            return 1 / (modulus - 1)
        form = "balanced" if cell.word("shape") == "balanced" else "chain"
        return self._commonest_share(min(cell.number("leaves"), 32), form)

    def work_out(self, row: Row) -> Iterable[str]:
        return steps_of(row["expression"], optional_number(row["modulus"]))

    def seconds_per_row(self, cell: Cell) -> float:
        return 2e-6 + 2e-7 * cell.number("leaves")

    @cache  # noqa: B019 - there is one generator, and it lives as long as the process.
    def _commonest_share(self, leaves: int, form: str) -> float:
        """Small integers are likelier than large ones, so the best guess is found by trial."""
        trial = self.draw(Cell("integer", {"leaves": leaves}), Dice(hash_of("floor"), 0, 20_000))
        return float(np.unique_counts(np.asarray(trial[form])).counts.max() / len(trial))


def _is_mirrored(cell: Cell) -> bool:
    return cell.config == "modular_left"


def _pack(table: Table, kind: str) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(table.T.astype(kind).ravel(), len(table))


def _unpack(column: pa.Array) -> Table:
    return np.asarray(column.flatten(), np.int64).reshape(len(column), -1).T
