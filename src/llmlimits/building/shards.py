"""Packs chosen problems into shards, which workers turn into rows and write."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from llmlimits.building.plan import Stream
from llmlimits.building.rows import make_rows, side_by_side
from llmlimits.protocol import Problems
from llmlimits.scoring.folder import file_sha256
from llmlimits.storage.digest import ROWS_PER_RUN, Digest
from llmlimits.storage.parquet import write_parquet

# Tuning: neither changes a row or the digest.
_ROWS_PER_SHARD = 1 << 18
_PROBLEM_BYTES_PER_SHARD = 1 << 25


class Shard(NamedTuple):
    config: str
    split: str
    number: int
    parts: Sequence[tuple[Stream, Problems]]


class WrittenShard(NamedTuple):
    entry: dict[str, str | int]
    """Its entry in the manifest."""
    digest: Digest


@dataclass
class ShardPacker:
    """Cuts one split of one config into shards, only ever between digest runs."""

    config: str
    split: str
    _number: int = 0
    _parts: list[tuple[Stream, list[Problems]]] = field(default_factory=list)
    _rows: int = 0
    _bytes: int = 0
    _rows_of_stream: int = 0

    def add(self, stream: Stream, problems: Problems) -> Iterator[Shard]:
        while len(problems):
            if not self._parts or self._parts[-1][0] is not stream:
                yield from self._if_full()
                self._parts.append((stream, []))
                self._rows_of_stream = 0
            to_end_of_run = ROWS_PER_RUN - self._rows_of_stream % ROWS_PER_RUN
            piece, problems = problems[:to_end_of_run], problems[to_end_of_run:]
            self._parts[-1][1].append(piece)
            self._rows_of_stream += len(piece)
            self._rows += len(piece) * len(stream.cells)
            self._bytes += piece.nbytes
            if len(piece) == to_end_of_run:
                yield from self._if_full()

    def finish(self) -> Iterator[Shard]:
        if self._parts:
            parts = [(stream, pa.concat_batches(pieces)) for stream, pieces in self._parts]
            self._parts, self._rows, self._bytes = [], 0, 0
            self._number += 1
            yield Shard(self.config, self.split, self._number - 1, parts)

    def _if_full(self) -> Iterator[Shard]:
        if self._rows >= _ROWS_PER_SHARD or self._bytes >= _PROBLEM_BYTES_PER_SHARD:
            yield from self.finish()


def write_shard(shard: Shard, folder: Path) -> WrittenShard:
    digest = Digest()

    def batches() -> Iterator[pa.RecordBatch]:
        for stream, problems in shard.parts:
            for twins in make_rows(stream, problems):
                for cell, rows in zip(stream.cells, twins, strict=True):
                    digest.add(shard.config, shard.split, cell.name, rows)
                yield side_by_side(twins)

    stem = f"{shard.config}/{shard.split}-{shard.number:05d}"
    write_parquet(folder / stem, batches())
    # `datasets` keys its cache on file names, not contents: new rows must have a new name.
    path = f"{stem}-{digest.hex()[:12]}.parquet"
    (folder / stem).rename(folder / path)
    entry: dict[str, str | int] = {
        "path": path,
        "config": shard.config,
        "split": shard.split,
        "rows": sum(digest.rows.values()),
        "sha256": file_sha256(folder / path),
    }
    return WrittenShard(entry, digest)
