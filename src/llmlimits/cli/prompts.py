"""The options that say how a model is asked, for `export`, `run` and `probe`."""

from collections.abc import Mapping
from math import isnan
from typing import TYPE_CHECKING

import click

from llmlimits.cli.options import together

if TYPE_CHECKING:
    from llmlimits.exporting.styles import Style

_SHOTS = 3

prompt_options = together(
    click.option(
        "--style",
        type=click.Choice(["plain", "answer-only", "cot", "k-shot"], case_sensitive=False),
        help="Default: plain, the row's own prompt.",
    ),
    click.option(
        "--shots", type=click.IntRange(1, 99), help=f"Examples in k-shot. Default: {_SHOTS}."
    ),
    click.option("--no-code", is_flag=True, help="Add a system line that forbids code."),
    click.option("--temperature", type=click.FloatRange(0, 2)),
    click.option("--top-p", type=click.FloatRange(0, 1)),
    click.option("--max-tokens", type=click.IntRange(1, 10**7)),
    click.option(
        "--seed", type=click.IntRange(0, 2**31 - 1), help="The model's seed, not the rows'."
    ),
)


def style_of(style: str | None, shots: int | None, no_code: bool) -> "Style":
    from llmlimits.exporting.styles import Style

    kind = style or ("k-shot" if shots else "plain")
    if shots and kind != "k-shot":
        raise click.UsageError("--shots goes with --style k-shot.")
    return Style(kind, (shots or _SHOTS) * (kind == "k-shot"), no_code)


def settings_of(sampling: Mapping[str, float | None]) -> dict[str, float]:
    settings = {name: value for name, value in sorted(sampling.items()) if value is not None}
    if any(map(isnan, settings.values())):  # It passes every range.
        raise click.UsageError("--temperature and --top-p take numbers, not nan.")
    return settings
