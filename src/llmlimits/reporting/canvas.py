"""What all plots share: panels, colours and the scale of sizes."""

from collections.abc import Iterable, Sequence
from textwrap import fill
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

STYLE = {
    "text.parse_math": False,  # A model's name may hold a $.
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "llmlimits",
}
MOST_PANELS = 48

# The first seven are Okabe and Ito's, which most colour-blind readers can tell apart.
_COLOURS = "0072b2 d55e00 009e73 cc79a7 e69f00 56b4e9 000000 882255 999933 332288 44aa99 777777"
_MOST_TICKS = 9


class Plot(NamedTuple):
    name: str
    title: str
    caption: str
    figure: Figure


def colour(number: int) -> str:
    colours = _COLOURS.split()
    return "#" + colours[number % len(colours)]


def panels(count: int, columns: int = 3, height: float = 2.7) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    lines = -(-count // columns)
    figure = Figure((max(3.7 * columns, 6), height * lines + 0.5), layout="constrained")
    return figure, [figure.add_subplot(lines, columns, number + 1) for number in range(count)]


def wrapped(text: str, width: int = 44) -> str:
    """On up to three lines. Runs often differ only at the end of their names, so that is kept."""
    if len(text) > 2.5 * width:
        text = f"{text[:width]}...{text[-width * 4 // 3 :]}"
    return fill(text, width)


def size_axis(axes: Axes, sizes: Iterable[int], label: str) -> None:
    ticks = sorted(set(sizes))
    if ticks[-1] > 12:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    ticks = ticks[:: -(-len(ticks) // _MOST_TICKS)]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.autoscale(axis="x")
    axes.set_xlabel(label)


def share_axis(axes: Axes) -> None:
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.25)


def add_legend(figure: Figure, all_axes: Sequence[Axes]) -> None:
    # Not get_legend_handles_labels, which drops a name that starts with an underscore.
    drawn = (each for axes in all_axes for each in [*axes.lines, *axes.patches])
    entries = {name: each for each in drawn if (name := each.get_gid())}
    room = int(figure.get_figwidth() * 13)
    names = [wrapped(name, room - 10) for name in entries]
    columns = max(1, room // (max(map(len, names), default=0) + 8))
    lines = sum(name.count("\n") + 1 for name in names) / columns
    figure.set_figheight(figure.get_figheight() + 0.18 * max(lines - 2, 0))
    figure.legend(entries.values(), names, loc="outside lower center", ncols=columns, frameon=False)
