"""Searches for breaking points with fresh problems, a round of requests at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from llmlimits.exporting.styles import Message, worked_turns
from llmlimits.protocol import Generator
from llmlimits.running.asking import Asker
from llmlimits.running.ladders import Ladder, floor_of, problems_of
from llmlimits.running.replies import Reply, Request
from llmlimits.running.search import Search
from llmlimits.running.setup import Setup
from llmlimits.scoring.verdict import Outcome, Row, judge


class Probe:
    """One ladder's search, and the problems that feed it."""

    def __init__(
        self,
        generator: Generator,
        ladder: Ladder,
        seed: int,
        setup: Setup,
        precision: float,
        budget: int,
    ) -> None:
        self.ladder, cells = ladder, ladder.cells
        self.search = Search(cells, lambda s: floor_of(generator, cells[s]), precision, budget)
        self.outcomes: dict[int, Counter[str]] = {}
        self.too_long = 0
        self._generator, self._seed, self._setup = generator, seed, setup
        self._supplies: dict[int, tuple[list[Message], Iterator[Row]]] = {}

    def next_round(self) -> list[tuple[Row, Request]]:
        """Empty once the search has stopped."""
        while sizes := self.search.next_sizes():
            if drawn := [question for size in sizes if (question := self._draw(size))]:
                return drawn
        return []

    def record(self, row: Row, reply: Reply) -> None:
        failed = bool(reply.error)
        score = judge(self._generator.scorer, row, reply.response, reply.finish_reason, failed)
        self.outcomes.setdefault(row["size"], Counter())[score.outcome] += 1
        cluster = row[self._generator.cluster] if self._generator.cluster else None
        self.search.record(row["size"], None if failed else score.correct, cluster)
        if reply.is_too_long:
            self.too_long += 1
            self.search.close(row["size"], and_above=True)

    def totals(self) -> Counter[str]:
        return sum(self.outcomes.values(), Counter())

    def as_json(self) -> dict[str, Any]:
        point = self.search.result()
        return {
            "series": self.ladder.series,
            "twin": self.ladder.twin,
            **(point._asdict() if point else dict.fromkeys(["estimate", "low", "high"])),
            "requests": self.search.requests,
            "stopped": self.search.stop,
            "sizes": [
                {"size": size, "outcomes": {outcome: counts[outcome] for outcome in Outcome}}
                for size, counts in sorted(self.outcomes.items())
            ],
        }

    def _draw(self, size: int) -> tuple[Row, Request] | None:
        if size not in self._supplies:
            problems = problems_of(self._generator, self.ladder.cells[size], self._seed)
            examples = worked_turns(islice(problems, self._setup.style.shots))
            self._supplies[size] = examples, problems
        examples, problems = self._supplies[size]
        row = next(problems, None)
        # Where the answer itself may not fit, it is the token budget that would be measured.
        if row is None or not self._setup.has_room_for(len(row["answer"])):
            self.search.close(size, and_above=row is not None)
            return None
        notes = {column: row[column] for column in ("cell", "question", "answer")}
        return row, Request(row["id"], self._setup.style.messages(row, examples), notes)


def run_probes(probes: Sequence[Probe], asker: Asker, on_reply: Callable[[], object]) -> None:
    """The same replies lead to the same questions, so a second run replays the file for free."""
    journal = asker.journal
    while drawn := [(probe, *question) for probe in probes for question in probe.next_round()]:
        new = {r.id: r for _, _, r in drawn if r.id not in journal.answered}
        if new:
            asker.ask_all(new.values(), on_reply)
        for probe, row, request in drawn:
            probe.record(row, journal.reply_to(request.id))
