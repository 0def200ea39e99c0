"""Packs chosen problems into shards, which workers turn into rows and write."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from llmlimits.building.candidates import bytes_per_candidate
from llmlimits.building.parcels import Piece
from llmlimits.building.plan import Stream
from llmlimits.building.rows import make_rows, side_by_side
from llmlimits.scoring.folder import file_sha256
from llmlimits.storage.digest import ROWS_PER_RUN, Digest
from llmlimits.storage.parquet import write_parquet
from llmlimits.storage.workspace import Workspace, finish, name_for

# Tuning: neither changes a row or the digest.
_ROWS_PER_SHARD = 1 << 18
_PROBLEM_BYTES_PER_SHARD = 1 << 25


class Shard(NamedTuple):
    config: str
    split: str
    number: int
    parts: Sequence[tuple[Stream, Sequence[Piece]]]


class WrittenShard(NamedTuple):
    entry: dict[str, Any]
    """Its entry in the manifest."""
    digest: Digest


@dataclass
class ShardPacker:
    """Cuts one split of one config into shards, only ever between digest runs.

    The cuts do not depend on how the problems arrive, so a resumed build makes the same ones.
    """

    config: str
    split: str
    _number: int = 0
    _parts: list[tuple[Stream, list[Piece]]] = field(default_factory=list)
    _load: int = 0
    _load_per_problem: int = 0
    _room: int = 0

    def add(self, stream: Stream, piece: Piece) -> Iterator[Shard]:
        while len(piece.numbers):
            if not self._parts or self._parts[-1][0] is not stream:
                if self._load >= _PROBLEM_BYTES_PER_SHARD:
                    yield from self.finish()
                self._start_part(stream)
            head, piece = piece.cut(self._room)
            self._parts[-1][1].append(head)
            self._room -= len(head.numbers)
            self._load += len(head.numbers) * self._load_per_problem
            if not self._room:
                yield from self.finish()

    def finish(self) -> Iterator[Shard]:
        if self._parts:
            shard = Shard(self.config, self.split, self._number, self._parts)
            self._number, self._parts, self._load = self._number + 1, [], 0
            yield shard

    def _start_part(self, stream: Stream) -> None:
        by_rows = len(stream.cells) * _PROBLEM_BYTES_PER_SHARD // _ROWS_PER_SHARD
        self._load_per_problem = max(by_rows, bytes_per_candidate(stream))
        free = _PROBLEM_BYTES_PER_SHARD - self._load
        self._room = -(-free // (self._load_per_problem * ROWS_PER_RUN)) * ROWS_PER_RUN
        self._parts.append((stream, []))


def write_shard(workspace: Workspace, shard: Shard) -> WrittenShard:
    """Writes it, unless an interrupted build did and the file is still whole."""
    receipt = name_for(shard.config, shard.split, shard.number)
    with suppress(FileNotFoundError, ValueError):
        entry, runs = json.loads((workspace.scratch / receipt).read_bytes())
        if file_sha256(workspace.draft / entry["path"]) == entry["sha256"]:
            return WrittenShard(entry, Digest.from_json(runs))
    written = _write_afresh(workspace, shard)
    workspace.write(receipt, json.dumps([written.entry, written.digest.as_json()]).encode())
    return written


def _write_afresh(workspace: Workspace, shard: Shard) -> WrittenShard:
    digest = Digest()

    def batches() -> Iterator[pa.RecordBatch]:
        for stream, pieces in shard.parts:
            problems = pa.concat_batches([piece.problems(workspace) for piece in pieces])
            for twins in make_rows(stream, problems):
                for cell, rows in zip(stream.cells, twins, strict=True):
                    digest.add(shard.config, shard.split, cell.name, rows)
                yield side_by_side(twins)

    unfinished = workspace.unfinished_file()
    write_parquet(unfinished, batches())
    # `datasets` keys its cache on file names, not contents: new rows must have a new name.
    path = f"{shard.config}/{shard.split}-{shard.number:05d}-{digest.hex()[:12]}.parquet"
    entry = {
        "path": path,
        "config": shard.config,
        "split": shard.split,
        "rows": sum(digest.rows.values()),
        "sha256": file_sha256(unfinished),
    }
    (workspace.draft / shard.config).mkdir(exist_ok=True)
    finish(unfinished, workspace.draft / path)
    return WrittenShard(entry, digest)
