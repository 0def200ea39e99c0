"""Spares a command's own process what it has no use for."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


class _WithoutPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def skip_pandas() -> None:
    """Arrow imports pandas, a third of our start-up, to ask whether a list is a Series."""
    if "pandas" not in sys.modules:
        sys.meta_path.insert(0, hiding := _WithoutPandas())
        try:
            pa.array([0])  # Arrow remembers that it found none, until something needs it.
        finally:
            sys.meta_path.remove(hiding)


@contextmanager
def rare_collections() -> Iterator[None]:
    """A tally is millions of tuples with no cycles, which the collector would keep walking."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
