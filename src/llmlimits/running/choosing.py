"""Chooses the rows of a run, and their order."""

from bisect import bisect_left
from collections.abc import Sequence

import pyarrow.compute as pc

from llmlimits.scoring.folder import Folder, Manifest, opened_shard, rows_in
from llmlimits.scoring.verdict import Row
from llmlimits.storage.sampling import first_rows


def choose_rows(
    folder: Folder, manifest: Manifest, configs: Sequence[str], split: str, limit: int | None
) -> list[Row]:
    """The cells take turns, twins together, so that any start of the list is an even sample.

    A higher limit only adds rows, and so can go on with the same predictions file.
    """
    grid = {name: cells for name, cells in manifest["grid"].items() if name in (configs or [name])}
    counts = [cell["counts"].get(split, 0) for cells in grid.values() for cell in cells]
    depth = _depth(counts, limit or sum(counts))
    twin_sets: dict[str, int] = {}
    ranked = []
    for sample in first_rows(folder, manifest | {"grid": grid}, depth, [split]):
        rows = list(rows_in(sample.rows))
        place = twin_sets.setdefault(rows[0].get("pair") or rows[0]["id"], len(twin_sets))
        ranked += [((turn, _scattered(place)), row) for turn, row in enumerate(rows)]
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])][:limit]


def longest_answer(folder: Folder, manifest: Manifest, split: str) -> int:
    """Of the whole split, so that the token budget does not depend on the rows chosen."""
    longest = 0
    for path in (shard["path"] for shard in manifest["shards"] if shard["split"] == split):
        with opened_shard(folder.joinpath(path)) as shard:
            lengths = pc.utf8_length(shard.read(columns=["answer"])["answer"])
            longest = max(longest, pc.max(lengths).as_py())
    return longest


def _depth(counts: Sequence[int], wanted: int) -> int:
    """The fewest rows from each cell that make up `wanted`, small cells giving what they have."""
    depths = range(1, max(counts))
    return 1 + bisect_left(depths, wanted, key=lambda most: sum(min(most, n) for n in counts))


def _scattered(place: int) -> float:
    """Multiples of the golden ratio: the places with the lowest values are evenly spread."""
    return place * 0.6180339887498949 % 1
