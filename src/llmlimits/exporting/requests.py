"""Writes each row as one request, in the form that a harness or a batch API takes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from llmlimits.exporting.styles import Examples, Message, Style
from llmlimits.scoring.errors import InputError, unknown
from llmlimits.scoring.folder import Folder, Manifest, rows_in, shard_paths
from llmlimits.scoring.prompting import prompting_of, tagged_id
from llmlimits.storage.sampling import batches_of

Settings = Mapping[str, float]
Request = dict[str, Any]

MOST_IN_A_BATCH = {"openai": 50_000, "anthropic": 100_000}

_LONGEST_ID = 64
_ANTHROPIC_MAX_TOKENS = 16_384  # It has no default of its own.


def shards_to_ask(
    folder: Folder, manifest: Manifest, configs: Sequence[str], split: str, style: Style
) -> list[str]:
    """No configs means all of them."""
    for config in configs:
        if config not in manifest["grid"]:
            mistake = unknown("config", config, manifest["grid"])
            raise InputError(
                f"{mistake} {folder} has no others; `llmlimits build --config` makes one."
            )
    chosen = (config for config in manifest["grid"] if config in configs or not configs)
    paths = [path for config in chosen for path in shard_paths(manifest, config, split)]
    if not paths:
        raise InputError(f"{folder} has no {split} rows in those configs. Build it with --{split}.")
    if style.shots and split == "train":
        raise InputError("the examples come from train, so they would give its answers away.")
    return paths


def export_lines(
    folder: Folder,
    manifest: Manifest,
    configs: Sequence[str],
    split: str,
    form: str,
    model: str | None,
    style: Style,
    settings: Settings,
) -> Iterator[str]:
    paths = shards_to_ask(folder, manifest, configs, split, style)
    if form != "jsonl" and not model:
        raise InputError(f"a batch request for {form} names its model. Give --model.")
    if form == "anthropic" and "seed" in settings:
        raise InputError("Anthropic's API takes no seed. Leave out --seed.")
    examples, prompting = Examples(folder, manifest, style.shots), prompting_of(style, settings)
    for row in (row for rows in batches_of(folder, paths) for row in rows_in(rows)):
        messages, custom_id = (
            style.messages(row, examples.for_row(row)),
            tagged_id(row["id"], prompting),
        )
        if form == "jsonl":
            request = {"id": row["id"], "style": str(style), "settings": settings}
            request |= {"model": model} if model else {}
            request |= {"prompt": "\n\n".join(m["content"] for m in messages), "messages": messages}
        elif len(custom_id) > _LONGEST_ID:
            raise InputError(f"the settings make the id {custom_id} too long. Give fewer digits.")
        else:
            request = {"custom_id": custom_id} | _BODIES[form](str(model), messages, settings)
        yield json.dumps(request) + "\n"


def _for_openai(model: str, messages: list[Message], settings: Settings) -> Request:
    renamed = {name.replace("max_", "max_completion_"): value for name, value in settings.items()}
    body = {"model": model, "messages": messages, **renamed}
    return {"method": "POST", "url": "/v1/chat/completions", "body": body}


def _for_anthropic(model: str, messages: list[Message], settings: Settings) -> Request:
    first, *rest = messages
    system, turns = (
        ({"system": first["content"]}, rest) if first["role"] == "system" else ({}, messages)
    )
    defaults = {"model": model, "max_tokens": _ANTHROPIC_MAX_TOKENS}
    return {"params": {**defaults, **settings, **system, "messages": turns}}


_BODIES = {"openai": _for_openai, "anthropic": _for_anthropic}
