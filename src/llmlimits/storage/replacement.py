"""Replaces a dataset folder in one step, and never one that holds anything else."""

import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import MANIFEST_FILE, file_sha256, read_manifest

CARD_FILE = "README.md"

_SYSTEM_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"}
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty draft folder, which takes the place of `folder` if the block succeeds."""
    target = folder.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{target.name}.building-"
    with ExitStack() as at_the_end:
        with _one_at_a_time(target.parent):
            _clear_dead_builds(target, prefix)
            check_replaceable(folder)
            workspace = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
            at_the_end.callback(_clear, workspace, target)
            at_the_end.enter_context(FileLock(workspace / "lock"))  # Shows that this one is alive.
        (workspace / "draft").mkdir()
        yield workspace / "draft"
        with _one_at_a_time(target.parent):
            check_replaceable(folder)  # A file may have been saved there during a long build.
            _swap_in(workspace, target)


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


def check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Move it, or choose another --out.")
    present = {
        path.relative_to(folder)
        for path in folder.rglob("*")
        if (path.is_symlink() or not path.is_dir())
        and _SYSTEM_LITTER.isdisjoint(path.relative_to(folder).parts)
    }
    try:
        manifest = read_manifest(folder)
    except InputError:
        written = set()
    else:
        written = {MANIFEST_FILE, *manifest["files"], *(s["path"] for s in manifest["shards"])}
        card = folder / CARD_FILE
        if card.is_file() and file_sha256(card) != manifest["files"].get(CARD_FILE):
            raise InputError(
                f"{card} has been edited, and a build would replace it. "
                "Move or delete it, or choose another --out."
            )
    if foreign := sorted(path.as_posix() for path in present if path.as_posix() not in written):
        names = ", ".join(foreign[:3]) + (f" and {len(foreign) - 3:,} more" if foreign[3:] else "")
        raise InputError(
            f"{folder} holds files that no build wrote ({names}), so it will not be replaced. "
            "Move them, or choose another --out."
        )


def _swap_in(workspace: Path, target: Path) -> None:
    draft = workspace / "draft"
    if not _exchange(draft, target):
        # Two steps. If the build dies between them, `_clear` puts the previous one back.
        with suppress(FileNotFoundError):
            target.rename(workspace / "previous")
        draft.rename(target)


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders atomically, where the system and the file system can."""
    names = os.fsencode(first), os.fsencode(second)
    if sys.platform == "linux" and (swap := getattr(ctypes.CDLL(None), "renameat2", None)):
        return bool(swap(_AT_FDCWD, names[0], _AT_FDCWD, names[1], _RENAME_EXCHANGE) == 0)
    return False


def _clear_dead_builds(target: Path, prefix: str) -> None:
    for workspace in target.parent.iterdir():
        with suppress(OSError):  # Includes the Timeout from a build that is still running.
            if workspace.name.startswith(prefix):
                with FileLock(workspace / "lock", blocking=False):
                    pass
                _clear(workspace, target)


def _clear(workspace: Path, target: Path) -> None:
    if (workspace / "previous").exists() and not target.exists():
        (workspace / "previous").rename(target)
    shutil.rmtree(workspace, ignore_errors=True)
