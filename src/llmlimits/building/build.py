"""Builds one dataset folder from a plan."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path

from llmlimits.building.manifest import make_manifest
from llmlimits.building.plan import Plan
from llmlimits.building.selection import select_problems
from llmlimits.building.shards import Shard, ShardPacker, WrittenShard, write_shard
from llmlimits.building.workers import THIS_PROCESS, Workers
from llmlimits.bundling import score_script
from llmlimits.cards.card import render_card
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import MANIFEST_FILE, SPLITS, Manifest
from llmlimits.storage.parquet import file_sha256
from llmlimits.storage.replacement import CARD_FILE, replacing
from llmlimits.validation import check_manifest, row_schema


def build_dataset(
    plan: Plan,
    folder: Path,
    workers: Workers = THIS_PROCESS,
    on_rows_written: Callable[[int], object] = lambda rows: None,
) -> Manifest:
    """Replaces `folder` in one step, and only once the whole build has succeeded."""
    generator = plan.generator
    if not plan.expected_rows:
        raise InputError(
            f"this would build no rows of {generator.name}. Ask for some with --test; "
            "a cell of at most 1,000 problems has no other split."
        )
    with replacing(folder) as draft:
        shards = []
        for shard in _write_shards(plan, draft, workers):
            shards.append(shard)
            on_rows_written(int(shard.entry["rows"]))
        manifest = make_manifest(plan, shards)
        texts = {
            CARD_FILE: render_card(generator, row_schema(type(generator)).columns, manifest, draft),
            "schema.json": generator.schema.read_text(encoding="utf-8"),
            "score.py": score_script(generator),
        }
        for name, text in texts.items():
            (draft / name).write_bytes(text.encode())
        manifest["files"] = {name: file_sha256(draft / name) for name in texts}
        check_manifest(manifest)
        (draft / MANIFEST_FILE).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")
    return manifest


def _write_shards(plan: Plan, folder: Path, workers: Workers) -> Iterator[WrittenShard]:
    pending: deque[Future[WrittenShard]] = deque()
    try:
        for shard in _pack_shards(plan, workers):
            pending.append(workers.executor.submit(write_shard, shard, folder))
            while pending and (pending[0].done() or len(pending) > workers.number):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait(pending)  # After a failure, nothing may still be writing when the draft is removed.


def _pack_shards(plan: Plan, workers: Workers) -> Iterator[Shard]:
    for config, streams in plan.streams.items():
        packers = {split: ShardPacker(config, split) for split in SPLITS}
        for stream in streams:
            for split, problems in select_problems(stream, plan.rows_per_cell, workers):
                yield from packers[split].add(stream, problems)
        for packer in packers.values():
            yield from packer.finish()
