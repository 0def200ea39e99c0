"""Checks a folder, and makes from it the files that go into one repo."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from llmlimits.building.texts import texts_for
from llmlimits.releases import is_official, release_of
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.folder import MANIFEST_FILE, Manifest
from llmlimits.scoring.sources import Release
from llmlimits.verifying.verify import Status, verify_folder
from llmlimits.workers import Workers


class Package(NamedTuple):
    release: Release
    manifest: Manifest
    files: Mapping[str, bytes | Path]


def pack(
    folder: Path, manifest: Manifest, namespace: str, name: str | None, workers: Workers
) -> Package:
    """The card and `score.py` are written afresh, since both name their repo."""
    verdict = verify_folder(folder, manifest, workers)
    if verdict.status is not Status.VERIFIED:
        raise InputError(f"{verdict.report}\nNothing was published. Build the folder again.")
    release = release_of(manifest, namespace, name)
    try:
        validate_repo_id(release.repo)
    except HFValidationError:
        raise InputError(
            f"the Hub allows no repo of that name: {quoted(release.repo)}. --namespace and --name "
            'each take letters, digits and single "-", "_" or ".", and no "/".'
        ) from None
    if not is_official(manifest) and str(name).lower() == manifest["dataset"]:
        raise InputError(
            f"{folder} has another seed, grid or row count than the official release, so it "
            f"cannot be called {manifest['dataset']}. Choose another --name, or leave it out."
        )
    texts = texts_for(folder, manifest, release, workers)
    shards = {shard["path"]: folder / shard["path"] for shard in manifest["shards"]}
    return Package(release, json.loads(texts[MANIFEST_FILE]), {**shards, **texts})
