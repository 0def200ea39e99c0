"""`llmlimits audit`."""

import json

import click

from llmlimits.cli.options import source_argument, workers_option


@click.command()
@source_argument
@click.option(
    "--rows",
    default=1000,
    show_default=True,
    type=click.IntRange(1, 100_000),
    help="The most rows of each cell to try.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not a table.")
@workers_option
def audit(source: str, rows: int, as_json: bool, workers: int | None) -> None:
    """Show what shortcuts score in each cell of a built dataset."""
    from llmlimits.auditing.audit import audit_folder, expected_seconds
    from llmlimits.auditing.display import format_audit
    from llmlimits.scoring.folder import read_manifest
    from llmlimits.scoring.sources import open_folder
    from llmlimits.workers import local_workers, useful_workers

    folder = open_folder(source)
    manifest = read_manifest(folder)
    with local_workers(workers or useful_workers(expected_seconds(manifest, rows))) as pool:
        findings = audit_folder(folder, manifest, rows, pool)
    click.echo(json.dumps(findings, indent=2) if as_json else format_audit(findings))
