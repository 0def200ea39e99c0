"""Replaces a local dataset folder in one step."""

import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from llmlimits.storage.ownership import check_replaceable
from llmlimits.storage.workspace import Workspace, workspace_prefix

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing(folder: Path, key: str | None = None) -> Iterator[Workspace]:
    target = folder.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = workspace_prefix(target) + (f"{key}-" if key else "")
    with ExitStack() as at_the_end:
        with _one_at_a_time(target.parent):
            dead = _dead_builds(target)
            for root in dead:
                _restore(root, target)
            check_replaceable(folder)
            alike = (root for root in dead if key and root.name.startswith(prefix))
            resumed = next((root for root in alike if Workspace(root).holds_work()), None)
            for root in set(dead) - {resumed}:
                _clear(root, target)
            root = resumed or Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
            clearing = at_the_end.enter_context(ExitStack())
            clearing.callback(_clear, root, target)
            at_the_end.enter_context(FileLock(root / "lock"))  # Shows that this one is alive.
        workspace = Workspace(root, is_resumed=bool(resumed))
        workspace.make_folders()
        try:
            yield workspace
            with _one_at_a_time(target.parent):
                check_replaceable(folder)  # A file may have been saved there during a long build.
                # After the swap the draft holds the previous build, which must not be resumed.
                workspace.scratch.rename(root / "spent")
                _swap_in(root, target)
        except BaseException:
            if key and workspace.holds_work():
                clearing.pop_all()
            raise


@contextmanager
def _one_at_a_time(directory: Path) -> Iterator[None]:
    """Keeps other builds away while this one starts or swaps, where a folder can be locked."""
    with ExitStack() as held:
        with suppress(ImportError, OSError):
            import fcntl

            handle = os.open(directory, os.O_RDONLY)
            held.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def _swap_in(root: Path, target: Path) -> None:
    draft = Workspace(root).draft
    if not _exchange(draft, target):
        # Two steps. If the build dies between them, `_restore` puts the previous one back.
        with suppress(FileNotFoundError):
            target.rename(root / "previous")
        draft.rename(target)


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders atomically, where the system and the file system can."""
    names = os.fsencode(first), os.fsencode(second)
    if sys.platform == "linux" and (swap := getattr(ctypes.CDLL(None), "renameat2", None)):
        return bool(swap(_AT_FDCWD, names[0], _AT_FDCWD, names[1], _RENAME_EXCHANGE) == 0)
    return False


def _dead_builds(target: Path) -> list[Path]:
    dead = []
    for root in target.parent.iterdir():
        with suppress(OSError):  # Includes the Timeout from a build that is still running.
            if root.name.startswith(workspace_prefix(target)):
                with FileLock(root / "lock", blocking=False):
                    dead.append(root)
    return dead


def _restore(root: Path, target: Path) -> None:
    if (root / "previous").exists() and not target.exists():
        (root / "previous").rename(target)


def _clear(root: Path, target: Path) -> None:
    _restore(root, target)
    shutil.rmtree(root, ignore_errors=True)
