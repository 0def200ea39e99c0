"""Predictions, from files in any of the known forms."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.harnesses import Harnesses
from llmlimits.scoring.prompting import Prompting, prompting_of, untagged_id
from llmlimits.scoring.records import ONE_SAMPLE_EACH, Layout, Record, column_name, read_records

_NO_ERROR = {"", "0", "0.0", "false", "none", "null", "nan"}
_EXACT_IN_A_FLOAT = 10**15
_SETTING_IN_TEXT = re.compile(r"""(\w++)["']? ?[:=] ?["']?(\d[\d.e-]*+)""")
_PANDAS_TABLES = [{"columns", "index", "data"}, {"schema", "data"}]
_UNSTATED = Prompting()


class Prediction(NamedTuple):
    id: str
    response: str | None
    finish_reason: str | None
    failed: bool
    model: str | None
    prompting: Prompting
    path: Path
    place: str


def read_predictions(paths: Sequence[Path], layout: Layout) -> Iterator[Prediction]:
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("a file is named twice, and would count as a second sample of each row.")
    layout = Layout(
        column_name(layout.id_column), column_name(layout.response_column), layout.encoding
    )
    samples_read: set[tuple[object, ...]] = set()
    for path in paths:
        harnesses = Harnesses(samples_read)
        for place, record in read_records(path, layout):
            try:
                if (converted := harnesses.convert(record)) is None:
                    yield _prediction(_native(record, layout), path, place)
                else:
                    yield from [_prediction(fields, path, place) for fields in converted]
            except InputError as problem:
                raise InputError(f"{path}, {place}: {problem}") from None
            except (LookupError, TypeError, AttributeError) as problem:
                raise InputError(
                    f"{path}, {place}: it looks like a batch result or a harness's log, but is not "
                    f"laid out as one ({problem!r:.80})."
                ) from None


def _native(record: Record, layout: Layout) -> Record:
    names = _column_names(tuple(record))
    fields = dict(zip(names, record.values(), strict=True)) if names else record
    if len(fields) < len(record):
        raise InputError(f"two of the keys {quoted(list(record))} differ only in case or spaces.")
    if "custom_id" in fields and {"body", "params"} & fields.keys():
        raise InputError("this is a batch request. Submit the file, and score the results.")
    if isinstance(fields.get(layout.id_column), dict) or fields.keys() in _PANDAS_TABLES:
        raise InputError('this is a whole table. With pandas, save it with orient="records".')
    if isinstance(fields.get(layout.response_column), list):
        raise InputError(f'"response" must be text, not a list. {ONE_SAMPLE_EACH}')
    for own, column in zip(("id", "response"), layout, strict=False):
        if column not in fields and not (own == "response" and _has_failed(fields)):
            raise InputError(
                f'no "{column}" among the keys {quoted(list(fields))}. '
                f"--{own}-column names another."
            )
    return fields | {"id": fields[layout.id_column], "response": fields.get(layout.response_column)}


@lru_cache(maxsize=64)
def _column_names(keys: tuple[str, ...]) -> tuple[str, ...] | None:
    """None if the keys are those already."""
    names = tuple(map(column_name, keys))
    return None if names == keys else names


def _prediction(fields: Record, path: Path, place: str) -> Prediction:
    if not isinstance(fields["id"], str) or not fields["id"]:
        raise InputError(f'"id" must be text, not {quoted(fields["id"])}.')
    row_id, prompting = untagged_id(fields["id"].strip().lower())
    if "style" in fields or "settings" in fields:
        style, settings = _text(fields, "style"), _settings(fields.get("settings"))
        prompting = prompting or prompting_of(style, settings)
    return Prediction(
        row_id,
        _text(fields, "response"),
        _text(fields, "finish_reason"),
        _has_failed(fields),
        (_text(fields, "model") or "").strip() or None,
        prompting or _UNSTATED,
        path,
        place,
    )


def _settings(given: object) -> Record:
    """A table holds them as text, as JSON or as Python prints it."""
    if isinstance(given, dict):
        return given
    text = str(given or "").strip()
    found = dict(_SETTING_IN_TEXT.findall(text))
    if text and not found and not text.startswith("{"):
        raise InputError(f'"settings" must be like {{"temperature": 0.7}}, not {quoted(given)}.')
    return found


def _has_failed(fields: Record) -> bool:
    error = fields.get("error")
    return bool(error) and str(error).strip().lower() not in _NO_ERROR


def _text(fields: Record, key: str) -> str | None:
    value = fields.get(key)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and abs(value) >= _EXACT_IN_A_FLOAT:
        raise InputError(f'"{key}" is the float {value}, which has lost digits. Store it as text.')
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise InputError(f'"{key}" must be text, not {quoted(value)}.')
    return str(value) if value == value else None
