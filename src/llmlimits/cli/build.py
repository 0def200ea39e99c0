"""`llmlimits build`."""

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

import click

from llmlimits.cli.options import seed_option, set_option, workers_option
from llmlimits.defaults import ROWS_PER_CELL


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
    type=click.Path(file_okay=False, path_type=Path),
    help="Each dataset gets a folder of its name in here.",
)
@click.option("--config", "configs", multiple=True, help="Build only this config; may repeat.")
@set_option
@_rows_option("test")
@_rows_option("validation")
@_rows_option("train")
@workers_option
def build(
    datasets: tuple[str, ...],
    seed: int,
    out: Path,
    configs: tuple[str, ...],
    overrides: dict[str, list[str]],
    workers: int | None,
    **rows_per_cell: int,
) -> None:
    """Build DATASETS, or every dataset, as folders that load_dataset opens."""
    from tqdm import tqdm

    from llmlimits.building.build import build_dataset
    from llmlimits.building.plan import make_plans
    from llmlimits.registry import dataset_names
    from llmlimits.workers import local_workers, useful_workers

    counts = {split: rows_per_cell[split] for split in ROWS_PER_CELL}
    plans = make_plans(datasets or dataset_names(), configs, overrides, seed, counts)
    seconds = sum(plan.expected_seconds for plan in plans)
    with local_workers(workers or useful_workers(seconds)) as pool:
        for plan in plans:
            name, total = plan.generator.name, plan.expected_rows
            bar = tqdm(
                desc=name, total=total, unit=" rows", unit_scale=True, leave=False, disable=None
            )
            try:
                with bar:
                    manifest = build_dataset(plan, out / name, pool, bar.update)
            except (OSError, BrokenExecutor, MemoryError) as failure:
                raise click.ClickException(
                    f"could not build {out / name}: {str(failure) or 'out of memory'}\n"
                    "Any earlier build there is unchanged."
                ) from None
            gap = "" if plan is plans[0] else "\n"
            click.echo(gap + "\n".join(_report(out / name, manifest)))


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
