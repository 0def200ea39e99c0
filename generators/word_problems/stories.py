"""Each template's words. GSM8K's are not stored here: they come from the user's copy or the Hub."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from llmlimits.scoring.errors import InputError
from llmlimits.scoring.hub import ask_hub
from llmlimits.scoring.records import Layout, read_records

from .configs import GSM8K
from .template import Entry, entries_of

_SETTING = "LLMLIMITS_GSM8K"
_REPO, _FILE = "openai/gsm8k", "main/test-00000-of-00001.parquet"
_WAY_OUT = f"Set {_SETTING} to an unchanged copy of GSM8K's test.jsonl, or of its Parquet file."


def stories_of(config: str) -> Mapping[str, str]:
    """By template, with each slot's name in braces."""
    if config == GSM8K:
        return _gsm8k_stories(os.environ.get(_SETTING, ""))
    return {name: entry["story"] for name, entry in entries_of(config).items()}


@cache
def _gsm8k_stories(copy: str) -> Mapping[str, str]:
    """A slot is a span of characters, so only the very text that was reviewed will do."""
    try:
        path = Path(os.path.expanduser(copy) or _download())  # noqa: PTH111 - Path's can raise.
        records = read_records(path, Layout("question", "question"))
        texts = [str(record.get("question")).strip() for _, record in records]
    except InputError as problem:
        # The rest of such a message is advice on options that `build` does not have.
        cause = str(problem).partition(". ")[0].rstrip(".")
        raise InputError(f"the config {GSM8K} needs GSM8K's text: {cause}. {_WAY_OUT}") from None
    by_hash = {hashlib.sha256(text.encode(errors="replace")).hexdigest(): text for text in texts}
    entries = entries_of(GSM8K)
    if lacking := [e["index"] for e in entries.values() if e["sha256"] not in by_hash]:
        raise InputError(
            f"{path} lacks {len(lacking)} of the {len(entries)} questions that the config {GSM8K} "
            f"uses, or has them with other characters; one is question {min(lacking) + 1} of the "
            f"test set. {_WAY_OUT}"
        )
    return {name: _with_slots(by_hash[entry["sha256"]], entry) for name, entry in entries.items()}


def _download() -> str:
    from huggingface_hub import hf_hub_download

    return ask_hub(partial(hf_hub_download, _REPO, _FILE, repo_type="dataset"), f"read {_REPO}")


def _with_slots(text: str, entry: Entry) -> str:
    parts, done = [], 0
    for name, (start, end) in sorted(entry["spans"].items(), key=lambda slot: slot[1]):
        parts += [text[done:start], f"{{{name}}}"]
        done = end
    return "".join([*parts, text[done:]])
