import jsonschema
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmlimits.validation import InvalidOutput, RowSchema, manifest_fault
from support import manifest_of

integers, texts = st.integers(-1, 6), st.text("01é", max_size=4)
RULES = [
    ({"type": "integer", "minimum": 0, "maximum": 5}, integers),
    ({"type": ["integer", "null"], "enum": [0, 2, 6, None]}, integers),
    ({"type": "string", "minLength": 1, "maxLength": 3}, texts),
    ({"type": ["string", "null"], "pattern": "^[01]*$"}, texts),
    ({"type": "array", "items": {"type": "integer", "minimum": 0}}, st.lists(integers, max_size=2)),
]


@pytest.mark.parametrize(("rule", "values"), RULES)
@settings(max_examples=150)
@given(data=st.data())
def test_checking_columns_agrees_with_checking_each_row(rule, values, data):
    schema = RowSchema({"type": "object", "properties": {"x": rule}})
    column = data.draw(st.lists(values, min_size=1, max_size=4)) + data.draw(
        st.lists(st.none(), max_size=1)
    )
    rows = pa.record_batch({"x": column}, schema.arrow)
    if all(map(jsonschema.Draft202012Validator(rule).is_valid, column)):
        schema.check(rows)
    else:
        with pytest.raises(InvalidOutput, match="column x holds"):
            schema.check(rows)


def test_a_rule_across_columns_is_refused_not_ignored():
    with pytest.raises(InvalidOutput, match="single columns"):
        RowSchema({"properties": {}, "if": {}, "then": False})


def test_the_manifest_is_checked(tiny):
    assert manifest_fault(manifest_of(tiny)) is None
    assert manifest_fault(manifest_of(tiny) | {"seed": 7}).startswith("seed: ")
