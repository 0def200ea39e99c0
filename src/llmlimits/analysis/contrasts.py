"""Compares cells with their baselines, cluster by cluster."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from llmlimits.analysis.pairs import Difference, paired_difference
from llmlimits.analysis.runs import Run
from llmlimits.figures import Contrast
from llmlimits.grid import Cell
from llmlimits.protocol import Generator
from llmlimits.scoring.folder import SPLITS, Manifest


class Comparison(NamedTuple):
    run: str
    contrast: str
    split: str
    size: int
    cell: Cell
    baseline: Cell
    accuracy: float
    """Like the baseline's, the mean over the clusters that both cells have."""
    baseline_accuracy: float
    gap: Difference

    @property
    def config(self) -> str:
        return self.cell.config

    @property
    def place(self) -> str:
        return self.config if self.split == "test" else f"{self.config} / {self.split}"

    def as_json(self) -> dict[str, Any]:
        names = {"config": self.config, "cell": self.cell.name, "baseline": self.baseline.name}
        own = {key: value for key, value in self._asdict().items() if key != "gap"}
        return own | names | self.gap._asdict()


def brief(cell: Cell) -> str:
    """Its values, less a 0, which stands for an axis that does not apply."""
    return " ".join(str(value) for value in cell.axes.values() if value != 0)


def comparisons_of(
    generator: Generator, manifest: Manifest, runs: Sequence[Run]
) -> Iterator[Comparison]:
    contrasts = [figure for figure in generator.figures if isinstance(figure, Contrast)]
    for run, config, split, contrast in product(runs, manifest["grid"], SPLITS, contrasts):
        for entry in sorted(manifest["grid"][config], key=lambda entry: entry["size"]):
            cell = Cell(config, entry["axes"])
            baseline = Cell(config, {**cell.axes, **contrast.baseline})
            if cell == baseline or not contrast.where.items() <= cell.axes.items():
                continue
            both = [run.independent_scores((config, split, of.name)) for of in (cell, baseline)]
            if gap := paired_difference(both[0], both[1], sign_test=False):
                shared = both[0].keys() & both[1].keys()
                own, usual = (fmean(scores[key] for key in shared) for scores in both)
                size, title = entry["size"], contrast.title
                yield Comparison(run.name, title, split, size, cell, baseline, own, usual, gap)
