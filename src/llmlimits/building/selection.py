"""Chooses each split's problems: the first distinct ones that a stream sends to it."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from llmlimits.building.candidates import (
    EVERYTHING,
    Block,
    BySplit,
    Share,
    bytes_per_candidate,
    draw_block,
    fingerprints_of,
    keep_only,
    numbers_of,
)
from llmlimits.building.plan import Stream, stream_of
from llmlimits.building.seen import SeenHashes
from llmlimits.columns import Hashes
from llmlimits.grid import Cell, Value
from llmlimits.protocol import Generator, Problems
from llmlimits.scoring.errors import InputError
from llmlimits.splitting import SPLIT_TENTHS
from llmlimits.workers import THIS_PROCESS, Workers, abandon

# Tuning: none of these changes a row.
_FIRST_BLOCK = 32
_LARGEST_BLOCK = 1 << 16
_BLOCK_BYTES = 1 << 21
_BLOCK_SECONDS = 0.5

_NO_PROBLEMS: Hashes = np.zeros(0, np.uint64)


class NoProblemFits(InputError):
    pass


class Chosen(NamedTuple):
    block: Block
    split: str
    problems: Problems


class _Quota:
    """One split's progress through a stream."""

    def __init__(self, stream: Stream, split: str, rows: int, share: Share) -> None:
        self.lacking = rows
        self.found = 0
        self._twins = stream.twins
        self._expected_yield = (1 if stream.is_small else SPLIT_TENTHS[split] / 10) / share.readers
        self._seen = [SeenHashes() for _ in stream.twins]
        self._patience = stream.generator.patience * share.readers
        self._last_find = 0

    def candidates_needed(self, drawn: int) -> int:
        per_candidate = (self.found + 1) / (drawn + 1 / self._expected_yield)
        return int(1.1 * self.lacking / per_candidate) + 32

    def take(self, candidates: Problems) -> Problems:
        is_new = np.logical_and.reduce(
            [
                seen.add(fingerprints_of(candidates, twin))
                for seen, twin in zip(self._seen, self._twins, strict=True)
            ]
        )
        finds = np.concatenate([[self._last_find], numbers_of(candidates)[is_new][: self.lacking]])
        # Judged by candidate number, so that where the blocks end has no effect.
        in_time = int(np.logical_and.accumulate(finds[1:] <= self._deadline(finds[:-1])).sum())
        self._last_find = finds[in_time]
        self.found += in_time
        self.lacking -= in_time
        return keep_only(candidates, is_new)[:in_time]

    def is_open(self, drawn: int) -> bool:
        return self.lacking > 0 and bool(drawn <= self._deadline(self._last_find))

    def _deadline(self, last_find: int | NDArray[np.int64]) -> int | NDArray[np.int64]:
        """By then an evenly drawn cell is very unlikely to have a problem left."""
        return 3 * last_find + self._patience


def select_problems(
    stream: Stream,
    rows_per_cell: Mapping[str, int],
    workers: Workers = THIS_PROCESS,
    draw: Callable[[Block], BySplit] = draw_block,
    share: Share = EVERYTHING,
) -> Iterator[Chosen]:
    """Each split's problems, in order, a block at a time."""
    asked_for = stream.quotas(rows_per_cell)
    quotas = {split: _Quota(stream, split, rows, share) for split, rows in asked_for.items()}
    test_only = _test_only_problems(stream) if quotas.keys() - {"test"} else _NO_PROBLEMS
    pending: deque[tuple[Block, Future[BySplit]]] = deque()
    asked = drawn = 0
    largest = _largest_block(stream, share)
    try:
        while splits := tuple(split for split, quota in quotas.items() if quota.is_open(drawn)):
            # Aim at the split that will fill first, since work on a full split is wasted.
            needed = max(min(quotas[s].candidates_needed(drawn) for s in splits), drawn // 8)
            while asked < drawn + needed and len(pending) < 2 * workers.number - 1:
                # Full blocks start at multiples of `largest`, where a resumed build finds them.
                size = min(largest - asked % largest, -(-needed // workers.number))
                size = min(size, _FIRST_BLOCK * share.readers + 8 * asked)
                block = Block(stream, asked, size, splits, test_only, share)
                pending.append((block, workers.executor.submit(draw, block)))
                asked += size
            block, task = pending.popleft()
            drawn += block.size
            for split, candidates in task.result().items():
                if split in splits:
                    yield Chosen(block, split, quotas[split].take(candidates))
    finally:
        abandon(task for _, task in pending)
    if quotas and not any(quota.found for quota in quotas.values()):
        raise NoProblemFits(
            f"{stream.dataset} {stream.drawn_as.config} has no problem with "
            f"{stream.drawn_as.name}: none of {drawn:,} candidates fits."
        )


def select_at_once(stream: Stream, rows_per_cell: Mapping[str, int]) -> Problems:
    """For one split: all its problems, in memory."""
    blocks = [chosen.problems for chosen in select_problems(stream, rows_per_cell)]
    return pa.concat_batches(blocks) if blocks else pa.record_batch({})


def _largest_block(stream: Stream, share: Share) -> int:
    by_time = int(_BLOCK_SECONDS * share.readers / stream.seconds_per_row)
    return max(1, min(_LARGEST_BLOCK, by_time, _BLOCK_BYTES // bytes_per_candidate(stream)))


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
    return generator.identify(cell, select_at_once(stream, {"test": stream.population})).problem
