"""What makes a problem hard: the digits of its operands, and its carries."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from llmlimits.columns import Mask, characters_of
from llmlimits.protocol import Columns

from .digits import ZERO, as_text, most_digits


def digit_labels(name: str, operand: pa.Array) -> Columns:
    # Padding wraps round to a value above 15, which shifts the bit out altogether.
    by_place = np.ascontiguousarray(characters_of(operand).T) - np.uint8(ZERO)
    present = np.bitwise_or.reduce(np.uint16(1) << by_place, axis=0)
    return {
        f"unique_digits_{name}": np.bitwise_count(present),
        f"zeros_{name}": (by_place == 0).sum(axis=0, dtype=np.int32),
    }


def column_features(
    operation: str, a: pa.Array, b: pa.Array
) -> tuple[NDArray[np.int8], Mask, Mask]:
    """Each column's bare result, whether it makes a carry, and whether it passes one on.

    In a difference, these describe the larger operand less the smaller.
    """
    width = max(most_digits(a), most_digits(b))
    a, b = pc.ascii_lpad(a, width, "0"), pc.ascii_lpad(b, width, "0")
    if operation == "sub":
        a, b = pc.max_element_wise(a, b), pc.min_element_wise(a, b)
    upper, lower = (characters_of(operand).view(np.int8) - np.int8(ZERO) for operand in (a, b))
    base = upper + lower if operation == "add" else upper - lower
    return base, (base > 9) | (base < 0), base == (9 if operation == "add" else 0)


def carry_labels(operation: str, a: pa.Array, b: pa.Array) -> Columns:
    base, makes, passes = column_features(operation, a, b)
    width = base.shape[1]
    # A column carries if the nearest one at or below it that does not pass makes a carry. Marking
    # each such column with 2 * place + makes lets one running maximum find both facts.
    twice_place = np.arange(2, 2 * width + 1, 2, dtype=np.int32)
    marks = (twice_place + makes[:, ::-1]) * ~passes[:, ::-1]
    nearest = np.maximum.accumulate(marks, axis=1)
    carries = nearest & 1
    return {
        "cascade": ((twice_place + 1 - nearest) * carries).max(axis=1) // 2,
        "carries": carries.sum(axis=1),
        "base_add": as_text(base % 10),
        "make_carry": as_text(makes),
        "make_sum_9": as_text(passes),
        "carry_out": as_text(carries[:, ::-1]),
    }
