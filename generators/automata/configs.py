"""The grids of `automata`."""

from llmlimits.grid import Axis, Cell, Config

from .evolution import Automaton
from .screening import census

MOST_UPDATES = 2_000_000

_WIDTHS = range(3, 20_001)
_STEP_COUNTS = range(1, 10_001)
_EQUAL_WORK = 256

_RULE_30 = Axis("rule", [30], range(256))
_BOUNDARY = Axis("boundary", ["ring"], ("ring", "zero"))
_STEPS = Axis("steps", (1, 2, 4, 8, 16, 32), _STEP_COUNTS)

CONFIGS = (
    Config(
        "depth",
        "More and more steps on a row of one width.",
        [Axis("rule", (30, 45, 110), range(256)), _BOUNDARY, Axis("width", [32], _WIDTHS), _STEPS],
        size_axis="steps",
    ),
    Config(
        "width",
        "One step on wider and wider rows.",
        [
            _RULE_30,
            _BOUNDARY,
            Axis("width", (8, 16, 32, 64, 128, 256), _WIDTHS),
            Axis("steps", [1], _STEP_COUNTS),
        ],
        size_axis="width",
    ),
    Config(
        "equal_work",
        f"{_EQUAL_WORK} cell updates each, from all in one step to spread over many.",
        [
            _RULE_30,
            _BOUNDARY,
            Axis("width", (256, 128, 64, 32, 16), _WIDTHS),
            Axis("steps", lambda cell: [max(_EQUAL_WORK // cell.number("width"), 1)], _STEP_COUNTS),
        ],
        size_axis="steps",
        series=lambda cell: {
            "rule": cell.axes["rule"],
            "boundary": cell.axes["boundary"],
            "work": cell.number("width") * cell.number("steps"),
        },
    ),
    Config(
        "controls",
        "Easy rules, unfiltered: 204 copies, 170 shifts and 90 is linear.",
        [
            Axis("rule", (204, 170, 90), range(256)),
            _BOUNDARY,
            # At a power of two, rule 90 dies out.
            Axis("width", lambda cell: [31 if cell.number("rule") == 90 else 32], _WIDTHS),
            _STEPS,
        ],
        size_axis="steps",
    ),
)


def automaton_of(cell: Cell) -> Automaton:
    return Automaton(
        cell.number("rule"), cell.word("boundary"), cell.number("width"), cell.number("steps")
    )


def is_filtered(cell: Cell) -> bool:
    return cell.config != "controls" and census(automaton_of(cell)).is_filtered
