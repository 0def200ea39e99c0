"""Where a build works: a draft of the dataset folder, and scratch files that outlive a crash.

Any task may run twice, or be killed, so each file appears whole under a name that its content has
earned. The folder may be local or in an object store.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple
from uuid import uuid4

import pyarrow as pa

from llmlimits.randomness import hash_of

_UNFINISHED = "unfinished-"


def name_for(*parts: object) -> str:
    return hash_of(*parts)[:12].hex()


def workspace_prefix(folder: Path) -> str:
    """How the names of the workspaces beside `folder` start."""
    return f".{folder.name}.building-"


def finish(unfinished: Path, place: Path) -> None:
    """Gives a file its name, even if a task that ran twice has taken it."""
    # On Windows only `replace` overwrites, and a store's paths have only `rename`, which does.
    (unfinished.replace if isinstance(unfinished, Path) else unfinished.rename)(place)


class Workspace(NamedTuple):
    root: Path
    is_resumed: bool = False

    @property
    def draft(self) -> Path:
        return self.root / "draft"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    def make_folders(self) -> None:
        for folder in (self.draft, self.scratch):
            folder.mkdir(parents=True, exist_ok=True)

    def holds_work(self) -> bool:
        files = self.scratch.iterdir() if self.scratch.exists() else ()
        return any(not file.name.startswith(_UNFINISHED) for file in files)

    def unfinished_file(self) -> Path:
        return self.scratch / f"{_UNFINISHED}{uuid4().hex}"

    def write(self, name: str, content: bytes) -> None:
        with self._writing(name) as file:
            file.write(content)

    def write_batches(self, name: str, batches: Mapping[str, pa.RecordBatch]) -> None:
        schema = next((batch.schema for batch in batches.values()), pa.schema([]))
        schema = schema.with_metadata({"keys": json.dumps([*batches])})
        with self._writing(name) as sink, pa.ipc.new_file(sink, schema) as file:
            for batch in batches.values():
                file.write_batch(batch)

    def read_batches(self, name: str) -> dict[str, pa.RecordBatch]:
        file = pa.ipc.open_file(pa.py_buffer((self.scratch / name).read_bytes()))
        keys = json.loads(file.schema.metadata[b"keys"])
        return {key: file.get_batch(place) for place, key in enumerate(keys)}

    @contextmanager
    def _writing(self, name: str) -> Iterator[BinaryIO]:
        unfinished = self.unfinished_file()
        with unfinished.open("wb") as file:
            yield file
        finish(unfinished, self.scratch / name)
