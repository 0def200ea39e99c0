"""Reads a file as records: JSON Lines, a JSON array, CSV or TSV, Parquet, or an Inspect `.eval`.

Every number stays text, so that a bare 24-digit response keeps every digit.
"""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from llmlimits.scoring.errors import InputError, quoted

Record = dict[str, Any]
Records = Iterator[tuple[str, Record]]
"""Each with its place in the file, such as "line 3"."""

LONGEST_RECORD = 256_000_000

ONE_SAMPLE_EACH = "Give each sample a record of its own, with the same id."

_JSON_CHUNK = 1 << 20
_LINES_ABOVE_HEADER = 50
# NaN is how an empty cell comes out of pandas.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_BETWEEN_RECORDS = re.compile(r"[\s,]*+")
# Whole replies in a list, as pandas writes it; not one answer that is a list of cells or moves.
_LIST_OF_REPLIES = re.compile(r"""\[["'](?=.*?(?:####|\\n|[a-z]{2} [a-z]{2})).*["']\]""")
_SPREADSHEET_ROUNDING = re.compile(r"-?\d(?:[.,]\d++)?E\+\d++")


class Layout(NamedTuple):
    """What the user says of their files."""

    id_column: str = "id"
    response_column: str = "response"
    encoding: str | None = None


def column_name(text: str) -> str:
    return text.strip().lower().replace(" ", "_")


def read_records(path: Path, layout: Layout) -> Records:
    try:
        with path.open("rb") as file:
            start = file.peek(1024)[:1024]
            if start.startswith(b"PAR1"):
                yield from _parquet_records(path)
            elif start.startswith(b"PK\x03\x04"):
                yield from _eval_records(path)
            else:
                encoding = layout.encoding or json.detect_encoding(start)
                is_json = start.decode(encoding, "ignore").lstrip("\ufeff \t\r\n")[:1] in "[{"
                is_table = path.suffix.lower() in (".csv", ".tsv") or not is_json
                with io.TextIOWrapper(file, encoding, newline="") as text:
                    yield from _table_records(text, layout) if is_table else _json_records(text)
    except InputError as problem:
        raise InputError(f"{path}, {problem}") from None
    except UnicodeError:
        raise InputError(
            f"{path} is not {layout.encoding or 'UTF-8'} text. Unpack it if it is compressed, or "
            "name its encoding, such as --encoding cp1252 for Excel's plain CSV."
        ) from None
    except (OSError, LookupError, pa.ArrowException) as problem:
        raise InputError(f"cannot read {path}: {getattr(problem, 'strerror', problem)}.") from None


def _json_records(file: TextIO) -> Records:
    """Objects one after another, in an array or not, however they are spread over lines."""
    text, place, line, depth, has_more = "", 0, 1, 0, True
    while True:
        start = match.end() if (match := _BETWEEN_RECORDS.match(text, place)) else place
        line, place = line + text.count("\n", place, start), start
        if text.startswith("]" if depth else "[", place):
            place, depth = place + 1, 1 - depth
            continue
        try:
            record, end = _DECODER.raw_decode(text, place)
        except RecursionError:
            raise InputError(f"line {line}: nested too deeply.") from None
        except json.JSONDecodeError as problem:
            may_go_on = problem.pos > len(text) - 16 or problem.msg.startswith("Unterminated")
            if has_more and may_go_on:
                if len(text) - place > LONGEST_RECORD:
                    limit = f"the limit of {LONGEST_RECORD:,} characters"
                    raise InputError(f"line {line}: a record is longer than {limit}.") from None
                more = file.read(max(_JSON_CHUNK, len(text) - place))
                text, place, has_more = text[place:] + more, 0, bool(more)
                continue
            if place == len(text) and not depth:
                return
            reason = "the array never ends" if place == len(text) else problem.msg
            raise InputError(f"line {line}: not JSON ({reason}).") from None
        if not isinstance(record, dict):
            raise InputError(f"line {line}: {quoted(record)} is not an object such as {{...}}.")
        yield f"line {line}", record
        line, place = line + text.count("\n", place, end), end


def _table_records(file: TextIO, layout: Layout) -> Records:
    csv.field_size_limit(LONGEST_RECORD)
    above, delimiter, header = _find_header(file, layout)
    rows, line = csv.reader(file, delimiter=delimiter, strict=True), above + 1
    try:
        for cells in rows:
            record = dict(zip(header, cells, strict=False))
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(
                    f"line {line}: more cells than the header names. "
                    f"Put quotes round any that holds {delimiter!r}."
                )
            if _SPREADSHEET_ROUNDING.fullmatch(response := record.get(layout.response_column, "")):
                raise InputError(
                    f"line {line}: a spreadsheet has rounded the response to {response}. "
                    "Import that column as text, and save it again."
                )
            if _LIST_OF_REPLIES.fullmatch(response):
                raise InputError(f"line {line}: the response is a list. {ONE_SAMPLE_EACH}")
            if any(map(str.strip, cells)) and list(map(column_name, cells[:2])) != header[:2]:
                yield f"line {line}", {layout.response_column: ""} | record
            line = above + rows.line_num + 1
    except csv.Error as problem:
        raise InputError(f"line {line}: not CSV ({problem}).") from None


def _find_header(file: TextIO, layout: Layout) -> tuple[int, str, list[str]]:
    """The first line that names both columns under some separator: its number, and the names."""
    wanted, seen = {layout.id_column, layout.response_column}, []
    for number, line in enumerate(
        islice(iter(lambda: file.readline(100_000), ""), _LINES_ABOVE_HEADER), 1
    ):
        seen += [line.strip()] * bool(line.strip())
        for delimiter in ",;\t|":
            names = list(map(column_name, next(csv.reader([line], delimiter=delimiter), [])))
            if wanted <= set(names):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(f"line {number}: two columns are called {quoted(twice[0])}.")
                while not names[-1]:  # A spreadsheet pads the header to its widest row.
                    names.pop()
                return number, delimiter, names
    raise InputError(
        f"which begins {quoted(next(chain(seen, [''])))}, is neither JSON nor a table with the "
        f"columns {layout.id_column} and {layout.response_column}. "
        "--id-column and --response-column name others."
    )


def _parquet_records(path: Path) -> Records:
    with pq.ParquetFile(path) as file:
        rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(1024))
        yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))


def _eval_records(path: Path) -> Records:
    """As Inspect's JSON log would have them, a sample at a time."""
    if path.suffix != ".eval":
        raise InputError("which is a workbook or an archive, cannot be read. Save it as CSV.")
    try:
        from inspect_ai.log import read_eval_log, read_eval_log_samples
    except ImportError:
        raise InputError("an Inspect log, needs the extra: pip install inspect-ai") from None
    try:
        header = read_eval_log(path, header_only=True).model_dump(include={"eval", "plan"})
        for sample in read_eval_log_samples(path, all_samples_required=False):
            fields = sample.model_dump(include={"id", "epoch", "output", "error"})
            fields["output"]["completion"] = sample.output.completion
            yield f"sample {sample.id}, epoch {sample.epoch}", header | {"samples": [fields]}
    except Exception as problem:  # Its zip, compression and model layers each have their own.
        raise InputError(f"an Inspect log, is damaged: {quoted(str(problem))}.") from None
