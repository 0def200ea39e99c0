"""`llmlimits verify` and `llmlimits publish`."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmlimits.cli.options import source_argument, workers_option
from llmlimits.defaults import NAMESPACE

if TYPE_CHECKING:
    from llmlimits.scoring.folder import Manifest
    from llmlimits.workers import Workers


@click.command()
@source_argument
@workers_option
def verify(source: str, workers: int | None) -> None:
    """Check a dataset folder, a folder of them or a Hub repo, by building its rows again.

    Exits with 0 if it is verified, 1 if it is altered, and 3 if it is intact but of a version that
    cannot be regenerated here.
    """
    from llmlimits.scoring.folder import Folder, folders_in, read_manifest
    from llmlimits.scoring.sources import open_folder
    from llmlimits.verifying.verify import Status, verify_folder

    found = open_folder(source)
    folders: list[Folder] = [*folders_in(found)] if isinstance(found, Path) else [found]
    manifests, statuses = list(map(read_manifest, folders)), set()
    with _workers_to_verify(manifests, workers) as pool:
        for folder, manifest in zip(folders, manifests, strict=True):
            verdict = verify_folder(folder, manifest, pool)
            click.echo(verdict.report)
            statuses.add(verdict.status)
    worst = next(
        s for s in (Status.ALTERED, Status.NOT_REGENERATED, Status.VERIFIED) if s in statuses
    )
    raise click.exceptions.Exit(worst.value)


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--namespace", default=NAMESPACE, show_default=True, help="The user or organisation.")
@click.option(
    "--name", help="The repo's name. Default: the dataset's, and a custom build's digest."
)
@click.option("--private", is_flag=True, help="Make a new repo private.")
@click.option("--dry-run", is_flag=True, help="Check, and say what would be done.")
@workers_option
def publish(
    directory: Path,
    namespace: str,
    name: str | None,
    private: bool,
    dry_run: bool,
    workers: int | None,
) -> None:
    """Verify a dataset folder, or a folder of them, and release each on the Hugging Face Hub."""
    from llmlimits.publishing.package import pack
    from llmlimits.publishing.publish import publish_all, rehearse, require_token
    from llmlimits.scoring.folder import folders_in, read_manifest

    folders = folders_in(directory)
    manifests, packages = list(map(read_manifest, folders)), []
    if name and len(folders) > 1:
        raise click.UsageError(f"--name is for one dataset, and {directory} holds {len(folders)}.")
    if not dry_run:
        require_token()
    with _workers_to_verify(manifests, workers) as pool:
        for folder, manifest in zip(folders, manifests, strict=True):
            click.echo(f"Verifying {folder}", err=True)
            packages.append(pack(folder, manifest, namespace, name, pool))
    plans = (rehearse(package, private) for package in packages)
    for line in plans if dry_run else publish_all(packages, private):
        click.echo(line)


@contextmanager
def _workers_to_verify(manifests: list["Manifest"], number: int | None) -> Iterator["Workers"]:
    from llmlimits.verifying.verify import seconds_to_verify
    from llmlimits.workers import local_workers, useful_workers

    try:
        with local_workers(
            number or useful_workers(sum(map(seconds_to_verify, manifests)))
        ) as pool:
            yield pool
    except (OSError, BrokenExecutor, MemoryError) as failure:
        reason = str(failure) or "out of memory"
        raise click.ClickException(f"could not finish verifying: {reason}") from None
