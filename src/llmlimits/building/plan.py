"""Checks a request in full, before any work, and lays out the streams that will serve it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

from llmlimits.grid import Cell, Config
from llmlimits.protocol import SMALL_CELL, Generator, ImpossibleCell
from llmlimits.registry import load_generator
from llmlimits.scoring.errors import InputError, quoted, unknown
from llmlimits.scoring.folder import SPLITS

LARGEST_SEED = 2**128 - 1
MOST_ROWS_PER_CELL = 10**9
_SECONDS_PER_STREAM = 0.02

Overrides = Mapping[str, Sequence[object]]


@dataclass(frozen=True)
class Stream:
    """The endless, seeded run of candidates behind one cell, or one set of twin cells."""

    dataset: str
    seed: int
    drawn_as: Cell
    """The cell without its twin axis."""
    twins: Sequence[Cell]
    cells: Sequence[Cell]
    """The twins that were asked for."""
    size: int
    population: int

    @property
    def generator(self) -> Generator:
        return load_generator(self.dataset)

    @property
    def is_small(self) -> bool:
        return self.population <= SMALL_CELL

    @property
    def seconds_per_row(self) -> float:
        return self.generator.seconds_per_row(self.twins[0])

    def quotas(self, rows_per_cell: Mapping[str, int]) -> dict[str, int]:
        """How many problems to look for in each split."""
        if self.is_small:
            rows_per_cell = {"test": min(rows_per_cell.get("test", 0), self.population)}
        return {split: rows for split, rows in rows_per_cell.items() if rows}


@dataclass(frozen=True)
class Plan:
    generator: Generator
    seed: int
    rows_per_cell: Mapping[str, int]
    overrides: Mapping[str, Sequence[int | str]]
    streams: Mapping[str, Sequence[Stream]]
    """By config."""

    @property
    def expected_rows(self) -> int:
        return sum(map(self._rows_of, self.every_stream))

    @property
    def expected_seconds(self) -> float:
        return sum(
            _SECONDS_PER_STREAM + self._rows_of(stream) * stream.seconds_per_row
            for stream in self.every_stream
        )

    @property
    def every_stream(self) -> list[Stream]:
        return [stream for streams in self.streams.values() for stream in streams]

    def _rows_of(self, stream: Stream) -> int:
        return sum(stream.quotas(self.rows_per_cell).values()) * len(stream.cells)


def make_plans(
    datasets: Sequence[str],
    config_names: Sequence[str],
    overrides: Overrides,
    seed: int,
    rows_per_cell: Mapping[str, int],
) -> list[Plan]:
    """A plan for each dataset that has one of the configs; no names means the released ones."""
    seed = _whole_number("the seed", seed, LARGEST_SEED)
    counts = {}
    for split, rows in rows_per_cell.items():
        if split not in SPLITS:
            raise unknown("split", split, SPLITS)
        counts[split] = _whole_number(f"{split} rows per cell", rows, MOST_ROWS_PER_CELL)
    chosen = _choose_configs([load_generator(name) for name in datasets], config_names)
    axes = [axis.name for configs in chosen.values() for config in configs for axis in config.axes]
    for axis, values in overrides.items():
        if axis not in axes:
            raise unknown("axis", axis, dict.fromkeys(axes))
        if not values:
            raise InputError(f"the axis {axis} was given no values.")
    return [
        _make_plan(generator, configs, overrides, seed, counts)
        for generator, configs in chosen.items()
    ]


def stream_of(generator: Generator, cells: Sequence[Cell], seed: int) -> Stream:
    """The stream that serves `cells`, which are twins of each other."""
    first = cells[0]
    config = next(config for config in generator.configs if config.name == first.config)
    drawn_as = config.without_twin_axis(first)
    try:
        population = generator.population(first)
    except ImpossibleCell as reason:
        raise InputError(
            f"{generator.name} {config.name} has no problem with {drawn_as.name}: {reason}."
        ) from None
    size = first.number(config.size_axis)
    return Stream(generator.name, seed, drawn_as, config.twins_of(first), cells, size, population)


def _make_plan(
    generator: Generator,
    configs: Sequence[Config],
    overrides: Overrides,
    seed: int,
    rows_per_cell: Mapping[str, int],
) -> Plan:
    streams, applied = {}, {}
    for config in configs:
        twin_sets: dict[str, list[Cell]] = {}
        for cell in config.cells(overrides):
            twin_sets.setdefault(config.without_twin_axis(cell).name, []).append(cell)
        streams[config.name] = [stream_of(generator, cells, seed) for cells in twin_sets.values()]
        for axis in config.axes:
            if axis.name in overrides:
                applied[axis.name] = [
                    axis.parse(value, config.name) for value in overrides[axis.name]
                ]
    return Plan(generator, seed, rows_per_cell, applied, streams)


def _choose_configs(
    generators: Iterable[Generator], names: Sequence[str]
) -> dict[Generator, list[Config]]:
    if not names:
        return {generator: generator.released_configs for generator in generators}
    offered = {generator: generator.configs for generator in generators}
    wanted = [str(name).strip().lower() for name in names]
    valid = dict.fromkeys(config.name for configs in offered.values() for config in configs)
    for name in wanted:
        if name not in valid:
            raise unknown("config", name, valid)
    return {
        generator: kept
        for generator, configs in offered.items()
        if (kept := [config for config in configs if config.name in wanted])
    }


def _whole_number(what: str, value: object, largest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{what} must be a whole number, not {quoted(value)}.")
    if not 0 <= int(value) <= largest:
        raise InputError(f"{what} must be from 0 to {largest:,}.")
    return int(value)
