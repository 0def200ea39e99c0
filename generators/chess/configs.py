"""The grids of `chess`, and what a cell asks for."""

from fractions import Fraction
from itertools import islice

from llmlimits.grid import Axis, Cell, Config
from llmlimits.randomness import Rolls

# 30 pieces can be taken in all, but the lead-in takes a few, and past 24 the search mostly fails.
MOST_CAPTURES = 24
QUIET_OPENING_PLIES = 3

_PLY_COUNTS = range(1, 201)
_CAPTURE_COUNTS = range(MOST_CAPTURES + 1)


def most_captures(cell: Cell) -> int:
    quiet = QUIET_OPENING_PLIES if cell.config == "opening" else 0
    return max(cell.number("plies") - quiet, 0)


def _published_captures(cell: Cell) -> list[int]:
    plies, most = cell.number("plies"), min(most_captures(cell), MOST_CAPTURES)
    shares = (plies // parts for parts in (4, 2) if plies % parts == 0)
    return [0, *(captures for captures in shares if captures <= most)]


def _share(cell: Cell) -> dict[str, str]:
    return {"capturing": str(Fraction(cell.number("captures"), cell.number("plies")))}


_CAPTURES = Axis("captures", _published_captures, _CAPTURE_COUNTS)
_GRID = [Axis("plies", (2, 4, 8, 16, 32), _PLY_COUNTS), _CAPTURES]

CONFIGS = (
    Config("schedule", "Captures on exactly the listed plies.", _GRID, "plies", series=_share),
    Config("count", "Exactly so many captures, on any plies.", _GRID, "plies", series=_share),
    Config(
        "all_captures",
        "Every ply captures.",
        [Axis("plies", (2, 4, 8, 12, 16), _CAPTURE_COUNTS[1:])],
        size_axis="plies",
    ),
    Config(
        "opening",
        "Exactly so many captures from the initial position. It can be memorised.",
        [Axis("plies", (4, 8, 16, 32), _PLY_COUNTS), _CAPTURES],
        size_axis="plies",
        series=_share,
    ),
)


def captures_of(cell: Cell) -> int:
    return cell.number("plies" if cell.config == "all_captures" else "captures")


def draw_schedule(cell: Cell, rolls: Rolls) -> list[int]:
    """The plies on which the witness captures, each choice as likely as another."""
    plies = cell.number("plies")
    possible = list(range(plies - most_captures(cell) + 1, plies + 1))
    return sorted(islice(rolls.deal(possible), captures_of(cell)))
