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
from llmlimits.protocol import Identity, Problems
from llmlimits.randomness import Dice, hash_of
from llmlimits.scoring.folder import SPLITS
from llmlimits.splitting import split_of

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
    drawn, homes = _route(stream, problems, test_only)
    by_split = {}
    for split in splits:
        places = np.flatnonzero(homes == SPLITS.index(split))
        if not len(places):
            continue
        wanted = problems.take(places)
        solved, keep = generator.solve(drawn_as, wanted)
        questions = [identity.question[places] for identity in drawn]
        if solved is not wanted:
            completed, new_homes = _route(stream, solved, test_only)
            questions = [identity.question for identity in completed]
            keep = keep & (new_homes == SPLITS.index(split))
        for twin, fingerprints in zip(stream.twins, questions, strict=True):
            solved = solved.append_column(twin.name, pa.array(fingerprints))
        by_split[split] = Candidates(first + places[keep], keep_only(solved, keep))
    return Block(by_split, first + count, problems.nbytes / count)


def keep_only(problems: Problems, keep: NDArray[np.bool_]) -> Problems:
    return problems if keep.all() else problems.filter(keep)


def _route(
    stream: Stream, problems: Problems, test_only: Hashes
) -> tuple[list[Identity], NDArray[np.int64]]:
    """Each twin's identity, and the split that each problem may go to."""
    identities = [stream.generator.identify(twin, problems) for twin in stream.twins]
    if stream.is_small:
        return identities, np.full(len(problems), _TEST)
    # A twin may also be a row of another config, so a set is kept only if all its members pick
    # the same split.
    homes, *others = (_home_of(identity.problem, test_only) for identity in identities)
    for other in others:
        homes[homes != other] = _NO_SPLIT
    return identities, homes


def _home_of(problems: Hashes, test_only: Hashes) -> NDArray[np.int64]:
    homes = split_of(problems)
    held_out = pc.indices_nonzero(pc.is_in(problems, pa.array(test_only))).to_numpy()
    homes[held_out[homes[held_out] != _TEST]] = _NO_SPLIT
    return homes
