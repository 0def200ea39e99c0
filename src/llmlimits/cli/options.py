"""Options that several subcommands share."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import click

from llmlimits.defaults import RELEASE_SEED, ROWS_PER_CELL

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _parse_overrides(
    context: click.Context, option: click.Parameter, settings: Sequence[str]
) -> dict[str, list[str]]:
    overrides: dict[str, list[str]] = {}
    for setting in settings:
        axis, _, values = setting.partition("=")
        parts = [value.strip() for value in values.split(",") if value.strip()]
        if not parts:
            raise click.BadParameter(f"{setting!r} is not AXIS=V1,V2, such as digits=7,100.")
        # Else digits=10,000 would be read as the two values 10 and 0.
        if any(len(part) == 3 and part.startswith("0") for part in parts[1:]):
            raise click.BadParameter(f"in {setting!r}, commas separate values, not thousands.")
        overrides.setdefault(axis.strip().lower(), []).extend(parts)
    return overrides


seed_option = click.option(
    "--seed", default=RELEASE_SEED, show_default=True, help="Another seed gives new rows."
)
set_option = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="AXIS=V1,V2",
    callback=_parse_overrides,
    help="Replace an axis of the grid. `llmlimits list` names them.",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 256),
    help="Processes. Default: as many cores as the work is large enough to use.",
)
source_argument = click.argument("source", metavar="FOLDER_OR_REPO[@REVISION]")
row_options = together(
    click.option(
        "--config",
        "configs",
        multiple=True,
        callback=lambda context, option, names: [name.strip().lower() for name in names],
        help="Only this config; may repeat.",
    ),
    click.option("--split", default="test", show_default=True, type=click.Choice(ROWS_PER_CELL)),
)
