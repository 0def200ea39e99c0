"""The scorer of `expressions`."""

import re

from llmlimits.scoring.extraction import Reading, find_answer
from llmlimits.scoring.fields import optional_number
from llmlimits.scoring.markup import Rewriter
from llmlimits.scoring.numerals import TASK
from llmlimits.scoring.numeric import NumberKind, compare_numbers, unmarked_tiers
from llmlimits.scoring.verdict import Outcome, Row, Score

# What is said of the modulus is never the answer. "60 % 11 = 5" keeps it, to be read as working.
_MODULUS_REMARKS = Rewriter(
    r"[%≡]|[mM]od|0 (?:to|and)|divid|congruent",
    [
        (r" ?\(\{? ?(?:%|mod(?:ulo)?) ?\}? ?\d++\)", ""),
        (r"\{? ?\b[mM]od(?:ulo)? ?\}? ?(?=\{?\d)", "%"),
        (r"(?<![\d)}§])(?<![\d)}§] )% ?\d++| ?% ?\{?\d++\}?+(?! ?(?:[=≡→]|is\b|equals\b))", ""),
        (r"\b(?:from|range|between) 0 (?:to|and) \d++|(?<!\d )\bdivid(?:ed|ing) by \d++", ""),
        (r"≡|(?:, which)? is congruent to\b", "="),
    ],
)
_REASON = re.compile(r"(?<=\d),? (?:as|since|because) (?:[^.\n]|\.\d)*+")
_MORE_TO_DO = re.compile(r"=|\b(?:next|now|substitut\w+)\b", re.IGNORECASE)
_OPERATOR = re.compile(r"[\d)] ?[-+*/]")
_NOT_A_BARE_STEP = re.compile(rf"\b(?!step\b)[^\W\d]|{TASK}|\(\(", re.IGNORECASE)
_LONGEST_RESIDUE_CHECKED = 1000


class Evaluation(NumberKind):
    unmarked = unmarked_tiers("value|remainder|total|expression|结果")

    def __init__(self, expression: str, steps: int | None = None) -> None:
        """`steps` is how many operations it takes, if fewer than it has operators."""
        self._expression, self._steps = expression, steps

    def tidy(self, text: str) -> str:
        text = super().tidy(text.replace(TASK, ""))
        for form in (self._expression, self._expression[1:-1], self._expression.replace(" ", "")):
            text = text.replace(form, TASK) if form else text
        text = _REASON.sub(".", _MODULUS_REMARKS.apply(text.replace("evaluates to", "equals")))
        done, written = (len(_OPERATOR.findall(part)) for part in (text, self._expression))
        needed = written if self._steps is None else self._steps
        self._stops_short = 1 < done < needed and not _NOT_A_BARE_STEP.search(text)
        return text

    def read(self, text: str, start: int, end: int, rule: str) -> Reading | None:
        reading = super().read(text, start, end, rule)
        # Each pair of parentheses has a result. The whole's opens the reply, or else ends it.
        if reading and rule == "named_result" and text.find("\n", 0, start) > 0:
            return None if _MORE_TO_DO.search(text, reading.end, reading.end + 500) else reading
        return None if rule == "last_number" and self._stops_short else reading


def score_expressions(row: Row, response: str, cut_off: bool) -> Score:
    question, answer = row["question"], str(row["answer"])
    kind = Evaluation(row.get("expression") or "")
    score = compare_numbers(
        find_answer(response, question, kind, cut_off), answer, response, cut_off
    )
    modulus = optional_number(row.get("modulus"))
    if not modulus or score.outcome not in (Outcome.CORRECT, Outcome.WRONG):
        return score
    value = str(score.extracted)
    is_whole = value.lstrip("-").isdecimal() and len(value) <= _LONGEST_RESIDUE_CHECKED
    is_unreduced = not score.correct and is_whole and int(value) % modulus == int(answer)
    return score._replace(diagnostics={"unreduced": is_unreduced})
