"""Builds a manifest's rows again, and names the first stored row that differs from them."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from llmlimits.building.build import write_rows
from llmlimits.building.plan import Plan, make_plans
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.folder import SPLITS, Folder, Manifest, shard_paths
from llmlimits.storage.sampling import batches_of
from llmlimits.storage.workspace import Workspace
from llmlimits.workers import Workers

_ROWS_COMPARED_AT_ONCE = 1024


def plan_of(manifest: Manifest) -> Plan:
    cells = [cell for grid in manifest["grid"].values() for cell in grid]
    # One more than any cell has gives the same rows, however many a false manifest asks for.
    rows_per_cell = {
        split: min(asked, 1 + max((cell["counts"].get(split, 0) for cell in cells), default=0))
        for split, asked in manifest["rows_per_cell"].items()
    }
    dataset, configs, overrides = manifest["dataset"], list(manifest["grid"]), manifest["overrides"]
    [plan] = make_plans([dataset], configs, overrides, int(manifest["seed"]), rows_per_cell)
    return plan


def regeneration_fault(folder: Folder, manifest: Manifest, workers: Workers) -> str | None:
    with TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch))
        workspace.make_folders()
        fresh = write_rows(plan_of(manifest), workspace, workers)
        for config, split in ((config, split) for config in fresh["grid"] for split in SPLITS):
            stored = batches_of(folder, shard_paths(manifest, config, split))
            expected = batches_of(workspace.draft, shard_paths(fresh, config, split))
            if difference := _first_difference(stored, expected):
                return f"the first row that differs is {config}/{split} {difference}"
    keys = (key for key in ("digest", "grid", "counts") if fresh[key] != manifest[key])
    return next((f"the manifest's {key} is not what its settings give" for key in keys), None)


def _first_difference(
    stored: Iterator[pa.RecordBatch], expected: Iterator[pa.RecordBatch]
) -> str | None:
    found = wanted = None
    number = 0
    while True:
        wanted = wanted or next(filter(None, expected), None)
        try:
            found = found or next(filter(None, stored), None)
        except InputError:  # The shard is missing or unreadable, which is reported too.
            found = None
        if not (found and wanted):
            if wanted:
                return f"row {number:,}: {wanted['id'][0]} is missing"
            return f"row {number:,}: it should not be there" if found else None
        size = min(len(found), len(wanted), _ROWS_COMPARED_AT_ONCE)
        if not found[:size].equals(wanted[:size]):
            return _describe(number, found[:size], wanted[:size])
        found, wanted, number = found[size:], wanted[size:], number + size


def _describe(first: int, found: pa.RecordBatch, wanted: pa.RecordBatch) -> str:
    pairs = zip(found.to_pylist(), wanted.to_pylist(), strict=True)
    for number, (row, right) in enumerate(pairs, first):
        for column in right | row:
            if row.get(column) != right.get(column):
                values = f"{quoted(row.get(column))}, not {quoted(right.get(column))}"
                return f"row {number:,} ({right['id']}): its {column} is {values}"
    return f"row {first:,}: its columns have other names, types or places"
