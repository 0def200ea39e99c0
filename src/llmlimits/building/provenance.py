"""Keeps one build from mixing the work of different code: an edit, or another machine's install."""

import hashlib
import inspect
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from llmlimits.registry import load_generator
from llmlimits.scoring.errors import InputError
from llmlimits.storage.workspace import Workspace


class Mark(NamedTuple):
    """A file that only a worker which shares the workspace can see."""

    path: Path
    dataset: str
    code: str


def this_program() -> str:
    return f"llmlimits {version('llmlimits-datasets')}"


@cache
def code_of(dataset: str) -> str:
    """The package's version, and a hash of the dataset's schema and of its module or package."""
    generator = load_generator(dataset)
    module = Path(inspect.getfile(type(generator)))
    files = sorted(module.parent.rglob("[!.]*")) if module.stem == "__init__" else [module]
    code = hashlib.sha256(generator.schema.read_bytes())
    for file in files:
        if file.is_file() and file.suffix != ".pyc":
            code.update(file.read_bytes())
    return f"{this_program()} with {dataset} {generator.version} ({code.hexdigest()[:12]})"


def leave_mark(workspace: Workspace, dataset: str) -> Mark:
    path = workspace.unfinished_file()
    path.write_bytes(b"mark")
    return Mark(path, dataset, code_of(dataset))


@lru_cache(maxsize=8)
def check_worker(mark: Mark) -> None:
    if code_of(mark.dataset) != mark.code:
        raise InputError(
            f"a worker runs {code_of(mark.dataset)}, and this command {mark.code}. "
            "Install the same on every machine, and restart the workers."
        )
    if not mark.path.exists():
        raise InputError(
            f"a worker cannot see {mark.path.parents[2]}. "
            "Give --out a URL, or a folder that every machine has at the same path."
        )
