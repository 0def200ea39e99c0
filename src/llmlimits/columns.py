"""Whole-column operations that generators and the engine share."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Characters = NDArray[np.uint8]
"""Texts of equal length as ASCII codes, a row for each."""

_PAST_ANY_END = 2**31


def join(*parts: pa.Array | str) -> pa.Array:
    """Each row's parts, end to end."""
    return pc.binary_join_element_wise(*parts, "")


def appended(column: pa.Array, ending: str) -> pa.Array:
    """As `join` of the two, in a third of the time."""
    return pc.binary_replace_slice(column, _PAST_ANY_END, _PAST_ANY_END, ending)


def text_column(characters: Characters) -> pa.Array:
    rows, width = characters.shape
    offsets = np.arange(rows + 1, dtype=np.int32) * width
    data = np.ascontiguousarray(characters, np.uint8)
    return pa.StringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(data))


def offsets_and_bytes(column: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each string of `column` starts, and the bytes that the offsets point into. No copy."""
    _, offsets, data = column.buffers()
    starts = np.frombuffer(offsets, np.int32)[column.offset : column.offset + len(column) + 1]
    return starts, np.frombuffer(data or b"", np.uint8)


def characters_of(column: pa.Array) -> Characters:
    """The texts of `column`, filled on the left with zero bytes to the longest's length."""
    offsets, data = offsets_and_bytes(column)
    lengths = np.diff(offsets)
    width = int(lengths.max(initial=0))
    if (lengths != width).any():
        offsets, data = offsets_and_bytes(pc.ascii_lpad(column, width, "\0"))
    return data[offsets[0] : offsets[-1]].reshape(len(column), width)


def constant(value: object, data_type: pa.DataType, rows: int) -> pa.Array:
    """A column of one value. Text is held once, which is far quicker to check and to write."""
    if value is None:
        return pa.nulls(rows, data_type)
    if data_type == pa.string():
        return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [value], safe=False)
    return pa.repeat(pa.scalar(value, data_type), rows)
