"""What `run` and `probe` share: the options that name a model, and the talk with it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmlimits.cli.options import together
from llmlimits.cli.prompts import prompt_options, settings_of, style_of

if TYPE_CHECKING:
    from llmlimits.running.asking import Asker
    from llmlimits.running.setup import Setup

_GREEDY = {"temperature": 0.0}
_PAPER = {"temperature": 0.7, "top_p": 0.9, "max_tokens": 512, "seed": 0}


def _parse_arguments(
    context: click.Context, option: click.Parameter, given: Sequence[str]
) -> dict[str, Any]:
    arguments = {}
    for name, equals, text in (each.partition("=") for each in given):
        if not (equals and name.isidentifier()):  # Not quoted: it may be a key.
            raise click.BadParameter("write NAME=VALUE, such as dtype=float32.")
        try:
            arguments[name] = json.loads({"True": "true", "False": "false"}.get(text, text))
        except ValueError:
            arguments[name] = text
    return arguments


def _check_url(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise click.BadParameter("write it in full, as in http://127.0.0.1:8000/v1.")
    return url


model_options = together(
    click.option(
        "--model",
        required=True,
        help="PROVIDER/NAME as Inspect knows it: openai/gpt-4o-mini, hf/ORG/NAME and so on.",
    ),
    click.option(
        "--base-url",
        metavar="URL",
        callback=_check_url,
        help="An OpenAI-compatible server; --model is then its name for the model. "
        "A key goes in LLMLIMITS_API_KEY.",
    ),
    click.option(
        "-M",
        "--model-arg",
        "model_args",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_parse_arguments,
        help="For Inspect's provider, such as dtype=float32; may repeat.",
    ),
    prompt_options,
    click.option(
        "--preset",
        type=click.Choice(["paper"], case_sensitive=False),
        help="The ALGD paper's settings. Default: greedy, with room for the longest answer.",
    ),
    click.option("--concurrency", default=16, show_default=True, type=click.IntRange(1, 1024)),
    click.option("--retries", default=3, show_default=True, type=click.IntRange(0, 20)),
    click.option("--timeout", type=click.IntRange(1, 10**6), help="Seconds a try. Default: 600."),
    click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The predictions file, to start or to go on with. Default: in predictions/.",
    ),
    click.option("--dry-run", is_flag=True, help="Say how many requests it takes, and stop."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not a table."),
)


def setup_of(
    model: str,
    model_args: Mapping[str, Any],
    base_url: str | None,
    style: str | None,
    shots: int | None,
    no_code: bool,
    preset: str | None,
    concurrency: int,
    retries: int,
    timeout: int | None,
    **sampling: float | None,
) -> "Setup":
    from llmlimits.running.models import check_name
    from llmlimits.running.setup import Setup

    asking = style_of(style, shots, no_code or bool(preset))
    settings = (_PAPER if preset else _GREEDY) | settings_of(sampling)
    setup = Setup(
        model.strip(), model_args, base_url, asking, settings, concurrency, retries, timeout
    )
    check_name(setup)
    return setup


@contextmanager
def asking(
    setup: "Setup", out: Path, stamp: Mapping[str, object], dry_run: bool = False
) -> Iterator["Asker"]:
    import asyncio

    from llmlimits.running.asking import Asker
    from llmlimits.running.journal import open_journal
    from llmlimits.running.models import connect

    with open_journal(out, stamp, dry_run) as journal, asyncio.Runner() as runner:
        try:
            yield Asker(runner, lambda: connect(setup), journal, setup.concurrency)
        except KeyboardInterrupt:
            kept = f"{len(journal.answered):,} replies are kept in {out}"
            click.echo(f"\n{kept}. The same command goes on from there.", err=True)
            raise


def warn_of_losses(asker: "Asker", outcomes: Mapping[str, int]) -> None:
    """After the results, since both kinds make a model look worse than it is."""
    if truncated := outcomes["truncated"]:
        click.echo(f"{truncated:,} replies were cut off. --max-tokens gives more room.", err=True)
    if failed := outcomes["error"]:
        raise click.ClickException(
            f"{failed:,} requests failed. The last: {asker.last_error}\n"
            "The same command tries those again."
        )
