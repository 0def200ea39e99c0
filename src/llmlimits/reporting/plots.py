"""Chooses a report's plots: those that every config gets, and those that its dataset asks for."""

from collections.abc import Iterator
from itertools import groupby

from llmlimits.analysis.findings import Findings, Series
from llmlimits.figures import Beside, Figure, Map, Positions
from llmlimits.protocol import Generator
from llmlimits.reporting.canvas import MOST_PANELS, Plot
from llmlimits.reporting.contrasts import contrasts_plot
from llmlimits.reporting.curves import accuracy_plot, diagnostic_plots, twins_plot
from llmlimits.reporting.maps import map_plot, positions_plot


def plots_of(generator: Generator, findings: Findings) -> Iterator[Plot]:
    by_config = {
        name: list(group)[:MOST_PANELS]
        for name, group in groupby(findings.series, lambda series: series.config.name)
    }
    for name, series in by_config.items():
        if compared := [each for each in findings.comparisons if each.config == name]:
            yield contrasts_plot(f"{name}-contrasts", findings, compared)
        # A series of one size has no curve. Where it is compared, that plot has shown it.
        curves = [each for each in series if each.points[1:] or not compared] or series
        yield accuracy_plot(f"{name}-accuracy", f"{name}: accuracy against size", findings, curves)
        if twinned := [each for each in series if len(each.twins) == 2]:
            yield twins_plot(f"{name}-twins", findings, twinned)
        yield from diagnostic_plots(name, findings, series)
    for figure in generator.figures:
        yield from filter(None, _asked_for(figure, findings, by_config))


def _asked_for(
    figure: Figure, findings: Findings, by_config: dict[str, list[Series]]
) -> Iterator[Plot | None]:
    if isinstance(figure, Map):
        yield map_plot(f"{figure.config}-map", figure, findings)
    elif isinstance(figure, Positions):
        for name in (name for name in figure.configs if name in by_config):
            yield positions_plot(f"{name}-positions", figure.title, findings.runs, by_config[name])
    elif isinstance(figure, Beside) and all(name in by_config for name in figure.configs):
        series = [each for name in figure.configs for each in by_config[name]]
        series.sort(key=lambda each: each.points[0].cell.word(figure.axis))
        lines = len({each.points[0].cell.word(figure.axis) for each in series})
        columns = min(-(-len(series) // lines), 4)
        yield accuracy_plot("-".join(figure.configs), figure.title, findings, series, columns)
