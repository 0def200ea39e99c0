"""Accuracy and outcome counts: overall, per config and split, and per cell."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import sqrt
from statistics import NormalDist
from typing import Any

from llmlimits.scoring.diagnostics import Diagnostics
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import SPLITS, Manifest
from llmlimits.scoring.matching import Scored
from llmlimits.scoring.verdict import Outcome

Summary = dict[str, Any]

_Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(correct: int, rows: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    centre = correct + _Z_95**2 / 2
    margin = _Z_95 * sqrt(correct * (rows - correct) / rows + _Z_95**2 / 4)
    scale = rows + _Z_95**2
    return (
        (centre - margin) / scale if correct else 0.0,
        (centre + margin) / scale if correct < rows else 1.0,
    )


def summarise(manifest: Manifest, predictions: Iterable[Scored]) -> Summary:
    """Covers each split of a config that a prediction touches. Its other rows count as missing."""
    tally: Counter[tuple[str, str, str, Outcome]] = Counter()
    diagnostics: defaultdict[tuple[str, ...], Diagnostics] = defaultdict(Diagnostics)
    model = None
    for scored in predictions:
        tally[scored.config, scored.split, scored.cell, scored.score.outcome] += 1
        if found := scored.score.diagnostics:
            diagnostics[scored.config, scored.split].add(found)
            diagnostics[scored.config, scored.split, scored.cell].add(found)
        model = model or scored.model
    if not tally:
        raise InputError("there are no predictions to score: the file is empty.")
    touched = {(config, split) for config, split, _, _ in tally}
    splits, cells = [], []
    for config, grid in manifest["grid"].items():
        for split in (split for split in SPLITS if (config, split) in touched):
            where = {"config": config, "split": split}
            in_split = [
                _cell_figures(where, cell, tally)
                | diagnostics[config, split, cell["cell"]].summary()
                for cell in grid
                if cell["counts"].get(split)
            ]
            splits.append(where | _pooled(in_split) | diagnostics[config, split].summary())
            cells += in_split
    build = {key: manifest[key] for key in ("dataset", "version", "seed", "digest")}
    return build | {"model": model} | _pooled(splits) | {"splits": splits, "cells": cells}


def _cell_figures(
    where: dict[str, str], cell: dict[str, Any], tally: Counter[tuple[str, str, str, Outcome]]
) -> Summary:
    config, split = where["config"], where["split"]
    outcomes = {str(outcome): tally[config, split, cell["cell"], outcome] for outcome in Outcome}
    outcomes[Outcome.MISSING] = cell["counts"][split] - sum(outcomes.values())
    return where | {key: cell[key] for key in ("cell", "axes", "size")} | _figures(outcomes)


def _pooled(parts: list[Summary]) -> Summary:
    return _figures({str(key): sum(part["outcomes"][key] for part in parts) for key in Outcome})


def _figures(outcomes: dict[str, int]) -> Summary:
    rows, correct = sum(outcomes.values()), outcomes[Outcome.CORRECT]
    return {
        "rows": rows,
        "accuracy": correct / rows,
        "interval": wilson_interval(correct, rows),
        "outcomes": outcomes,
    }
