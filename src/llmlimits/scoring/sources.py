"""Finds the dataset folder that a name stands for: a local one, or a Hub repo at a revision."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import MANIFEST_FILE, Folder, read_manifest
from llmlimits.scoring.hub import HubUnreachable, ask_hub

_REPO_NAME = re.compile(
    r"(?P<scheme>hf://datasets/)?(?P<repo>\w[\w.-]*+/\w[\w.-]*+)(?:@(?P<revision>\S+))?", re.ASCII
)
_RELEASE_TAG = re.compile(r"v(?P<version>\d+\.\d+\.\d+)(?:-(?P<digest>[0-9a-f]{8}))?")
_COMMIT = re.compile(r"[0-9a-f]{40}")


class Release(NamedTuple):
    """Where one build's rows are published, or would be."""

    repo: str
    tag: str
    digest: str

    def __str__(self) -> str:
        return f"{self.repo}@{self.tag}"


class HubFolder:
    """One commit of a repo. Each file is fetched into the Hub's cache when it is first wanted."""

    def __init__(self, repo: str, revision: str = "main") -> None:
        self._repo, self._name = repo, f"{repo}@{revision}"
        tag = _RELEASE_TAG.fullmatch(revision)
        is_fixed = tag or _COMMIT.fullmatch(revision)
        # Fetched by its tag, so that the cache learns the tag's commit and can serve it offline.
        manifest = self._fetch(MANIFEST_FILE, revision if is_fixed else self._resolve(revision))
        if not manifest:
            raise InputError(f"{self} is not an llmlimits dataset: it has no {MANIFEST_FILE}.")
        self._commit, self._snapshot = manifest.parent.name, manifest.parent
        found = read_manifest(self)
        if tag and (tag["version"], tag["digest"] or found["digest"][:8]) != (
            found["version"],
            found["digest"][:8],
        ):
            raise InputError(
                f"{self} holds version {found['version']} with digest {found['digest'][:8]}, "
                "which is not what its tag says. The tag has been moved."
            )

    def __str__(self) -> str:
        return self._name

    def joinpath(self, name: str, /) -> Path:
        """The file's place in the cache; nothing is there if the repo lacks it."""
        return self._fetch(name, self._commit) or self._snapshot / name

    def _resolve(self, revision: str) -> str:
        """A branch's commit. The cache must not answer, since the branch may have moved."""

        def look_up() -> str:
            from huggingface_hub import dataset_info

            return str(dataset_info(self._repo, revision=revision).sha)

        try:
            return ask_hub(look_up, f"read {self}", attempts=3)
        except HubUnreachable as problem:
            raise HubUnreachable(
                f"{problem} Only the Hub knows which release {self} is now. Name a tag that you "
                f"have used before, as in {self._repo}@v1.0.0, or a local folder."
            ) from None

    def _fetch(self, name: str, revision: str) -> Path | None:
        def download() -> Path | None:
            from huggingface_hub import hf_hub_download, is_offline_mode
            from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

            offline = is_offline_mode()
            try:
                path = hf_hub_download(
                    self._repo,
                    name,
                    repo_type="dataset",
                    revision=revision,
                    local_files_only=offline,
                )
            except RemoteEntryNotFoundError:
                return None
            except LocalEntryNotFoundError:
                if offline:
                    raise HubUnreachable(
                        f"HF_HUB_OFFLINE is set, and the cache lacks {name} of {self}."
                    ) from None
                raise
            return Path(path)

        return ask_hub(download, f"read {self}", attempts=1)  # The client retries downloads itself.


def open_folder(name: str) -> Folder:
    """A path, if it or its parent exists, and else `namespace/repo[@revision]`."""
    path, repo = Path(name), _REPO_NAME.fullmatch(name)
    if not repo or path.exists():
        return path
    if repo["scheme"] or repo["revision"]:
        return HubFolder(repo["repo"], repo["revision"] or "main")
    if path.parent.is_dir():
        raise InputError(f"there is no folder {name}. For the Hub's repo, write {name}@main.")
    try:
        return HubFolder(repo["repo"])
    except InputError as problem:
        raise InputError(f"there is no folder {name}, and {problem}") from None


def folder_of_script(script: Path, release: Release) -> Folder:
    """The dataset folder that `score.py` lies in; when it is alone, the release that it is from."""
    # Not resolved: in the Hub's cache the script is a link, and the shards are beside the link.
    with suppress(InputError):
        shards = read_manifest(script.parent)["shards"]
        if any((script.parent / shard["path"]).exists() for shard in shards):
            return script.parent
    try:
        folder = HubFolder(release.repo, release.tag)
        if read_manifest(folder)["digest"] != release.digest:
            raise InputError(f"{release} holds other rows than this script was made for.")
    except InputError as problem:
        raise InputError(f"score.py is not in its dataset folder, and {problem}") from None
    return folder
