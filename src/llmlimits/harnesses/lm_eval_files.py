"""Writes the folder of task files that lm-eval's `--include_path` takes. It needs no lm-eval."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import yaml

from llmlimits.harnesses.questions import Choice, style_named
from llmlimits.scoring.errors import InputError

_TASK_CLASS = "class: !function llmlimits.harnesses.lm_eval_task.LimitsTask\n"


def task_name(choice: Choice) -> str:
    return f"llmlimits_{choice.dataset}"


def write_tasks(choices: Sequence[Choice]) -> Path:
    """The folder is named after its contents, so runs with other options never share one."""
    texts = {f"{task_name(choice)}.yaml": _task_file(choice) for choice in choices}
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    digest = hashlib.sha256(repr(texts).encode()).hexdigest()
    folder = cache / "llmlimits" / "lm-eval" / digest[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            # Another job may be reading the file.
            draft = folder / f".{name}.{os.getpid()}"
            draft.write_text(text, encoding="utf-8")
            draft.replace(folder / name)
    except OSError as problem:
        raise InputError(
            f"cannot write {folder}: {problem.strerror}. Set XDG_CACHE_HOME to a writable folder."
        ) from None
    return folder


def _task_file(choice: Choice) -> str:
    # Checked now, since lm-eval loads its model before its tasks.
    style = style_named(choice.style)
    if choice.source is None:
        choice.plan()
    else:
        choice.open_source()
    # Not under `metadata`, which lm-eval overwrites with the model's arguments, such as `seed`.
    task = {"task": task_name(choice), "choice": asdict(choice) | {"style": str(style)}}
    return _TASK_CLASS + yaml.safe_dump(task, sort_keys=False)
