"""The cells that are timed, and the commands that build them."""

from pathlib import Path
from typing import NamedTuple


class Work(NamedTuple):
    label: str
    dataset: str
    config: str
    axes: dict[str, list[object]]
    large: int
    """Enough rows that start-up matters little."""
    cells: int = 1

    def command(
        self, rows: int, out: str | Path, workers: int = 1, split: str = "train"
    ) -> list[str]:
        counts = dict.fromkeys(["test", "validation", "train"], 0) | {
            split: max(rows // self.cells, 1)
        }
        return [
            *("-m", "llmlimits", "build", self.dataset, f"--config={self.config}"),
            *(f"--set={axis}={','.join(map(str, values))}" for axis, values in self.axes.items()),
            *(f"--{name}={count}" for name, count in counts.items()),
            *(f"--workers={workers}", f"--out={out}"),
        ]


def _products(digits: int, large: int) -> Work:
    axes = {"operation": ["mul"], "digits": [digits]}
    return Work(f"{digits}-digit products", "algd", "classic", axes, large)


WORK = {
    "products7": _products(7, 5_000_000),
    "products100": _products(100, 2_000_000),
    "expressions": Work(
        "16-leaf expressions", "expressions", "modular", {"leaves": [16]}, 2_000_000, 2
    ),
    "automata": Work(
        "automata, width 32, 16 steps",
        "automata",
        "depth",
        {"rule": [30], "steps": [16]},
        2_000_000,
    ),
    "chess": Work("chess, 16 plies", "chess", "schedule", {"plies": [16], "captures": [4]}, 20_000),
    "words": Work(
        "word problems, 6 digits",
        "word_problems",
        "templates",
        {"condition": ["varied"], "digits": [6]},
        50_000,
    ),
}
