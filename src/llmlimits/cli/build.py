"""`llmlimits build`."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmlimits.cli.options import seed_option, set_option, workers_option
from llmlimits.defaults import ROWS_PER_CELL

if TYPE_CHECKING:
    from llmlimits.building.plan import Plan
    from llmlimits.workers import Workers


def _rows_option(split: str) -> Callable[[Any], Any]:
    explanation = f"{split.capitalize()} rows per cell; 0 omits the split."
    return click.option(
        f"--{split}", default=ROWS_PER_CELL[split], show_default=True, help=explanation
    )


@click.command()
@click.argument("datasets", nargs=-1)
@seed_option
@click.option(
    "--out",
    default="out",
    show_default=True,
    type=click.Path(file_okay=False),
    metavar="FOLDER_OR_URL",
    help="Each dataset gets a folder of its name in here. A URL is opened by fsspec.",
)
@click.option("--config", "configs", multiple=True, help="Build only this config; may repeat.")
@set_option
@_rows_option("test")
@_rows_option("validation")
@_rows_option("train")
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def build(
    datasets: tuple[str, ...],
    seed: int,
    out: str,
    configs: tuple[str, ...],
    overrides: dict[str, list[str]],
    workers: int | None,
    scheduler: str | None,
    **rows_per_cell: int,
) -> None:
    """Build DATASETS, or every dataset, as folders that load_dataset opens."""
    from llmlimits.building.plan import make_plans
    from llmlimits.cluster import dask_workers
    from llmlimits.registry import dataset_names
    from llmlimits.scoring.startup import skip_pandas
    from llmlimits.storage.destination import destination
    from llmlimits.workers import local_workers, useful_workers

    skip_pandas()
    counts = {split: rows_per_cell[split] for split in ROWS_PER_CELL}
    plans = make_plans(datasets or dataset_names(), configs, overrides, seed, counts)
    parent, seconds = destination(out), sum(plan.expected_seconds for plan in plans)
    with (
        dask_workers(scheduler, workers)
        if scheduler
        else local_workers(workers or useful_workers(seconds))
    ) as pool:
        for plan in plans:
            folder = parent / plan.generator.name
            gap = "" if plan is plans[0] else "\n"
            click.echo(gap + "\n".join(_report(folder, _build_one(plan, folder, pool))))


def _build_one(plan: "Plan", folder: Path, pool: "Workers") -> dict[str, Any]:
    from tqdm import tqdm

    from llmlimits.building.build import build_dataset, is_resumable

    name, total = plan.generator.name, plan.expected_rows
    bar = tqdm(desc=name, total=total, unit=" rows", unit_scale=True, leave=False, disable=None)
    resuming = partial(bar.write, f"Resuming an interrupted build of {folder}.", sys.stderr)
    try:
        with bar:
            return build_dataset(plan, folder, pool, bar.update, resuming)
    except (OSError, BrokenExecutor, MemoryError) as failure:
        way_on = " The same command resumes this one." if is_resumable(plan) else ""
        raise click.ClickException(
            f"could not build {folder}: {str(failure) or 'out of memory'}\n"
            f"Any earlier build there is unchanged.{way_on}"
        ) from None


def _report(folder: Path, manifest: dict[str, Any]) -> Iterator[str]:
    yield f"Built {manifest['dataset']} {manifest['version']}, seed {manifest['seed']}, in {folder}"
    yield f"Digest {manifest['digest']}\n"
    yield f"{'config':<16}{'cells':>7}" + "".join(f"{split:>13}" for split in ROWS_PER_CELL)
    for config, counts in manifest["counts"].items():
        rows = "".join(f"{counts.get(split, 0):>13,}" for split in ROWS_PER_CELL)
        yield f"{config:<16}{len(manifest['grid'][config]):>7,}{rows}"
    if small := sum(cell["test_only"] for cells in manifest["grid"].values() for cell in cells):
        yield f"\nCells in test only, having at most 1,000 problems: {small:,}"
    if shortfalls := manifest["shortfalls"]:
        yield "\nCells with fewer problems than were asked for:"
        for short in shortfalls[:5]:
            yield "  {config} {cell}: {rows:,} of {asked:,} {split} rows".format_map(short)
        if shortfalls[5:]:
            yield f"  and {len(shortfalls) - 5:,} more, under shortfalls in manifest.json"
