"""Ways to guess a final row without running every step, and the cells in which they work."""

from collections.abc import Callable

import pyarrow as pa

from llmlimits.grid import Cell
from llmlimits.protocol import COMMONEST_ANSWER, Easy, Shortcut

from .configs import automaton_of, is_filtered
from .evolution import to_bits, to_rows


def _stop_and_shift(name: str, summary: str, stop: Callable[[int], int], speed: int) -> Shortcut:
    def answers(cell: Cell, rows: pa.RecordBatch) -> list[str]:
        whole = automaton_of(cell)
        part = whole._replace(steps=stop(whole.steps))
        reached = part.run(to_bits(rows["initial"]))
        return list(to_rows(whole.shifted(reached, speed * (whole.steps - part.steps))).to_pylist())

    return Shortcut(name, summary, answers)


def _half_way(steps: int) -> int:
    """It leaves an even number of steps, and so also catches rows that alternate."""
    return max(steps - 2 * -(-steps // 4), 0)


def _xor_of_shifts(cell: Cell, rows: pa.RecordBatch) -> list[str]:
    automaton, bits = automaton_of(cell), to_bits(rows["initial"])
    left, right = (automaton.shifted(bits, sign * automaton.steps) for sign in (-1, 1))
    return list(to_rows(left ^ right).to_pylist())


_SHIFTS = (
    _stop_and_shift("shift left", "Moves the row one place left for each step.", lambda _: 0, -1),
    _stop_and_shift("shift right", "The same, to the right.", lambda _: 0, 1),
    _stop_and_shift("stop early, shift left", "Runs half the steps, then shifts.", _half_way, -1),
    _stop_and_shift("stop early, shift right", "The same, to the right.", _half_way, 1),
)
SHORTCUTS = (
    _stop_and_shift("copy", "Gives the initial row back.", lambda _: 0, 0),
    _stop_and_shift("stop early", "Runs half the steps.", _half_way, 0),
    _stop_and_shift("stop one short", "Runs all the steps but one.", lambda steps: steps - 1, 0),
    *_SHIFTS,
    Shortcut("xor of shifts", "XORs the two shifts, as a linear rule allows.", _xor_of_shifts),
)
_EVERY_SHORTCUT = [COMMONEST_ANSWER, *(shortcut.name for shortcut in SHORTCUTS)]

EASY = (
    Easy(
        "control",
        "All of `controls`. Rule 204 copies the row and rule 170 shifts it. Rule 90 is linear, so "
        "2^k steps come to one XOR of two shifts.",
        _EVERY_SHORTCUT,
        lambda cell: cell.config == "controls",
    ),
    Easy(
        "unfiltered",
        "Cells with `filtered` false. Nearly every row dies out, settles, cycles or merely shifts, "
        "so the filter would have left next to nothing.",
        _EVERY_SHORTCUT,
        lambda cell: cell.config != "controls" and not is_filtered(cell),
    ),
    Easy(
        "zero boundary",
        "A row that slides off a zero boundary is not a rotation, so the filter keeps it.",
        [shortcut.name for shortcut in _SHIFTS],
        lambda cell: cell.word("boundary") == "zero",
    ),
    Easy(
        "narrow",
        "Widths up to 16, where many rows lead to the same final row, and a guess can be lucky.",
        _EVERY_SHORTCUT,
        lambda cell: cell.number("width") <= 16,
    ),
)
