"""Seeded datasets and reference scorers that show where a language model's computation breaks."""

from importlib import import_module
from typing import TYPE_CHECKING

from llmlimits.scoring.errors import InputError
from llmlimits.scoring.verdict import Outcome, Score

if TYPE_CHECKING:
    from llmlimits.building.table import generate
    from llmlimits.evaluating import score, solution
    from llmlimits.streaming.dataset import stream

__all__ = ["InputError", "Outcome", "Score", "generate", "score", "solution", "stream"]

# Imported on first use, so that `llmlimits --help` does not wait for NumPy and Arrow.
_HOMES = {
    "generate": "llmlimits.building.table",
    "score": "llmlimits.evaluating",
    "solution": "llmlimits.evaluating",
    "stream": "llmlimits.streaming.dataset",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'llmlimits' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]
