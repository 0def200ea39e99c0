"""Reads what a repo holds now, and decides whether a package may go into it."""

import json
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import HfApi
from huggingface_hub.errors import (
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)

from llmlimits.publishing.package import Package
from llmlimits.releases import is_official
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.folder import MANIFEST_FILE, Manifest
from llmlimits.storage.ownership import CARD_FILE
from llmlimits.validation import manifest_fault


class RepoState(NamedTuple):
    head: str
    files: set[str]
    manifest: Manifest | None
    """The one on the main branch, if it is ours."""
    is_tagged: bool


def read_state(api: HfApi, package: Package, private: bool) -> RepoState | None:
    """None if there is no such repo. Raises if the package must not go into it."""
    repo = package.release.repo
    try:
        info = api.dataset_info(repo)
    except RepositoryNotFoundError:
        return None
    if private and info.private is False:
        raise InputError(
            f"{repo} exists and is public, and --private applies only to a new repo. "
            "Make it private in its settings, or choose another --name."
        )
    head = str(info.sha)
    files = set(api.list_repo_files(repo, revision=head, repo_type="dataset"))
    manifest = manifest_at(api, repo, head) if MANIFEST_FILE in files else None
    state = RepoState(head, files, manifest, is_tagged(api, package))
    if not state.is_tagged:
        _refuse_to_displace(api, package, state)
    return state


def is_tagged(api: HfApi, package: Package) -> bool:
    """Whether the release's tag exists. Raises if it stands for other rows."""
    repo, tag, digest = package.release
    try:
        commit = str(api.dataset_info(repo, revision=tag).sha)
    except RevisionNotFoundError:
        return False
    if (manifest_at(api, repo, commit) or {}).get("digest") != digest:
        raise InputError(
            f"{package.release} is already released with other rows, and a tag never moves. "
            "New rows need a new dataset version."
        )
    return True


def manifest_at(api: HfApi, repo: str, commit: str) -> Manifest | None:
    try:
        manifest = json.loads(_download(api, repo, commit, MANIFEST_FILE))
    except (RemoteEntryNotFoundError, json.JSONDecodeError, UnicodeDecodeError):
        return None
    return None if manifest_fault(manifest) else dict(manifest)


def _download(api: HfApi, repo: str, commit: str, name: str) -> bytes:
    return Path(api.hf_hub_download(repo, name, repo_type="dataset", revision=commit)).read_bytes()


def _refuse_to_displace(api: HfApi, package: Package, state: RepoState) -> None:
    repo, ours, theirs = package.release.repo, package.manifest, state.manifest
    if not theirs:
        taken = state.files & package.files.keys()
        if CARD_FILE in taken and _is_only_a_header(_download(api, repo, state.head, CARD_FILE)):
            taken.remove(CARD_FILE)
        reason = f"files that this release did not write ({', '.join(sorted(taken))})" * bool(taken)
    elif theirs["dataset"] != ours["dataset"]:
        reason = f"the dataset {quoted(theirs['dataset'])}"
    elif is_official(theirs) and not is_official(ours):
        reason = "the official rows, and this is a custom build"
    else:
        reason = f"the later version {theirs['version']}" * (_order(theirs) > _order(ours))
    if reason:
        raise InputError(f"{repo} holds {reason}. Choose another --name or --namespace.")


def _is_only_a_header(card: bytes) -> bool:
    """As in a repo that was made on the Hub's own page, with a licence chosen."""
    before, *rest = card.split(b"---", 2)
    return not (before + b"".join(rest[1:])).strip() and b"configs:" not in card


def _order(manifest: Manifest) -> list[int]:
    return [int(part) for part in manifest["version"].split(".")]
