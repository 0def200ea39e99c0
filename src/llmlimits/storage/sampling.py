"""Reads a dataset folder a little at a time: all its rows, or the first of each cell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from llmlimits.scoring.folder import SPLITS, Folder, Manifest, opened_shard, shard_paths


class Sample(NamedTuple):
    config: str
    split: str
    axes: Mapping[str, int | str]
    rows: pa.RecordBatch


def batches_of(folder: Folder, paths: Iterable[str]) -> Iterator[pa.RecordBatch]:
    for path in paths:
        with opened_shard(folder.joinpath(path)) as shard:
            for group in range(shard.num_row_groups):
                yield from shard.read_row_group(group).to_batches()


def first_rows(
    folder: Folder, manifest: Manifest, most: int, splits: Sequence[str] = SPLITS
) -> Iterator[Sample]:
    """Up to `most` rows of each cell that has any, from the first of `splits` in which it does."""
    for config, grid in manifest["grid"].items():
        unread = {cell["cell"]: cell for cell in grid}
        for split in splits:
            counts = {name: cell["counts"].get(split, 0) for name, cell in unread.items()}
            lacking = {name: min(most, count) for name, count in counts.items() if count}
            paths = map(folder.joinpath, shard_paths(manifest, config, split))
            for name, rows in _take_by_cell(paths, lacking):
                yield Sample(config, split, unread.pop(name)["axes"], rows)


def _take_by_cell(
    paths: Iterable[Path], lacking: dict[str, int]
) -> Iterator[tuple[str, pa.RecordBatch]]:
    held: dict[str, list[pa.RecordBatch]] = {}
    # On the Hub, each step of `paths` is a download.
    for path in paths if lacking else ():
        with opened_shard(path) as shard:
            for group in range(shard.num_row_groups):
                names = pc.unique(shard.read_row_group(group, ["cell"])["cell"]).to_pylist()
                if not (wanted := [name for name in names if name in lacking]):
                    continue
                rows = shard.read_row_group(group)
                for name in wanted:
                    taken = rows.take(
                        pc.indices_nonzero(pc.equal(rows["cell"], name))[: lacking[name]]
                    )
                    held.setdefault(name, []).extend(taken.to_batches())
                    lacking[name] -= len(taken)
                    if not lacking[name]:
                        del lacking[name]
                        yield name, pa.concat_batches(held.pop(name))
                if not lacking:
                    return
