"""Writes rows as Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from llmlimits.columns import offsets_and_bytes

_SMALLEST_ROW_GROUP_BYTES = 1 << 21
_SAMPLE_BYTES = 1 << 16
_WORTHWHILE_SIZE = 0.6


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
            compression=dict(_codecs(first)),
            use_dictionary=[field.name for field in first.schema if field.type != pa.string()],
            write_statistics=["cell", "size"],
            write_page_index=True,
            write_batch_size=8192,
            store_schema=False,  # So that readers see plain strings, not dictionaries.
        ) as writer,
    ):
        for group in _row_groups(chain([first], alike)):
            writer.write_batch(group)


def _codecs(rows: pa.RecordBatch) -> Iterator[tuple[str, str]]:
    """Compressing random digits would take a third of a build's time, and save little."""
    for name, column in zip(rows.schema.names, rows.columns, strict=True):
        path = f"{name}.list.element" if pa.types.is_list(column.type) else name
        yield path, "none" if column.type == pa.string() and _is_random(column) else "snappy"


def _is_random(texts: pa.Array) -> bool:
    offsets, data = offsets_and_bytes(texts)
    sample = data[offsets[0] : offsets[-1]][-_SAMPLE_BYTES:]
    return len(pa.compress(sample, "snappy")) > _WORTHWHILE_SIZE * _SAMPLE_BYTES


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
