"""`llmlimits lm-eval`."""

from pathlib import Path

import click

from llmlimits.cli.options import set_option
from llmlimits.defaults import RELEASE_SEED, ROWS_PER_CELL


@click.command("lm-eval")
@click.argument("datasets", nargs=-1)
@click.option("--source", metavar="FOLDER_OR_REPO", help="Ask the test rows of this build.")
@click.option("--seed", type=int, help=f"Another seed gives new rows. Default: {RELEASE_SEED}.")
@click.option(
    "--config",
    "configs",
    multiple=True,
    help="May repeat. Default: the dataset's first, or all that the source has.",
)
@set_option
@click.option("--rows", type=int, help=f"Rows per cell. Default: {ROWS_PER_CELL['test']}.")
@click.option(
    "--style",
    default="plain",
    show_default=True,
    help="plain, answer-only, cot, or such as 3-shot. Any may end in +no-code.",
)
def lm_eval(
    datasets: tuple[str, ...],
    source: str | None,
    seed: int | None,
    configs: tuple[str, ...],
    overrides: dict[str, list[str]],
    rows: int | None,
    style: str,
) -> None:
    """Print an --include_path for lm-eval, with tasks for DATASETS, or for every dataset."""
    from llmlimits.harnesses.lm_eval_files import task_name, write_tasks
    from llmlimits.harnesses.questions import Choice
    from llmlimits.registry import dataset_names, load_generator
    from llmlimits.scoring.folder import read_manifest
    from llmlimits.scoring.sources import open_folder

    if source is not None:
        datasets = datasets or (read_manifest(open_folder(source))["dataset"],)
        # lm-eval may be started in another folder.
        source = str(Path(source).absolute()) if Path(source).exists() else source
    elif (configs or overrides) and not datasets:
        raise click.UsageError("--config and --set belong to a dataset. Name it.")
    wanted = [config.strip().lower() for config in configs]
    choices = [
        Choice(load_generator(name).name, source, wanted, seed, rows, overrides, style)
        for name in datasets or dataset_names()
    ]
    folder = write_tasks(choices)
    click.echo(f"Tasks: {','.join(map(task_name, choices))}", err=True)
    click.echo(folder)
