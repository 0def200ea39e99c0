"""Keeps keys out of files and messages: a server's error may quote the key that it refused."""

import os
import re
from collections.abc import Iterator, Mapping

_SECRET_NAME = re.compile(
    r"(?:key|token|secret|password|credentials?|authorization|headers)$", re.IGNORECASE
)
_IN_A_URL = re.compile(r"(?<=://)[^/\s@]++(?=@)|(?<=\?)\w++=\S++")
_SHORTEST = 6
_HIDDEN = "[hidden]"


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def without_secrets(text: str, arguments: Mapping[str, object]) -> str:
    """Hides the keys in the environment, in `arguments` and in any URL."""
    named = (value for of in (os.environ, arguments) for k, value in of.items() if is_secret(k))
    for secret in sorted((s for value in named for s in _texts(value)), key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, _HIDDEN)
    return _IN_A_URL.sub(_HIDDEN, text)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (text for inner in value.values() for text in _texts(inner))
    else:
        yield from str(value or "").split()
