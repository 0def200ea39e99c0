"""What goes to a model, and what comes back."""

from collections.abc import Mapping
from typing import NamedTuple

from llmlimits.exporting.styles import Message


class Request(NamedTuple):
    id: str
    messages: list[Message]
    notes: Mapping[str, object] = {}
    """Kept beside the reply."""


class Reply(NamedTuple):
    response: str | None = None
    finish_reason: str | None = None
    error: str | None = None
    usage: Mapping[str, int] | None = None
