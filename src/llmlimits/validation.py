"""Checks every row against its JSON Schema, a column at a time."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, NoReturn

import jsonschema_rs
import pyarrow as pa
import pyarrow.compute as pc

from llmlimits.columns import offsets_and_bytes
from llmlimits.protocol import Generator
from llmlimits.scoring.errors import quoted

Schema = dict[str, Any]

# Types that `datasets`, pandas and the Hub's viewer all keep. Larger numbers belong in strings.
_ARROW_TYPES = {"string": pa.string(), "integer": pa.int32(), "boolean": pa.bool_()}
_NOTES = {"$schema", "title", "description"}
_ROW_KEYWORDS = _NOTES | {"type", "properties", "required", "additionalProperties"}
_LENGTH_KEYWORDS = _NOTES | {"type", "minLength", "maxLength"}
_RANGE_KEYWORDS = _NOTES | {"type", "minimum", "maximum"}


class InvalidOutput(Exception):
    """A generator or the engine made something that its schema forbids: a fault in the code."""


class RowSchema:
    def __init__(self, schema: Schema) -> None:
        jsonschema_rs.meta.validate({key: schema[key] for key in schema.keys() - {"$schema"}})
        if beyond_columns := schema.keys() - _ROW_KEYWORDS:
            raise InvalidOutput(f"a row schema may only constrain single columns: {beyond_columns}")
        self.columns: dict[str, Schema] = schema["properties"]
        self.arrow = pa.schema({name: _arrow_type(rule) for name, rule in self.columns.items()})
        self._validators = {
            name: jsonschema_rs.Draft202012Validator({"items": rule}, retriever=_refuse_to_fetch)
            for name, rule in self.columns.items()
        }

    def check(self, rows: pa.RecordBatch) -> None:
        if rows.schema.names != self.arrow.names:
            raise InvalidOutput(f"the columns are {rows.schema.names}, not {self.arrow.names}")
        for name, validator in self._validators.items():
            values = _deciding_values(rows[name], self.columns[name])
            if not validator.is_valid(values):
                failure = next(validator.iter_errors(values))
                raise InvalidOutput(
                    f"column {name} holds {quoted(failure.instance)}, "
                    f"which breaks its schema's {failure.schema_path[-1]!r}"
                )


@cache
def row_schema(generator: type[Generator]) -> RowSchema:
    return RowSchema(json.loads(generator.schema.read_bytes()))


def manifest_fault(manifest: object) -> str | None:
    schema = json.loads((files("llmlimits.schemas") / "manifest.json").read_bytes())
    failures = jsonschema_rs.iter_errors(schema, manifest)
    return next(
        (f"{'/'.join(map(str, f.instance_path))}: {f.message[:200]}" for f in failures), None
    )


def _refuse_to_fetch(address: str) -> NoReturn:
    """A downloaded folder's schema must not make us open files or addresses."""
    raise LookupError(f"a row schema may not refer to {address}")


def _arrow_type(rule: Schema) -> pa.DataType:
    kind = rule["type"] if isinstance(rule["type"], str) else rule["type"][0]
    return pa.list_(_arrow_type(rule["items"])) if kind == "array" else _ARROW_TYPES[kind]


def _deciding_values(column: pa.Array, rule: Schema) -> list[Any]:
    """Values of `column` that all pass `rule` only if the whole column does."""
    nulls = [None] if column.null_count else []
    if column.null_count == len(column):
        return nulls
    if pa.types.is_dictionary(column.type):
        return [*column.dictionary.to_pylist(), *nulls]
    if pa.types.is_integer(column.type) and rule.keys() <= _RANGE_KEYWORDS:
        return [*pc.min_max(column).as_py().values(), *nulls]
    if pa.types.is_string(column.type) and rule.keys() <= _LENGTH_KEYWORDS:
        is_ascii = offsets_and_bytes(column)[1].max(initial=0) < 128  # Far quicker than counting.
        lengths = pc.binary_length(column) if is_ascii else pc.utf8_length(column)
        extremes = (pc.index(lengths, length).as_py() for length in pc.min_max(lengths).values())
        return [*(column[index].as_py() for index in extremes), *nulls]
    return list(column.to_pylist())
