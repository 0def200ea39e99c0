"""Gathers one run's scores by row, since a row may have several samples."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from llmlimits.scoring.diagnostics import Diagnostics
from llmlimits.scoring.matching import Scored
from llmlimits.scoring.prompting import Prompting
from llmlimits.scoring.verdict import Outcome

Where = tuple[str, str, str]
"""A config, split and cell."""


class Vote(NamedTuple):
    outcome: Outcome
    answer: int | None
    """A hash of what was extracted."""
    followed_format: bool


class Tally:
    def __init__(self) -> None:
        self.model: str | None = None
        self.prompting = Prompting()
        self.diagnostics: defaultdict[tuple[str, ...], Diagnostics] = defaultdict(Diagnostics)
        self.cells: defaultdict[Where, dict[str, tuple[Vote, ...]]] = defaultdict(dict)

    def add(self, scored: Scored) -> None:
        made, split, row, score = scored
        where = row["config"], split, row["cell"]
        self.model, self.prompting = self.model or made.model, made.prompting
        answer = None if score.extracted is None else hash(score.extracted)
        votes = self.cells[where]
        votes[made.id] = (
            *votes.get(made.id, ()),
            Vote(score.outcome, answer, scored.followed_format),
        )
        if score.diagnostics:
            self.diagnostics[where[:2]].add(score.diagnostics)
            self.diagnostics[where].add(score.diagnostics)

    def samples(self, where: Where) -> Iterator[tuple[str, tuple[Vote, ...]]]:
        """Each row's id and samples. A failed request counts only if the row has nothing else."""
        for row_id, votes in self.cells.get(where, {}).items():
            if len(votes) > 1:
                votes = tuple(v for v in votes if v.outcome is not Outcome.ERROR) or votes[:1]
            yield row_id, votes


def mean_of(votes: tuple[Vote, ...]) -> float:
    return [vote.outcome for vote in votes].count(Outcome.CORRECT) / len(votes)


def majority_of(votes: tuple[Vote, ...]) -> float:
    """Whether the commonest answer is right. Of tied answers, the share that are."""
    if len(votes) == 1:
        return mean_of(votes)
    answered = (vote for vote in votes if vote.outcome in (Outcome.CORRECT, Outcome.WRONG))
    counts = Counter((vote.answer, vote.outcome is Outcome.CORRECT) for vote in answered)
    most = max(counts.values(), default=0)
    leaders = [is_right for (_, is_right), count in counts.items() if count == most]
    return sum(leaders) / len(leaders) if leaders else 0.0
