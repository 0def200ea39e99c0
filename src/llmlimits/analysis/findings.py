"""Everything that a report says, as plain data."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from llmlimits.analysis.breaking import BreakingPoint, breaking_point
from llmlimits.analysis.contrasts import Comparison, comparisons_of
from llmlimits.analysis.pairs import Difference, paired_difference
from llmlimits.analysis.runs import Run
from llmlimits.auditing.audit import Audit
from llmlimits.grid import Cell, Config
from llmlimits.protocol import Generator
from llmlimits.scoring.folder import SPLITS, Manifest
from llmlimits.scoring.tally import Where


class Point(NamedTuple):
    where: Where
    cell: Cell
    size: int
    floor: float
    best_shortcut: float


class Series(NamedTuple):
    """One run of sizes; with twins, one for each."""

    config: Config
    split: str
    name: str
    twins: dict[str, list[Point]]

    @property
    def title(self) -> str:
        split = "" if self.split == "test" else f" / {self.split}"
        return f"{self.config.name}{split} {self.name}".strip()

    @property
    def points(self) -> list[Point]:
        return [point for points in self.twins.values() for point in points]


class Findings(NamedTuple):
    runs: Sequence[Run]
    series: Sequence[Series]
    breaking_points: dict[tuple[str, str, str], BreakingPoint]
    """By run, series title and twin."""
    twin_differences: list[tuple[str, Series, int, Difference]]
    run_differences: list[tuple[str, str, str, Difference]]
    comparisons: list[Comparison]
    cluster: str | None

    def as_json(self) -> dict[str, Any]:
        return {
            "breaking_points": [
                {"run": run, "series": title, "twin": twin or None, **point._asdict()}
                for (run, title, twin), point in self.breaking_points.items()
            ],
            "twin_differences": [
                {"run": run, "series": of.title, "twins": list(of.twins), "size": size}
                | gap._asdict()
                for run, of, size, gap in self.twin_differences
            ],
            "run_differences": [
                {"runs": [first, second], "series": title, **gap._asdict()}
                for first, second, title, gap in self.run_differences
            ],
            "contrasts": [comparison.as_json() for comparison in self.comparisons],
            "positions": [
                {"run": run.name, "config": config, "split": split, "cell": cell}
                | {
                    key: getattr(of, key)
                    for key in ("answers", "too_short", "too_long", "accuracy")
                }
                for run in self.runs
                for (config, split, cell), of in run.positions.items()
                if of.answers
            ],
        }


def find(generator: Generator, manifest: Manifest, runs: Sequence[Run], audit: Audit) -> Findings:
    series = list(_series_of(generator, manifest, runs, audit))
    points = {
        (run.name, each.title, twin): found
        for each in series
        for twin, of_twin in each.twins.items()
        for run in runs
        if (found := _breaking_point(run, of_twin))
    }
    twins = [found for run in runs for each in series for found in _twin_differences(run, each)]
    gaps = [
        (first.name, second.name, each.title, gap)
        for first, second in combinations(runs, 2)
        for each in series
        if (gap := _difference(first, _by_problem(first, each), _by_problem(second, each)))
    ]
    comparisons = list(comparisons_of(generator, manifest, runs))
    return Findings(runs, series, points, twins, gaps, comparisons, generator.cluster)


def _series_of(
    generator: Generator, manifest: Manifest, runs: Sequence[Run], audit: Audit
) -> Iterator[Series]:
    touched = {where for run in runs for where in run.tally.cells}
    shortcuts = {(cell["config"], cell["cell"]): cell["best_score"] for cell in audit["cells"]}
    for config, split in ((config, split) for config in generator.configs for split in SPLITS):
        found: dict[str, dict[str, list[Point]]] = {}
        for entry in manifest["grid"].get(config.name, ()):
            cell, where = Cell(config.name, entry["axes"]), (config.name, split, entry["cell"])
            if where in touched:
                twin = (
                    f"{config.twin_axis}={cell.word(config.twin_axis)}" if config.twin_axis else ""
                )
                best = shortcuts[config.name, cell.name]
                point = Point(where, cell, entry["size"], generator.floor(cell), best)
                found.setdefault(config.series_of(cell), {}).setdefault(twin, []).append(point)
        for name, twins in found.items():
            in_order = {twin: sorted(of, key=lambda p: p.size) for twin, of in twins.items()}
            yield Series(config, split, name, in_order)


def _breaking_point(run: Run, points: list[Point]) -> BreakingPoint | None:
    tried = [(p, scores) for p in points if (scores := run.independent_scores(p.where))]
    if len(tried) < 2:
        return None
    return breaking_point(
        [point.size for point, _ in tried],
        [[*scores.values()] for _, scores in tried],
        [point.floor for point, _ in tried],
        [[*scores] for _, scores in tried] if run.clusters else None,
    )


def _difference(run: Run, first: dict[str, float], second: dict[str, float]) -> Difference | None:
    """Over the problems that both have, with each cluster of them counted once."""
    shared = [key for key in first if key in second]
    own, other = (run.by_cluster({key: of[key] for key in shared}) for of in (first, second))
    return paired_difference(own, other)


def _twin_differences(run: Run, series: Series) -> Iterator[tuple[str, Series, int, Difference]]:
    if len(series.twins) != 2:
        return
    first, second = (
        {p.size: {run.pairs[key]: s for key, s in run.scores(p.where).items()} for p in points}
        for points in series.twins.values()
    )
    for size, scores in first.items():
        if gap := _difference(run, scores, second.get(size, {})):
            yield run.name, series, size, gap


def _by_problem(run: Run, series: Series) -> dict[str, float]:
    """Twins are not independent, so a pair counts once, by its mean."""
    grouped: dict[str, list[float]] = {}
    for point in series.points:
        for key, score in run.scores(point.where).items():
            grouped.setdefault(run.pairs.get(key, key), []).append(score)
    return {key: sum(of) / len(of) for key, of in grouped.items() if len(of) == len(series.twins)}
