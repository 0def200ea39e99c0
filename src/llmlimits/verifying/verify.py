"""Gives a dataset folder one of three verdicts."""

from enum import Enum
from typing import NamedTuple

from llmlimits.building.provenance import this_program
from llmlimits.protocol import Generator
from llmlimits.registry import dataset_names, load_generator
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import MANIFEST_FILE, Folder, Manifest
from llmlimits.scoring.hub import HubUnreachable
from llmlimits.validation import manifest_fault
from llmlimits.verifying.integrity import file_faults, row_faults, text_faults
from llmlimits.verifying.regeneration import plan_of, regeneration_fault
from llmlimits.workers import Workers

_FAULTS_SHOWN = 10


class Status(Enum):
    """Each value is the command's exit status."""

    VERIFIED = 0
    ALTERED = 1
    NOT_REGENERATED = 3


class Verdict(NamedTuple):
    status: Status
    report: str


def verify_folder(folder: Folder, manifest: Manifest, workers: Workers) -> Verdict:
    if fault := manifest_fault(manifest):
        return _altered(folder, [f"{MANIFEST_FILE} is not valid: {fault}"])
    generator = _generator_of(manifest)
    faults = list(file_faults(folder, manifest)) or list(text_faults(folder, manifest, generator))
    faults += row_faults(folder, manifest)
    try:
        if generator and (fault := regeneration_fault(folder, manifest, workers)):
            faults.append(fault)
    except HubUnreachable:
        raise
    except InputError as problem:
        faults.append(f"the manifest's settings give no rows: {problem}")
    if faults:
        return _altered(folder, faults)
    rows = sum(shard["rows"] for shard in manifest["shards"])
    build = f"{manifest['dataset']} {manifest['version']}, seed {manifest['seed']}, {rows:,} rows"
    if generator:
        report = f"{folder}: verified. {build}, each regenerated.\nDigest {manifest['digest']}"
        return Verdict(Status.VERIFIED, report)
    return Verdict(
        Status.NOT_REGENERATED,
        f"{folder}: intact, but not regenerated. {build}.\nIts files, schema and digest match its "
        f"manifest, but {this_program()} cannot regenerate that version of the dataset. To check "
        f"the rows themselves, install the release that built it: {manifest['built_by']!r}.",
    )


def seconds_to_verify(manifest: Manifest) -> float:
    try:
        can_plan = not manifest_fault(manifest) and _generator_of(manifest)
        return plan_of(manifest).expected_seconds if can_plan else 0
    except InputError:  # The verdict will say why.
        return 0


def _generator_of(manifest: Manifest) -> Generator | None:
    if manifest["dataset"] not in dataset_names():
        return None
    generator = load_generator(manifest["dataset"])
    return generator if generator.version == manifest["version"] else None


def _altered(folder: Folder, faults: list[str]) -> Verdict:
    if len(faults) > _FAULTS_SHOWN:  # The last names the first row that differs.
        faults[_FAULTS_SHOWN - 1 : -1] = [f"and {len(faults) - _FAULTS_SHOWN:,} more"]
    lines = (f"- {fault.encode('unicode_escape').decode()}" for fault in faults)
    return Verdict(Status.ALTERED, "\n".join([f"{folder}: ALTERED.", *lines]))
