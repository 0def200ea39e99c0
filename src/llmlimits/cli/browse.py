"""`llmlimits list` and `llmlimits show`."""

import click

from llmlimits.cli.options import seed_option, set_option
from llmlimits.grid import describe_axes


@click.command("list")
def list_datasets() -> None:
    """List the datasets, their configs and their axes."""
    from llmlimits.registry import dataset_names, load_generator

    names = dataset_names()
    for generator in map(load_generator, names):
        gap = "" if generator.name == names[0] else "\n"
        click.echo(f"{gap}{generator.name} {generator.version}  {generator.summary}")
        for config in generator.configs:
            cells = config.cells({})
            notes = "default, " * (config is generator.configs[0])
            notes += "only with --config, " * config.on_request
            click.echo(f"\n  {config.name} ({notes}{len(cells)} cells)  {config.summary}")
            published = describe_axes([cell.axes for cell in cells])
            for axis in config.axes:
                values, allowed = published[axis.name], axis.describe_allowed()
                beyond = "" if values == allowed else f"  (--set takes {allowed})"
                click.echo(f"    {axis.name:<16} {values}{beyond}")


@click.command()
@click.argument("dataset")
@click.option("--config", help="Default: the dataset's first.")
@click.option("--rows", default=5, show_default=True, type=click.IntRange(1, 1000))
@click.option("--solution", "worked", is_flag=True, help="Print a worked solution for each row.")
@seed_option
@set_option
def show(
    dataset: str,
    config: str | None,
    rows: int,
    worked: bool,
    seed: int,
    overrides: dict[str, list[str]],
) -> None:
    """Print a few test rows from across a config's grid."""
    from llmlimits.building.table import sample
    from llmlimits.evaluating import solution

    for place, row in enumerate(sample(dataset, config, seed, rows, overrides).to_pylist()):
        reply = f"Solution:\n{solution(row)}" if worked else f"Answer: {row['answer']}"
        gap = "\n" if place else ""
        click.echo(f"{gap}{row['config']}: {row['cell']}\n{row['prompt']}\n{reply}")
