"""Ways to answer a word problem without following its story."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from math import prod

import pyarrow as pa

from llmlimits.grid import Cell
from llmlimits.protocol import Shortcut

from .configs import ORIGINAL
from .template import templates_of


def _from_numbers(
    combine: Callable[[list[int]], int], cell: Cell, rows: pa.RecordBatch
) -> Iterable[str]:
    for question in rows["question"].to_pylist():
        yield str(combine(list(map(int, re.findall(r"[0-9]+", question)))))


def _recall(cell: Cell, rows: pa.RecordBatch) -> Iterable[str] | None:
    if cell.word("condition") == ORIGINAL:
        return None
    answers = {t.name: str(t.program.answer(t.ordinary)) for t in templates_of(cell.config)}
    return [answers.get(name, "") for name in rows["template"].to_pylist()]


SHORTCUTS = (
    Shortcut("recall", "Gives the answer that the template's ordinary numbers have.", _recall),
    Shortcut("largest", "Copies the question's largest number.", partial(_from_numbers, max)),
    Shortcut("sum", "Adds all the question's numbers.", partial(_from_numbers, sum)),
    Shortcut("product", "Multiplies all the question's numbers.", partial(_from_numbers, prod)),
)
