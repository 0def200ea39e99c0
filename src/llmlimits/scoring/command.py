"""The scoring command, behind both `llmlimits score` and `score.py`.

It uses argparse so that `score.py` needs little but pyarrow.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from llmlimits.scoring.details import with_details
from llmlimits.scoring.display import format_summary
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.folder import Folder, read_manifest
from llmlimits.scoring.matching import one_run, score_predictions
from llmlimits.scoring.predictions import read_predictions
from llmlimits.scoring.records import Layout
from llmlimits.scoring.sources import Release, folder_of_script, open_folder
from llmlimits.scoring.startup import rare_collections, skip_pandas
from llmlimits.scoring.summary import summarise
from llmlimits.scoring.tally import Tally
from llmlimits.scoring.verdict import Scorer

LAYOUT_OPTIONS = {
    "id_column": "the key or column that holds the row's id",
    "response_column": "the key or column that holds the model's reply",
    "encoding": "of a text file that is not Unicode, such as cp1252",
}


def score_command(
    program: str,
    arguments: Sequence[str],
    scorer_of: Callable[[str], Scorer],
    own_folder: Callable[[], Folder] | None = None,
) -> str:
    """What the command prints. Without `own_folder`, the first argument names one."""
    parser = argparse.ArgumentParser(program, description="Score a model's responses.")
    if not own_folder:
        parser.add_argument(
            "source", metavar="FOLDER_OR_REPO[@REVISION]", help="a built or published dataset"
        )
    parser.add_argument(
        "predictions",
        type=Path,
        nargs="+",
        metavar="PREDICTIONS",
        help="JSON Lines, JSON, CSV or Parquet with id and response; batch results; harness logs",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, not a table")
    parser.add_argument("--details", type=Path, metavar="FILE", help="write a line per prediction")
    for name, explanation in LAYOUT_OPTIONS.items():
        default = Layout._field_defaults[name]
        parser.add_argument(f"--{name.replace('_', '-')}", default=default, help=explanation)
    options = parser.parse_intermixed_args(arguments)

    skip_pandas()
    folder = own_folder() if own_folder else open_folder(options.source)
    manifest = read_manifest(folder)
    layout = Layout(options.id_column, options.response_column, options.encoding)
    predictions = one_run(read_predictions(options.predictions, layout))
    scores = score_predictions(folder, manifest, predictions, scorer_of(manifest["dataset"]))
    tally = Tally()
    with rare_collections():
        for scored in with_details(scores, options.details) if options.details else scores:
            tally.add(scored)
        summary = summarise(manifest, tally)
    return json.dumps(summary, indent=2) if options.json else format_summary(summary)


def run_script(script: str, dataset: str, scorer: Scorer, release: Release) -> None:
    """The entry point of `score.py`."""

    def scorer_of(found: str) -> Scorer:
        if found != dataset:
            raise InputError(f"this script scores {dataset}, but lies beside {quoted(found)}.")
        return scorer

    own_folder = partial(folder_of_script, Path(script), release)
    try:
        print(score_command("score.py", sys.argv[1:], scorer_of, own_folder), flush=True)
    except InputError as problem:
        sys.exit(f"Error: {problem}")
    except (KeyboardInterrupt, BrokenPipeError):
        os._exit(1)  # A normal exit would flush to the closed pipe, and complain.
