"""What a dataset gives the engine. The engine does the rest: seeds, splits, ids, checks, files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib.resources.abc import Traversable
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from llmlimits.columns import Hashes, Mask
from llmlimits.figures import Figure
from llmlimits.grid import Cell, Config
from llmlimits.randomness import Dice
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.verdict import Row, Scorer

SMALL_CELL = 1000
"""A cell with at most this many problems goes to `test` only."""

Problems: TypeAlias = pa.RecordBatch
"""The least that rows can be made from, one problem (or one set of twins) to a line."""

Columns = Mapping[str, object]
"""Each column is an Arrow array, a NumPy array, or one value for every row."""


class ImpossibleCell(Exception):
    """No problem fits a cell. The message says why."""


class Identity(NamedTuple):
    """Seed-free fingerprints of each problem, as one cell asks it."""

    question: Hashes
    """Equal only for the same question. It finds repeats, and is part of the row's id."""
    problem: Hashes
    """Equal for questions that give each other away, in any config. It picks the split."""


class Shortcut(NamedTuple):
    """A way to answer without doing the work that a dataset measures."""

    name: str
    summary: str
    answers: Callable[[Cell, pa.RecordBatch], Iterable[str] | None]
    """Its answers to rows of one cell, which lack `answer`; None where it does not apply."""


class Easy(NamedTuple):
    """A label on the cells in which some shortcuts are expected to beat the floor."""

    name: str
    reason: str
    """Which cells these are, and why."""
    shortcuts: Collection[str]
    covers: Callable[[Cell], bool]


COMMONEST_ANSWER = "commonest answer"
"""The shortcut that the audit tries on every dataset."""


class Generator(ABC):
    """A dataset. Each method works on a block of problems, and treats each on its own."""

    name: str
    version: str
    """Changes whenever a released row would."""
    summary: str
    configs: Sequence[Config]
    """The first is the default."""
    schema: Traversable
    """The JSON Schema of a row."""
    card: Traversable
    """The card's Jinja template, which extends "layout.md"."""
    scorer: Scorer
    """A `staticmethod`. Its module, and the scoring modules that it imports, become `score.py`."""
    scorer_needs: Sequence[str] = ()
    """The packages that `score.py` needs besides pyarrow, as pip names them."""
    shortcuts: Sequence[Shortcut] = ()
    easy: Sequence[Easy] = ()
    figures: Sequence[Figure] = ()
    cluster: str | None = None
    """A column whose rows are not independent. A report counts each of its values once."""
    patience: int = 20_000
    """A split is exhausted if its last new problem is candidate n, and none comes by 3n + this."""

    @property
    def released_configs(self) -> list[Config]:
        """Those that a build with no `--config` makes."""
        return [config for config in self.configs if not config.on_request]

    @abstractmethod
    def population(self, cell: Cell) -> int:
        """How many questions `cell` holds; above SMALL_CELL, any number above it will do.

        Raises ImpossibleCell if there are none.
        """

    @abstractmethod
    def draw(self, cell: Cell, dice: Dice) -> Problems:
        """`dice.count` candidates. Keep it cheap: most may belong to a split that is full.

        `cell` lacks its twin axis: one problem serves all the twins.
        """

    @abstractmethod
    def identify(self, cell: Cell, problems: Problems) -> Identity: ...

    @abstractmethod
    def rows(self, cell: Cell, problems: Problems) -> Columns:
        """`question`, `answer` and the dataset's own columns."""

    def solve(self, cell: Cell, problems: Problems) -> tuple[Problems, Mask]:
        """Costly work that can fail, such as a search for a witness, on the wanted candidates.

        Returns them with any new columns, and which to keep. `cell` lacks its twin axis. They are
        identified again, and one that now belongs to another split is dropped.
        """
        return problems, np.ones(len(problems), bool)

    def overlaps(self, cell: Cell) -> Iterable[Cell]:
        """Cells, published or not, that may be small and may share problems with `cell`.

        The problems of the small ones are kept out of `cell`'s train and validation splits.
        """
        return ()

    def floor(self, cell: Cell) -> float:
        """The chance that a blind guess is right."""
        return 0.0

    def work_out(self, row: Row) -> Iterable[str]:
        """The lines of a worked solution, up to the line that gives the answer."""
        raise InputError(f"{self.name} has no worked solutions.")

    def seconds_per_row(self, cell: Cell) -> float:
        """A rough cost, by which work is shared among processes. It changes no row."""
        return 2e-6
