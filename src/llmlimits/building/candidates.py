"""Draws one block of a stream's candidates and sends each to its split. Runs in a worker."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from llmlimits.building.plan import Stream
from llmlimits.columns import Hashes
from llmlimits.grid import Cell
from llmlimits.protocol import Problems
from llmlimits.randomness import Dice, hash_of
from llmlimits.scoring.folder import SPLITS

SPLIT_TENTHS = {"test": 1, "validation": 1, "train": 8}

_SPLIT_OF_TENTH = np.repeat(np.arange(len(SPLITS)), [SPLIT_TENTHS[split] for split in SPLITS])
_TEST, _NO_SPLIT = SPLITS.index("test"), len(SPLITS)


class Candidates(NamedTuple):
    """The candidates of one block that belong to one split."""

    numbers: NDArray[np.int64]
    """Their places in the stream."""
    problems: Problems
    """With a column of question fingerprints for each twin: see `fingerprints_of`."""


class Block(NamedTuple):
    by_split: dict[str, Candidates]
    end: int
    bytes_per_candidate: float


def fingerprints_of(problems: Problems, cell: Cell) -> Hashes:
    return np.asarray(problems[cell.name])


def draw_block(
    stream: Stream, first: int, count: int, splits: Collection[str], test_only: Hashes
) -> Block:
    generator, drawn_as = stream.generator, stream.drawn_as
    key = hash_of(stream.dataset, drawn_as.config, drawn_as.name, str(stream.seed))
    problems = generator.draw(drawn_as, Dice(key, first, count))
    bytes_per_candidate = problems.nbytes / count
    identities = [generator.identify(twin, problems) for twin in stream.twins]
    homes = np.full(count, _TEST)
    if not stream.is_small:
        # A twin may also be a row of another config, so a set is kept only if all its members
        # pick the same split.
        homes, *others = (_split_of(identity.problem, test_only) for identity in identities)
        for other in others:
            homes[homes != other] = _NO_SPLIT
    by_split = {}
    for split in splits:
        places = np.flatnonzero(homes == SPLITS.index(split))
        if len(places):
            solved, keep = generator.solve(drawn_as, problems.take(places))
            for twin, identity in zip(stream.twins, identities, strict=True):
                solved = solved.append_column(twin.name, pa.array(identity.question[places]))
            by_split[split] = Candidates(first + places[keep], keep_only(solved, keep))
    return Block(by_split, first + count, bytes_per_candidate)


def keep_only(problems: Problems, keep: NDArray[np.bool_]) -> Problems:
    return problems if keep.all() else problems.filter(keep)


def _split_of(problems: Hashes, test_only: Hashes) -> NDArray[np.int64]:
    homes = _SPLIT_OF_TENTH[(problems // np.uint64(2**64 // 10 + 1)).view(np.int64)]
    held_out = pc.indices_nonzero(pc.is_in(problems, pa.array(test_only))).to_numpy()
    homes[held_out[homes[held_out] != _TEST]] = _NO_SPLIT
    return homes
