"""The files of a dataset folder besides its shards."""

import hashlib
import json
from pathlib import Path

from llmlimits.auditing.audit import audit_folder
from llmlimits.building.provenance import this_program
from llmlimits.bundling import score_script
from llmlimits.cards.card import ROWS_AUDITED, render_card
from llmlimits.registry import load_generator
from llmlimits.scoring.folder import MANIFEST_FILE, Manifest
from llmlimits.scoring.sources import Release
from llmlimits.storage.ownership import CARD_FILE
from llmlimits.validation import InvalidOutput, manifest_fault
from llmlimits.workers import Workers

SCHEMA_FILE, SCRIPT_FILE = "schema.json", "score.py"


def texts_for(
    folder: Path, manifest: Manifest, release: Release, workers: Workers
) -> dict[str, bytes]:
    """The card, schema and script for the shards in `folder`, and the manifest that lists them."""
    generator = load_generator(manifest["dataset"])
    audit = audit_folder(folder, manifest, ROWS_AUDITED, workers)
    texts = {
        CARD_FILE: render_card(generator, manifest, release, audit, folder).encode(),
        SCHEMA_FILE: generator.schema.read_text(encoding="utf-8").encode(),
        SCRIPT_FILE: score_script(generator, release).encode(),
    }
    hashes = {name: hashlib.sha256(text).hexdigest() for name, text in texts.items()}
    manifest = manifest | {"built_by": this_program(), "files": hashes}
    if fault := manifest_fault(manifest):
        raise InvalidOutput(f"the manifest breaks its schema: {fault}")
    return texts | {MANIFEST_FILE: json.dumps(manifest, indent=1).encode() + b"\n"}
