"""Which files of a folder a build may replace: only those that a build wrote."""

from pathlib import Path

from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import MANIFEST_FILE, file_sha256, read_manifest

CARD_FILE = "README.md"

_SYSTEM_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"}


def files_of_build(folder: Path) -> list[str]:
    """What the manifest lists, shards first and itself last; nothing if there is none."""
    try:
        manifest = read_manifest(folder)
    except InputError:
        return []
    return [*(shard["path"] for shard in manifest["shards"]), *manifest["files"], MANIFEST_FILE]


def check_replaceable(folder: Path) -> set[str]:
    """The files that are there, which a build wrote."""
    if not folder.exists():
        return set()
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Move it, or choose another --out.")
    present = {
        "/".join(parts)
        for path in folder.rglob("*")
        if (path.is_symlink() or not path.is_dir())
        and _SYSTEM_LITTER.isdisjoint(parts := path.parts[len(folder.parts) :])
    }
    written, card = files_of_build(folder), folder / CARD_FILE
    is_built_card = written and card.is_file()
    if is_built_card and file_sha256(card) != read_manifest(folder)["files"].get(CARD_FILE):
        raise InputError(
            f"{card} has been edited, and a build would replace it. "
            "Move or delete it, or choose another --out."
        )
    if foreign := sorted(present.difference(written)):
        names = ", ".join(foreign[:3]) + (f" and {len(foreign) - 3:,} more" if foreign[3:] else "")
        raise InputError(
            f"{folder} holds files that no build wrote ({names}), so it will not be replaced. "
            "Move them, or choose another --out."
        )
    return present
