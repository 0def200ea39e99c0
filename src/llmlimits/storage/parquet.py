"""Writes rows as Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

_SMALLEST_ROW_GROUP_BYTES = 1 << 21


def write_parquet(path: Path, batches: Iterable[pa.RecordBatch]) -> None:
    rest = iter(batches)
    first = next(rest)
    # A text column is a dictionary where it is constant, which may not be in every cell.
    alike = (batch if batch.schema == first.schema else batch.cast(first.schema) for batch in rest)
    with (
        path.open("wb") as file,
        pq.ParquetWriter(
            file,
            first.schema,
            compression="snappy",
            use_dictionary=[field.name for field in first.schema if field.type != pa.string()],
            write_statistics=["cell", "size"],
            write_page_index=True,
            store_schema=False,  # So that readers see plain strings, not dictionaries.
        ) as writer,
    ):
        for group in _row_groups(chain([first], alike)):
            writer.write_batch(group)


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Joins small batches, such as the hundred rows of one cell."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        held.append(batch)
        size += batch.get_total_buffer_size()
        if size >= _SMALLEST_ROW_GROUP_BYTES:
            yield held[0] if len(held) == 1 else pa.concat_batches(held)
            held, size = [], 0
    if held:
        yield pa.concat_batches(held)
