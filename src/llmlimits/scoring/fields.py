"""Reads a row's numbers, which by way of pandas or CSV may have become floats, text or NaN."""

import re

_WHOLE_NUMBER = re.compile(r"(?<![\w.])\d{1,18}")


def numbers_in(value: object) -> list[int]:
    return [int(number) for number in _WHOLE_NUMBER.findall(str(value))]


def optional_number(value: object) -> int | None:
    return next(iter(numbers_in(value)), None)
