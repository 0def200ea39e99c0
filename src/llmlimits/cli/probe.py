"""`llmlimits probe`."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmlimits.cli.models import asking, model_options, setup_of, warn_of_losses
from llmlimits.cli.options import set_option
from llmlimits.defaults import RELEASE_SEED

if TYPE_CHECKING:
    from llmlimits.running.probe import Probe

# Their reasons may have nothing to do with size.
_UNANSWERED = ("no_answer", "truncated", "error")


@click.command()
@click.argument("dataset")
@click.option("--config", help="Default: the dataset's first.")
@set_option
@click.option(
    "--precision",
    default=10,
    show_default=True,
    type=click.IntRange(1, 1000),
    metavar="PERCENT",
    help="Stop when the 95% interval is within about this many percent of the estimate.",
)
@click.option(
    "--budget",
    default=400,
    show_default=True,
    type=click.IntRange(2, 10**6),
    help="The most requests for one series.",
)
@click.option("--max-size", type=click.IntRange(1), help="Ask nothing larger.")
@click.option(
    "--problem-seed",
    default=RELEASE_SEED + 1,
    show_default=True,
    help="Another seed gives new problems.",
)
@model_options
def probe(
    dataset: str,
    config: str | None,
    overrides: dict[str, list[str]],
    precision: int,
    budget: int,
    max_size: int | None,
    problem_seed: int,
    out: Path | None,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Search for the size at which a model breaks, with fresh problems."""
    from tqdm import tqdm

    from llmlimits.registry import load_generator
    from llmlimits.running.ladders import ladders_of
    from llmlimits.running.models import require_inspect
    from llmlimits.running.probe import Probe, run_probes
    from llmlimits.running.search import Stop

    generator, setup = load_generator(dataset), setup_of(**options).fitting(0)
    ladders = ladders_of(generator, config, overrides, max_size, problem_seed)
    out = out or setup.default_file(Path("predictions", generator.name, "probe"))
    most = budget * len(ladders)
    plan = f"At most {most:,} requests to {setup}, for {len(ladders)} series. Replies: {out}"
    if dry_run:
        click.echo("\n".join([plan, *map(str, ladders)]))
        return
    require_inspect()
    probes = [
        Probe(generator, each, problem_seed, setup, precision / 100, budget) for each in ladders
    ]
    stamp = setup.stamp(generator.name, generator.version, problem_seed)
    with asking(setup, out, stamp) as asker:
        click.echo(plan, err=True)
        with tqdm(total=most, unit=" replies", leave=False, disable=None) as bar:
            run_probes(probes, asker, bar.update)

    if as_json:
        click.echo(json.dumps(stamp | {"series": [each.as_json() for each in probes]}, indent=2))
    else:
        click.echo(f"{stamp['source']}, model {setup}\n\n{_table(probes)}")
    if any(each.search.stop is Stop.NO_ROOM for each in probes):
        click.echo("Sizes were held down by --max-tokens, or by the model's context.", err=True)
    totals = sum((each.totals() for each in probes), Counter[str]())
    # Where smaller problems were answered, these only found the limit.
    totals["error"] -= sum(each.too_long for each in probes if each.search.scores)
    warn_of_losses(asker, totals)


def _table(probes: list["Probe"]) -> str:
    from llmlimits.scoring.display import aligned

    header = [
        "series",
        "breaking point (95% interval)",
        "sizes",
        "requests",
        *_UNANSWERED,
        "stopped",
    ]
    lines = [
        [
            str(each.ladder),
            str(each.search.result() or "too few answers"),
            f"{min(each.outcomes)} to {max(each.outcomes)}" if each.outcomes else "none",
            f"{each.search.requests:,}",
            *(f"{each.totals()[outcome]:,}" for outcome in _UNANSWERED),
            str(each.search.stop),
        ]
        for each in probes
    ]
    return "\n".join(aligned([header, *lines], left=(0, 1, 2, len(header) - 1)))
