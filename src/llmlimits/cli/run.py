"""`llmlimits run`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from llmlimits.cli.build import build
from llmlimits.cli.models import asking, model_options, setup_of, warn_of_losses
from llmlimits.cli.options import row_options
from llmlimits.cli.report import print_findings
from llmlimits.scoring.errors import InputError


@click.command()
@click.argument("source", metavar="DATASET_FOLDER_OR_REPO")
@row_options
@click.option("--limit", type=click.IntRange(1), help="Only so many rows, evenly across cells.")
@click.option(
    "--report",
    "report_folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write a report into this folder.",
)
@model_options
def run(
    source: str,
    configs: list[str],
    split: str,
    limit: int | None,
    report_folder: Path | None,
    out: Path | None,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Ask a model a dataset's questions, and score its replies."""
    from tqdm import tqdm

    from llmlimits.evaluating import scorer_of
    from llmlimits.exporting.requests import shards_to_ask
    from llmlimits.exporting.styles import Examples
    from llmlimits.running.asking import GaveUp
    from llmlimits.running.choosing import choose_rows, longest_answer
    from llmlimits.running.models import require_inspect
    from llmlimits.running.replies import Request
    from llmlimits.running.run import (
        check_rows_belong,
        narrowed,
        not_yet_asked,
        predictions_for,
        tally_of,
        unanswered,
    )
    from llmlimits.scoring.display import format_summary
    from llmlimits.scoring.folder import read_manifest
    from llmlimits.scoring.sources import open_folder
    from llmlimits.scoring.summary import summarise

    setup = setup_of(**options)
    if not dry_run:
        require_inspect()
    source = _built(source, configs)
    folder = open_folder(source)
    manifest = read_manifest(folder)
    scorer_of(manifest["dataset"])  # One that is not installed is refused before it is paid for.
    shards_to_ask(folder, manifest, configs, split, setup.style)
    setup = setup.fitting(longest_answer(folder, manifest, split))
    rows = choose_rows(folder, manifest, configs, split, limit)
    examples = Examples(folder, manifest, setup.style.shots)
    out = out or setup.default_file(_predictions_folder(source, manifest["dataset"]))
    if isinstance(folder, Path) and out.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"{out} is inside the dataset, which a build replaces. Name another --out."
        )
    stamp = setup.stamp(manifest["dataset"], manifest["version"], manifest["seed"])

    with asking(setup, out, stamp, dry_run) as asker:
        check_rows_belong(folder, manifest, asker.journal)
        left = unanswered(rows, asker.journal)
        done = f"; {len(rows) - len(left):,} are answered already" * (len(left) < len(rows))
        click.echo(f"{len(left):,} requests to {setup}{done}. Replies: {out}", err=not dry_run)
        if dry_run:
            return
        if left:
            requests = (
                Request(r["id"], setup.style.messages(r, examples.for_row(r))) for r in left
            )
            with tqdm(total=len(left), unit=" replies", leave=False, disable=None) as bar:
                try:
                    asker.ask_all(requests, bar.update)
                except GaveUp:
                    # Rows that fail every time must not keep the others' results from showing.
                    if not asker.journal.answered or not_yet_asked(rows, asker.journal):
                        raise
        asked = narrowed(manifest, split, rows)
        summary = summarise(asked, tally_of(folder, manifest, predictions_for(rows, asker.journal)))

    if summary["outcomes"]["error"] < len(rows):
        click.echo(json.dumps(summary, indent=2) if as_json else format_summary(summary))
        if limit == len(rows):
            click.echo("`llmlimits score` counts rows beyond the limit as missing.", err=True)
        if report_folder:
            from llmlimits.reporting.report import write_report

            made = predictions_for(rows, asker.journal)
            findings = write_report(folder, manifest, made, report_folder, "png", asked)
            with redirect_stdout(sys.stderr if as_json else sys.stdout):
                click.echo()
                print_findings(findings, report_folder)
    warn_of_losses(asker, summary["outcomes"])


def _predictions_folder(source: str, dataset: str) -> Path:
    """Builds in different places have different rows, and so cannot share a file."""
    place = Path(source).resolve().parent.name
    return Path("predictions", "" if place == "out" else place, dataset)


def _built(source: str, configs: list[str]) -> str:
    """A dataset's name stands for its folder in out/, which is built if it is not there."""
    from llmlimits.registry import dataset_names, load_generator
    from llmlimits.scoring.folder import MANIFEST_FILE

    is_folder = Path(source, MANIFEST_FILE).exists()
    is_misspelt = source.replace("-", "_").isidentifier() and not Path(source).exists()
    if is_folder or not (source in dataset_names() or is_misspelt):
        return source
    generator = load_generator(source)
    # A config that is built only on request is not in the usual folder, and must not replace it.
    is_special = any(each.on_request and each.name in configs for each in generator.configs)
    special = sorted(set(configs)) if is_special else []
    folder = Path("out", "+".join(special), generator.name)
    if not folder.exists():
        with redirect_stdout(sys.stderr):
            click.get_current_context().invoke(
                build,
                datasets=(generator.name,),
                configs=special,
                overrides={},
                out=str(folder.parent),
            )
    click.echo(f"Rows from {folder}", err=True)
    return str(folder)
