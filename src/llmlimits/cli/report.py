"""`llmlimits report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmlimits.cli.options import source_argument

if TYPE_CHECKING:
    from llmlimits.analysis.findings import Findings


@click.command()
@source_argument
@click.argument("predictions", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    default="report",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the page and the plots.",
)
@click.option("--plots", default="png", show_default=True, type=click.Choice(["png", "svg"]))
@click.option("--id-column", default="id", help="As in `score`.")
@click.option("--response-column", default="response", help="As in `score`.")
@click.option("--encoding", help="As in `score`.")
def report(
    source: str, predictions: tuple[Path, ...], out: Path, plots: str, **layout: str
) -> None:
    """Find where one or more models break, and draw it as a page and as plots."""
    from llmlimits.reporting.report import write_report
    from llmlimits.scoring.folder import read_manifest
    from llmlimits.scoring.predictions import read_predictions
    from llmlimits.scoring.records import Layout
    from llmlimits.scoring.sources import open_folder

    folder, made = open_folder(source), read_predictions(predictions, Layout(**layout))
    print_findings(write_report(folder, read_manifest(folder), made, out, plots), out)


def print_findings(findings: "Findings", out: Path) -> None:
    from llmlimits.reporting.report import PAGE_FILE
    from llmlimits.scoring.display import aligned

    points = findings.breaking_points
    lines = [[f"{title} {twin}", run, str(point)] for (run, title, twin), point in points.items()]
    header = ["series", "model", "breaking point (95% interval)"]
    none = "No breaking points: they need answered rows at two or more sizes of a series."
    table = aligned([header, *lines], left=(0, 1, 2)) if lines else [none]
    click.echo("\n".join([*table, "", f"Wrote {out / PAGE_FILE}"]))
