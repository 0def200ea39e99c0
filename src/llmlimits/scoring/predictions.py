"""Reads the native predictions file: JSON Lines with `id` and `response`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from llmlimits.scoring.errors import InputError, quoted

LONGEST_LINE = 16_000_000

# Numbers stay text: a bare 24-digit response must keep every digit.
# NaN is how an empty cell comes out of pandas.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_NO_ERROR = {"", "0", "0.0", "false", "none", "null", "nan"}
_SHAPE = 'Each line must be one JSON object such as {"id": "...", "response": "..."}.'


class Prediction(NamedTuple):
    id: str
    response: str | None
    finish_reason: str | None
    failed: bool
    model: str | None
    path: Path
    line: int

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"


def read_predictions(path: Path) -> Iterator[Prediction]:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
                try:
                    if not line.isspace() or len(line) > LONGEST_LINE:
                        yield _parse_line(line, path, number)
                except InputError as problem:
                    raise InputError(f"{path}, line {number}: {problem}") from None
    except OSError as problem:
        raise InputError(f"cannot read {path}: {problem.strerror}.") from None


def _parse_line(line: str, path: Path, number: int) -> Prediction:
    fields = _decode(line)
    error = fields.get("error")
    failed = bool(error) and str(error).strip().lower() not in _NO_ERROR
    if "id" not in fields or not ("response" in fields or failed):
        lacking = "response" if "id" in fields else "id"
        raise InputError(f'no "{lacking}" among the keys {quoted(list(fields))}. {_SHAPE}')
    for key in ("id", "response", "finish_reason", "model"):
        value = fields.get(key)
        if not isinstance(value, str) and (value is not None or key == "id"):
            raise InputError(f'"{key}" must be text, not {quoted(value)}.')
    return Prediction(
        fields["id"].strip().lower(),
        fields.get("response"),
        fields.get("finish_reason"),
        failed,
        fields.get("model"),
        path,
        number,
    )


def _decode(line: str) -> dict[str, Any]:
    if len(line) > LONGEST_LINE:
        raise InputError(f"longer than the limit of {LONGEST_LINE:,} characters.")
    try:
        line.encode()
        record = _DECODER.decode(line)
    except UnicodeEncodeError:
        raise InputError(
            "not UTF-8 text. Save the file as uncompressed JSON Lines, in UTF-8."
        ) from None
    except json.JSONDecodeError as problem:
        if line.lstrip().startswith("["):
            raise InputError(f"a JSON array, not JSON Lines. {_SHAPE}") from None
        raise InputError(f"not JSON ({problem.msg}, column {problem.pos + 1}). {_SHAPE}") from None
    except RecursionError:
        raise InputError(f"nested too deeply. {_SHAPE}") from None
    if not isinstance(record, dict):
        raise InputError(f"a JSON array or a bare value, not an object. {_SHAPE}")
    fields = {key.strip().lower(): value for key, value in record.items()}
    if len(fields) < len(record):
        raise InputError(f"two of the keys {quoted(list(record))} differ only in case or spaces.")
    return fields
