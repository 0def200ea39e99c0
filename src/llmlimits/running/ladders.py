"""The sizes that each series of a config can be asked at, and fresh problems of each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from llmlimits.building.plan import Overrides, make_plans
from llmlimits.building.table import generate
from llmlimits.grid import Cell, Config
from llmlimits.protocol import Generator, ImpossibleCell
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import rows_in
from llmlimits.scoring.verdict import Row

# Steps of about a tenth, on round numbers: a series may need its sizes to divide by 2 or 4.
_RUNGS = (*range(16), *(first << doublings for doublings in range(1, 28) for first in range(8, 16)))
_FIRST_DRAW = 16
_FIRST_DRAW_OF_CLUSTERS = 512


class Ladder(NamedTuple):
    """One series, or one twin of it."""

    series: str
    twin: str | None
    cells: Mapping[int, Cell]
    """By size. Some may have no problems, which for large sizes takes long to find out."""

    def __str__(self) -> str:
        return f"{self.series} {self.twin or ''}".strip()


def ladders_of(
    generator: Generator, config_name: str | None, overrides: Overrides, most: int | None, seed: int
) -> list[Ladder]:
    """The series of the grid, each carried to every size up to `most` that its axis allows."""
    name = config_name or generator.configs[0].name
    [plan] = make_plans([generator.name], [name], overrides, seed, {})
    [config] = (config for config in generator.configs if config.name in plan.streams)
    grid = [cell for stream in plan.every_stream for cell in stream.cells]
    found: dict[tuple[str, str | None], dict[int, Cell]] = {_names(config, c): {} for c in grid}
    for size in _sizes(config, grid, overrides, most):
        with suppress(InputError):  # The axis does not go that far.
            for cell in config.cells({**overrides, config.size_axis: [size]}):
                if cell.number(config.size_axis) == size:  # An axis may force another.
                    found.get(_names(config, cell), {}).setdefault(size, cell)
    ladders = [Ladder(*names, cells) for names, cells in found.items() if len(cells) > 1]
    if not ladders:
        raise InputError(
            f"no series of {config.name} has two sizes to search between. "
            f"Its size is {config.size_axis}: restrict it less, with --set and --max-size."
        )
    return ladders


def floor_of(generator: Generator, cell: Cell) -> float | None:
    """The chance of a blind guess, or None if the cell has no problems."""
    with suppress(ImpossibleCell):
        generator.population(cell)
        return generator.floor(cell)
    return None


def problems_of(generator: Generator, cell: Cell, seed: int) -> Iterator[Row]:
    """The cell's test rows at this seed, for as long as it has any."""
    given, wanted = 0, _FIRST_DRAW_OF_CLUSTERS if generator.cluster else _FIRST_DRAW
    while True:
        rows = generate(generator.name, cell.config, "test", seed, wanted, cell.axes)
        # Clusters may take turns, so that the first few rows are no fair sample. Ids are hashes.
        yield from rows_in(rows[given:].sort_by("id") if generator.cluster else rows[given:])
        if len(rows) < wanted:
            return
        given, wanted = wanted, 2 * wanted


def _names(config: Config, cell: Cell) -> tuple[str, str | None]:
    twin = config.twin_axis and f"{config.twin_axis}={cell.word(config.twin_axis)}"
    return f"{config.name} {config.series_of(cell)}".strip(), twin


def _sizes(config: Config, grid: Sequence[Cell], given: Overrides, most: int | None) -> list[int]:
    sizes = {cell.number(config.size_axis) for cell in grid}
    if config.size_axis not in given:
        sizes |= set(_RUNGS)
    return sorted(size for size in sizes if most is None or size <= most)
