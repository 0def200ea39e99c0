"""The `--details` file: one JSON line per prediction."""

import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

from llmlimits.scoring.errors import InputError
from llmlimits.scoring.matching import Scored


def with_details(predictions: Iterable[Scored], path: Path) -> Iterator[Scored]:
    """Passes `predictions` on, and writes `path` once the last has been scored."""
    try:
        _refuse_other_files(path)
        with TemporaryFile() as lines:
            for scored in predictions:
                lines.write(json.dumps(_details(scored)).encode() + b"\n")
                yield scored
            lines.seek(0)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(lines, file)
    except OSError as problem:
        raise InputError(f"cannot write {path}: {problem.strerror}.") from None


def _details(scored: Scored) -> dict[str, object]:
    return {
        "outcome": scored.score.outcome,
        "id": scored.made.id,
        "config": scored.row["config"],
        "split": scored.split,
        "cell": scored.row["cell"],
        "correct": scored.score.correct,
        "answer": scored.row["answer"],
        "extracted": scored.score.extracted,
        "rule": scored.score.rule,
        "followed_format": scored.followed_format,
        "diagnostics": scored.score.diagnostics,
    }


def _refuse_other_files(path: Path) -> None:
    """`--details a.jsonl b.jsonl` must not destroy the predictions in a.jsonl."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.readline(1000)
        if start and not (start.startswith(b'{"outcome": ') and b'"correct": ' in start):
            raise InputError(f"--details would overwrite {path}, which holds something else.")
