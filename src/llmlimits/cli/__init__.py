"""The `llmlimits` command. Each subcommand imports what it needs when it runs, so help is quick."""

from typing import Any

import click

from llmlimits.cli.audit import audit
from llmlimits.cli.browse import list_datasets, show
from llmlimits.cli.build import build
from llmlimits.cli.export import export
from llmlimits.cli.lens import lens
from llmlimits.cli.lm_eval import lm_eval
from llmlimits.cli.probe import probe
from llmlimits.cli.release import publish, verify
from llmlimits.cli.report import report
from llmlimits.cli.run import run
from llmlimits.cli.score import score
from llmlimits.scoring.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as mistake:
            raise click.ClickException(str(mistake)) from None


@click.group(
    cls=_Commands,
    commands=[
        list_datasets,
        show,
        build,
        export,
        run,
        probe,
        score,
        report,
        audit,
        verify,
        publish,
        lm_eval,
        lens,
    ],
)
@click.help_option("-h", "--help")
@click.version_option(package_name="llmlimits-datasets", prog_name="llmlimits")
def main() -> None:
    """Datasets that show where a language model's computation breaks."""
