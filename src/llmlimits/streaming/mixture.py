"""Endless training rows from several sources, mixed by weight."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from llmlimits.building.candidates import EVERYTHING, Share
from llmlimits.building.plan import Stream
from llmlimits.building.rows import make_rows, side_by_side
from llmlimits.building.selection import NoProblemFits, select_problems
from llmlimits.randomness import Dice, hash_of

PROBLEMS_PER_PASS = 1 << 20
"""A cell repeats no question within a pass, which ends sooner if the cell runs out."""

# Tuning: none of these changes a row.
_FIRST_TABLE, _LARGEST_TABLE = 64, 8192
_PROBLEMS_MADE_AT_ONCE = 2048


class Mixture(NamedTuple):
    streams: Sequence[Stream]
    weights: Sequence[float]
    """One for each stream."""
    schema: pa.Schema
    seed: int


def mixed_tables(mixture: Mixture, share: Share, epoch: int) -> Iterator[pa.Table]:
    """Each row comes from a stream that is drawn by weight."""
    supplies = [_Supply(_endless_rows(s, mixture.schema, share, epoch)) for s in mixture.streams]
    ends = np.cumsum(mixture.weights) / sum(mixture.weights)
    key, first, size = hash_of("mixture", str(mixture.seed), epoch, *share), 0, _FIRST_TABLE
    while not all(supply.is_empty for supply in supplies):
        chances = (Dice(key, first, size).words("stream").ravel() >> np.uint64(11)) / 2**53
        picks = np.searchsorted(ends[:-1], chances, side="right")
        wanted = np.bincount(picks, minlength=len(supplies)).tolist()
        batches = [b for supply, n in zip(supplies, wanted, strict=True) for b in supply.take(n)]
        picks = picks[~np.array([supply.is_empty for supply in supplies])[picks]]
        if batches:
            in_order_picked = np.argsort(np.argsort(picks, kind="stable"))
            yield pa.Table.from_batches([pa.concat_batches(batches).take(in_order_picked)])
        first, size = first + size, min(2 * size, _LARGEST_TABLE)


class _Supply:
    def __init__(self, batches: Iterator[pa.RecordBatch]) -> None:
        self.is_empty = False
        self._batches = batches
        self._held = pa.record_batch({})

    def take(self, rows: int) -> Iterator[pa.RecordBatch]:
        while rows and not self.is_empty:
            if len(self._held):
                taken, self._held = self._held[:rows], self._held[rows:]
                rows -= len(taken)
                yield taken
            else:
                self._held = next(self._batches, None)
                self.is_empty = self._held is None


def _endless_rows(
    stream: Stream, schema: pa.Schema, share: Share, epoch: int
) -> Iterator[pa.RecordBatch]:
    """Pass after pass; nothing at all if other readers have every problem of a small cell."""
    for number in count():
        later_seed = int.from_bytes(hash_of(str(stream.seed), epoch, number)[:16])
        this_pass = replace(stream, seed=later_seed) if number or epoch else stream
        try:
            for chosen in select_problems(this_pass, {"train": PROBLEMS_PER_PASS}, share=share):
                for start in range(0, len(chosen.problems), _PROBLEMS_MADE_AT_ONCE):
                    problems = chosen.problems.slice(start, _PROBLEMS_MADE_AT_ONCE)
                    yield from (_with(schema, side_by_side(t)) for t in make_rows(stream, problems))
        except NoProblemFits:
            if number:
                continue  # An earlier pass found some, so a later one will.
            if share == EVERYTHING:
                raise
            return


def _with(schema: pa.Schema, rows: pa.RecordBatch) -> pa.RecordBatch:
    """Another dataset's columns are null."""
    own = set(rows.schema.names)
    columns = [
        rows[field.name].cast(field.type) if field.name in own else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.record_batch(columns, schema)
