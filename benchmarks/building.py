"""Times `llmlimits build` beside the peers in peers.py."""

import argparse
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import cost_of, print_table

PRODUCTS = "algd --config classic --set operation=mul --set digits="
# By peer: its label, our cell, and how many rows the peer makes.
WORK = {
    "products7": ("7-digit products", PRODUCTS + "7", 200_000),
    "products100": ("100-digit products", PRODUCTS + "100", 200_000),
    "expressions": (
        "16-leaf expressions",
        "expressions --config modular --set leaves=16 --set shape=balanced,right",
        30_000,
    ),
    "automata": (
        "automata, 16 steps",
        "automata --config depth --set rule=30 --set steps=16",
        5000,
    ),
    "chess": ("chess, 16 plies", "chess --config schedule --set plies=16 --set captures=4", 1000),
}
RUNS = [
    ("products7", "train", 5_000_000),
    ("products7", "train", 1_000_000),
    ("products7", "test", 1_000_000),
    ("products100", "train", 1_000_000),
    ("expressions", "train", 1_000_000),
    ("automata", "train", 1_000_000),
    ("chess", "train", 5000),
    ("chess", "test", 5000),
]
GENERATE = """
import llmlimits
llmlimits.generate("algd", "classic", "train", rows={}, axes=dict(operation="mul", digits=7))
"""


@cache
def peer_rate(name: str, rows: int, folder: str, repeats: int) -> float:
    command = [sys.executable, str(Path(__file__).with_name("peers.py")), name, str(rows), folder]
    return max(float(subprocess.check_output(command)) for _ in range(repeats))


def one_cell(name: str, split: str, rows: int, workers: int = 1) -> str:
    twins = 2 if name == "expressions" else 1
    counts = dict.fromkeys(["test", "validation", "train"], 0) | {split: rows // twins}
    options = " ".join(f"--{name} {count}" for name, count in counts.items())
    return f"build {WORK[name][1]} {options} --workers {workers}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    parser.add_argument("--repeats", type=int, default=1, help="take the best of so many runs")
    options = parser.parse_args()
    shrink, repeats = 500 if options.quick else 1, options.repeats
    with TemporaryDirectory() as scratch:

        def command(arguments: str) -> list[str]:
            return ["-m", "llmlimits", *arguments.split(), "--out", scratch]

        table = []
        for name, split, full_size in RUNS:
            label, _, peer_rows = WORK[name]
            rows, peer = full_size // shrink, peer_rate(name, peer_rows // shrink, scratch, repeats)
            cost = cost_of(*command(one_cell(name, split, rows)), repeats=repeats)
            rate = rows / cost.cpu_seconds
            figures = f"{rate:,.0f}", f"{peer:,.0f}", f"{rate / peer:.1f}x"
            table.append(
                [f"{label}: {rows:,} {split} rows", *figures, f"{cost.peak_megabytes:,.0f} MB"]
            )
        print_table(["Work", "Rows per CPU-second", "Peer", "Ratio", "Peak memory"], table)

        many = 5_000_000 // shrink
        runs = {
            "`llmlimits --help`": ["-m", "llmlimits", "--help"],
            "`build algd --config classic`": command("build algd --config classic"),
            "`build algd`": command("build algd"),
            "`build`, all four datasets": command("build"),
            f"{many:,} 7-digit products, one worker": command(one_cell("products7", "train", many)),
            "the same, two workers": command(one_cell("products7", "train", many, 2)),
            "the same, `llmlimits.generate`": ["-c", GENERATE.format(many)],
        }
        seconds = {name: cost_of(*run, repeats=repeats).wall_seconds for name, run in runs.items()}
        print_table(["Run", "Seconds"], [[name, f"{s:.2f}"] for name, s in seconds.items()])


if __name__ == "__main__":
    main()
