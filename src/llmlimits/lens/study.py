"""Studies one cell with one model, and writes the lens, the picture and the findings."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import torch
from tqdm import tqdm

from llmlimits.building.plan import Overrides, make_plans
from llmlimits.building.table import generate
from llmlimits.grid import Cell
from llmlimits.lens import lenses, measures
from llmlimits.lens.asking import answer_states, ask, replies
from llmlimits.lens.model import Model
from llmlimits.lens.picture import picture
from llmlimits.registry import load_generator
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.verdict import Row

LENS_FILE, PICTURE_FILE, FINDINGS_FILE = "tuned-lens.safetensors", "row.png", "findings.json"


@dataclass(frozen=True)
class Study:
    """The options of `llmlimits lens`."""

    dataset: str
    config: str | None
    overrides: Overrides
    seed: int
    model: str
    lead: str
    rows: int
    row: int
    given: int
    logit_only: bool
    tuned: Path | None
    train_rows: int
    steps: int
    out: Path

    @property
    def trains(self) -> bool:
        return not (self.logit_only or self.tuned)

    @property
    def files(self) -> list[Path]:
        names = [*[LENS_FILE] * self.trains, PICTURE_FILE, FINDINGS_FILE]
        return [self.out / name for name in names]


def run(study: Study) -> measures.Figures:
    cell = _cell(study)
    test, train = _rows(study, cell)
    _check_files(study)
    model = Model(study.model)
    rows = [ask(model, row, study.lead) for row in test]
    findings = {name: test[0][name] for name in ("dataset", "version", "config", "cell")}
    findings |= {"seed": study.seed, "lead": study.lead}

    chosen = {"logit": lenses.LogitLens(model)}
    origin = None
    if not study.logit_only:
        tuned = _tuned_lens(study, model, train, findings)
        chosen["tuned"], origin = tuned, tuned.origin
    unaided = replies(model, rows, 0)
    pairs = list(zip(answer_states(model, rows), rows, strict=True))
    views = {
        name: [
            measures.view(lens, states, asked.answer)
            for states, asked in tqdm(pairs, f"Applying the {name} lens", disable=None)
        ]
        for name, lens in chosen.items()
    }
    findings |= {
        "model": model.name,
        "last_layer": model.config.num_hidden_layers,
        "tuned_on": origin,
        "given_prefix": list(measures.given_prefix(model, rows, unaided, study.given)),
        "lenses": {
            name: {
                "kl_by_layer": measures.divergence_by_layer(seen),
                "emergence": list(measures.emergence(rows, unaided, seen)),
            }
            for name, seen in views.items()
        },
        "replies": [
            {"id": row["id"], "answer": row["answer"], **reply._asdict()}
            for row, reply in zip(test, unaided, strict=True)
        ],
    }
    _write(study.out / FINDINGS_FILE, json.dumps(findings, indent=2).encode())
    drawn = {name: seen[study.row] for name, seen in views.items()}
    _write(study.out / PICTURE_FILE, picture(model, rows[study.row], unaided[study.row], drawn))
    return findings


def _cell(study: Study) -> Cell:
    """The first of the chosen cells that has train rows, or else the first."""
    if several := [axis for axis, values in study.overrides.items() if len(values) > 1]:
        raise InputError(f"the lens studies one cell at a time. Set {several[0]} to one value.")
    config = study.config or load_generator(study.dataset).configs[0].name
    [plan] = make_plans([study.dataset], [config], study.overrides, study.seed, {})
    return min(plan.every_stream, key=lambda stream: stream.is_small).cells[0]


def _rows(study: Study, cell: Cell) -> tuple[list[Row], list[Row]]:
    [config] = (each for each in load_generator(study.dataset).configs if each.name == cell.config)
    # A value that other axes force may be one that cannot be set.
    axes = {axis.name: cell.axes[axis.name] for axis in config.axes if axis.forced(cell) is None}
    test, train = (
        generate(study.dataset, cell.config, split, study.seed, count, axes).to_pylist()
        for split, count in [("test", study.rows), ("train", study.train_rows * study.trains)]
    )
    if study.row >= len(test):
        raise InputError(f"{len(test)} rows are studied, so --row must be below {len(test)}.")
    if study.trains and not train:
        raise InputError(
            f"the cell {cell.name} is too small to have train rows for a tuned lens. "
            "Pass --logit-only, or --tuned with a lens from another cell."
        )
    return test, train


def _tuned_lens(
    study: Study, model: Model, train: list[Row], setting: measures.Figures
) -> lenses.TunedLens:
    if study.tuned:
        return lenses.load(model, study.tuned)
    states = torch.cat(answer_states(model, [ask(model, row, study.lead) for row in train]), 1)
    origin = setting | {"rows": len(train), "tokens": states.shape[1], "steps": study.steps}
    lens = lenses.train(model, states, study.steps, {k: str(v) for k, v in origin.items()})
    _write(study.out / LENS_FILE, lens.as_safetensors())
    return lens


def _check_files(study: Study) -> None:
    for path in study.files:
        if path.exists() or path.is_symlink():
            reuse = f" To use that lens again, add --tuned {path}." * (path.name == LENS_FILE)
            raise InputError(f"{path} exists. Delete it, or choose another --out.{reuse}")
    nearest = next(each for each in [study.out, *study.out.parents] if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest} is not a folder that can be written to. Choose another --out.")


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as failure:
        raise InputError(
            f"cannot write {path}: {failure.strerror}. Choose another --out."
        ) from None
