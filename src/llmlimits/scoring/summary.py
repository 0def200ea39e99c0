"""Accuracy and outcome counts: overall, per config and split, and per cell."""

from collections import Counter
from collections.abc import Mapping
from math import fsum, sqrt
from statistics import NormalDist
from typing import Any

from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import SPLITS, Manifest
from llmlimits.scoring.tally import Tally, Where, majority_of, mean_of
from llmlimits.scoring.verdict import Outcome

Summary = dict[str, Any]

_Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(correct: float, rows: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    centre = correct + _Z_95**2 / 2
    margin = _Z_95 * sqrt(correct * (rows - correct) / rows + _Z_95**2 / 4)
    scale = rows + _Z_95**2
    return (
        (centre - margin) / scale if correct else 0.0,
        (centre + margin) / scale if correct < rows else 1.0,
    )


def summarise(manifest: Manifest, tally: Tally) -> Summary:
    """Covers each split of a config that a prediction touches. Its other rows count as missing."""
    if not tally.cells:
        raise InputError("there are no predictions to score: the file is empty.")
    touched = {where[:2] for where in tally.cells}
    splits, cells, overall = [], [], Counter[str]()
    for config, grid in manifest["grid"].items():
        for split in (split for split in SPLITS if (config, split) in touched):
            place, in_split = {"config": config, "split": split}, Counter[str]()
            for cell in (cell for cell in grid if cell["counts"].get(split)):
                where = config, split, cell["cell"]
                sums = _sums(tally, where, cell["counts"][split])
                in_split.update(sums)
                named = place | {key: cell[key] for key in ("cell", "axes", "size")}
                cells.append(named | _figures(sums) | tally.diagnostics[where].summary())
            overall.update(in_split)
            splits.append(place | _figures(in_split) | tally.diagnostics[config, split].summary())
    build = {key: manifest[key] for key in ("dataset", "version", "seed", "digest")}
    style, settings = tally.prompting
    run = {"model": tally.model, "style": style, "settings": {k: float(v) for k, v in settings}}
    return build | run | _figures(overall) | {"splits": splits, "cells": cells}


def _sums(tally: Tally, where: Where, rows: int) -> Mapping[str, Any]:
    samples = [votes for _, votes in tally.samples(where)]
    outcomes = Counter(vote.outcome for votes in samples for vote in votes)
    return {str(outcome): outcomes[outcome] for outcome in Outcome} | {
        str(Outcome.MISSING): rows - len(samples),
        "rows": rows,
        "mean": fsum(map(mean_of, samples)),
        "majority": fsum(map(majority_of, samples)),
        "followed_format": sum(vote.followed_format for votes in samples for vote in votes),
    }


def _figures(sums: Mapping[str, Any]) -> Summary:
    """Each row weighs the same, however many samples it has."""
    rows, outcomes = sums["rows"], {str(outcome): sums[outcome] for outcome in Outcome}
    return {
        "rows": rows,
        "accuracy": sums["mean"] / rows,
        "interval": wilson_interval(sums["mean"], rows),
        "outcomes": outcomes,
        "samples": sum(outcomes.values()) - outcomes[Outcome.MISSING],
        "majority_accuracy": sums["majority"] / rows,
        "followed_format": sums["followed_format"],
    }
