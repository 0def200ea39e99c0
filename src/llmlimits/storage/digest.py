"""A digest of logical rows: the same whatever the files, shards, batches or library versions.

Each cell's rows in a split are cut into runs, which workers hash apart from each other.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_128

from llmlimits.columns import offsets_and_bytes

ROWS_PER_RUN = 1024

Place = tuple[str, str, str]
"""A config, split and cell."""
Cuts = NDArray[np.int64]


class Digest:
    def __init__(self) -> None:
        self.rows: Counter[Place] = Counter()
        self._runs: dict[Place, bytearray] = {}

    def add(self, config: str, split: str, cell: str, rows: pa.RecordBatch) -> None:
        """Adds the next rows of one cell. Only its last batch may end within a run."""
        self._append((config, split, cell), len(rows), _hash_runs(rows))

    def extend(self, later: "Digest") -> None:
        for place, runs in later._runs.items():
            self._append(place, later.rows[place], bytes(runs))

    def as_json(self) -> list[Any]:
        return [[place, self.rows[place], runs.hex()] for place, runs in self._runs.items()]

    @classmethod
    def from_json(cls, places: list[Any]) -> "Digest":
        digest = cls()
        for place, rows, runs in places:
            digest._append(tuple(place), rows, bytes.fromhex(runs))
        return digest

    def hex(self) -> str:
        whole = hashlib.sha256()
        for place, runs in sorted(self._runs.items()):
            whole.update(json.dumps([*place, self.rows[place]]).encode() + runs)
        return whole.hexdigest()

    def _append(self, place: Place, rows: int, runs: bytes) -> None:
        if self.rows[place] % ROWS_PER_RUN:
            raise ValueError(f"rows of {place} follow an unfinished run")
        self.rows[place] += rows
        self._runs.setdefault(place, bytearray()).extend(runs)


def _hash_runs(rows: pa.RecordBatch) -> bytes:
    cuts = np.append(np.arange(0, len(rows), ROWS_PER_RUN), len(rows))
    runs = [xxh3_128(json.dumps(rows.schema.names).encode()) for _ in cuts[1:]]
    for column in rows.columns:
        own_cuts, repeats = cuts, 0
        if _is_constant(column) and len(runs) > 2:  # Then all runs but the last are the first.
            repeats = len(runs) - 2
            column, own_cuts = column[cuts[repeats] :], cuts[repeats:] - cuts[repeats]
        for values, value_cuts in _plain_arrays(column, own_cuts):
            views = [values.data[start:end] for start, end in pairwise(value_cuts.tolist())]
            for run, view in zip(runs, views[:1] * repeats + views, strict=True):
                run.update(view)
    return b"".join(run.digest() for run in runs)


def _is_constant(column: pa.Array) -> bool:
    is_dictionary = pa.types.is_dictionary(column.type)
    return is_dictionary and len(column.dictionary) == 1 and not column.null_count


def _plain_arrays(column: pa.Array, cuts: Cuts) -> Iterator[tuple[NDArray[np.generic], Cuts]]:
    """`column` as flat arrays that depend only on its values, and where the runs cut each."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.null_count:
        present = np.asarray(column.is_valid())
        yield present, cuts
        column, cuts = column.drop_null(), np.append(0, present.cumsum())[cuts]
    else:
        yield np.ones(len(column), bool), cuts
    if not len(column):
        return
    if pa.types.is_string(column.type):
        offsets, data = offsets_and_bytes(column)
        yield np.diff(offsets).astype("<i4", copy=False), cuts
        yield data, offsets[cuts].astype(np.int64)
    elif pa.types.is_list(column.type):
        lengths = np.asarray(column.value_lengths(), "<i4")
        yield lengths, cuts
        yield from _plain_arrays(column.flatten(), np.append(0, lengths.cumsum())[cuts])
    else:
        yield np.asarray(column).astype("<i4", copy=False), cuts
