"""The scorer of `automata`."""

from operator import eq

from llmlimits.scoring.cells import CellsKind
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.extraction import find_answer
from llmlimits.scoring.verdict import Outcome, Row, Score


def score_automata(row: Row, response: str, cut_off: bool) -> Score:
    answer, initial = row["answer"], row["initial"]
    if not (isinstance(answer, str) and isinstance(initial, str)):
        raise InputError(
            f"the row's answer and initial must be text, not {quoted(answer)} and {quoted(initial)}"
            ": a number loses leading zeros. Read the dataset's columns as strings."
        )
    kind = CellsKind(initial, int(row["steps"]))
    cells, rule, _ = find_answer(response, row["question"], kind, cut_off)
    if cells is None:
        return Score(Outcome.NO_ANSWER, None, rule)
    fits = len(cells) == len(answer)
    if cut_off and not fits and answer.startswith(cells) and response.rstrip(", \n")[-1].isdigit():
        return Score(Outcome.TRUNCATED, cells, rule)
    diagnostics = {
        "cell_accuracy": sum(map(eq, cells, answer)) / len(answer) if fits else None,
        "wrong_length": not fits,
    }
    return Score(Outcome.CORRECT if cells == answer else Outcome.WRONG, cells, rule, diagnostics)
