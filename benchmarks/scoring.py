"""Times scoring beside math-verify and Inspect, and through the command and `score.py`.

The comparison uses the ALGD paper's responses if LLMLIMITS_REFERENCE names a folder that holds
algd_paper/responses.jsonl, and otherwise the cases in tests/cases.
"""

import argparse
import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from timing import cost_of, print_table

Case = Mapping[str, Any]

WRITE_PREDICTIONS = """
import json, sys, pathlib, pyarrow.parquet as pq
with open(sys.argv[2], "w") as file:
    for shard in pathlib.Path(sys.argv[1]).glob("*/*.parquet"):
        for row in pq.read_table(shard, columns=["id", "a", "b", "answer"]).to_pylist():
            response = "Here it is.\\n\\n{a} * {b} = {answer}\\n\\n#### {answer}".format(**row)
            print(json.dumps({"id": row["id"], "response": response}), file=file)
"""


def load_cases() -> tuple[str, list[Case]]:
    if reference := os.environ.get("LLMLIMITS_REFERENCE"):
        with Path(reference, "algd_paper/responses.jsonl").open(encoding="utf-8") as file:
            real = [case for case in map(json.loads, file) if not case["ambiguous"]]
        return "the paper's responses", [case | {"dataset": "algd"} for case in real]
    with (Path(__file__).parents[1] / "tests/cases/numbers.jsonl").open(encoding="utf-8") as file:
        return "the test cases", [case | case["row"] for case in map(json.loads, file)]


def compare(name: str, cases: Sequence[Case], repeats: int) -> None:
    # Imported late: a child process starts with its parent's peak memory.
    import math_verify
    from inspect_ai.scorer._common import match_str  # What `match(numeric=True)` calls.

    import llmlimits

    judges: dict[str, Callable[[Case], bool]] = {
        "`llmlimits.score`": lambda case: llmlimits.score(case, case["response"]).correct,
        "Inspect `match(numeric=True)`": lambda case: match_str(
            case["response"], case["answer"], numeric=True
        )[1],
        "math-verify": lambda case: math_verify.verify(
            math_verify.parse(case["answer"]), math_verify.parse(case["response"])
        ),
    }
    table, ours = [], 0.0
    for scorer, judge in judges.items():
        rate = 0.0
        for _ in range(repeats):
            started = time.process_time()
            misjudged = sum(judge(case) != case["correct"] for case in cases)
            rate = max(rate, len(cases) / (time.process_time() - started))
        ours = ours or rate
        table.append([scorer, str(misjudged), f"{rate:,.0f}", f"{ours / rate:.1f}x"])
    print_table([f"On {len(cases):,} of {name}", "Misjudged", "Per CPU-second", "Our ratio"], table)


def time_other_scorers(rows: int) -> None:
    """These have no peer. The working alone is read by the slowest rules."""
    import llmlimits

    table = []
    for dataset in ("automata", "expressions", "chess"):
        cases = llmlimits.generate(dataset, rows=rows).to_pylist()
        solutions = list(map(llmlimits.solution, cases))
        rates = []
        for responses in (solutions, [text.rpartition("\n")[0] for text in solutions]):
            started = time.process_time()
            assert all(map(llmlimits.score, cases, responses))
            rates.append(f"{len(cases) / (time.process_time() - started):,.0f}")
        table.append([f"`{dataset}`", f"{sum(map(len, solutions)) // len(cases):,}", *rates])
    print_table(["Worked solutions", "Mean characters", "Per CPU-second", "Without `####`"], table)


def time_commands(sizes: Sequence[int], repeats: int) -> None:
    table = []
    with TemporaryDirectory() as scratch:
        folder, predictions = Path(scratch, "algd"), Path(scratch, "predictions.jsonl")
        for rows in sizes:
            build = "build algd --config classic --set operation=mul --set digits=7 --validation 0"
            cost_of(
                "-m", "llmlimits", *build.split(), "--train=0", "--test", rows, "--out", scratch
            )
            cost_of("-c", WRITE_PREDICTIONS, folder, predictions)
            for name, program in {
                "`llmlimits score`": ["-m", "llmlimits", "score", folder],
                "`score.py`": [folder / "score.py"],
            }.items():
                cost = cost_of(*program, predictions, repeats=repeats)
                figures = f"{cost.wall_seconds:.2f}", f"{cost.peak_megabytes:,.0f} MB"
                table.append([name, f"{rows:,}", *figures])
    print_table(["Program", "Predictions", "Seconds", "Peak"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times scoring.")
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    quick = parser.parse_args().quick
    time_commands([100] if quick else [3_500, 1_000_000], 1 if quick else 3)
    name, cases = load_cases()
    compare(name, cases[:80] if quick else cases, 1 if quick else 3)
    time_other_scorers(2 if quick else 100)


if __name__ == "__main__":
    main()
