"""The templates of each config: slots and a program. The words are in `stories`."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from .configs import GSM8K
from .program import Program

Entry = Mapping[str, Any]

_OWN_FILES = ("two_steps.toml", "four_steps.toml", "eight_steps.toml")
# Neither has a zero. 1 is left out, since a story's nouns are plural.
_ONE_DIGIT = range(2, 10)
_TWO_DIGITS = [number for number in range(11, 100) if number % 10]


class Slot(NamedTuple):
    name: str
    ordinary: int
    alike: Sequence[int]
    """What a redraw of the same size may put here."""
    heads: Sequence[int]
    """The digits that an enlarged quantity may start with. A rate has none: it never grows."""


class Template(NamedTuple):
    name: str
    slots: Sequence[Slot]
    program: Program

    @property
    def ordinary(self) -> list[int]:
        return [slot.ordinary for slot in self.slots]


@cache
def entries_of(config: str) -> Mapping[str, Entry]:
    """Each template as it is stored, by name, in the order in which they take turns."""
    folder = files(__package__)
    if config == GSM8K:
        return {f"gsm8k_{e['index']}": e for e in json.loads((folder / "gsm8k.json").read_bytes())}
    lengths = (tomllib.loads((folder / name).read_text("utf-8")).items() for name in _OWN_FILES)
    # Interleaved, so that even a few rows have every number of steps.
    return {name: entry for turn in zip(*lengths, strict=True) for name, entry in turn}


@cache
def templates_of(config: str) -> Sequence[Template]:
    return [_template(name, entry) for name, entry in entries_of(config).items()]


def _template(name: str, entry: Entry) -> Template:
    quantities, limits = entry["quantities"], entry.get("limits", {})
    longest = max(len(str(value)) for value in quantities.values())
    slots = []
    for slot, value in (quantities | entry.get("rates", {})).items():
        # A quantity that is shorter than the longest stays a digit shorter as they grow.
        heads = _TWO_DIGITS if len(str(value)) == longest else _ONE_DIGIT
        alike = _alike(value, *limits.get(slot, ()))
        slots.append(Slot(slot, value, alike, heads if slot in quantities else ()))
    names = [slot.name for slot in slots]
    return Template(name, slots, Program(entry["program"], names, entry.get("requires", ())))


def _alike(value: int, low: int = 2, high: float = float("inf")) -> Sequence[int]:
    """As long as `value` and as round: redrawing 200 as 237 would make the sums harder too."""
    significant = len(str(value).rstrip("0"))
    unit = 10 ** (len(str(value)) - significant)
    numbers = (n * unit for n in range(10 ** (significant - 1), 10**significant) if n % 10)
    return [number for number in numbers if low <= number <= high]
