"""Regrades the ALGD paper's responses, and redraws its figures of length and digit accuracy.

    python examples/regrade_paper.py RESPONSES.jsonl FIGURE.png

The responses are Rai, Peddaputha and Gupta's (github.com/raishish/arithmetic-interp), one object a
line with model, operation, digits, question, answer and response.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from matplotlib import rc_context
from matplotlib.ticker import PercentFormatter

import llmlimits
from llmlimits.analysis.breaking import breaking_point
from llmlimits.analysis.positions import PositionCounts
from llmlimits.reporting.canvas import STYLE, add_legend, colour, panels, share_axis
from llmlimits.reporting.maps import draw_positions

OPERATIONS = {"add": "Addition", "mul": "Multiplication"}
MAPPED = ("gpt-4o-mini", "mul")


def regrade(path: Path) -> tuple[dict, dict]:
    """Each model's and operation's scores, and its digit counts, by length."""
    scores = defaultdict(lambda: defaultdict(list))
    positions = defaultdict(lambda: defaultdict(lambda: PositionCounts(from_the_right=True)))
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            score = llmlimits.score(row | {"dataset": "algd"}, row["response"])
            series = row["model"], row["operation"]
            scores[series][row["digits"]].append(score.correct)
            positions[series][row["digits"]].add(row["answer"], score.extracted or "")
    return scores, positions


def draw(scores: dict, positions: dict, path: Path) -> None:
    figure, (*curves, digits) = panels(3, height=2.9)
    models = sorted({model for model, _ in scores})
    for axes, (operation, title) in zip(curves, OPERATIONS.items(), strict=True):
        for number, model in enumerate(models):
            by_length = dict(sorted(scores[model, operation].items()))
            shares = [sum(of) / len(of) for of in by_length.values()]
            axes.plot(list(by_length), shares, "o-", ms=4, color=colour(number), gid=model)
        axes.set(title=f"{title}: accuracy", xlabel="digits in each operand")
        share_axis(axes)
    image = draw_positions(digits, dict(sorted(positions[MAPPED].items())))
    digits.set(title=f"{MAPPED[0]}: right digits of products", ylabel="digits in each operand")
    figure.colorbar(image, ax=digits, format=PercentFormatter(1))
    add_legend(figure, curves)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("responses", type=Path)
    parser.add_argument("figure", type=Path)
    options = parser.parse_args()
    scores, positions = regrade(options.responses)
    for (model, operation), by_length in sorted(scores.items()):
        lengths, results = zip(*sorted(by_length.items()), strict=True)
        shares = " ".join(f"{100 * sum(of) / len(of):.0f}" for of in results)
        point = breaking_point(lengths, results, [0] * len(lengths))
        print(f"{model} {operation}: {shares}; breaking point {point}")
    units = positions[MAPPED][7].accuracy[0]
    print(f"{' '.join(MAPPED)}, 7 digits: {units:.0%} of units digits are right")
    with rc_context(STYLE):
        draw(scores, positions, options.figure)


if __name__ == "__main__":
    main()
