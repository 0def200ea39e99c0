"""Checks a folder against its own manifest: files, schema, counts and digest."""

import json
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import yaml

from llmlimits.building.provenance import this_program
from llmlimits.building.texts import SCHEMA_FILE, SCRIPT_FILE
from llmlimits.bundling import is_script_of
from llmlimits.cards.front_matter import data_configs
from llmlimits.protocol import Generator
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import Folder, Manifest, file_sha256
from llmlimits.storage.digest import ROWS_PER_RUN, Digest, Place
from llmlimits.storage.ownership import CARD_FILE
from llmlimits.storage.sampling import batches_of
from llmlimits.validation import InvalidOutput, RowSchema

# `datasets` would obey these, not the card.
_OVERRIDING_FILES = (".huggingface.yaml", "dataset_infos.json")


def file_faults(folder: Folder, manifest: Manifest) -> Iterator[str]:
    shards = {shard["path"]: shard["sha256"] for shard in manifest["shards"]}
    for name, expected in (manifest["files"] | shards).items():
        if not (path := folder.joinpath(name)).is_file():
            yield f"{name} is missing"
        elif file_sha256(path) != expected:
            yield f"{name} has changed"
    for name in _OVERRIDING_FILES:
        if folder.joinpath(name).exists():
            yield f"{name} has been added, and overrides the card"


def text_faults(folder: Folder, manifest: Manifest, generator: Generator | None) -> Iterator[str]:
    """Edits that were hidden by changing the manifest to match."""
    card, schema, script = (
        folder.joinpath(name).read_text(encoding="utf-8", errors="replace")
        for name in (CARD_FILE, SCHEMA_FILE, SCRIPT_FILE)
    )
    try:
        configs = yaml.safe_load(card.split("\n---\n")[0])["configs"]
    except (yaml.YAMLError, LookupError, TypeError, RecursionError):
        configs = None
    if configs != data_configs(manifest):
        yield f"{CARD_FILE} tells `datasets` to load other files than the manifest lists"
    if generator and manifest["built_by"] == this_program():
        if schema != generator.schema.read_text(encoding="utf-8"):
            yield f"{SCHEMA_FILE} is not the one that {this_program()} writes"
        if not is_script_of(generator, manifest["digest"], script):
            yield f"{SCRIPT_FILE} is not the one that {this_program()} writes"


def row_faults(folder: Folder, manifest: Manifest) -> Iterator[str]:
    """The first row that breaks the folder's schema, or else the wrong counts or digest."""
    try:
        schema = RowSchema(json.loads(folder.joinpath(SCHEMA_FILE).read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, InvalidOutput):
        yield f"{SCHEMA_FILE} is not a schema of rows"
        return
    expected = Counter(
        {
            (config, split, cell["cell"]): rows
            for config, grid in manifest["grid"].items()
            for cell in grid
            for split, rows in cell["counts"].items()
        }
    )
    tally = _Tally(expected)
    for shard in manifest["shards"]:
        try:
            for rows in batches_of(folder, [shard["path"]]):
                schema.check(rows)
                for column in ("dataset", "version"):
                    if pc.unique(rows[column]).to_pylist() != [manifest[column]]:
                        raise InputError(f"its rows have another {column} than the manifest")
                tally.add(shard["config"], shard["split"], rows)
        except (InputError, InvalidOutput, KeyError) as problem:
            if folder.joinpath(shard["path"]).exists():
                yield f"{shard['path']} is not valid: {str(problem).split('.parquet: ', 1)[-1]}"
            return
    if miscounted := list((expected - tally.counts) | (tally.counts - expected)):
        place = miscounted[0]
        yield f"{' '.join(place)} has {tally.counts[place]:,} rows, not {expected[place]:,}"
    elif tally.digest.hex() != manifest["digest"]:
        yield "the rows do not have the manifest's digest"


class _Tally:
    """Counts stored rows by cell, and regroups them into the digest's runs."""

    def __init__(self, expected: Counter[Place]) -> None:
        self.counts: Counter[Place] = Counter()
        self.digest = Digest()
        self._expected = expected
        self._held: dict[Place, pa.RecordBatch] = {}

    def add(self, config: str, split: str, rows: pa.RecordBatch) -> None:
        for cell in pc.unique(rows["cell"]).to_pylist():
            place, own = (config, split, str(cell)), rows.filter(pc.equal(rows["cell"], cell))
            self.counts[place] += len(own)
            if self.counts[place] > self._expected[place]:
                continue
            if place in self._held:
                own = pa.concat_batches([self._held.pop(place), own])
            is_last = self.counts[place] == self._expected[place]
            whole = len(own) if is_last else len(own) - len(own) % ROWS_PER_RUN
            self.digest.add(*place, own[:whole])
            if not is_last:
                self._held[place] = own[whole:]
