"""What each config of `algd` consists of."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import pyarrow as pa

from llmlimits.grid import Cell, Config
from llmlimits.randomness import Dice

MOST_DIGITS = 20_000
LENGTHS = range(1, MOST_DIGITS + 1)

Operands = Mapping[str, pa.Array]
"""The text columns `a` and `b`, and in a config with twins also `twin_a` and `twin_b`."""


class Design(NamedTuple):
    config: Config
    population: Callable[[Cell], int]
    draw: Callable[[Cell, Dice], Operands]
