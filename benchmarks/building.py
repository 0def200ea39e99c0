"""Times `llmlimits build` beside reasoning-gym's `products` written to Parquet."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import cost_of, print_table

# The peer times itself, so that its slow import does not count against it. Ours does count.
PEER = """
import sys, time, pyarrow as pa, pyarrow.parquet as pq, reasoning_gym
digits, rows = int(sys.argv[1]), int(sys.argv[2])
pa.array([1])
started = time.process_time()
items = reasoning_gym.create_dataset(
    "products", size=rows, seed=1, min_digits=digits, max_digits=digits
)
pq.write_table(pa.Table.from_pylist(list(items)), sys.argv[3])
print(rows / (time.process_time() - started))
"""
GENERATE = """
import llmlimits
llmlimits.generate("algd", "classic", "train", rows={}, axes=dict(operation="mul", digits=7))
"""


def peer_rate(digits: int, rows: int, folder: Path, repeats: int) -> float:
    command = [sys.executable, "-c", PEER, str(digits), str(rows), str(folder / "peer.parquet")]
    return max(float(subprocess.check_output(command)) for _ in range(repeats))


def products(digits: int, split: str, rows: int, workers: int = 1) -> str:
    counts = dict.fromkeys(["test", "validation", "train"], 0) | {split: rows}
    options = " ".join(f"--{name} {count}" for name, count in counts.items())
    cell = f"--config classic --set operation=mul --set digits={digits}"
    return f"build algd {cell} {options} --workers {workers}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    shrink, repeats = (500, 1) if parser.parse_args().quick else (1, 3)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def command(arguments: str) -> list[str]:
            return ["-m", "llmlimits", *arguments.split(), "--out", scratch]

        peers = {d: peer_rate(d, 200_000 // shrink, folder, repeats) for d in (7, 100)}
        table = []
        for digits, split, rows in [
            (7, "train", 5_000_000 // shrink),
            (7, "train", 1_000_000 // shrink),
            (7, "test", 1_000_000 // shrink),
            (100, "train", 1_000_000 // shrink),
        ]:
            cost = cost_of(*command(products(digits, split, rows)), repeats=repeats)
            rate, peer = rows / cost.cpu_seconds, peers[digits]
            figures = f"{rate:,.0f}", f"{peer:,.0f}", f"{rate / peer:.1f}x"
            work = f"{rows:,} {split} rows, {digits} digits"
            table.append([work, *figures, f"{cost.peak_megabytes:,.0f} MB"])
        print_table(["Products", "Rows per CPU-second", "reasoning-gym", "Ratio", "Peak"], table)

        many = 5_000_000 // shrink
        runs = {
            "`llmlimits --help`": ["-m", "llmlimits", "--help"],
            "`build algd --config classic`": command("build algd --config classic"),
            "`build algd`": command("build algd"),
            f"{many:,} 7-digit products, one worker": command(products(7, "train", many)),
            "the same, two workers": command(products(7, "train", many, 2)),
            "the same, `llmlimits.generate`": ["-c", GENERATE.format(many)],
        }
        seconds = {name: cost_of(*run, repeats=repeats).wall_seconds for name, run in runs.items()}
        print_table(["Run", "Seconds"], [[name, f"{s:.2f}"] for name, s in seconds.items()])


if __name__ == "__main__":
    main()
