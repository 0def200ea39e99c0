"""A summary as a table for people."""

from collections.abc import Collection, Sequence

from llmlimits.scoring.errors import quoted
from llmlimits.scoring.prompting import Prompting, prompting_of
from llmlimits.scoring.summary import Summary
from llmlimits.scoring.verdict import Outcome


def format_summary(summary: Summary) -> str:
    model = f", model {quoted(summary['model'])}" if summary["model"] else ""
    asked = prompting_of(summary["style"], summary["settings"])
    style = f", style {quoted(str(asked))}" * (asked != Prompting())
    lines = [f"{summary['dataset']} {summary['version']}, seed {summary['seed']}{model}{style}"]
    has_votes = summary["samples"] + summary["outcomes"][Outcome.MISSING] > summary["rows"]
    for split in summary["splits"]:
        title = f"{split['config']} / {split['split']}"
        cells = [
            _table_row(cell["cell"], cell, has_votes)
            for cell in summary["cells"]
            if (cell["config"], cell["split"]) == (split["config"], split["split"])
        ]
        header = [title, "rows", "accuracy", "95% interval", *["majority"] * has_votes, *Outcome]
        lines += ["", *aligned([header, *cells, _table_row("all cells", split, has_votes)])]
        lines += [
            f"{name.replace('_', ' ')}: {_diagnostic(value)}"
            for name, value in split["diagnostics"].items()
        ]
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in summary["outcomes"].items())
    lines += [
        "",
        f"Accuracy {percent(summary['accuracy'])} (95% interval {_interval(summary)}) "
        f"on {summary['rows']:,} rows",
        counts,
        f"{summary['followed_format']:,} of {summary['samples']:,} responses ended as requested",
    ]
    if has_votes:
        lines += [f"Majority vote {percent(summary['majority_accuracy'])}; accuracy is the mean"]
    return "\n".join(lines)


def _table_row(name: str, figures: Summary, has_votes: bool) -> list[str]:
    counts = [f"{count:,}" for count in figures["outcomes"].values()]
    return [
        name,
        f"{figures['rows']:,}",
        percent(figures["accuracy"]),
        _interval(figures),
        *[percent(figures["majority_accuracy"])] * has_votes,
        *counts,
    ]


def _diagnostic(value: float | dict[str, int]) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{count:,} {kind}" for kind, count in value.items())
    return f"mean {value:.3f}"


def percent(share: float) -> str:
    text = f"{share:.1%}"
    # 0.0% and 100.0% are kept for none and all.
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text) if 0 < share < 1 else text


def _interval(figures: Summary) -> str:
    low, high = figures["interval"]
    return f"{100 * low:.1f}-{100 * high:.1f}"


def aligned(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            text.ljust(widths[place]) if place in left else text.rjust(widths[place])
            for place, text in enumerate(row)
        ).rstrip()
        for row in rows
    ]
