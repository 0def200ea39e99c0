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

    @property
    def is_refusal(self) -> bool:
        """The server works, but will not take this prompt: it is too long, or filtered."""
        return bool(self.error and self.finish_reason)

    @property
    def is_too_long(self) -> bool:
        return self.is_refusal and self.finish_reason == "model_length"
