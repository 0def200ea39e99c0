"""Problems wait in the workspace between the worker that draws them and the one that writes rows.

So the process that chooses among them sees only fingerprints, and a resumed build draws none again.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from llmlimits.building.candidates import Block, BySplit, draw_block, labels_of, numbers_of
from llmlimits.building.plan import Stream
from llmlimits.building.selection import select_problems
from llmlimits.protocol import Problems
from llmlimits.storage.workspace import Workspace, name_for
from llmlimits.workers import Workers

# Tuning: neither changes a row.
_WHOLE_STREAM_SECONDS = 3
_WHOLE_STREAM_ROWS = 4096


class Piece(NamedTuple):
    """Some problems of one split in a parcel."""

    parcel: str
    split: str
    numbers: NDArray[np.int64]

    def cut(self, place: int) -> tuple["Piece", "Piece"]:
        head, tail = self.numbers[:place], self.numbers[place:]
        return self._replace(numbers=head), self._replace(numbers=tail)

    def problems(self, workspace: Workspace) -> Problems:
        stored = workspace.read_batches(self.parcel)[self.split]
        numbers = numbers_of(stored)
        first, last = np.searchsorted(numbers, self.numbers[[0, -1]])
        if last - first + 1 == len(self.numbers):
            return stored[first : last + 1]
        return stored.take(np.searchsorted(numbers, self.numbers))


def select_from_each(
    streams: Iterable[Stream],
    rows_per_cell: Mapping[str, int],
    workspace: Workspace,
    workers: Workers,
) -> Iterator[tuple[Stream, Iterable[Piece]]]:
    """Each stream's selection, in order. A worker takes a short stream whole; all share a long."""

    def is_short(stream: Stream) -> bool:
        rows = sum(stream.quotas(rows_per_cell).values())
        return rows <= min(_WHOLE_STREAM_ROWS, _WHOLE_STREAM_SECONDS / stream.seconds_per_row)

    def select_together(stream: Stream) -> Iterator[Piece]:
        draw = partial(_draw_to_parcel, workspace)
        for block, split, labels in select_problems(stream, rows_per_cell, workers, draw):
            yield Piece(_parcel_of(block), split, numbers_of(labels))

    for short, group in groupby(streams, is_short):
        run = list(group)
        if short:
            selections = workers.map(partial(_select_whole, workspace, rows_per_cell), run)
            yield from zip(run, selections, strict=True)
        else:
            yield from ((stream, select_together(stream)) for stream in run)


def _select_whole(
    workspace: Workspace, rows_per_cell: Mapping[str, int], stream: Stream
) -> list[Piece]:
    def select() -> BySplit:
        blocks: dict[str, list[Problems]] = {}
        for _, split, problems in select_problems(stream, rows_per_cell):
            blocks.setdefault(split, []).append(problems)
        return {split: pa.concat_batches(problems) for split, problems in blocks.items()}

    parcel = name_for(stream.drawn_as.config, stream.drawn_as.name)
    chosen = _made_once(workspace, parcel, select)
    return [Piece(parcel, split, numbers_of(problems)) for split, problems in chosen.items()]


def _draw_to_parcel(workspace: Workspace, block: Block) -> BySplit:
    drawn = _made_once(workspace, _parcel_of(block), partial(draw_block, block))
    return {split: labels_of(block.stream, problems) for split, problems in drawn.items()}


def _parcel_of(block: Block) -> str:
    cell = block.stream.drawn_as
    return name_for(cell.config, cell.name, block.first, block.size, block.splits)


def _made_once(workspace: Workspace, parcel: str, make: Callable[[], BySplit]) -> BySplit:
    try:
        return workspace.read_batches(parcel)
    except (FileNotFoundError, pa.ArrowInvalid):  # The second, if the machine lost power.
        made = make()
    workspace.write_batches(parcel, made)
    return made
