"""The error for a user's mistake."""

import reprlib
from collections.abc import Iterable


class InputError(ValueError):
    """A mistake in what the user asked for. The message names the cause and the way out."""


def quoted(value: object) -> str:
    """`value` for a message: short, and with control characters escaped."""
    short = reprlib.Repr()
    short.maxstring = 80
    return short.repr(value)


def unknown(what: str, given: object, valid: Iterable[object]) -> InputError:
    choices = ", ".join(map(str, valid))
    return InputError(f"unknown {what} {quoted(given)}. Choose from: {choices}.")
