"""Plots against size: accuracy, the gap between twins, and diagnostics."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from llmlimits.analysis.findings import Findings, Series
from llmlimits.analysis.runs import Run
from llmlimits.reporting.canvas import (
    Plot,
    add_legend,
    colour,
    panels,
    share_axis,
    size_axis,
    wrapped,
)
from llmlimits.scoring.summary import wilson_interval

_ACCURACY = (
    "Bands are 95% Wilson intervals, and a triangle on the axis marks a breaking point. "
    "The best shortcut is the audit's; with twins, the first twin's."
)


def accuracy_plot(
    name: str, title: str, findings: Findings, series: Sequence[Series], columns: int = 3
) -> Plot:
    figure, all_axes = panels(len(series), columns)
    for axes, each in zip(all_axes, series, strict=True):
        first = next(iter(each.twins.values()))
        sizes = [point.size for point in first]
        for number, run in enumerate(findings.runs):
            _draw_run(axes, findings, each, run, colour(number))
        axes.plot(sizes, [p.floor for p in first], ":", color="0.4", gid="guessing floor")
        shortcuts = [point.best_shortcut for point in first]
        axes.plot(sizes, shortcuts, "x-", color="0.65", lw=0.8, zorder=1, gid="best shortcut")
        axes.plot([], [], "^", color="0.4", gid="breaking point")
        _frame(axes, each)
        share_axis(axes)
    add_legend(figure, all_axes)
    return Plot(name, title, _ACCURACY, figure)


def _draw_run(axes: Axes, findings: Findings, series: Series, run: Run, ink: str) -> None:
    for place, (twin, points) in enumerate(series.twins.items()):
        tried = {p.size: [*of.values()] for p in points if (of := run.independent_scores(p.where))}
        if not tried:
            continue
        low, high = zip(*(wilson_interval(sum(of), len(of)) for of in tried.values()), strict=True)
        look = {"color": ink, "markerfacecolor": "white" if place else ink}
        means, label = [np.mean(of) for of in tried.values()], f"{run.name} {twin}".strip()
        axes.plot(list(tried), means, "o--" if place else "o-", ms=3.5, gid=label, **look)  # type: ignore[arg-type]
        _band(axes, list(tried), low, high, ink)
        found = findings.breaking_points.get((run.name, series.title, twin))
        if found and isinstance(found.estimate, float):
            axes.plot(found.estimate, -0.03, "^", clip_on=False, zorder=5, **look)  # type: ignore[arg-type]


def twins_plot(name: str, findings: Findings, series: Sequence[Series]) -> Plot:
    figure, all_axes = panels(len(series))
    for axes, each in zip(all_axes, series, strict=True):
        for number, run in enumerate(findings.runs):
            differences = findings.twin_differences
            gaps = {
                size: gap for who, of, size, gap in differences if who == run.name and of is each
            }
            means, ink = [gap.mean for gap in gaps.values()], colour(number)
            axes.plot(list(gaps), means, "o-", color=ink, ms=3.5, gid=run.name)
            low, high = [gap.low for gap in gaps.values()], [gap.high for gap in gaps.values()]
            _band(axes, list(gaps), low, high, ink)
        axes.set_ylabel("\nless ".join(each.twins))
        axes.axhline(0, color="0.4", lw=0.8)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        _frame(axes, each)
    add_legend(figure, all_axes)
    title = f"{series[0].config.name}: {' less '.join(series[0].twins)}"
    return Plot(name, title, "The paired difference in accuracy, with its 95% interval.", figure)


def diagnostic_plots(name: str, findings: Findings, series: Sequence[Series]) -> Iterator[Plot]:
    """A curve for each diagnostic that is a number, and bars for each that is a word."""
    kinds = {
        key: isinstance(value, dict)
        for run in findings.runs
        for each in series
        for point in each.points
        for key, value in run.tally.diagnostics[point.where].means().items()
    }
    for key, is_word in kinds.items():
        title = f"{series[0].config.name}: {key.replace('_', ' ')}"
        draw = _word_bars if is_word else _number_curves
        yield draw(f"{name}-{key}", title, key, findings.runs, series)


def _number_curves(
    name: str, title: str, key: str, runs: Sequence[Run], series: Sequence[Series]
) -> Plot:
    figure, all_axes = panels(len(series), height=2.2)
    for axes, each in zip(all_axes, series, strict=True):
        for number, run in enumerate(runs):
            for place, (twin, points) in enumerate(each.twins.items()):
                means = [run.tally.diagnostics[p.where].means().get(key, np.nan) for p in points]
                line, label = "o--" if place else "o-", f"{run.name} {twin}".strip()
                axes.plot(
                    [p.size for p in points], means, line, color=colour(number), ms=3.5, gid=label
                )
        axes.set_ylim(0, max(1.03, axes.get_ylim()[1]))
        _frame(axes, each)
    add_legend(figure, all_axes)
    return Plot(name, title, "The mean over the responses that gave an answer.", figure)


def _word_bars(
    name: str, title: str, key: str, runs: Sequence[Run], series: Sequence[Series]
) -> Plot:
    points = [point for each in series for point in each.points]
    sizes = sorted({point.size for point in points})
    counts = [{size: Counter[str]() for size in sizes} for _ in runs]
    for run, by_size in zip(runs, counts, strict=True):
        for point in points:
            by_size[point.size].update(run.tally.diagnostics[point.where].means().get(key, {}))
    words = sorted({word for by_size in counts for of in by_size.values() for word in of})
    figure, all_axes = panels(len(runs), height=2.4)
    for axes, run, by_size in zip(all_axes, runs, counts, strict=True):
        below = np.zeros(len(sizes))
        for number, word in enumerate(words):
            heights = [by_size[size][word] for size in sizes]
            axes.bar(list(map(str, sizes)), heights, bottom=below, color=colour(number), gid=word)
            below += heights
        axes.set(title=wrapped(run.name), xlabel=series[0].config.size_axis, ylabel="responses")
        axes.set_ylim(0, 1.05 * max(of.total() for each in counts for of in each.values()))
    add_legend(figure, all_axes)
    return Plot(name, title, "How many responses there are of each kind, at each size.", figure)


def _band(
    axes: Axes, sizes: list[int], low: Sequence[float], high: Sequence[float], ink: str
) -> None:
    # The edge is all that shows of a band at one size.
    axes.fill_between(sizes, low, high, color=ink, alpha=0.13, lw=6 * (len(sizes) == 1))


def _frame(axes: Axes, series: Series) -> None:
    axes.set_title(wrapped(series.title.replace(",", ", ")))
    size_axis(axes, (point.size for point in series.points), series.config.size_axis)
