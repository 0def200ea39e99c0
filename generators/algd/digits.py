"""Numbers as text, drawn without ever forming an integer."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from llmlimits.columns import text_column
from llmlimits.randomness import Dice

ZERO = ord("0")

_PLACE_VALUES = np.array([1000, 100, 10, 1])
_FOUR_DIGITS = (np.arange(10_000)[:, None] // _PLACE_VALUES % 10 + ZERO).astype(np.uint8)
_PACKED_FOUR_DIGITS = _FOUR_DIGITS.view(np.uint32).ravel()


def as_text(digits: NDArray[np.integer] | NDArray[np.bool_]) -> pa.Array:
    """A number from each row of digits, most significant first."""
    return text_column(digits.astype(np.uint8) + ZERO)


def most_digits(numbers: pa.Array) -> int:
    return int(pc.max(pc.binary_length(numbers)).as_py())


def count_numbers(length: int, least_single_digit: int = 0) -> int:
    """How many numbers `uniform_numbers` chooses from."""
    return 10 - least_single_digit if length == 1 else 9 * int(10 ** (length - 1))


def uniform_numbers(dice: Dice, name: str, length: int, least_single_digit: int = 0) -> pa.Array:
    groups, unused = -(-length // 4), -length % 4
    least = least_single_digit if length == 1 else 10 ** (3 - unused)
    leading = least + dice.below(f"{name} leading", 10 ** (4 - unused) - least)
    values = np.hstack([leading, dice.below(name, 10_000, groups - 1)])
    return text_column(_PACKED_FOUR_DIGITS.take(values).view(np.uint8)[:, unused:])
