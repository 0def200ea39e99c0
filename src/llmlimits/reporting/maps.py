"""Heat maps: accuracy over two axes, and at each position of the answer."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from llmlimits.analysis.findings import Findings, Series
from llmlimits.analysis.positions import PositionCounts
from llmlimits.analysis.runs import Run
from llmlimits.figures import Map
from llmlimits.reporting.canvas import MOST_PANELS, Plot, panels, wrapped

_SHADES = colormaps["viridis"].with_extremes(bad="white")
_MOST_LABELLED = 12


def map_plot(name: str, wanted: Map, findings: Findings) -> Plot | None:
    points = [
        point
        for series in findings.series
        for point in series.points
        if point.where[:2] == (wanted.config, "test")
        and wanted.where.items() <= point.cell.axes.items()
    ]
    if not points:
        return None
    down, across = (
        sorted({p.cell.number(a) for p in points}) for a in (wanted.down, wanted.across)
    )
    figure, all_axes = panels(len(findings.runs), height=3.4)
    for axes, run in zip(all_axes, findings.runs, strict=True):
        shares = np.full((len(down), len(across)), np.nan)
        for point in points:
            if scores := list(run.scores(point.where).values()):
                y = down.index(point.cell.number(wanted.down))
                x = across.index(point.cell.number(wanted.across))
                shares[y, x] = share = sum(scores) / len(scores)
                if max(shares.shape) <= _MOST_LABELLED:
                    ink = "black" if share > 0.55 else "white"
                    axes.text(
                        x, y, f"{100 * share:.0f}", ha="center", va="center", color=ink, size=7
                    )
        image = _shade(axes, shares)
        axes.set_xticks(range(len(across)), list(map(str, across)))
        axes.set_yticks(range(len(down)), list(map(str, down)))
        axes.set(title=wrapped(run.name), xlabel=wanted.across, ylabel=wanted.down)
    figure.colorbar(image, ax=all_axes, format=PercentFormatter(1), shrink=0.8)
    return Plot(name, wanted.title, "Accuracy in per cent.", figure)


def positions_plot(
    name: str, title: str, runs: Sequence[Run], series: Sequence[Series]
) -> Plot | None:
    counted = {
        (each.title, run.name, each.config.size_axis): found
        for each in series
        for run in runs
        if (
            found := {
                point.size: counts
                for point in each.points
                if (counts := run.positions.get(point.where)) and counts.answers
            }
        )
    }
    if not (shown := list(counted.items())[:MOST_PANELS]):
        return None
    figure, all_axes = panels(len(shown), len(runs) if 1 < len(runs) <= 4 else 3, height=2.7)
    for axes, ((series_title, run_name, size_axis), by_size) in zip(all_axes, shown, strict=True):
        image = draw_positions(axes, by_size)
        axes.set(
            title=f"{wrapped(run_name)}\n{wrapped(series_title.replace(',', ', '))}",
            ylabel=size_axis,
        )
    figure.colorbar(image, ax=all_axes, format=PercentFormatter(1), aspect=40, fraction=0.02)
    caption = (
        "The share of answers that are right at each position. Beside each line, the share whose "
        "length is wrong; a position that a short answer lacks counts as wrong."
    )
    return Plot(name, f"{series[0].config.name}: {title.lower()}", caption, figure)


def draw_positions(axes: Axes, by_size: Mapping[int, PositionCounts]) -> AxesImage:
    lines = [counts.accuracy for counts in by_size.values()]
    shares = np.full((len(lines), max(map(len, lines))), np.nan)
    for line, accuracy in zip(shares, lines, strict=True):
        line[: len(accuracy)] = accuracy
    image = _shade(axes, shares, first=1)
    from_the_right = next(iter(by_size.values())).from_the_right
    axes.xaxis.set_inverted(from_the_right)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.set_xlabel("digit, from the right" if from_the_right else "position")
    axes.set_yticks(range(len(lines)), list(map(str, by_size)))
    lengths = [f"{(c.too_short + c.too_long) / c.answers:.0%}" for c in by_size.values()]
    beside = axes.secondary_yaxis("right", ylabel="wrong length")
    beside.set_ticks(range(len(lines)), lengths, size=7)
    return image


def _shade(axes: Axes, shares: NDArray[np.float64], first: int = 0) -> AxesImage:
    height, width = shares.shape
    extent = first - 0.5, first + width - 0.5, height - 0.5, -0.5
    return axes.imshow(
        shares, _SHADES, vmin=0, vmax=1, aspect="auto", interpolation="nearest", extent=extent
    )
