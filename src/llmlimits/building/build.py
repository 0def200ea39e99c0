"""Builds one dataset folder from a plan."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from llmlimits.auditing.audit import audit_folder
from llmlimits.building.manifest import make_manifest
from llmlimits.building.plan import Plan
from llmlimits.building.selection import select_from_each
from llmlimits.building.shards import Shard, ShardPacker, write_shard
from llmlimits.bundling import score_script
from llmlimits.cards.card import ROWS_AUDITED, render_card
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import MANIFEST_FILE, SPLITS, Manifest
from llmlimits.storage.parquet import file_sha256
from llmlimits.storage.replacement import CARD_FILE, replacing
from llmlimits.validation import check_manifest, row_schema
from llmlimits.workers import THIS_PROCESS, Workers


def build_dataset(
    plan: Plan,
    folder: Path,
    workers: Workers = THIS_PROCESS,
    on_rows_chosen: Callable[[int], object] = lambda rows: None,
) -> Manifest:
    """Replaces `folder` in one step, and only once the whole build has succeeded."""
    generator = plan.generator
    if not plan.expected_rows:
        raise InputError(
            f"this would build no rows of {generator.name}. Ask for some with --test; "
            "a cell of at most 1,000 problems has no other split."
        )
    with replacing(folder) as draft:
        shards = _pack_shards(plan, workers, on_rows_chosen)
        written = list(workers.map(partial(write_shard, folder=draft), shards))
        manifest = make_manifest(plan, written)
        audit = audit_folder(draft, manifest, ROWS_AUDITED, workers)
        columns = row_schema(type(generator)).columns
        texts = {
            CARD_FILE: render_card(generator, columns, manifest, audit, draft),
            "schema.json": generator.schema.read_text(encoding="utf-8"),
            "score.py": score_script(generator),
        }
        for name, text in texts.items():
            (draft / name).write_bytes(text.encode())
        manifest["files"] = {name: file_sha256(draft / name) for name in texts}
        check_manifest(manifest)
        (draft / MANIFEST_FILE).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")
    return manifest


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
