"""Makes checked rows out of chosen problems."""

from binascii import hexlify
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from llmlimits.building.candidates import fingerprints_of
from llmlimits.building.plan import Stream
from llmlimits.columns import Hashes, appended, constant, text_column
from llmlimits.defaults import CANARY
from llmlimits.grid import Cell
from llmlimits.protocol import Problems
from llmlimits.randomness import hash_of
from llmlimits.scoring.turns import FORMAT_REQUEST
from llmlimits.storage.digest import ROWS_PER_RUN
from llmlimits.validation import InvalidOutput, row_schema

# Tuning: neither changes a row.
_LARGEST_BATCH = 1 << 15
_BATCH_PROBLEM_BYTES = 1 << 22


def make_rows(stream: Stream, problems: Problems) -> Iterator[list[pa.RecordBatch]]:
    """Batches of rows, one for each of the stream's cells. Only the last ends inside a run."""
    fitting = min(_LARGEST_BATCH, len(problems) * _BATCH_PROBLEM_BYTES // max(problems.nbytes, 1))
    step = max(fitting // ROWS_PER_RUN, 1) * ROWS_PER_RUN
    for start in range(0, len(problems), step):
        yield [_cell_rows(stream, cell, problems[start : start + step]) for cell in stream.cells]


def side_by_side(twins: list[pa.RecordBatch]) -> pa.RecordBatch:
    """One batch in which each row is followed by its twins."""
    if len(twins) == 1:
        return twins[0]
    together = pa.concat_batches(twins)
    return together.take(np.arange(len(together)).reshape(len(twins), -1).T.ravel())


def _cell_rows(stream: Stream, cell: Cell, problems: Problems) -> pa.RecordBatch:
    generator = stream.generator
    schema = row_schema(type(generator))
    own = generator.rows(cell, problems)
    columns = {
        "id": _ids(stream, cell, fingerprints_of(problems, cell)),
        "dataset": generator.name,
        "version": generator.version,
        "config": cell.config,
        "cell": cell.name,
        "size": stream.size,
        "prompt": appended(own["question"], "\n" + FORMAT_REQUEST),
        "canary": CANARY,
        **own,
    }
    if len(stream.twins) > 1:
        columns["pair"] = _ids(stream, stream.drawn_as, fingerprints_of(problems, stream.twins[0]))
    if strays := columns.keys() - schema.columns.keys():
        raise InvalidOutput(f"the schema of {generator.name} lacks the columns {sorted(strays)}")
    rows = pa.record_batch(
        {
            field.name: _as_array(columns.get(field.name), field.type, len(problems))
            for field in schema.arrow
        }
    )
    schema.check(rows)
    return rows


def _as_array(column: object, data_type: pa.DataType, rows: int) -> pa.Array:
    if isinstance(column, np.ndarray):
        return pa.array(column).cast(data_type)
    if isinstance(column, pa.Array):
        return column.cast(data_type)
    return constant(column, data_type, rows)


def _ids(stream: Stream, cell: Cell, questions: Hashes) -> pa.Array:
    """Unique by construction: no two rows of a cell have the same question fingerprint."""
    cell_tag = hash_of(stream.generator.version, cell.config, cell.name)[:4].hex()
    prefix = np.frombuffer(f"{stream.dataset}-{cell_tag}".encode(), np.uint8)
    characters = np.empty((len(questions), len(prefix) + 16), np.uint8)
    characters[:, :-16] = prefix
    digits = hexlify(questions.astype(">u8").tobytes())
    characters[:, -16:] = np.frombuffer(digits, np.uint8).reshape(-1, 16)
    return text_column(characters)
