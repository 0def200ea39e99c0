"""Inspect loads this module by entry point. It registers `llmlimits/NAME` for every dataset."""

from importlib.metadata import version
from typing import Any, cast

import click
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig, get_model

from llmlimits.harnesses.inspect_scoring import named_exactly, reference_scorer
from llmlimits.harnesses.questions import Choice, Questions, questions_for
from llmlimits.registry import dataset_names
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.prompting import PLAIN_STYLE


class _Refusal(click.ClickException, InputError):
    """Inspect's command is made with click, which prints this without a traceback."""


def _register(dataset: str) -> None:
    # Inspect only warns of an argument that a task lacks, so a misspelt `seed` would run the
    # default rows. Here it is an unknown axis, and an error.
    def make_task(
        seed: int | None = None,
        config: str | list[str] | None = None,
        rows: int | None = None,
        style: str = PLAIN_STYLE,
        source: str | None = None,
        **axes: object,
    ) -> Task:
        configs = [] if config is None else [str(name).strip().lower() for name in _values(config)]
        grid = {axis: _values(values) for axis, values in axes.items()}
        try:
            _check_sampling()
            questions = questions_for(Choice(dataset, source, configs, seed, rows, grid, style))
        except InputError as mistake:
            raise _Refusal(str(mistake)) from None
        return _task(dataset, questions)

    task(name=f"llmlimits/{dataset}")(named_exactly(make_task))


def _task(dataset: str, questions: Questions) -> Task:
    samples = [
        Sample(
            id=row["id"],
            input=cast("Any", messages),  # It makes a message of each by its role.
            target=row["answer"],
            metadata=row,
        )
        for row, messages in questions.asked
    ]
    return Task(
        MemoryDataset(samples, name=dataset),
        scorer=reference_scorer(),
        config=GenerateConfig(temperature=0, max_tokens=questions.max_tokens),
        # Else a failed request leaves the denominator, and the accuracy rises.
        score_on_error=True,
        version=questions.origin["version"],
        metadata=questions.origin | {"llmlimits": version("llmlimits-datasets")},
    )


def _values(given: object) -> list[object]:
    """Inspect reads -T as YAML, to which the words yes and no are booleans."""
    values = given if isinstance(given, list | tuple) else [given]
    return [("yes" if value else "no") if isinstance(value, bool) else value for value in values]


def _check_sampling() -> None:
    """The hf provider has a switch of its own, on by default, that overrules the temperature."""
    try:
        model = get_model()
    except ValueError:
        return  # The task is being made before a model is chosen.
    samples = getattr(model.api, "do_sample", None)
    if samples is True and not model.config.temperature:
        raise InputError(
            "Inspect's hf provider samples by default. Add -M do_sample=false for greedy "
            "decoding, or give a --temperature above 0."
        )
    if samples is False and model.config.temperature:
        raise InputError("with do_sample=false, the temperature has no effect. Leave one out.")


for _dataset in dataset_names():
    _register(_dataset)
