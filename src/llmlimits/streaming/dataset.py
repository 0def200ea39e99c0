"""`llmlimits.stream`: a mixture as a `datasets.IterableDataset`."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from math import isfinite
from numbers import Real
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
from datasets.iterable_dataset import ArrowExamplesIterable

from llmlimits.building.candidates import EVERYTHING, Share
from llmlimits.building.plan import Stream
from llmlimits.building.table import streams_of
from llmlimits.defaults import RELEASE_SEED
from llmlimits.registry import load_generator
from llmlimits.scoring.errors import InputError, quoted, unknown
from llmlimits.streaming.mixture import Mixture, mixed_tables
from llmlimits.validation import row_schema

# `datasets` gives each rank its own shards if their number divides by the world size. Otherwise
# every rank makes every row, and skips the others'.
_SHARDS = 2**10 * 3**2 * 5 * 7


def stream(
    sources: str | Mapping[str, float],
    config: str | None = None,
    seed: int = RELEASE_SEED,
    axes: Mapping[str, object] | None = None,
) -> datasets.IterableDataset:
    """Endless rows of the train split, never a problem of any test or validation split.

    `sources` is a dataset, or a weight for each of several: `{"algd/carry": 3, "automata": 1}`.
    `config` is for the names that give none. `axes` replaces axes of the grid wherever they occur.
    Loader workers, and ranks under `split_dataset_by_node`, get problems that no other gets.
    """
    weights = _checked({sources: 1} if isinstance(sources, str) else sources)
    axes, streams, per_stream = axes or {}, [], []
    offered: list[str] = []
    for source, weight in weights.items():
        dataset, _, own_config = source.partition("/")
        [first, *_] = streams_of(dataset, own_config or config, seed, {}, {})
        offered += first.cells[0].axes
        own_axes = {k: v for k, v in axes.items() if k in first.cells[0].axes}
        found = _with_training_rows(streams_of(dataset, own_config or config, seed, {}, own_axes))
        cells = sum(len(each.cells) for each in found)
        streams += found
        per_stream += [weight * len(each.cells) / cells for each in found]
    for axis in axes.keys() - offered:
        raise unknown("axis", axis, dict.fromkeys(offered))
    schemas = [row_schema(type(load_generator(each.dataset))).arrow for each in streams]
    try:
        schema = pa.unify_schemas(schemas)
    except pa.ArrowException as clash:
        raise InputError(f"these datasets cannot share columns: {clash}.") from None
    rows = _Rows(Mixture(streams, per_stream, schema, streams[0].seed), EVERYTHING, 0)
    return datasets.IterableDataset(
        rows, datasets.DatasetInfo(features=rows.features), datasets.Split.TRAIN
    )


def _checked(weights: Mapping[str, float]) -> dict[str, float]:
    if not isinstance(weights, Mapping) or not all(isinstance(name, str) for name in weights):
        raise InputError('name one dataset, or give weights such as {"algd": 3, "automata": 1}.')
    for name, weight in weights.items():
        if not (isinstance(weight, Real) and isfinite(weight) and float(weight) >= 0):
            raise InputError(f"the weight of {name} must be 0 or more, not {quoted(weight)}.")
    if not any(weights.values()):
        raise InputError("give at least one dataset a weight above 0.")
    return {name: float(weight) for name, weight in weights.items() if weight}


def _with_training_rows(streams: list[Stream]) -> list[Stream]:
    if large := [each for each in streams if not each.is_small]:
        return large
    raise InputError(
        f"{streams[0].dataset} {streams[0].drawn_as.config} has no training rows here: a cell of "
        "at most 1,000 problems is in test only. Choose another config, or larger sizes."
    )


class _Rows(ArrowExamplesIterable):  # type: ignore[misc,unused-ignore]
    """Shards by share of the problems. `from_generator` would read only its first endless shard."""

    def __init__(self, mixture: Mixture, share: Share, epoch: int) -> None:
        super().__init__(self._keyed_tables, {})
        self._mixture, self._share, self._epoch = mixture, share, epoch

    def _keyed_tables(self) -> Iterator[tuple[Any, pa.Table]]:
        return enumerate(mixed_tables(self._mixture, self._share, self._epoch))

    # Without these two, `datasets` casts every row, which takes longer than making it.
    @property
    def is_typed(self) -> bool:
        return True

    @cached_property
    def features(self) -> datasets.Features:
        return datasets.Features.from_arrow_schema(self._mixture.schema)

    @property
    def num_shards(self) -> int:
        return max(_SHARDS // self._share.readers, 1)

    def shard_data_sources(self, num_shards: int, index: int, contiguous: bool = True) -> "_Rows":
        return _Rows(self._mixture, self._share.split(num_shards, index), self._epoch)

    def shuffle_data_sources(self, generator: np.random.Generator) -> "_Rows":
        """`shuffle` and `set_epoch` draw other rows, from the same share."""
        word = int(deepcopy(generator).bit_generator.random_raw())
        return _Rows(self._mixture, self._share, self._epoch + word)

    def reshard_data_sources(self) -> "_Rows":
        return self
