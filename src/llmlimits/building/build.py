"""Builds one dataset folder from a plan."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from llmlimits.building.manifest import make_manifest
from llmlimits.building.parcels import select_from_each
from llmlimits.building.plan import Plan
from llmlimits.building.provenance import check_worker, code_of, leave_mark
from llmlimits.building.shards import Shard, ShardPacker, write_shard
from llmlimits.building.texts import texts_for
from llmlimits.releases import release_of
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import SPLITS, Manifest
from llmlimits.storage.destination import replacing
from llmlimits.storage.workspace import Workspace, name_for
from llmlimits.workers import Workers

_SECONDS_WORTH_RESUMING = 10


def is_resumable(plan: Plan) -> bool:
    return plan.expected_seconds >= _SECONDS_WORTH_RESUMING


def build_dataset(
    plan: Plan,
    folder: Path,
    workers: Workers,
    on_rows_chosen: Callable[[int], object],
    on_resuming: Callable[[], object],
) -> Manifest:
    """Replaces `folder`, and only once the whole build has succeeded."""
    if not plan.expected_rows:
        raise InputError(
            f"this would build no rows of {plan.generator.name}. Ask for some with --test; "
            "a cell of at most 1,000 problems has no other split."
        )
    with replacing(folder, _key_of(plan) if is_resumable(plan) else None) as workspace:
        if workspace.is_resumed:
            on_resuming()
        manifest = write_rows(plan, workspace, workers, on_rows_chosen)
        texts = texts_for(workspace.draft, manifest, release_of(manifest), workers)
        for name, text in texts.items():
            (workspace.draft / name).write_bytes(text)
    return manifest


def write_rows(
    plan: Plan,
    workspace: Workspace,
    workers: Workers,
    on_rows_chosen: Callable[[int], object] = lambda rows: None,
) -> Manifest:
    mark = leave_mark(workspace, plan.generator.name)
    workers = workers.checking(partial(check_worker, mark))
    shards = _pack_shards(plan, workspace, workers, on_rows_chosen)
    return make_manifest(plan, list(workers.map(partial(write_shard, workspace), shards)))


def _key_of(plan: Plan) -> str:
    """Equal only for builds that give the same files."""
    cells = [(cell.config, cell.name) for stream in plan.every_stream for cell in stream.cells]
    return name_for(code_of(plan.generator.name), plan.seed, dict(plan.rows_per_cell), cells)


def _pack_shards(
    plan: Plan, workspace: Workspace, workers: Workers, on_rows_chosen: Callable[[int], object]
) -> Iterator[Shard]:
    selections = select_from_each(plan.every_stream, plan.rows_per_cell, workspace, workers)
    for config, of_config in groupby(selections, lambda chosen: chosen[0].drawn_as.config):
        packers = {split: ShardPacker(config, split) for split in SPLITS}
        for stream, pieces in of_config:
            for piece in pieces:
                on_rows_chosen(len(piece.numbers) * len(stream.cells))
                yield from packers[piece.split].add(stream, piece)
        for packer in packers.values():
            yield from packer.finish()
