"""Elementary cellular automata: the same small update, many times over."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

import numpy as np
import pyarrow as pa

from llmlimits.columns import Mask, join
from llmlimits.figures import Positions
from llmlimits.grid import Cell
from llmlimits.protocol import Columns, Generator, Identity, ImpossibleCell, Problems
from llmlimits.randomness import Dice, fingerprint
from llmlimits.scoring.automata import score_automata
from llmlimits.scoring.verdict import Row

from .configs import CONFIGS, MOST_UPDATES, automaton_of, is_filtered
from .evolution import Automaton, random_bits, spaced, to_bits, to_rows
from .screening import census, needs_every_step, pattern_of
from .shortcuts import EASY, SHORTCUTS

_BOUNDARIES = {
    "ring": "The row is a ring: its first and last cells are neighbours.",
    "zero": "Beyond each end of the row is a neighbour that is always 0.",
}


class Automata(Generator):
    name = "automata"
    version = "1.0.0"
    summary = "Elementary cellular automata: where a long run of simple updates breaks."
    configs = CONFIGS
    schema = files("llmlimits.schemas") / "automata.json"
    card = files("llmlimits.dataset_cards") / "automata.md"
    scorer = staticmethod(score_automata)
    shortcuts = SHORTCUTS
    easy = EASY
    figures = (
        Positions("Where the row goes wrong", [c.name for c in CONFIGS], from_the_right=False),
    )

    def population(self, cell: Cell) -> int:
        automaton = automaton_of(cell)
        if automaton.width * automaton.steps > MOST_UPDATES:
            raise ImpossibleCell(f"width times steps passes the limit of {MOST_UPDATES:,}")
        return census(automaton).population if is_filtered(cell) else 1 << automaton.width

    def draw(self, cell: Cell, dice: Dice) -> Problems:
        return pa.record_batch({"initial": to_rows(random_bits(dice, cell.number("width")))})

    def identify(self, cell: Cell, problems: Problems) -> Identity:
        # A rotated row gives the answer away, and so does the working for more steps.
        pattern = pattern_of(to_bits(problems["initial"]))
        return Identity(fingerprint(problems["initial"]), fingerprint(pattern))

    def solve(self, cell: Cell, problems: Problems) -> tuple[Problems, Mask]:
        if not is_filtered(cell):
            return super().solve(cell, problems)
        return problems, needs_every_step(automaton_of(cell), to_bits(problems["initial"]))

    def rows(self, cell: Cell, problems: Problems) -> Columns:
        automaton, initial = automaton_of(cell), to_bits(problems["initial"])
        rule, boundary, width, steps = automaton
        opening = (
            f"A row of {width} cells, each 0 or 1, changes in steps. In a step all cells change at "
            "once, each according to its left neighbour, itself and its right neighbour:\n"
            f"{' '.join(_entries(rule)[::-1])}\n{_BOUNDARIES[boundary]}\nRow: "
        )
        request = f"\nGive the whole row after {steps} step{'s' * (steps > 1)}."
        return {
            "question": join(opening, spaced(initial), request),
            "answer": to_rows(automaton.run(initial)),
            **automaton._asdict(),
            "initial": problems["initial"],
            "filtered": is_filtered(cell),
        }

    def overlaps(self, cell: Cell) -> Iterable[Cell]:
        # With its filter, the same automaton has fewer rows, and so may be small.
        return [Cell("depth", cell.axes)] if cell.config == "controls" else []

    def floor(self, cell: Cell) -> float:
        return 0.5 ** cell.number("width")

    def work_out(self, row: Row) -> Iterator[str]:
        initial = to_bits(pa.array([row["initial"]]))
        automaton = Automaton(int(row["rule"]), row["boundary"], len(initial), int(row["steps"]))
        entries = np.array(_entries(automaton.rule))
        for step, bits in enumerate(automaton.history(initial)):
            yield f"{f'Row after step {step}' if step else 'Initial row'}: {spaced(bits)[0]}"
            if step < automaton.steps:
                updates = entries[automaton.neighbourhoods(bits).ravel()]
                yield f"Step {step + 1}, cell by cell: {', '.join(updates)}"

    def seconds_per_row(self, cell: Cell) -> float:
        return 2e-6 + 6e-9 * cell.number("width") * (cell.number("steps") + 4)


def _entries(rule: int) -> list[str]:
    return [f"{neighbourhood:03b}->{rule >> neighbourhood & 1}" for neighbourhood in range(8)]
