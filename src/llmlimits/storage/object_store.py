"""Replaces a dataset folder in a store that cannot rename one, such as S3.

New shards have new names, so they join the old ones unseen. The card and manifest that list them
follow, and only then do the old ones go. A journal lets the next build finish those steps.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from llmlimits.scoring.errors import InputError
from llmlimits.storage.ownership import check_replaceable, files_of_build
from llmlimits.storage.workspace import Workspace, workspace_prefix

_JOURNAL = "replacing.json"
_COPIES_AT_ONCE = 16


@contextmanager
def replacing(folder: Path, key: str | None) -> Iterator[Workspace]:
    try:
        with _replacing(folder, key) as workspace:
            yield workspace
    except (InputError, OSError):
        raise
    except Exception as failure:  # Each store's client has errors of its own.
        raise OSError(f"{type(failure).__name__}: {failure}") from failure


@contextmanager
def _replacing(folder: Path, key: str | None) -> Iterator[Workspace]:
    for earlier in _workspaces(folder):
        if (earlier / _JOURNAL).exists():
            _move_in(earlier, folder)
    check_replaceable(folder)
    root = folder.parent / f"{workspace_prefix(folder)}{key or uuid4().hex}"
    workspace = Workspace(root, is_resumed=root in _workspaces(folder))
    workspace.make_folders()
    try:
        yield workspace
    except BaseException:
        if not key:
            with suppress(Exception):
                _remove(root)
        raise
    stale = check_replaceable(folder).difference(files_of_build(workspace.draft))
    (root / _JOURNAL).write_text(json.dumps(sorted(stale)))
    try:
        _move_in(root, folder)
        for abandoned in _workspaces(folder):
            _remove(abandoned)
    except Exception as failure:
        raise InputError(
            f"the build is complete, but moving it into {folder} failed: {failure}. "
            "No row is lost, and the next build there finishes the move first."
        ) from None


def _move_in(root: Path, folder: Path) -> None:
    draft, store = Workspace(root).draft, _file_system(folder)

    def copy(name: str) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        store.cp_file(str(draft / name), str(folder / name))

    names = files_of_build(draft)
    with ThreadPoolExecutor(_COPIES_AT_ONCE) as threads:
        list(threads.map(copy, (name for name in names if name.endswith(".parquet"))))
    for text in (name for name in names if not name.endswith(".parquet")):
        copy(text)
    for stale in json.loads((root / _JOURNAL).read_bytes()):
        (folder / stale).unlink(missing_ok=True)
    (root / _JOURNAL).unlink()
    _remove(root)


def _workspaces(folder: Path) -> list[Path]:
    beside = folder.parent.iterdir() if folder.parent.exists() else ()
    return [path for path in beside if path.name.startswith(workspace_prefix(folder))]


def _remove(root: Path) -> None:
    with suppress(FileNotFoundError):
        _file_system(root).rm(str(root), recursive=True)


def _file_system(url: Any) -> Any:
    return url.fs
