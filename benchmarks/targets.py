"""Prints each speed target beside what this machine reaches."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import Options, cost_of, print_table, read_options
from work import WORK

from scoring import judges, load_cases, rate_of, time_commands

# By work: its peer in peers.py, how many rows that makes, and the target.
PEERS = {
    "products7": ("reasoning-gym `products`, to Parquet", 200_000, 10),
    "products100": ("the same", 200_000, 4),
    "expressions": ("reasoning-gym `basic_arithmetic`, 16 terms", 30_000, 10),
    "automata": ("cellpylib, memoised", 5000, 100),
    "chess": ("a random python-chess playout of 46 plies", 2000, 2),
}
SCORING_TARGETS = {"Inspect `match(numeric=True)`": 2, "math-verify": 100}


def compared(work: str, peer: str, ours: float, theirs: float, target: int) -> list[str]:
    return [work, peer, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}x", f"{target}x"]


def building(options: Options, scratch: str) -> Iterator[list[str]]:
    for name, (peer, peer_rows, target) in PEERS.items():
        work, rows = WORK[name], options.size(WORK[name].large)
        script = Path(__file__).with_name("peers.py")
        command = [sys.executable, script, name, str(options.size(peer_rows)), scratch]
        theirs = max(float(subprocess.check_output(command)) for _ in range(options.repeats))
        ours = rows / cost_of(*work.command(rows, scratch), repeats=options.repeats).cpu_seconds
        yield compared(f"{work.label}: {rows:,} rows", peer, ours, theirs, target)


def scoring(options: Options) -> Iterator[list[str]]:
    name, cases = next(load_cases(options))
    rates = {
        scorer: rate_of(judge, cases, options.repeats * (1 if scorer == "math-verify" else 5))[0]
        for scorer, judge in judges().items()
        if scorer in ("`llmlimits.score`", *SCORING_TARGETS)
    }
    for peer, target in SCORING_TARGETS.items():
        work = f"scoring {len(cases):,} {name}"
        yield compared(work, peer, rates["`llmlimits.score`"], rates[peer], target)


def limits(options: Options, scratch: str) -> Iterator[list[str]]:
    for arguments, target in (("--help", 0.3), ("build algd --config classic", 2)):
        out = ["--out", scratch] * arguments.startswith("build")
        cost = cost_of("-m", "llmlimits", *arguments.split(), *out, repeats=3)
        yield [f"`llmlimits {arguments}`", f"{cost.wall_seconds:.2f} s", f"under {target} s"]
    work = WORK["products7"]
    few, many = options.size(work.large), options.size(10 * work.large)
    tenth, one, two = (
        cost_of(*work.command(rows, Path(scratch, str(workers)), workers), repeats=options.repeats)
        for rows, workers in ((few, 1), (many, 1), (many, 2))
    )
    name, seconds = f"{many:,} {work.label}", one.wall_seconds
    yield [
        f"{name}, against a tenth as many",
        f"{seconds / tenth.wall_seconds:.1f}x the time",
        "at most 11x",
    ]
    yield [f"{name}: memory", f"{one.peak_megabytes:,.0f} MB", "under 2 GB"]
    faster = f"{seconds / two.wall_seconds:.2f}x ({two.wall_seconds:.0f} s against {seconds:.0f} s)"
    yield [f"{name}: two workers against one", faster, "at least 1.7x"]
    rows = options.size(1_000_000)
    command = next(time_commands(work, rows, options))
    reached = f"{command.peak_megabytes:,.0f} MB, in {command.wall_seconds:.0f} s"
    yield [f"`llmlimits score` on {rows:,} predictions", reached, "under 1 GB"]


def main() -> None:
    options = read_options(__doc__)
    with TemporaryDirectory() as scratch:
        # Scoring last: a child process starts with its parent's peak memory.
        other, built = list(limits(options, scratch)), list(building(options, scratch))
    header = ["Work", "Peer", "Rows per CPU-second", "Peer's", "Ratio", "Target"]
    print_table(header, [*built, *scoring(options)])
    print_table(["Run", "Reached", "Target"], other)


if __name__ == "__main__":
    main()
