"""Generates one split of one config in memory."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil

import pyarrow as pa

from llmlimits.building.plan import Stream, make_plans
from llmlimits.building.rows import make_rows, side_by_side
from llmlimits.building.selection import select_at_once
from llmlimits.defaults import RELEASE_SEED, ROWS_PER_CELL
from llmlimits.registry import load_generator
from llmlimits.validation import row_schema


def generate(
    dataset: str,
    config: str | None = None,
    split: str = "test",
    seed: int = RELEASE_SEED,
    rows: int | None = None,
    axes: Mapping[str, object] | None = None,
) -> pa.Table:
    """The rows that `llmlimits build` writes for the same settings, in the same order.

    `rows` is per cell; a cell with fewer problems gives what it has. `axes` replaces axes of the
    grid as `--set` does: `axes={"operation": "mul", "digits": [7, 100]}`.
    """
    counts = {split: ROWS_PER_CELL.get(split, 0) if rows is None else rows}
    return _table(streams_of(dataset, config, seed, counts, axes or {}), counts)


def sample(
    dataset: str, config: str | None, seed: int, rows: int, axes: Mapping[str, object]
) -> pa.Table:
    """About `rows` test rows, spread evenly over the grid, with twins kept together."""
    streams = streams_of(dataset, config, seed, {}, axes)
    problems = ceil(rows / len(streams[0].cells))
    cells = min(problems, len(streams))
    spread = [streams[(2 * place + 1) * len(streams) // (2 * cells)] for place in range(cells)]
    table = _table(spread, {"test": ceil(problems / cells)})
    return table[: problems * len(streams[0].cells)]


def streams_of(
    dataset: str,
    config: str | None,
    seed: int,
    rows_per_cell: Mapping[str, int],
    axes: Mapping[str, object],
) -> list[Stream]:
    name = load_generator(dataset).configs[0].name if config is None else config
    overrides = {axis: _as_list(values) for axis, values in axes.items()}
    [plan] = make_plans([dataset], [name], overrides, seed, rows_per_cell)
    [streams] = plan.streams.values()
    return list(streams)


def _table(streams: Sequence[Stream], rows_per_cell: Mapping[str, int]) -> pa.Table:
    schema = row_schema(type(streams[0].generator)).arrow
    batches = [
        side_by_side(twins).cast(schema)
        for stream in streams
        for twins in make_rows(stream, select_at_once(stream, rows_per_cell))
    ]
    return pa.Table.from_batches(batches, schema)


def _as_list(values: object) -> list[object]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
