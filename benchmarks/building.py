"""Times each dataset's rows through the command, `generate` and `stream`, few and many."""

import subprocess
import sys
from tempfile import TemporaryDirectory

from timing import cost_of, print_table, read_options
from work import WORK, Work

FEW = 1000
GENERATE = (
    "llmlimits.generate({0.dataset!r}, {0.config!r}, 'train', rows={1} // {0.cells}, axes={0.axes})"
)
STREAM = "sum(1 for _ in llmlimits.stream({0.dataset!r}, {0.config!r}, axes={0.axes}).take({1}))"
TIMED = """
import llmlimits, time
{warm_up}
started = time.process_time()
{call}
print(time.process_time() - started)
"""


def rate_in_python(call: str, work: Work, rows: int) -> float:
    """Imports aside."""
    program = TIMED.format(warm_up=call.format(work, work.cells), call=call.format(work, rows))
    return rows / float(subprocess.check_output([sys.executable, "-c", program]))


def main() -> None:
    options = read_options(__doc__)
    table = []
    with TemporaryDirectory() as scratch:
        for work in WORK.values():
            rows = options.size(work.large // 5)
            few = cost_of(*work.command(FEW, scratch), repeats=options.repeats)
            train, test = (
                cost_of(*work.command(rows, scratch, split=split), repeats=options.repeats)
                for split in ("train", "test")
            )
            rates = [
                rows / train.cpu_seconds,
                rows / test.cpu_seconds,
                rate_in_python(GENERATE, work, rows),
                rate_in_python(STREAM, work, max(rows // 10, work.cells)),
            ]
            figures = (f"{figure:,.0f}" for figure in (rows, *rates))
            peak = f"{max(train.peak_megabytes, test.peak_megabytes):,.0f} MB"
            table.append([work.label, f"{few.wall_seconds:.1f} s", *figures, peak])
        header = [
            "Many",
            "`build`",
            "`build`, test rows",
            "`generate`",
            "`stream`",
            "`build`'s peak",
        ]
        print_table(["Rows per CPU-second", f"`build`, {FEW:,} rows", *header], table)
        if not options.quick:
            release = cost_of("-m", "llmlimits", "build", "--out", scratch, repeats=options.repeats)
            print(f"The whole release builds in {release.wall_seconds:.0f} s.\n")


if __name__ == "__main__":
    main()
