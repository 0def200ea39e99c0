"""The shapes of expressions, and their text. Nothing here recurses, so any depth will do."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from llmlimits.columns import join

Table = NDArray[np.int64]
"""Indexed by place in the expression, then by candidate."""

ADD, SUBTRACT, MULTIPLY = range(3)

_SYMBOLS = pa.array([" + ", " - ", " * ", ""])


class Tree(NamedTuple):
    starting_at: list[list[int]]
    """For each leaf, the operators of the nodes that start there, innermost first."""
    ending_at: list[int]
    """For each leaf, how many nodes end there."""
    depth: int


@cache
def tree_of(shape: str, leaves: int) -> Tree:
    """A balanced tree, whose left half takes any odd leaf, or else a chain nested to the right."""
    starting_at: list[list[int]] = [[] for _ in range(leaves)]
    ending_at, depth = [0] * leaves, 0
    spans = [(0, leaves, 0)]
    while spans:
        start, end, level = spans.pop()
        depth = max(depth, level)
        if end - start > 1:
            middle = (start + end + 1) // 2 if shape == "balanced" else start + 1
            starting_at[start].insert(0, middle - 1)
            ending_at[end - 1] += 1
            spans += [(start, middle, level + 1), (middle, end, level + 1)]
    return Tree(starting_at, ending_at, depth)


def as_text(tree: Tree, mirrored: bool, leaves: Table, operators: Table) -> pa.Array:
    """Each candidate's expression. `mirrored` turns the tree round, not the leaves."""
    size, count = leaves.shape
    opened, closed = [len(nodes) for nodes in tree.starting_at], tree.ending_at
    if mirrored:
        opened, closed = closed[::-1], opened[::-1]
    places = np.tile(np.arange(size), count)
    following = np.vstack([operators, np.full(count, len(_SYMBOLS) - 1)])
    pieces = join(
        pa.array(["(" * number for number in opened]).take(places),
        pa.array(leaves.T.ravel()).cast(pa.string()),
        pa.array([")" * number for number in closed]).take(places),
        _SYMBOLS.take(following.T.ravel()),
    )
    starts = np.arange(count + 1, dtype=np.int32) * size
    return pc.binary_join(pa.ListArray.from_arrays(starts, pieces), "")
