"""Asks a model the rows of a dataset folder, and scores its replies."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from llmlimits.evaluating import scorer_of
from llmlimits.running.journal import Journal
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import Folder, Manifest, RowFinder
from llmlimits.scoring.matching import score_predictions
from llmlimits.scoring.predictions import Prediction, read_predictions
from llmlimits.scoring.records import Layout
from llmlimits.scoring.tally import Tally
from llmlimits.scoring.verdict import Row


def check_rows_belong(folder: Folder, manifest: Manifest, journal: Journal) -> None:
    """Before any request is paid for: `score` would refuse the file afterwards."""
    ids = [*journal.answered, *journal.failed]
    if strangers := len(ids) - sum(1 for _ in RowFinder(folder, manifest).find(ids)):
        raise InputError(
            f"{journal.path} has {strangers:,} rows that are not in {folder}: it is from another "
            "build. Name another file with --out."
        )


def unanswered(rows: Sequence[Row], journal: Journal) -> list[Row]:
    """Old failures go last, the oldest first, so that rows which always fail hold up no others."""
    left = (row for row in rows if row["id"] not in journal.answered)
    return sorted(left, key=lambda row: journal.failed.get(row["id"], -1))


def not_yet_asked(rows: Sequence[Row], journal: Journal) -> bool:
    return any(row["id"] not in journal.failed for row in unanswered(rows, journal))


def predictions_for(rows: Sequence[Row], journal: Journal) -> Iterator[Prediction]:
    ids = {row["id"] for row in rows}
    return (made for made in read_predictions([journal.path], Layout()) if made.id in ids)


def narrowed(manifest: Manifest, split: str, rows: Sequence[Row]) -> Manifest:
    """As if it had only `rows`, so that those which a limit leaves out are not missing."""
    counts = Counter((row["config"], row["cell"]) for row in rows)
    grid = {
        config: [cell | {"counts": {split: counts[config, cell["cell"]]}} for cell in cells]
        for config, cells in manifest["grid"].items()
    }
    return manifest | {"grid": grid}


def tally_of(folder: Folder, manifest: Manifest, predictions: Iterable[Prediction]) -> Tally:
    tally = Tally()
    for scored in score_predictions(folder, manifest, predictions, scorer_of(manifest["dataset"])):
        tally.add(scored)
    return tally
