"""Exact arithmetic on columns of decimal text."""

import operator
from typing import Any

import gmpy2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from llmlimits.columns import join

from .digits import most_digits

Integers = NDArray[Any]

_DIGITS_IN_INT64 = 18
_EXACT = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.floordiv,
    "floordiv": operator.floordiv,
    "mod": operator.mod,
}


def to_integers(column: pa.Array, room: int) -> Integers:
    """`column` as numbers on which results of up to `room` digits are exact."""
    if room <= _DIGITS_IN_INT64:
        return np.asarray(column.cast(pa.int64()))
    # Not Python's int, which refuses to convert more than 4,300 digits.
    return np.fromiter(map(gmpy2.mpz, column.to_pylist()), object, len(column))


def to_text(integers: Integers) -> pa.Array:
    if integers.dtype == object:
        return pa.array(list(map(str, integers)), pa.string())
    return pa.array(integers).cast(pa.string())


def answers(operation: str, a: pa.Array, b: pa.Array, decimals: int | None) -> pa.Array:
    """`a` operation `b`. Division without `decimals` must come out whole."""
    lengths = most_digits(a), most_digits(b)
    room = sum(lengths) if operation == "mul" else max(lengths) + (decimals or 0) + 1
    left, right = to_integers(a, room), to_integers(b, room)
    if decimals is None:
        return to_text(_EXACT[operation](left, right))
    scale = 10**decimals
    rounded = (2 * scale * left + right) // (2 * right)
    return join(
        to_text(rounded // scale), ".", pc.ascii_lpad(to_text(rounded % scale), decimals, "0")
    )
