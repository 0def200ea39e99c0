"""The scoring command, behind both `llmlimits score` and `score.py`.

It uses argparse so that `score.py` needs nothing but pyarrow.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from llmlimits.scoring.details import with_details
from llmlimits.scoring.display import format_summary
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.folder import MANIFEST_FILE, read_manifest
from llmlimits.scoring.matching import score_predictions
from llmlimits.scoring.predictions import read_predictions
from llmlimits.scoring.summary import summarise
from llmlimits.scoring.verdict import Scorer


def score_command(
    program: str,
    arguments: Sequence[str],
    scorer_of: Callable[[str], Scorer],
    folder: Path | None = None,
) -> str:
    """What the command prints. Without a `folder`, the first argument names one."""
    parser = argparse.ArgumentParser(program, description="Score a model's responses.")
    if folder is None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="a built dataset")
    parser.add_argument(
        "predictions",
        type=Path,
        nargs="+",
        metavar="PREDICTIONS",
        help="JSON Lines with id and response, and optionally finish_reason, error and model",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, not a table")
    parser.add_argument("--details", type=Path, metavar="FILE", help="write a line per prediction")
    options = parser.parse_intermixed_args(arguments)

    folder = folder or options.folder
    manifest = read_manifest(folder)
    predictions = chain.from_iterable(map(read_predictions, options.predictions))
    scored = score_predictions(folder, manifest, predictions, scorer_of(manifest["dataset"]))
    summary = summarise(
        manifest, with_details(scored, options.details) if options.details else scored
    )
    return json.dumps(summary, indent=2) if options.json else format_summary(summary)


def run_script(script: str, dataset: str, scorer: Scorer) -> None:
    """The entry point of `score.py`, which scores against the folder that it lies in."""

    def scorer_of(found: str) -> Scorer:
        if found != dataset:
            raise InputError(f"this script scores {dataset}, but lies beside {quoted(found)}.")
        return scorer

    # Not resolved: in the Hub's cache the script is a link, and the shards are beside the link.
    folder = Path(script).parent
    try:
        if not (folder / MANIFEST_FILE).exists():
            raise InputError(f"score.py must lie in its dataset's folder, beside {MANIFEST_FILE}.")
        print(score_command("score.py", sys.argv[1:], scorer_of, folder), flush=True)
    except InputError as problem:
        sys.exit(f"Error: {problem}")
    except (KeyboardInterrupt, BrokenPipeError):
        os._exit(1)  # A normal exit would flush to the closed pipe, and complain.
