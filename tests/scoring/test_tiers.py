"""A tier's `starts` only saves time: it hides no cue."""

import re

from llmlimits.scoring import algd, expressions, numeric, sequences
from llmlimits.scoring.numerals import TASK
from support import TESTS, read_lines

OTHER_TONGUES = "Ответ: 5. 答案是5. 结果是 5. Antwort: 5. Réponse est 5. -5 is the answer"


def test_every_cue_is_found_with_or_without_it():
    files = TESTS.glob("cases/*.jsonl")
    texts = [case["response"][-1500:] for file in files for case in read_lines(file)]
    texts += [OTHER_TONGUES, f"{TASK} = 5"]
    tiers = {
        *numeric.NumberKind.marked,
        *sequences.SequenceKind.marked,
        *(tiers[0] for tiers in algd._UNMARKED.values()),
        *(kind.unmarked[0] for kind in vars(expressions).values() if hasattr(kind, "unmarked")),
    }
    for tier in tiers:
        whole = tier.cues.pattern
        bare = re.compile(whole[whole.index("(?<![a-z](?=[a-z]))") :], tier.cues.flags)
        for text in texts:
            spans = [[cue.span() for cue in each.finditer(text)] for each in (tier.cues, bare)]
            assert spans[0] == spans[1], text
