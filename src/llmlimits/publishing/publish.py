"""Publishes a package in one commit and one tag. Every step is safe to repeat."""

from collections.abc import Iterator, Sequence
from functools import partial

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from llmlimits.publishing.package import Package
from llmlimits.publishing.repo import RepoState, is_tagged, manifest_at, read_state
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.hub import HubChanged, HubUnreachable, ask_hub


def require_token() -> None:
    if not get_token():
        raise InputError(
            "publishing needs a Hugging Face token with write access. "
            "Set HF_TOKEN, or run `hf auth login`."
        )


def publish_all(packages: Sequence[Package], private: bool) -> Iterator[str]:
    """A line on each package. A refusal of any comes before the first is sent."""
    api = HfApi()
    for task in (read_state, _publish):
        for package in packages:
            try:
                done = ask_hub(partial(task, api, package, private), f"publish {package.release}")
            except HubUnreachable as problem:
                raise InputError(f"{problem} Run the same command again to finish.") from None
            if isinstance(done, str):
                yield f"{package.release}: {done}"


def rehearse(package: Package, private: bool) -> str:
    """What publishing would do. It only reads, and needs no token for a public repo."""
    try:
        look = partial(read_state, HfApi(), package, private)
        state = ask_hub(look, f"read {package.release.repo}", attempts=1)
    except HubUnreachable as problem:
        return f"{package.release}: would publish {len(package.files)} files, unchecked: {problem}"
    if not state:
        plan = f"would create a {'private' if private else 'public'} repo, and publish"
    elif not state.is_tagged:
        plan = f"would remove {len(_stale_files(package, state))} stale files, and publish"
    elif _has_newer_texts(package, state):
        return f"{package.release}: already published; would update the card and score.py on main"
    else:
        return f"{package.release}: already published; would change nothing"
    return f"{package.release}: {plan} {len(package.files)} files"


def _publish(api: HfApi, package: Package, private: bool) -> str:
    repo, tag, _ = package.release
    if not (state := read_state(api, package, private)):
        api.create_repo(repo, repo_type="dataset", private=private, exist_ok=True)
        if not (state := read_state(api, package, private)):
            raise HubChanged("the new repo has not appeared")
    if state.is_tagged:
        if not _has_newer_texts(package, state):
            return "already published; nothing changed"
        _commit(api, package, state, f"Update the card and score.py of {tag}")
        return "already published; updated the card and score.py on main"
    commit = _commit(api, package, state, f"Release {tag}")
    api.create_tag(repo, tag=tag, revision=commit, repo_type="dataset", exist_ok=True)
    # With exist_ok, the call is silent even if someone else has just taken the tag.
    if not is_tagged(api, package):
        raise HubChanged("the new tag has not appeared")
    return f"published as commit {commit}"


def _commit(api: HfApi, package: Package, state: RepoState, message: str) -> str:
    """The commit that holds the package. The client makes no new one if no file would change."""
    repo = package.release.repo
    additions = [CommitOperationAdd(name, content) for name, content in package.files.items()]
    commit = api.create_commit(
        repo,
        [*additions, *map(CommitOperationDelete, _stale_files(package, state))],
        commit_message=message,
        commit_description=f"Digest {package.release.digest}",
        repo_type="dataset",
        parent_commit=state.head,
    ).oid
    # When it makes none it gives the latest commit, which may be someone else's by then.
    if manifest_at(api, repo, commit) != package.manifest:
        raise HubChanged("other commits keep arriving")
    return commit


def _stale_files(package: Package, state: RepoState) -> list[str]:
    """The earlier release's shards. Any other file is someone else's, and stays."""
    earlier = {shard["path"] for shard in state.manifest["shards"]} if state.manifest else set()
    return sorted((earlier & state.files) - package.files.keys())


def _has_newer_texts(package: Package, state: RepoState) -> bool:
    """Whether main has these rows, with another card or scorer."""
    ours, theirs = package.manifest, state.manifest or {}
    return bool(theirs.get("digest") == ours["digest"] and theirs["files"] != ours["files"])
