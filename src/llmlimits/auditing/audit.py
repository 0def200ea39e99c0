"""Scores each shortcut in each cell with the real scorer, and compares it with the floor."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from math import exp, lgamma, log, log1p
from typing import Any

import pyarrow as pa

from llmlimits.grid import Cell
from llmlimits.protocol import COMMONEST_ANSWER, Generator
from llmlimits.registry import load_generator
from llmlimits.scoring.folder import Folder, Manifest, rows_in
from llmlimits.storage.sampling import Sample, first_rows
from llmlimits.workers import Workers

Audit = dict[str, Any]

SIGNIFICANCE = 1e-4
"""Strict, since one audit makes about a thousand comparisons."""

_COMMONEST_SUMMARY = "Gives each half of a cell's rows the commonest answer of the other half."


def audit_folder(folder: Folder, manifest: Manifest, rows: int, workers: Workers) -> Audit:
    """Audits the first `rows` of each cell, in the first split that the cell has."""
    generator = load_generator(manifest["dataset"])
    samples = first_rows(folder, manifest, rows)
    cells = list(workers.map(partial(_audit_cell, generator.name), samples))
    tried = {name for cell in cells for name in cell["scores"]}
    summaries = {COMMONEST_ANSWER: _COMMONEST_SUMMARY}
    summaries |= {shortcut.name: shortcut.summary for shortcut in generator.shortcuts}
    labels = {name for cell in cells for name in cell["easy"]}
    return {key: manifest[key] for key in ("dataset", "version", "seed", "digest")} | {
        "passed": not any(cell["unexplained"] for cell in cells),
        "shortcuts": {name: summary for name, summary in summaries.items() if name in tried},
        "easy": {easy.name: easy.reason for easy in generator.easy if easy.name in labels},
        "cells": cells,
    }


def expected_seconds(manifest: Manifest, rows: int) -> float:
    """Trying the shortcuts on a row costs about as much as building it."""
    generator = load_generator(manifest["dataset"])
    return sum(
        min(rows, next(filter(None, cell["counts"].values()), 0))
        * generator.seconds_per_row(Cell(config, cell["axes"]))
        for config, grid in manifest["grid"].items()
        for cell in grid
    )


def _audit_cell(dataset: str, sample: Sample) -> Audit:
    generator = load_generator(dataset)
    cell, count = Cell(sample.config, sample.axes), len(sample.rows)
    rows = list(rows_in(sample.rows))
    verdicts: dict[tuple[int, str], bool] = {}  # Shortcuts often agree.
    hits = Counter[str]()
    for name, answers in _attempts(generator, cell, sample.rows):
        for place, answer in zip(range(count), answers, strict=True):
            if (place, answer) not in verdicts:
                score = generator.scorer(rows[place], f"#### {answer}", False)
                verdicts[place, answer] = score.correct
            hits[name] += verdicts[place, answer]
    floor = generator.floor(cell)
    above = [name for name in hits if chance_of_at_least(hits[name], count, floor) < SIGNIFICANCE]
    labels = [easy for easy in generator.easy if easy.covers(cell)]
    reasons = {n: next((easy.name for easy in labels if n in easy.shortcuts), None) for n in above}
    [(best, most_hits)] = hits.most_common(1)
    return {
        "config": cell.config,
        "split": sample.split,
        "cell": cell.name,
        "axes": cell.axes,
        "rows": count,
        "floor": floor,
        "best_shortcut": best if most_hits else None,
        "best_score": most_hits / count,
        "scores": {name: hits[name] / count for name in hits},
        "has_enough_rows": floor**count < SIGNIFICANCE,
        "above_floor": above,
        "easy": list(dict.fromkeys(filter(None, reasons.values()))),
        "unexplained": [name for name, reason in reasons.items() if not reason],
    }


def _attempts(
    generator: Generator, cell: Cell, rows: pa.RecordBatch
) -> Iterator[tuple[str, Sequence[str]]]:
    yield COMMONEST_ANSWER, _commonest_answers(rows["answer"].to_pylist())
    questions = rows.drop_columns("answer")
    for shortcut in generator.shortcuts:
        if (answers := shortcut.answers(cell, questions)) is not None:
            yield shortcut.name, list(answers)


def _commonest_answers(answers: list[str]) -> list[str]:
    """Learnt from other rows: a row that helped to choose its own guess would inflate the score."""
    halves = Counter(answers[1::2]), Counter(answers[::2])
    guesses = [max(half, key=half.__getitem__, default="") for half in halves]
    return [guesses[place % 2] for place in range(len(answers))]


def chance_of_at_least(hits: int, rows: int, chance: float) -> float:
    """The binomial distribution's upper tail."""
    if not hits or chance in (0, 1):
        return chance if hits else 1.0
    return sum(
        exp(
            lgamma(rows + 1)
            - lgamma(right + 1)
            - lgamma(rows - right + 1)
            + right * log(chance)
            + (rows - right) * log1p(-chance)
        )
        for right in range(hits, rows + 1)
    )
