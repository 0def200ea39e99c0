"""Word problems whose story stays the same while their numbers change."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

import numpy as np
import pyarrow as pa

from llmlimits.columns import Mask
from llmlimits.grid import Cell
from llmlimits.protocol import SMALL_CELL, Columns, Generator, Identity, Problems
from llmlimits.randomness import Dice, Rolls, fingerprint
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.verdict import Row
from llmlimits.scoring.word_problems import score_word_problems
from llmlimits.splitting import split_of

from .configs import BARE, CONFIGS, CONTRASTS, ORIGINAL
from .program import Program
from .sampling import commonest_share, problem_hash, redraws
from .shortcuts import SHORTCUTS
from .stories import stories_of
from .template import Template, templates_of

_SOME_HASHES = np.arange(256, dtype=np.uint64) << np.uint64(56)
_A_HASH_OF_EACH_SPLIT = _SOME_HASHES[np.unique(split_of(_SOME_HASHES), return_index=True)[1]]


class WordProblems(Generator):
    name = "word_problems"
    version = "1.0.0"
    summary = "Word problems with larger numbers: whether the story or the arithmetic breaks."
    configs = CONFIGS
    schema = files("llmlimits.schemas") / "word_problems.json"
    card = files("llmlimits.dataset_cards") / "word_problems.md"
    scorer = staticmethod(score_word_problems)
    shortcuts = SHORTCUTS
    figures = CONTRASTS
    cluster = "template"

    def population(self, cell: Cell) -> int:
        # Reading the stories here refuses a bad copy of GSM8K before any work is done.
        templates = len(stories_of(cell.config))
        return templates if cell.word("condition") == ORIGINAL else SMALL_CELL + 1

    def draw(self, cell: Cell, dice: Dice) -> Problems:
        """Only a template and a split. Taking turns gives every cell the same templates."""
        splits = 1 if cell.word("condition") == ORIGINAL else len(_A_HASH_OF_EACH_SPLIT)
        turn, split = np.divmod(dice.numbers, splits)
        return pa.record_batch(
            {
                "template": turn % len(templates_of(cell.config)),
                "word": dice.words("numbers")[:, 0],
                "numbers": pa.repeat("", dice.count),
                "problem": _A_HASH_OF_EACH_SPLIT[split],
            }
        )

    def solve(self, cell: Cell, problems: Problems) -> tuple[Problems, Mask]:
        """Finds each candidate numbers that belong to its split."""
        templates, splits = templates_of(cell.config), split_of(np.asarray(problems["problem"]))
        places, words = problems["template"].to_pylist(), problems["word"].to_pylist()
        found = [
            _numbers_for(templates[place], cell, Rolls(word), split)
            for place, word, split in zip(places, words, splits, strict=True)
        ]
        solved = {
            "template": problems["template"],
            "numbers": pa.array([" ".join(map(str, of)) for of, _ in found], pa.string()),
            "problem": pa.array([problem for _, problem in found], pa.uint64()),
        }
        return pa.record_batch(solved), np.array([bool(of) for of, _ in found], bool)

    def identify(self, cell: Cell, problems: Problems) -> Identity:
        # Two templates can have one expression, which is all that a bare question shows.
        is_bare = cell.word("condition") == BARE
        asked = [
            template.program.expression(numbers) if is_bare else f"{template.name} {numbers}"
            for template, numbers in _unpacked(cell, problems)
        ]
        return Identity(fingerprint(pa.array(asked, pa.string())), np.asarray(problems["problem"]))

    def rows(self, cell: Cell, problems: Problems) -> Columns:
        condition, stories = cell.word("condition"), stories_of(cell.config)
        rows = []
        for template, numbers in _unpacked(cell, problems):
            program = template.program
            expression = program.expression(numbers)
            filling = {slot.name: n for slot, n in zip(template.slots, numbers, strict=True)}
            story = stories[template.name].format_map(filling)
            question = f"Evaluate this expression.\n{expression}" if condition == BARE else story
            answer = str(program.answer(numbers))
            rows.append((question, answer, template.name, expression, program.steps))
        names = ("question", "answer", "template", "expression", "steps")
        columns = {name: pa.array([row[n] for row in rows]) for n, name in enumerate(names)}
        return columns | {"condition": condition}

    def floor(self, cell: Cell) -> float:
        return commonest_share(cell.config, cell.word("condition"), cell.number("digits"))

    def work_out(self, row: Row) -> Iterable[str]:
        try:
            return list(Program(row["expression"]).working())
        except (SyntaxError, TypeError, ValueError):
            raise InputError("the row's expression is not one of this dataset's.") from None

    def seconds_per_row(self, cell: Cell) -> float:
        return 2e-4


def _numbers_for(template: Template, cell: Cell, rolls: Rolls, split: int) -> tuple[list[int], int]:
    """With their problem's hash; no numbers if the search fails."""
    if cell.word("condition") == ORIGINAL:
        return template.ordinary, problem_hash(template, template.ordinary)
    drawn = redraws(template, cell, rolls)
    return next((each for each in drawn if split_of(np.uint64(each[1])) == split), ([], 0))


def _unpacked(cell: Cell, problems: Problems) -> Iterator[tuple[Template, list[int]]]:
    """A candidate that has no numbers yet stands for the template's ordinary ones."""
    templates = templates_of(cell.config)
    places, texts = problems["template"].to_pylist(), problems["numbers"].to_pylist()
    for place, text in zip(places, texts, strict=True):
        yield templates[place], list(map(int, text.split())) or templates[place].ordinary
