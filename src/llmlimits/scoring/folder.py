"""Reads a dataset folder: its manifest, and the rows that predictions refer to."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.verdict import Row

MANIFEST_FILE = "manifest.json"
FOLDER_FORMAT = 1
SPLITS = ("test", "validation", "train")

Manifest = dict[str, Any]

_MANIFEST_KEYS = {"dataset", "version", "seed", "digest", "grid", "shards", "files"}


class Folder(Protocol):
    """A local folder, as a Path, or a repo on the Hub."""

    def joinpath(self, name: str, /) -> Path: ...


def folders_in(directory: Path) -> list[Path]:
    """The dataset folders directly inside `directory`; if there are none, `directory` itself."""
    # One that has lost its manifest still counts, so that it is refused and not passed over.
    signs = (directory.glob(f"[!.]*/{name}") for name in (MANIFEST_FILE, "*/*-00000-*.parquet"))
    found = sorted(
        {directory / path.relative_to(directory).parts[0] for of in signs for path in of}
    )
    return found if found and not (directory / MANIFEST_FILE).exists() else [directory]


def read_manifest(folder: Folder) -> Manifest:
    path = folder.joinpath(MANIFEST_FILE)
    if not path.is_file():
        inside = [str(found) for found in folders_in(path.parent) if found != path.parent]
        way_out = (
            f"Name one of: {', '.join(inside)}." if inside else "`llmlimits build` writes one."
        )
        raise InputError(f"{folder} is not a dataset folder: it has no {MANIFEST_FILE}. {way_out}")
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as problem:
        raise InputError(f"cannot read {path}: {problem}.") from None
    found = manifest.get("llmlimits_format") if isinstance(manifest, dict) else None
    if found not in (None, FOLDER_FORMAT):
        raise InputError(f"{folder} has format {quoted(found)}. Upgrade llmlimits to read it.")
    if found is None or not manifest.keys() >= _MANIFEST_KEYS:
        raise InputError(f"{path} is not a manifest that `llmlimits build` wrote.")
    return dict(manifest)


def shard_paths(manifest: Manifest, config: str, split: str) -> list[str]:
    shards = (s for s in manifest["shards"] if (s["config"], s["split"]) == (config, split))
    return [shard["path"] for shard in shards]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class RowFinder:
    """Looks rows up by id, many at a time. Each shard is checked against the manifest once."""

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self._folder = folder
        # Test shards first: they usually hold every id, and the larger train shards stay closed.
        self._shards = deque(sorted(manifest["shards"], key=lambda s: SPLITS.index(s["split"])))
        self._unchecked = {shard["path"]: shard["sha256"] for shard in self._shards}

    def find(self, ids: Sequence[str]) -> Iterator[tuple[str, Row]]:
        """The split and row of each of the distinct `ids` that the folder has."""
        wanted, remaining = pa.array(ids, pa.string()), len(ids)
        for _ in range(len(self._shards) if ids else 0):
            path, split = self._shards[0]["path"], self._shards[0]["split"]
            sha256 = self._unchecked.pop(path, None)
            for row in _rows_in_shard(self._folder.joinpath(path), sha256, wanted):
                remaining -= 1
                yield split, row
            if not remaining:
                return  # Predictions are often in the rows' order, so the next search starts here.
            self._shards.rotate(-1)


@contextmanager
def opened_shard(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        # Arrow opens a local file itself: its threads can abort a process that ends just after
        # they have read through a Python file.
        source = nullcontext(path) if isinstance(path, Path) else path.open("rb")
        with source as file, pq.ParquetFile(file, pre_buffer=file is path) as shard:
            yield shard
    except (OSError, pa.ArrowException) as problem:
        reason = str(problem).rstrip(". ")
        raise InputError(f"cannot read {path}: {reason}. Build or download it again.") from None


def rows_in(table: pa.Table | pa.RecordBatch) -> Iterator[Row]:
    columns = _Columns(table)
    return (_Row(columns, index) for index in range(len(table)))


def _rows_in_shard(path: Path, sha256: str | None, wanted: pa.Array) -> Iterator[Row]:
    with opened_shard(path) as shard:
        if sha256 is not None and file_sha256(path) != sha256:
            raise OSError("it is not the file that the manifest lists")
        is_wanted = pc.is_in(shard.read(columns=["id"])["id"], value_set=wanted)
        for group in range(shard.num_row_groups):
            size = shard.metadata.row_group(group).num_rows
            mask, is_wanted = is_wanted[:size], is_wanted[size:]
            if pc.any(mask).as_py():
                yield from rows_in(shard.read_row_group(group).filter(mask))


class _Columns(dict[str, list[Any]]):
    """Converts a column to Python when it is first asked for: a scorer needs only a few."""

    def __init__(self, rows: pa.Table | pa.RecordBatch) -> None:
        self.names: list[str] = rows.column_names
        self._rows = rows

    def __missing__(self, name: str) -> list[Any]:
        return self.setdefault(name, self._rows[name].to_pylist())


class _Row(Row):
    def __init__(self, columns: _Columns, index: int) -> None:
        self._columns, self._index = columns, index

    def __getitem__(self, name: str) -> Any:
        return self._columns[name][self._index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns.names)

    def __len__(self) -> int:
        return len(self._columns.names)
