"""Fills the report's page. Everything from a model or a user goes in as escaped text."""

from importlib.resources import files
from itertools import groupby, zip_longest
from typing import Any

import jinja2

from llmlimits.analysis.contrasts import brief
from llmlimits.analysis.findings import Findings
from llmlimits.analysis.runs import Run
from llmlimits.scoring.display import percent
from llmlimits.scoring.matching import Scored
from llmlimits.scoring.tally import Where

_FAILURES_PER_RUN = 8
_LONGEST_TEXT = 3000


def render_page(findings: Findings, **parts: Any) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {
        "percent": percent,
        "count": "{:,}".format,
        "points": lambda share: f"{100 * share:+.1f}",
        "brief": brief,
        "clip": _clip,
        "failures": _sample_failures,
        "marked": _marked,
    }
    template = (files("llmlimits.reporting") / "page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(findings=findings, **parts)


def _sample_failures(run: Run) -> list[tuple[Where, Scored]]:
    failures = sorted(run.failures.items(), key=lambda item: len(item[1].row["question"]))
    return failures[:: -(-len(failures) // _FAILURES_PER_RUN) or 1]


def _marked(failure: Scored, from_the_right: bool) -> list[tuple[bool, str]]:
    """The extracted answer in stretches, each with whether it differs from the right one."""
    order = -1 if from_the_right else 1
    given, wanted = (
        text[::order] for text in (failure.score.extracted or "", failure.row["answer"])
    )
    pairs = [(own != other, own or "_") for own, other in zip_longest(given, wanted)]
    stretches = groupby(pairs[:_LONGEST_TEXT][::order], lambda pair: pair[0])
    return [(differs, "".join(own for _, own in of)) for differs, of in stretches]


def _clip(text: str) -> str:
    half = _LONGEST_TEXT // 2
    left_out = f"\n[{len(text) - 2 * half:,} characters left out]\n"
    return text if len(text) <= _LONGEST_TEXT else text[:half] + left_out + text[-half:]
