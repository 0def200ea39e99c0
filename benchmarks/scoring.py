"""Times scoring beside Inspect, lm-eval and math-verify, and through the command and `score.py`.

The comparison uses hard cases from tests/cases, and the ALGD paper's responses too if
LLMLIMITS_REFERENCE names a folder that holds algd_paper/responses.jsonl.
"""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from timing import Cost, Options, cost_of, print_table, read_options
from work import WORK, Work

Case = Mapping[str, Any]
Judge = Callable[[Case], bool]

WRITE_PREDICTIONS = """
import json, sys, pathlib, pyarrow.parquet as pq
with open(sys.argv[2], "w") as file:
    for shard in sorted(pathlib.Path(sys.argv[1]).glob("*/*.parquet")):
        for row in pq.read_table(shard, columns=["id", "answer"]).to_pylist():
            response = "Here it is.\\n\\nThat gives {answer}\\n\\n#### {answer}".format(**row)
            print(json.dumps({"id": row["id"], "response": response}), file=file)
"""


def read_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8") as file:
        return [{"dataset": "algd"} | case | case.get("row", {}) for case in map(json.loads, file)]


def load_cases(options: Options) -> Iterator[tuple[str, list[Case]]]:
    most = 80 if options.quick else None
    if reference := os.environ.get("LLMLIMITS_REFERENCE"):
        real = read_cases(Path(reference, "algd_paper/responses.jsonl"))
        yield "real responses", [case for case in real if not case["ambiguous"]][:most]
    own = Path(__file__).parents[1] / "tests/cases"
    hard = read_cases(own / "numbers.jsonl") + read_cases(own / "blind_numbers.jsonl")
    yield "hard cases", hard[:most]


def lm_eval_judge(name: str) -> Judge:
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


def judges() -> dict[str, Judge]:
    # Imported late: a child process starts with its parent's peak memory.
    import math_verify
    from inspect_ai.scorer._common import match_str  # What `match(numeric=True)` calls.

    import llmlimits

    return {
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


def rate_of(judge: Judge, cases: Sequence[Case], repeats: int) -> tuple[float, list[Case]]:
    """Cases per CPU-second, and those that it misjudges."""
    judge(cases[0])  # So that no lazy import is timed.
    rate = 0.0
    for _ in range(repeats):
        started = time.process_time()
        misjudged = [case for case in cases if judge(case) != case["correct"]]
        rate = max(rate, len(cases) / (time.process_time() - started))
    return rate, misjudged


def compare(name: str, cases: Sequence[Case], repeats: int) -> None:
    table = []
    for scorer, judge in judges().items():
        rate, misjudged = rate_of(judge, cases, repeats)
        counts = map(str, [len(misjudged), sum(not case["correct"] for case in misjudged)])
        table.append([scorer, *counts, f"{rate:,.0f}"])
    print_table(
        [f"On {len(cases):,} {name}", "Misjudged", "False positives", "Per CPU-second"], table
    )


def time_worked_solutions(options: Options) -> None:
    """These have no peer. The working alone is read by the slowest rules."""
    import llmlimits

    table = []
    for work in WORK.values():
        rows = options.size(200)
        cases = llmlimits.generate(work.dataset, work.config, rows=rows, axes=work.axes).to_pylist()
        solutions = list(map(llmlimits.solution, cases))
        rates = []
        for responses in (solutions, [text.rpartition("\n")[0] for text in solutions]):
            started = time.process_time()
            assert all(map(llmlimits.score, cases, responses))
            rates.append(f"{len(cases) / (time.process_time() - started):,.0f}")
        table.append([work.label, f"{sum(map(len, solutions)) // len(cases):,}", *rates])
    print_table(["Worked solutions", "Mean characters", "Per CPU-second", "Without `####`"], table)


def time_commands(work: Work, rows: int, options: Options) -> Iterator[Cost]:
    """`llmlimits score`, and then `score.py`."""
    with TemporaryDirectory() as scratch:
        folder, predictions = Path(scratch, work.dataset), Path(scratch, "predictions.jsonl")
        cost_of(*work.command(rows, scratch, split="test"))
        cost_of("-c", WRITE_PREDICTIONS, folder, predictions)
        for program in (["-m", "llmlimits", "score", folder], [folder / "score.py"]):
            yield cost_of(*program, predictions, repeats=options.repeats)


def main() -> None:
    options = read_options("Times scoring.")
    table = []
    for work in WORK.values():
        row = [work.label]
        for rows in (100, options.size(work.large // 10))[: 1 if options.quick else 2]:
            seconds = (f"{cost.wall_seconds:.1f} s" for cost in time_commands(work, rows, options))
            row += [f"{rows:,}", *seconds]
        table.append(row)
    header = ["Predictions", "`score`", "`score.py`"] * (len(table[0]) // 3)
    print_table(["Whole runs", *header], table)
    for name, cases in load_cases(options):
        compare(name, cases, options.repeats)
    time_worked_solutions(options)


if __name__ == "__main__":
    main()
