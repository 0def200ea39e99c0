"""`llmlimits list` and `llmlimits show`."""

import click

from llmlimits.cli.options import seed_option, set_option
from llmlimits.grid import describe_axes


@click.command("list")
def list_datasets() -> None:
    """List the datasets, their configs and their axes."""
    from llmlimits.registry import dataset_names, load_generator

    for generator in map(load_generator, dataset_names()):
        click.echo(f"{generator.name} {generator.version}  {generator.summary}")
        for config in generator.configs:
            cells = config.cells({})
            default = "default, " if config is generator.configs[0] else ""
            click.echo(f"\n  {config.name} ({default}{len(cells)} cells)  {config.summary}")
            published = describe_axes([cell.axes for cell in cells])
            for axis in config.axes:
                values, allowed = published[axis.name], axis.describe_allowed()
                beyond = "" if values == allowed else f"  (--set takes {allowed})"
                click.echo(f"    {axis.name:<16} {values}{beyond}")


@click.command()
@click.argument("dataset")
@click.option("--config", help="Default: the dataset's first.")
@click.option("--rows", default=5, show_default=True, type=click.IntRange(1, 1000))
@seed_option
@set_option
def show(
    dataset: str, config: str | None, rows: int, seed: int, overrides: dict[str, list[str]]
) -> None:
    """Print a few test rows from across a config's grid."""
    from llmlimits.building.table import sample

    shown = sample(dataset, config, seed, rows, overrides).to_pylist()
    click.echo(
        "\n\n".join(
            f"{row['config']}: {row['cell']}\n{row['prompt']}\nAnswer: {row['answer']}"
            for row in shown
        )
    )
