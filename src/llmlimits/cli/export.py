"""`llmlimits export`."""

from pathlib import Path

import click

from llmlimits.cli.options import row_options, source_argument
from llmlimits.cli.prompts import prompt_options, settings_of, style_of


@click.command()
@source_argument
@click.option(
    "--format",
    "form",
    default="jsonl",
    show_default=True,
    type=click.Choice(["jsonl", "openai", "anthropic"], case_sensitive=False),
    help="Plain JSON Lines, or a batch API's requests. vLLM takes OpenAI's.",
)
@click.option("--model", help="The model that the requests name.")
@row_options
@prompt_options
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="A new file. Default: print."
)
def export(
    source: str,
    form: str,
    model: str | None,
    style: str | None,
    shots: int | None,
    no_code: bool,
    configs: list[str],
    split: str,
    out: Path | None,
    **sampling: float | None,
) -> None:
    """Write a dataset's prompts as requests for a model."""
    from llmlimits.exporting.requests import MOST_IN_A_BATCH, export_lines
    from llmlimits.scoring.folder import read_manifest
    from llmlimits.scoring.sources import open_folder

    asking, settings = style_of(style, shots, no_code), settings_of(sampling)
    folder = open_folder(source)
    lines = export_lines(
        folder, read_manifest(folder), configs, split, form, model, asking, settings
    )
    if out and out.exists():
        raise click.UsageError(f"{out} exists, and may hold results. Delete it, or name another.")
    count = 0
    try:
        with click.open_file(str(out or "-"), "w") as file:
            for line in lines:
                file.write(line)
                count += 1
    except BaseException as failure:
        if out:
            out.unlink(missing_ok=True)
        if out and isinstance(failure, OSError):
            raise click.FileError(str(out), failure.strerror) from None
        raise
    most = MOST_IN_A_BATCH.get(form, count)
    advice = f" A batch may hold {most:,}: split the file." * (count > most)
    click.echo(f"Wrote {count:,} requests, in the style {asking}.{advice}", err=True)
