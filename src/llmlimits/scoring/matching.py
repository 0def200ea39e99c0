"""Pairs each prediction with its row and scores it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.folder import Folder, Manifest, RowFinder
from llmlimits.scoring.predictions import Prediction
from llmlimits.scoring.verdict import Row, Score, Scorer, judge

# Predictions are held a chunk at a time, so that a file of any size fits in memory.
_CHUNK_CHARACTERS = 120_000_000
_CHARACTERS_PER_PREDICTION = 1200


class Scored(NamedTuple):
    made: Prediction
    split: str
    row: Row
    score: Score

    @property
    def followed_format(self) -> bool:
        """Whether the response's last line is `#### ` and an answer."""
        last_line = (self.made.response or "").rstrip().rpartition("\n")[2]
        return last_line.split(None, 1)[:1] == ["####"] and self.score.extracted is not None


def score_predictions(
    folder: Folder, manifest: Manifest, predictions: Iterable[Prediction], scorer: Scorer
) -> Iterator[Scored]:
    """Each prediction's score, in the order given."""
    finder = RowFinder(folder, manifest)
    for chunk in _chunks(predictions):
        ids = list(dict.fromkeys(made.id for made in chunk))
        rows = {row["id"]: (split, row) for split, row in finder.find(ids)}
        if strangers := [made for made in chunk if made.id not in rows]:
            first = strangers[0]
            others = f", nor are {len(strangers) - 1:,} more" if strangers[1:] else ""
            raise InputError(
                f"{first.path}, {first.place}: the id {quoted(first.id)} is not in {folder} "
                f"({manifest['dataset']} {manifest['version']}, seed {manifest['seed']}){others}. "
                "Ids change with the seed, version and grid: score against the build that the "
                "prompts came from."
            )
        for made in chunk:
            split, row = rows[made.id]
            score = judge(scorer, row, made.response, made.finish_reason, made.failed)
            yield Scored(made, split, row, score)
        rows.clear()


def one_run(predictions: Iterable[Prediction]) -> Iterator[Prediction]:
    """Refuses what one accuracy cannot honestly cover: two models, or two ways of asking."""
    model = prompting = None
    for made in predictions:
        model, prompting = model or made.model, prompting or made.prompting
        if made.prompting != prompting or (made.model or model) != model:
            now, before = (
                (made.model, model) if made.prompting == prompting else (made.prompting, prompting)
            )
            raise InputError(
                f"{made.path}, {made.place}: this is from {quoted(str(now))}, but earlier "
                f"predictions are from {quoted(str(before))}. Score one model at a time, with one "
                "style and one set of settings; `llmlimits report` compares several."
            )
        yield made


def _chunks(predictions: Iterable[Prediction]) -> Iterator[list[Prediction]]:
    chunk: list[Prediction] = []
    size = 0
    for made in predictions:
        chunk.append(made)
        size += len(made.response or "") + _CHARACTERS_PER_PREDICTION
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk
