"""Builds one dataset folder from a plan."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from llmlimits.building.manifest import make_manifest
from llmlimits.building.plan import Plan
from llmlimits.building.selection import select_from_each
from llmlimits.building.shards import Shard, ShardPacker, write_shard
from llmlimits.building.texts import texts_for
from llmlimits.releases import release_of
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import SPLITS, Manifest
from llmlimits.storage.replacement import replacing
from llmlimits.workers import Workers


def build_dataset(
    plan: Plan,
    folder: Path,
    workers: Workers,
    on_rows_chosen: Callable[[int], object],
) -> Manifest:
    """Replaces `folder` in one step, and only once the whole build has succeeded."""
    if not plan.expected_rows:
        raise InputError(
            f"this would build no rows of {plan.generator.name}. Ask for some with --test; "
            "a cell of at most 1,000 problems has no other split."
        )
    with replacing(folder) as draft:
        manifest = write_rows(plan, draft, workers, on_rows_chosen)
        for name, text in texts_for(draft, manifest, release_of(manifest), workers).items():
            (draft / name).write_bytes(text)
    return manifest


def write_rows(
    plan: Plan,
    folder: Path,
    workers: Workers,
    on_rows_chosen: Callable[[int], object] = lambda rows: None,
) -> Manifest:
    shards = _pack_shards(plan, workers, on_rows_chosen)
    return make_manifest(plan, list(workers.map(partial(write_shard, folder=folder), shards)))


def _pack_shards(
    plan: Plan, workers: Workers, on_rows_chosen: Callable[[int], object]
) -> Iterator[Shard]:
    selections = select_from_each(plan.every_stream, plan.rows_per_cell, workers)
    for config, of_config in groupby(selections, lambda chosen: chosen[0].drawn_as.config):
        packers = {split: ShardPacker(config, split) for split in SPLITS}
        for stream, selection in of_config:
            for split, problems in selection:
                on_rows_chosen(len(problems) * len(stream.cells))
                yield from packers[split].add(stream, problems)
        for packer in packers.values():
            yield from packer.finish()
