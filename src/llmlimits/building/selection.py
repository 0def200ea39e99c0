"""Chooses each split's problems: the first distinct ones that a stream sends to it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import cache, partial
from itertools import groupby

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from llmlimits.building.candidates import (
    Block,
    Candidates,
    draw_block,
    fingerprints_of,
    keep_only,
)
from llmlimits.building.plan import Stream, stream_of
from llmlimits.building.seen import SeenHashes
from llmlimits.columns import Hashes
from llmlimits.grid import Cell, Value
from llmlimits.protocol import Generator, Problems
from llmlimits.scoring.errors import InputError
from llmlimits.splitting import SPLIT_TENTHS
from llmlimits.workers import THIS_PROCESS, Workers

# Tuning: none of these changes a row.
_FIRST_BLOCK = 128
_LARGEST_BLOCK = 1 << 16
_BLOCK_BYTES = 1 << 21
_BLOCK_SECONDS = 0.5
_WHOLE_STREAM_SECONDS = 3
_WHOLE_STREAM_ROWS = 4096

_NO_PROBLEMS: Hashes = np.zeros(0, np.uint64)


class _Quota:
    """One split's progress through a stream."""

    def __init__(self, stream: Stream, split: str, rows: int) -> None:
        self.lacking = rows
        self.found = 0
        self._twins = stream.twins
        self._expected_share = 1 if stream.is_small else SPLIT_TENTHS[split] / 10
        self._seen = [SeenHashes() for _ in stream.twins]
        self._patience = stream.generator.patience
        self._last_find = 0

    def candidates_needed(self, drawn: int) -> int:
        share = (self.found + 1) / (drawn + 1 / self._expected_share)
        return int(1.1 * self.lacking / share) + 32

    def take(self, candidates: Candidates) -> Problems:
        is_new = np.logical_and.reduce(
            [
                seen.add(fingerprints_of(candidates.problems, twin))
                for seen, twin in zip(self._seen, self._twins, strict=True)
            ]
        )
        finds = np.concatenate([[self._last_find], candidates.numbers[is_new][: self.lacking]])
        # Judged by candidate number, so that where the blocks end has no effect.
        in_time = int(np.logical_and.accumulate(finds[1:] <= self._deadline(finds[:-1])).sum())
        self._last_find = finds[in_time]
        self.found += in_time
        self.lacking -= in_time
        return keep_only(candidates.problems, is_new)[:in_time]

    def is_open(self, drawn: int) -> bool:
        return self.lacking > 0 and bool(drawn <= self._deadline(self._last_find))

    def _deadline(self, last_find: int | NDArray[np.int64]) -> int | NDArray[np.int64]:
        """By then an evenly drawn cell is very unlikely to have a problem left."""
        return 3 * last_find + self._patience


def select_from_each(
    streams: Iterable[Stream], rows_per_cell: Mapping[str, int], workers: Workers
) -> Iterator[tuple[Stream, Iterable[tuple[str, Problems]]]]:
    """Each stream's selection, in order. A worker takes a short stream whole; all share a long."""

    def is_short(stream: Stream) -> bool:
        rows = sum(stream.quotas(rows_per_cell).values())
        return rows <= min(_WHOLE_STREAM_ROWS, _WHOLE_STREAM_SECONDS / stream.seconds_per_row)

    for short, group in groupby(streams, is_short):
        run = list(group)
        if short:
            selections = workers.map(partial(_select_whole, rows_per_cell=rows_per_cell), run)
            yield from zip(run, selections, strict=True)
        else:
            yield from ((each, select_problems(each, rows_per_cell, workers)) for each in run)


def _select_whole(stream: Stream, rows_per_cell: Mapping[str, int]) -> list[tuple[str, Problems]]:
    return list(select_problems(stream, rows_per_cell))


def select_problems(
    stream: Stream, rows_per_cell: Mapping[str, int], workers: Workers = THIS_PROCESS
) -> Iterator[tuple[str, Problems]]:
    """Each split's problems, in order, a block at a time."""
    quotas = {split: _Quota(stream, split, n) for split, n in stream.quotas(rows_per_cell).items()}
    test_only = _test_only_problems(stream) if quotas.keys() - {"test"} else _NO_PROBLEMS
    pending: deque[Future[Block]] = deque()
    asked = drawn = 0
    in_time = int(np.clip(_BLOCK_SECONDS / stream.seconds_per_row, 1, _LARGEST_BLOCK))
    largest = min(_FIRST_BLOCK, in_time)
    while open_splits := [split for split, quota in quotas.items() if quota.is_open(drawn)]:
        # Aim at the split that will fill first, since work on a full split is wasted.
        needed = max(
            min(quotas[split].candidates_needed(drawn) for split in open_splits), drawn // 8
        )
        while asked < drawn + needed and len(pending) < 2 * workers.number - 1:
            count = min(largest, -(-needed // workers.number))
            task = workers.executor.submit(draw_block, stream, asked, count, open_splits, test_only)
            pending.append(task)
            asked += count
        block = pending.popleft().result()
        drawn = block.end
        largest = int(np.clip(_BLOCK_BYTES / block.bytes_per_candidate, 1, in_time))
        for split in open_splits:
            if split in block.by_split:
                yield split, quotas[split].take(block.by_split[split])
    for task in pending:
        task.cancel()
    if quotas and not any(quota.found for quota in quotas.values()):
        raise InputError(
            f"{stream.dataset} {stream.drawn_as.config} has no problem with "
            f"{stream.drawn_as.name}: none of {drawn:,} candidates fits."
        )


def _test_only_problems(stream: Stream) -> Hashes:
    """The fingerprints of all the problems in the small cells that overlap `stream`'s."""
    found = [
        _all_problems_if_small(stream.generator, cell.config, tuple(cell.axes.items()))
        for cell in stream.generator.overlaps(stream.twins[0])
    ]
    return np.concatenate([_NO_PROBLEMS, *found])


@cache
def _all_problems_if_small(
    generator: Generator, config: str, axes: tuple[tuple[str, Value], ...]
) -> Hashes:
    cell = Cell(config, dict(axes))
    stream = stream_of(generator, [cell], 0)
    if not stream.is_small:
        return _NO_PROBLEMS
    blocks = [problems for _, problems in select_problems(stream, {"test": stream.population})]
    return generator.identify(cell, pa.concat_batches(blocks)).problem
