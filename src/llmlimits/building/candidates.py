"""Draws one block of a stream's candidates and sends each to its split. Runs in a worker."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from llmlimits.building.plan import Stream
from llmlimits.columns import Hashes, Mask
from llmlimits.grid import Cell
from llmlimits.protocol import Identity, Problems
from llmlimits.randomness import Dice, hash_of
from llmlimits.scoring.folder import SPLITS
from llmlimits.splitting import split_of

_TEST, _NO_SPLIT = SPLITS.index("test"), len(SPLITS)
_NUMBER = "candidate number"
_MEASURED_CANDIDATES = 8
_TOO_MANY_TO_MEET = 2**60

BySplit = dict[str, Problems]
"""Problems with the columns that `numbers_of` and `fingerprints_of` read."""


class Share(NamedTuple):
    """One of several readers' problems: those whose fingerprint leaves this remainder."""

    remainder: int = 0
    readers: int = 1

    def split(self, readers: int, reader: int) -> "Share":
        return Share(self.remainder + reader * self.readers, readers * self.readers)

    def holds(self, problems: Hashes) -> Mask:
        readers = np.uint64(self.readers)
        held: Mask = problems - problems // readers * readers == self.remainder  # Quicker than %.
        return held


EVERYTHING = Share()


class Block(NamedTuple):
    """Some consecutive candidates of a stream, and which of them are wanted."""

    stream: Stream
    first: int
    size: int
    splits: tuple[str, ...]
    test_only: Hashes
    share: Share


def numbers_of(problems: Problems) -> NDArray[np.int64]:
    """Their places in the stream."""
    return np.asarray(problems[_NUMBER])


def fingerprints_of(problems: Problems, cell: Cell) -> Hashes:
    return np.asarray(problems[cell.name])


def labels_of(stream: Stream, problems: Problems) -> Problems:
    """All that choosing among them takes, and nothing of the problems themselves."""
    return problems.select([_NUMBER, *(twin.name for twin in stream.twins)])


def bytes_per_candidate(stream: Stream) -> int:
    return int(_draw(stream, 0, _MEASURED_CANDIDATES).nbytes // _MEASURED_CANDIDATES + 1)


def draw_block(block: Block) -> BySplit:
    stream = block.stream
    problems = _draw(stream, block.first, block.size)
    drawn, homes = _route(stream, problems, block.test_only)
    # Sharing out before `solve` saves work, but `solve` may turn two candidates into one problem.
    shares_early = stream.population >= _TOO_MANY_TO_MEET
    if shares_early:
        homes[~block.share.holds(drawn[0].problem)] = _NO_SPLIT
    by_split = {}
    for split in block.splits:
        places = np.flatnonzero(homes == SPLITS.index(split))
        if not len(places):
            continue
        wanted = problems.take(places)
        solved, keep = stream.generator.solve(stream.drawn_as, wanted)
        if solved is wanted:
            identities = [Identity(each.question[places], each.problem[places]) for each in drawn]
        else:
            identities, new_homes = _route(stream, solved, block.test_only)
            keep = keep & (new_homes == SPLITS.index(split))
        if not shares_early:
            keep = keep & block.share.holds(identities[0].problem)
        for twin, identity in zip(stream.twins, identities, strict=True):
            solved = solved.append_column(twin.name, pa.array(identity.question))
        numbered = solved.append_column(_NUMBER, pa.array(block.first + places))
        by_split[split] = keep_only(numbered, keep)
    return by_split


def keep_only(problems: Problems, keep: Mask) -> Problems:
    return problems if keep.all() else problems.filter(keep)


def _draw(stream: Stream, first: int, count: int) -> Problems:
    cell = stream.drawn_as
    key = hash_of(stream.dataset, cell.config, cell.name, str(stream.seed))
    return stream.generator.draw(cell, Dice(key, first, count))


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
    if len(test_only):
        held_out = pc.indices_nonzero(pc.is_in(problems, pa.array(test_only))).to_numpy()
        homes[held_out[homes[held_out] != _TEST]] = _NO_SPLIT
    return homes
