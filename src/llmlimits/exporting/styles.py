"""The ways to ask: each turns a row into chat messages."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from llmlimits.evaluating import solution
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import Folder, Manifest, rows_in
from llmlimits.scoring.prompting import NO_CODE_STYLE, PLAIN_STYLE
from llmlimits.scoring.turns import FORMAT_REQUEST
from llmlimits.scoring.verdict import Row
from llmlimits.storage.sampling import Sample, first_rows

Message = dict[str, str]

_NO_CODE = "Work without code: do not write any, and do not run any."
_INSTRUCTIONS = {
    PLAIN_STYLE: FORMAT_REQUEST,
    "answer-only": 'Show no working. Reply with nothing but one line of the form "#### <answer>".',
    "cot": f"Think step by step, and write out your working. {FORMAT_REQUEST}",
    "k-shot": FORMAT_REQUEST,
}


class Style(NamedTuple):
    kind: str
    shots: int
    no_code: bool

    def __str__(self) -> str:
        name = f"{self.shots}-shot" if self.shots else self.kind
        return name + NO_CODE_STYLE * self.no_code

    def messages(self, row: Row, examples: list[Message]) -> list[Message]:
        system = [{"role": "system", "content": _NO_CODE}] * self.no_code
        prompt = f"{row['question']}\n{_INSTRUCTIONS[self.kind]}"
        return [*system, *examples, {"role": "user", "content": prompt}]


def worked_turns(examples: Iterable[Row]) -> list[Message]:
    return [
        {"role": role, "content": content}
        for row in examples
        for role, content in (("user", row["prompt"]), ("assistant", solution(row)))
    ]


class Examples:
    """Worked rows from `train`: of a row's own cell, or else of the cell most like it."""

    def __init__(self, folder: Folder, manifest: Manifest, shots: int) -> None:
        found = first_rows(folder, manifest, shots, ["train"]) if shots else ()
        self._samples = [sample for sample in found if len(sample.rows) == shots]
        if shots and not self._samples:
            raise InputError(
                f"{folder} has no cell with {shots} train rows to use as examples. "
                f"Build it with --train {shots} or more."
            )
        self._cells = {
            (config, cell["cell"]): cell
            for config, grid in manifest["grid"].items()
            for cell in grid
        }
        self._turns: defaultdict[tuple[str, str], list[Message]] = defaultdict(list)

    def for_row(self, row: Row) -> list[Message]:
        where = row["config"], row["cell"]
        if self._samples and where not in self._turns:
            nearest = max(self._samples, key=lambda sample: self._likeness(sample, where))
            self._turns[where] = worked_turns(rows_in(nearest.rows))
        return self._turns[where]

    def _likeness(self, sample: Sample, where: tuple[str, str]) -> tuple[int, bool, int, int]:
        axes = self._cells[where]["axes"]
        shared = [(axes[name], value) for name, value in sample.axes.items() if name in axes]
        words = sum(own == other for own, other in shared if isinstance(own, str))
        gaps = [abs(own - int(other)) for own, other in shared if isinstance(own, int)]
        return words, sample.config == where[0], len(gaps), -sum(gaps)
