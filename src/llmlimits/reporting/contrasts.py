"""The plot of what each change costs: a line for each comparison, a mark for each run."""

from collections.abc import Sequence

from matplotlib.ticker import PercentFormatter

from llmlimits.analysis.contrasts import Comparison, brief
from llmlimits.analysis.findings import Findings
from llmlimits.reporting.canvas import Plot, add_legend, colour, panels

_INCHES_PER_LINE, _INCHES_PER_MARK = 0.16, 0.07


def contrasts_plot(name: str, findings: Findings, comparisons: Sequence[Comparison]) -> Plot:
    labels = list(dict.fromkeys(map(_label, comparisons)))
    runs = len(findings.runs)
    height = 0.6 + len(labels) * (_INCHES_PER_LINE + _INCHES_PER_MARK * runs)
    figure, [axes] = panels(1, height=height)
    figure.set_figwidth(8)
    for number, run in enumerate(findings.runs):
        own = [each for each in comparisons if each.run == run.name]
        shift, ink = 0.7 * ((number + 0.5) / runs - 0.5), colour(number)
        lines = [labels.index(_label(each)) + shift for each in own]
        axes.hlines(lines, [c.gap.low for c in own], [c.gap.high for c in own], color=ink)
        axes.plot([c.gap.mean for c in own], lines, "o", color=ink, ms=3.5, gid=run.name)
    axes.axvline(0, color="0.4", lw=0.8)
    axes.set_yticks(range(len(labels)), labels)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.set_xlabel("change in accuracy")
    axes.grid(axis="x", alpha=0.25)
    add_legend(figure, [axes])
    caption = f"Paired by {findings.cluster}, with 95% intervals. Left of 0, the change hurts."
    return Plot(name, f"{comparisons[0].config}: what each change costs", caption, figure)


def _label(each: Comparison) -> str:
    split = "" if each.split == "test" else f" ({each.split})"
    return f"{each.contrast}: {brief(each.cell)} less {brief(each.baseline)}{split}"
