"""Times scoring beside Inspect, lm-eval and math-verify, and through the command and `score.py`.

The comparison uses hard cases from tests/cases, and the ALGD paper's responses too if
LLMLIMITS_REFERENCE names a folder that holds algd_paper/responses.jsonl.
"""

import argparse
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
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


def read_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8") as file:
        return [{"dataset": "algd"} | case | case.get("row", {}) for case in map(json.loads, file)]


def load_cases() -> Iterator[tuple[str, list[Case]]]:
    if reference := os.environ.get("LLMLIMITS_REFERENCE"):
        real = read_cases(Path(reference, "algd_paper/responses.jsonl"))
        yield "real responses", [case for case in real if not case["ambiguous"]]
    own = Path(__file__).parents[1] / "tests/cases"
    yield "hard cases", read_cases(own / "numbers.jsonl") + read_cases(own / "blind_numbers.jsonl")


def lm_eval_judge(name: str) -> Callable[[Case], bool]:
    """One of the two filters of its gsm8k task, and that task's exact match."""
    import lm_eval
    import yaml
    from lm_eval.api.metrics import exact_match_fn
    from lm_eval.filters.extraction import RegexFilter

    task = yaml.safe_load((Path(lm_eval.__file__).parent / "tasks/gsm8k/gsm8k.yaml").read_text())
    [pattern] = (each["filter"][0] for each in task["filter_list"] if each["name"] == name)
    extract = RegexFilter(pattern["regex_pattern"], pattern.get("group_select", 0))
    keys = "ignore_case", "ignore_punctuation", "regexes_to_ignore"
    options = {key: task["metric_list"][0][key] for key in keys}

    def judge(case: Case) -> bool:
        [found] = extract.apply([[case["response"]]], [{}])
        match = exact_match_fn(predictions=found, references=[case["answer"]], **options)
        return bool(match["exact_match"])

    return judge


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
        "lm-eval `strict-match`": lm_eval_judge("strict-match"),
        "lm-eval `flexible-extract`": lm_eval_judge("flexible-extract"),
        "math-verify": lambda case: math_verify.verify(
            math_verify.parse(case["answer"]), math_verify.parse(case["response"])
        ),
    }
    table, ours = [], 0.0
    for scorer, judge in judges.items():
        judge(cases[0])  # So that no lazy import is timed.
        rate = 0.0
        for _ in range(repeats):
            started = time.process_time()
            misjudged = [case for case in cases if judge(case) != case["correct"]]
            rate = max(rate, len(cases) / (time.process_time() - started))
        ours = ours or rate
        counts = map(str, [len(misjudged), sum(not case["correct"] for case in misjudged)])
        table.append([scorer, *counts, f"{rate:,.0f}", f"{ours / rate:.1f}x"])
    title = f"On {len(cases):,} {name}"
    print_table([title, "Misjudged", "False positives", "Per CPU-second", "Our ratio"], table)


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
    parser.add_argument("--repeats", type=int, default=1, help="take the best of so many runs")
    options = parser.parse_args()
    quick, repeats = options.quick, options.repeats
    time_commands([100] if quick else [3_500, 1_000_000], repeats)
    for name, cases in load_cases():
        compare(name, cases[:80] if quick else cases, repeats)
    time_other_scorers(2 if quick else 100)


if __name__ == "__main__":
    main()
