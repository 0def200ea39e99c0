"""Draws leaves and operators such that every leaf matters in both twins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from llmlimits.columns import Hashes, Mask
from llmlimits.randomness import Dice, fingerprint

from .trees import MULTIPLY, SUBTRACT, Table, Tree

LARGEST_PRODUCT = 999

_LEAST_LEAF, _LARGEST_INTEGER_LEAF = 2, 10
_TRIES_PER_LEAF = 48

Values = NDArray[np.int64]
Step = tuple[Values, Values]
"""A node whose right side is known turns its left side x into slope * x + offset."""


class Drawn(NamedTuple):
    leaves: Table
    operators: Table
    answers: list[Values]
    """One for each tree."""
    is_sound: Mask


def draw_modular(trees: Sequence[Tree], modulus: int, mirrored: bool, dice: Dice) -> Drawn:
    """Places leaves from right to left, each such that no node that it completes is 0.

    If `mirrored`, the result is to be read backwards, with the trees turned round.
    """
    size = len(trees[0].ending_at)
    operators, words = _equal_thirds(dice, size - 1), dice.words("leaves", size).T
    leaves, is_sound = np.empty((size, dice.count), np.int64), np.ones(dice.count, bool)
    stacks: list[list[Values]] = [[] for _ in trees]
    for place in reversed(range(size)):
        paths = [
            [_step(operators[node], stack.pop(), mirrored) for node in tree.starting_at[place]]
            for tree, stack in zip(trees, stacks, strict=True)
        ]
        leaves[place], *values = _place_leaf(paths, modulus, words[place], is_sound)
        for stack, value in zip(stacks, values, strict=True):
            stack.append(value)
    order = -1 if mirrored else 1
    return Drawn(leaves[::order], operators[::order], [stack.pop() for stack in stacks], is_sound)


def _place_leaf(paths: list[list[Step]], modulus: int, words: Hashes, is_sound: Mask) -> Table:
    """The leaf, then the value at the top of each path. Clears `is_sound` where no leaf fits."""
    found = np.ones((1 + len(paths), len(words)), np.int64)
    unplaced = np.flatnonzero(is_sound)
    for _ in range(_TRIES_PER_LEAF):
        if not len(unplaced):
            break
        words = fingerprint(words)
        leaf = _LEAST_LEAF + (words[unplaced] % np.uint64(modulus - _LEAST_LEAF)).view(np.int64)
        found[0, unplaced], has_zero = leaf, np.zeros(len(leaf), bool)
        for top, path in zip(found[1:], paths, strict=True):
            value = leaf
            for slope, offset in path:
                value = (slope[unplaced] * value + offset[unplaced]) % modulus
                has_zero |= value == 0
            top[unplaced] = value
        unplaced = unplaced[has_zero]
    is_sound[unplaced] = False
    return found


def draw_integers(trees: Sequence[Tree], dice: Dice) -> Drawn:
    """Turns each product that would be 0 or too large, in either tree, into + or -."""
    size = len(trees[0].ending_at)
    leaves = _LEAST_LEAF + dice.below("leaves", _LARGEST_INTEGER_LEAF - _LEAST_LEAF + 1, size).T
    operators, spares = _equal_thirds(dice, size - 1), dice.below("spares", 2, size - 1).T
    products = None
    # Each round but the last removes a product, so this ends.
    while products != (products := np.count_nonzero(operators == MULTIPLY)):
        answers = [_evaluate_small(tree, leaves, operators, spares) for tree in trees]
    return Drawn(leaves, operators, answers, np.ones(dice.count, bool))


def _evaluate_small(tree: Tree, leaves: Table, operators: Table, spares: Table) -> Values:
    stack: list[Values] = []
    for value, nodes in zip(leaves[::-1], tree.starting_at[::-1], strict=True):
        for node in nodes:
            right = stack.pop()
            size = abs(value * right)
            is_unfit = (operators[node] == MULTIPLY) & ((size == 0) | (size > LARGEST_PRODUCT))
            np.copyto(operators[node], spares[node], where=is_unfit)
            slope, offset = _step(operators[node], right, mirrored=False)
            value = slope * value + offset
        stack.append(value)
    return stack.pop()


def _equal_thirds(dice: Dice, count: int) -> Table:
    """Operators in a random order. No kind is more than one ahead of another."""
    kinds = (dice.permutations("operators", count) + dice.below("odd operator", 3)) % 3
    return np.ascontiguousarray(kinds.T, np.int64)


def _step(operator: Values, known: Values, mirrored: bool) -> Step:
    is_product, sign = operator == MULTIPLY, np.where(operator == SUBTRACT, -1, 1)
    slope, offset = (sign, known) if mirrored else (1, sign * known)
    return np.where(is_product, known, slope), np.where(is_product, 0, offset)
