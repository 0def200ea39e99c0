"""A reward function for TRL's trainers, and the prompt styles as their `prompt` column."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from llmlimits.evaluating import score
from llmlimits.exporting.styles import Message
from llmlimits.harnesses.questions import cell_label, style_named
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.prompting import PLAIN_STYLE
from llmlimits.scoring.verdict import Row

Completion = str | Sequence[Mapping[str, Any]]


def as_chat(row: Row, style: str = PLAIN_STYLE) -> dict[str, list[Message]]:
    """For `dataset.map`. TRL applies a model's chat template only to a prompt made of messages."""
    asking = style_named(style)
    if asking.shots:
        raise InputError(
            "the examples of a k-shot prompt are train rows, so they would give its answers away. "
            "Train with plain, answer-only or cot."
        )
    return {"prompt": asking.messages(row, [])}


def reward(
    completions: Sequence[Completion],
    *,
    completion_ids: Sequence[Sequence[int]] | None = None,
    max_completion_length: int | None = None,
    log_metric: Callable[[str, float], object] | None = None,
    **columns: Any,
) -> list[float | None]:
    """1 for each completion that the reference scorer finds correct, and 0 for any other.

    A row with no `dataset`, in a mixture with other data, gets None, which TRL leaves out.
    TRL does not say which completions it cut off: bind `max_completion_length` to tell them.
    """
    if "dataset" not in columns:
        raise InputError(
            "the reward needs the dataset's columns, and got no `dataset`. Keep them all, and "
            "leave remove_unused_columns off."
        )
    # The trainer passes objects of its own too, such as its state.
    columns = {
        name: values
        for name, values in columns.items()
        if isinstance(values, list | tuple) and len(values) == len(completions)
    }
    rewards: list[float | None] = []
    for place, completion in enumerate(completions):
        row = {name: values[place] for name, values in columns.items()}
        if "dataset" in row and row["dataset"] is None:
            rewards.append(None)
            continue
        length = len(completion_ids[place]) if completion_ids else 0
        is_cut_off = max_completion_length is not None and length >= max_completion_length
        verdict = score(row, _text_of(completion), finish_reason="length" if is_cut_off else None)
        rewards.append(float(verdict.correct))
        if log_metric and row.keys() >= {"config", "cell"}:
            log_metric(f"llmlimits/{row['dataset']}/{cell_label(row)}", float(verdict.correct))
    return rewards


def _text_of(completion: Completion) -> str | None:
    """The model's last turn. Neither a tool's reply nor separate reasoning is its answer."""
    if isinstance(completion, str):
        return completion
    turns = [turn for turn in completion if turn.get("role") == "assistant"]
    content = turns[-1].get("content") if turns else None
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content
