"""Pairs each prediction with its row and scores it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.folder import Folder, Manifest, find_rows
from llmlimits.scoring.predictions import Prediction
from llmlimits.scoring.verdict import Score, Scorer, judge

# Predictions are held a chunk at a time, so that a file of any size fits in memory.
_CHUNK_CHARACTERS = 150_000_000
_CHARACTERS_PER_PREDICTION = 600


class Scored(NamedTuple):
    id: str
    model: str | None
    config: str
    split: str
    cell: str
    answer: str
    score: Score


def score_predictions(
    folder: Folder, manifest: Manifest, predictions: Iterable[Prediction], scorer: Scorer
) -> Iterator[Scored]:
    """Each prediction's score, in the order given."""
    for chunk in _chunks(_one_run(predictions)):
        scored = {}
        for split, row in find_rows(folder, manifest, list(chunk)):
            made = chunk[row["id"]]
            score = judge(scorer, row, made.response, made.finish_reason, made.failed)
            scored[made.id] = Scored(
                made.id, made.model, row["config"], split, row["cell"], row["answer"], score
            )
        if strangers := [made for made in chunk.values() if made.id not in scored]:
            others = f", nor are {len(strangers) - 1:,} more" if strangers[1:] else ""
            raise InputError(
                f"{strangers[0].place}: the id {quoted(strangers[0].id)} is not in {folder} "
                f"({manifest['dataset']} {manifest['version']}, seed {manifest['seed']}){others}. "
                "Ids change with the seed, version and grid: score against the build that the "
                "prompts came from."
            )
        yield from map(scored.__getitem__, chunk)


def _one_run(predictions: Iterable[Prediction]) -> Iterator[Prediction]:
    """Refuses what one accuracy cannot honestly cover: two models, or two tries at a row."""
    seen: set[str] = set()
    model = None
    for made in predictions:
        model = model or made.model
        if made.model and made.model != model:
            raise InputError(
                f"{made.place}: the model is {quoted(made.model)}, but earlier lines are from "
                f"{quoted(model)}. Score one model at a time."
            )
        if made.id in seen:
            raise InputError(
                f"{made.place}: a second prediction for the id {quoted(made.id)}. "
                "Keep one for each id, and score separate runs separately."
            )
        seen.add(made.id)
        yield made


def _chunks(predictions: Iterable[Prediction]) -> Iterator[dict[str, Prediction]]:
    chunk: dict[str, Prediction] = {}
    size = 0
    for made in predictions:
        chunk[made.id] = made
        size += len(made.response or "") + _CHARACTERS_PER_PREDICTION
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = {}, 0
    yield chunk
