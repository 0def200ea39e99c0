"""What a harness asks: a dataset's test rows, generated or read, each with its chat messages."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from llmlimits.building.build import write_rows
from llmlimits.building.plan import Plan, make_plans
from llmlimits.defaults import RELEASE_SEED, ROWS_PER_CELL
from llmlimits.exporting.budget import token_budget
from llmlimits.exporting.requests import shards_to_ask
from llmlimits.exporting.styles import Examples, Message, Style
from llmlimits.registry import load_generator
from llmlimits.scoring.errors import InputError, unknown
from llmlimits.scoring.folder import Folder, Manifest, read_manifest
from llmlimits.scoring.prompting import NO_CODE_STYLE, PLAIN_STYLE
from llmlimits.scoring.sources import open_folder
from llmlimits.scoring.verdict import Row
from llmlimits.storage.sampling import batches_of
from llmlimits.storage.workspace import Workspace
from llmlimits.workers import THIS_PROCESS

_STYLE_NAME = re.compile(
    rf"(?:(?P<kind>plain|answer-only|cot)|(?P<shots>[1-9]\d?)-shot)({re.escape(NO_CODE_STYLE)})?"
)


def style_named(name: str) -> Style:
    """The style that `llmlimits score` calls `name`, which a harness's log can then state."""
    if not (found := _STYLE_NAME.fullmatch(str(name).strip().lower())):
        names = ["plain", "answer-only", "cot", "1-shot to 99-shot", f"any with {NO_CODE_STYLE}"]
        raise unknown("style", name, names)
    return Style(found["kind"] or "k-shot", int(found["shots"] or 0), bool(found[3]))


def cell_label(row: Row) -> str:
    """A cell as the name of a metric, in which lm-eval allows no comma."""
    return f"{row['config']}/{row['cell']}".replace(",", "/")


@dataclass(frozen=True)
class Choice:
    """Which rows to ask, and how: those of the folder or repo `source`, or else new ones."""

    dataset: str
    source: str | None = None
    configs: Sequence[str] = ()
    seed: int | None = None
    rows: int | None = None
    axes: Mapping[str, Sequence[object]] = field(default_factory=dict)
    style: str = PLAIN_STYLE

    def plan(self) -> Plan:
        counts = {
            "test": ROWS_PER_CELL["test"] if self.rows is None else self.rows,
            "train": style_named(self.style).shots,
        }
        configs = self.configs or [load_generator(self.dataset).configs[0].name]
        seed = RELEASE_SEED if self.seed is None else self.seed
        [plan] = make_plans([self.dataset], configs, self.axes, seed, counts)
        if not counts["test"]:
            raise InputError("rows must be 1 or more: it is the number asked in each cell.")
        return plan

    def open_source(self) -> tuple[Folder, Manifest]:
        if self.seed is not None or self.rows is not None or self.axes:
            raise InputError(
                f"{self.source} has its own seed, rows and axes. Give those, or a source, not both."
            )
        folder = open_folder(str(self.source))
        manifest = read_manifest(folder)
        if manifest["dataset"] != self.dataset:
            raise InputError(f"{folder} holds {manifest['dataset']}, not {self.dataset}.")
        for config in self.configs:
            if config not in manifest["grid"]:
                raise unknown("config", config, manifest["grid"])
        return folder, manifest


class Question(NamedTuple):
    row: dict[str, Any]
    messages: list[Message]


class Questions(NamedTuple):
    asked: list[Question]
    """The first of every cell, then the second of each: a harness's limit takes from the front."""
    cells: list[str]
    """Their labels, in the grid's order."""
    origin: dict[str, str]
    """The version and seed, for the harness's log."""

    @property
    def max_tokens(self) -> int:
        return token_budget(max(len(question.row["answer"]) for question in self.asked))


def questions_for(choice: Choice) -> Questions:
    style = style_named(choice.style)
    with _folder_of(choice) as (folder, manifest):
        paths = shards_to_ask(folder, manifest, choice.configs, "test", style)
        examples = Examples(folder, manifest, style.shots)
        rows = [row for batch in batches_of(folder, paths) for row in batch.to_pylist()]
    seen, turn_of = Counter[str](), {}
    for row in rows:
        turn_of[row["id"]] = seen[cell_label(row)]
        seen[cell_label(row)] += 1
    rows.sort(key=lambda row: turn_of[row["id"]])
    asked = [Question(row, style.messages(row, examples.for_row(row))) for row in rows]
    return Questions(asked, list(seen), {key: manifest[key] for key in ("version", "seed")})


@contextmanager
def _folder_of(choice: Choice) -> Iterator[tuple[Folder, Manifest]]:
    if choice.source is not None:
        yield choice.open_source()
        return
    # Written as a build writes them, so that rows and examples are a build's. Nothing is cached.
    with TemporaryDirectory(prefix="llmlimits-") as scratch:
        workspace = Workspace(Path(scratch))
        workspace.make_folders()
        yield workspace.draft, write_rows(choice.plan(), workspace, THIS_PROCESS)
