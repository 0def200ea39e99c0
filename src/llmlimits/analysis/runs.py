"""Sorts scored predictions into runs, one for each model and way of asking."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean

from llmlimits.analysis.positions import PositionCounts
from llmlimits.figures import Positions
from llmlimits.protocol import Generator
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.matching import Scored
from llmlimits.scoring.prompting import Prompting
from llmlimits.scoring.tally import Tally, Where, mean_of
from llmlimits.scoring.verdict import Outcome

MOST_RUNS = 12

_ANSWERED = (Outcome.CORRECT, Outcome.WRONG)


class Run:
    def __init__(self, generator: Generator) -> None:
        self.name = ""
        self.tally = Tally()
        self.pairs: dict[str, str] = {}
        self.clusters: dict[str, str] = {}
        """By id; empty if the dataset's rows are independent."""
        self.positions: dict[Where, PositionCounts] = {}
        self.failures: dict[Where, Scored] = {}
        """The first of each cell; one with an answer, if there is one."""
        self._cluster_column = generator.cluster
        self._alignments = {
            config: figure.from_the_right
            for figure in generator.figures
            if isinstance(figure, Positions)
            for config in figure.configs
        }

    def add(self, scored: Scored) -> None:
        self.tally.add(scored)
        _, split, row, score = scored
        where = row["config"], split, row["cell"]
        if pair := row.get("pair"):
            self.pairs[row["id"]] = pair
        if self._cluster_column:
            self.clusters[row["id"]] = self.clusters[pair or row["id"]] = row[self._cluster_column]
        if score.outcome in _ANSWERED and where[0] in self._alignments:
            if where not in self.positions:
                self.positions[where] = PositionCounts(self._alignments[where[0]])
            self.positions[where].add(row["answer"], str(score.extracted))
        held = self.failures.get(where)
        is_better = not held or score.outcome is Outcome.WRONG is not held.score.outcome
        if is_better and score.outcome not in (Outcome.CORRECT, Outcome.ERROR):
            kept = {name: row[name] for name in ("id", "question", "answer")}
            self.failures[where] = scored._replace(row=kept)

    def scores(self, where: Where) -> dict[str, float]:
        """By id. A row that is missing, or whose request failed, says nothing of the model."""
        samples = self.tally.samples(where)
        return {key: mean_of(of) for key, of in samples if of[0].outcome is not Outcome.ERROR}

    def by_cluster(self, scores: Mapping[str, float]) -> dict[str, float]:
        """Each cluster's mean. A row or pair that is in none stands alone."""
        grouped: defaultdict[str, list[float]] = defaultdict(list)
        for key, score in scores.items():
            grouped[self.clusters.get(key, key)].append(score)
        return {cluster: fmean(of) for cluster, of in grouped.items()}

    def independent_scores(self, where: Where) -> dict[str, float]:
        return self.by_cluster(self.scores(where))


def runs_of(generator: Generator, predictions: Iterable[Scored]) -> list[Run]:
    """A prediction that names no model goes with its file's latest model, or with the file."""
    runs: defaultdict[tuple[str | Path, Prompting], Run] = defaultdict(lambda: Run(generator))
    models: dict[Path, str] = {}
    # A batch's failed requests name no model, and may come first, or in a file of their own.
    failed: list[Scored] = []
    for scored in predictions:
        made = scored.made
        if made.model:
            models[made.path] = made.model
        if made.failed and made.path not in models:
            failed.append(scored)
        elif len(runs) <= MOST_RUNS:
            runs[models.get(made.path, made.path), made.prompting].add(scored)
    for scored in failed:
        path, prompting = scored.made.path, scored.made.prompting
        owners = [owner for owner, asked in runs if asked == prompting]
        runs[owners[0] if len(owners) == 1 else models.get(path, path), prompting].add(scored)
    if len(runs) > MOST_RUNS:
        raise InputError(f"a report compares at most {MOST_RUNS} models or styles. Give fewer.")
    if not runs:
        raise InputError("there are no predictions to report on: the files are empty.")
    stems = Counter(owner.stem for owner in {o for o, _ in runs} if isinstance(owner, Path))
    for (owner, prompting), run in runs.items():
        name = owner.stem if isinstance(owner, Path) and stems[owner.stem] == 1 else str(owner)
        name = "".join(character if character.isprintable() else "?" for character in name)
        run.name = name + f" ({prompting})" * (prompting != Prompting())
    return list(runs.values())
