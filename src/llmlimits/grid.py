"""A config's grid: its axes, and the cells that they span."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from llmlimits.scoring.errors import InputError, quoted, unknown

MOST_CELLS = 20_000

Value = int | str


@dataclass(frozen=True)
class Cell:
    """One point of a config's grid."""

    config: str
    axes: Mapping[str, Value]

    @property
    def name(self) -> str:
        return ",".join(f"{axis}={value}" for axis, value in self.axes.items())

    def number(self, axis: str) -> int:
        return int(self.axes[axis])

    def word(self, axis: str) -> str:
        return str(self.axes[axis])


@dataclass(frozen=True)
class Axis:
    name: str
    published: Sequence[Value] | Callable[[Cell], Iterable[Value]]
    """Its values in the published grid, or a function of the axes before it that gives them."""
    allowed: range | Sequence[str]
    """What `--set` may choose."""
    forced: Callable[[Cell], Value | None] = lambda _: None
    """The one value that it has, whatever `--set` says, where earlier axes leave no choice."""

    def values_after(self, earlier: Cell, chosen: Sequence[Value] = ()) -> Iterable[Value]:
        if (only := self.forced(earlier)) is not None:
            return [only]
        if chosen:
            return chosen
        return self.published(earlier) if callable(self.published) else self.published

    def parse(self, given: object, config: str) -> Value:
        text = str(given).strip().lower()
        if not isinstance(self.allowed, range):
            if text not in self.allowed:
                raise unknown(f"{self.name} for {config}:", given, self.allowed)
            return text
        if not (text.isdecimal() and len(text) < 20 and int(text) in self.allowed):
            raise InputError(
                f"{self.name} in {config} must be a whole number from {self.describe_allowed()}, "
                f"not {quoted(given)}."
            )
        return int(text)

    def describe_allowed(self) -> str:
        if isinstance(self.allowed, range):
            return f"{self.allowed[0]} to {self.allowed[-1]:,}"
        return ", ".join(self.allowed)


@dataclass(frozen=True)
class Config:
    name: str
    summary: str
    axes: Sequence[Axis]
    size_axis: str
    """The axis that gives a row's `size`."""
    twin_axis: str | None = None
    """Cells that differ only on this axis are drawn together, and their rows share `pair`."""
    series: Callable[[Cell], Mapping[str, Value]] | None = None
    """What stays fixed as size grows, where that is not simply every other axis."""
    on_request: bool = False
    """It needs data from outside, so it is built only when named, and is in no release."""

    def series_of(self, cell: Cell) -> str:
        """The name of the run of sizes that `cell` belongs to. Twins share it."""
        others = {k: v for k, v in cell.axes.items() if k not in (self.size_axis, self.twin_axis)}
        return Cell(self.name, self.series(cell) if self.series else others).name

    def cells(self, overrides: Mapping[str, Sequence[object]]) -> list[Cell]:
        """The published grid, with the values of each axis in `overrides` replaced."""
        cells = [Cell(self.name, {})]
        for axis in self.axes:
            given = overrides.get(axis.name, ())
            chosen = list(dict.fromkeys(axis.parse(value, self.name) for value in given))
            longer = []
            for cell in cells:
                values = axis.values_after(cell, chosen)
                longer += [Cell(self.name, {**cell.axes, axis.name: value}) for value in values]
                if len(longer) > MOST_CELLS:
                    raise InputError(
                        f"the grid of {self.name} passes the limit of {MOST_CELLS:,} cells. "
                        "Give its axes fewer values."
                    )
            if not longer:
                raise InputError(
                    f"{self.name} has no cell with {cells[0].name}: no {axis.name} fit."
                )
            cells = longer
        return cells

    def without_twin_axis(self, cell: Cell) -> Cell:
        return Cell(self.name, {k: v for k, v in cell.axes.items() if k != self.twin_axis})

    def twins_of(self, cell: Cell) -> list[Cell]:
        """Every cell that is drawn together with `cell`, itself included."""
        for axis in self.axes:
            if axis.name == self.twin_axis:
                return [Cell(self.name, {**cell.axes, axis.name: twin}) for twin in axis.allowed]
        return [cell]


def describe_axes(points: Sequence[Mapping[str, Value]]) -> dict[str, str]:
    """The values that each axis takes among `points`, as text."""
    described = {}
    for axis in points[0]:
        values = list(dict.fromkeys(point[axis] for point in points))
        numbers = sorted(value for value in values if isinstance(value, int))
        if len(numbers) > 3 and numbers[-1] - numbers[0] == len(numbers) - 1:
            described[axis] = f"{numbers[0]} to {numbers[-1]}"
        else:
            described[axis] = ", ".join(map(str, numbers or values))
    return described
