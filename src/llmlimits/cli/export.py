"""`llmlimits export`."""

from pathlib import Path

import click

from llmlimits.cli.options import source_argument
from llmlimits.defaults import ROWS_PER_CELL

_SHOTS = 3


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
@click.option(
    "--style",
    type=click.Choice(["plain", "answer-only", "cot", "k-shot"], case_sensitive=False),
    help="Default: plain, the row's own prompt.",
)
@click.option("--shots", type=click.IntRange(1, 99), help=f"Examples in k-shot. Default: {_SHOTS}.")
@click.option("--no-code", is_flag=True, help="Add a system line that forbids code.")
@click.option("--config", "configs", multiple=True, help="Export only this config; may repeat.")
@click.option("--split", default="test", show_default=True, type=click.Choice(ROWS_PER_CELL))
@click.option("--temperature", type=click.FloatRange(0, 2))
@click.option("--top-p", type=click.FloatRange(0, 1))
@click.option("--max-tokens", type=click.IntRange(1, 10**7))
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), help="The model's seed, not the rows'.")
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
    configs: tuple[str, ...],
    split: str,
    out: Path | None,
    **sampling: float | None,
) -> None:
    """Write a dataset's prompts as requests for a model."""
    from llmlimits.exporting.requests import MOST_IN_A_BATCH, export_lines
    from llmlimits.exporting.styles import Style
    from llmlimits.scoring.folder import read_manifest
    from llmlimits.scoring.sources import open_folder

    kind = style or ("k-shot" if shots else "plain")
    if shots and kind != "k-shot":
        raise click.UsageError("--shots goes with --style k-shot.")
    asking = Style(kind, (shots or _SHOTS) * (kind == "k-shot"), no_code)
    settings = {name: value for name, value in sorted(sampling.items()) if value is not None}
    folder, wanted = open_folder(source), [config.strip().lower() for config in configs]
    lines = export_lines(
        folder, read_manifest(folder), wanted, split, form, model, asking, settings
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
