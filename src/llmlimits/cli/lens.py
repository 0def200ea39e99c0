"""`llmlimits lens`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from llmlimits.cli.options import seed_option, set_option
from llmlimits.scoring.errors import InputError

_POSITIVE, _FROM_ZERO = click.IntRange(1, 100_000), click.IntRange(0, 100_000)


@click.command(context_settings={"show_default": True})
@click.argument("dataset")
@click.option("--model", required=True, help="A causal model on the Hugging Face Hub, or a folder.")
@click.option("--config", help="Default: the dataset's first.")
@set_option
@seed_option
@click.option("--rows", default=100, type=_POSITIVE, help="Test rows to study.")
@click.option("--row", default=0, type=_FROM_ZERO, help="The one to draw, counted from 0.")
@click.option("--given", default=3, type=_FROM_ZERO, help="The most answer tokens to supply.")
@click.option("--lead", default="The answer is", help="The words that open the model's reply.")
@click.option("--logit-only", is_flag=True, help="Use no tuned lens.")
@click.option(
    "--tuned",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A saved tuned lens. Default: train one.",
)
@click.option("--train-rows", default=200, type=_POSITIVE, help="Train rows to tune the lens on.")
@click.option("--steps", default=20, type=_POSITIVE, help="Tuning steps for each layer.")
@click.option(
    "--out",
    default="lens",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the lens, the picture and the findings.",
)
def lens(**options: Any) -> None:
    """Show in which layers of a model the answers of one cell emerge."""
    if options["logit_only"] and options["tuned"]:
        raise click.UsageError("--logit-only uses no tuned lens. Leave out it or --tuned.")
    if not all(map(find_spec, ["safetensors", "torch", "transformers"])):
        raise InputError('the lens needs torch and transformers. In a clone: pip install ".[lens]"')
    from llmlimits.lens.display import format_findings
    from llmlimits.lens.study import Study, run

    study = Study(**options | {"model": options["model"].removeprefix("hf/")})  # As `run` has it.
    click.echo(format_findings(run(study)))
    click.echo(f"Wrote {', '.join(map(str, study.files))}", err=True)
