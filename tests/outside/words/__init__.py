"""A dataset from outside the package, with twins, a witness, a list column and text answers."""

from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from llmlimits.columns import join, text_column
from llmlimits.grid import Axis, Config
from llmlimits.protocol import COMMONEST_ANSWER, Easy, Generator, Identity
from llmlimits.randomness import fingerprint

from .scoring import score_words


class Words(Generator):
    name = "words"
    version = "1.0.0"
    summary = "Name a vowel in a word."
    configs = (
        Config(
            "vowel",
            "The word is written forwards or backwards.",
            [
                Axis("letters", (2, 3, 9), range(1, 50)),
                Axis("order", ("forwards", "backwards"), ("forwards", "backwards")),
            ],
            size_axis="letters",
            twin_axis="order",
        ),
    )
    schema = files("words") / "schema.json"
    card = files("words") / "card.md"
    scorer = staticmethod(score_words)
    easy = (Easy("vowels", "There are only five.", [COMMONEST_ANSWER], lambda cell: True),)

    def population(self, cell):
        return 26 ** cell.number("letters")

    def draw(self, cell, dice):
        letters = dice.below("letters", 26, cell.number("letters")) + ord("a")
        return pa.record_batch({"word": text_column(letters.astype(np.uint8))})

    def identify(self, cell, problems):
        forwards, backwards = problems["word"], pc.utf8_reverse(problems["word"])
        either_way = pc.min_element_wise(forwards, backwards)
        return Identity(fingerprint(_shown(cell, problems)), fingerprint(either_way))

    def solve(self, cell, problems):
        vowels = [[c for c in word if c in "aeiou"] for word in problems["word"].to_pylist()]
        solved = problems.append_column("vowels", pa.array(vowels, pa.list_(pa.string())))
        return solved, np.array([bool(found) for found in vowels])

    def rows(self, cell, problems):
        return {
            "question": join("Name a vowel in ", _shown(cell, problems), "."),
            "answer": pc.list_element(problems["vowels"], 0),
            "vowels": problems["vowels"],
        }

    def work_out(self, row):
        return [f"Its first vowel is #### {row['vowels'][0]}"]


def _shown(cell, problems):
    word = problems["word"]
    return word if cell.word("order") == "forwards" else pc.utf8_reverse(word)
