"""The grids of `expressions`."""

from llmlimits.grid import Axis, Cell, Config

_LEAF_COUNTS = range(3, 10_001)
# The largest fits the column's 32 bits, and its square fits 64.
_MODULUS = Axis("modulus", [11], range(2, 2**31))
_MODULAR_LEAVES = Axis("leaves", (8, 16, 32, 64, 128), _LEAF_COUNTS)


def _twins(name: str, summary: str, chain: str, *axes: Axis) -> Config:
    shapes = ("balanced", chain)
    return Config(name, summary, [*axes, Axis("shape", shapes, shapes)], "leaves", "shape")


CONFIGS = (
    _twins(
        "modular",
        "A balanced tree against a chain nested to the right, modulo a prime.",
        "right",
        _MODULUS,
        _MODULAR_LEAVES,
    ),
    _twins(
        "modular_left",
        "The mirror image: a chain as deep, which can be worked in reading order.",
        "left",
        _MODULUS,
        _MODULAR_LEAVES,
    ),
    _twins(
        "integer",
        "Balanced against right-nested, in ordinary arithmetic on small values.",
        "right",
        Axis("leaves", (4, 8, 16), _LEAF_COUNTS),
    ),
)


def modulus_of(cell: Cell) -> int | None:
    return cell.number("modulus") if "modulus" in cell.axes else None
