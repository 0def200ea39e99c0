"""Tells the official rows from a custom build, and gives each its repo and tag."""

from llmlimits.defaults import NAMESPACE, RELEASE_SEED, ROWS_PER_CELL
from llmlimits.registry import load_generator
from llmlimits.scoring.folder import Manifest
from llmlimits.scoring.sources import Release


def build_options(manifest: Manifest) -> list[str]:
    """The options of `llmlimits build`, less the seed, that give these rows."""
    options = []
    usual = load_generator(manifest["dataset"]).released_configs
    if manifest["grid"].keys() != {config.name for config in usual}:
        options += [f"--config {config}" for config in manifest["grid"]]
    for axis, values in manifest["overrides"].items():
        options.append(f"--set {axis}={','.join(map(str, values))}")
    for split, default in ROWS_PER_CELL.items():
        if (rows := manifest["rows_per_cell"].get(split, 0)) != default:
            options.append(f"--{split} {rows}")
    return options


def is_official(manifest: Manifest) -> bool:
    return manifest["seed"] == str(RELEASE_SEED) and not build_options(manifest)


def release_of(manifest: Manifest, namespace: str = NAMESPACE, name: str | None = None) -> Release:
    """A custom build has its digest in its tag, and by default in its repo's name."""
    digest = manifest["digest"]
    suffix = "" if is_official(manifest) else f"-{digest[:8]}"
    repo = f"{namespace}/{name or manifest['dataset'] + suffix}"
    return Release(repo, f"v{manifest['version']}{suffix}", digest)
