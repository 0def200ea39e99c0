"""`llmlimits score`. Its options live in the scoring package, where `score.py` gets them too."""

import click


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def score(arguments: tuple[str, ...]) -> None:
    """Score a model's responses against a dataset folder or a Hub repo."""
    from llmlimits.evaluating import scorer_of
    from llmlimits.scoring.command import score_command

    click.echo(score_command("llmlimits score", arguments, scorer_of))
