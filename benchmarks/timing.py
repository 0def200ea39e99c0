"""What the benchmarks share: options, whole commands, timed, and a table."""

import argparse
import os
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple


class Options(NamedTuple):
    quick: bool
    repeats: int

    def size(self, rows: int) -> int:
        return max(rows // 1000, 4) if self.quick else rows


def read_options(description: str | None) -> Options:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    parser.add_argument("--repeats", type=int, default=1, help="take the best of so many runs")
    return Options(**vars(parser.parse_args()))


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def cost_of(*arguments: object, repeats: int = 1) -> Cost:
    """The best of `repeats` runs of a new interpreter, start-up included."""
    costs = []
    for _ in range(repeats):
        started = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"failed: {arguments}")
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        costs.append(Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak))
    return min(costs)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)
