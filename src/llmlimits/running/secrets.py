"""Keeps keys out of files and messages: a server's error may quote the key that it refused."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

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
    for secret in sorted(
        [*_secrets_in(os.environ), *_secrets_in(arguments)], key=len, reverse=True
    ):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, _HIDDEN)
    return _IN_A_URL.sub(_HIDDEN, text)


def fit_to_record(arguments: Any) -> Any:
    """`arguments` less what is named as a secret, at any depth, and what a URL holds of one."""
    if isinstance(arguments, Mapping):
        return {k: fit_to_record(value) for k, value in arguments.items() if not is_secret(k)}
    if isinstance(arguments, list):
        return list(map(fit_to_record, arguments))
    return without_secrets(arguments, {}) if isinstance(arguments, str) else arguments


def _secrets_in(value: object, is_inside_one: bool = False) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _secrets_in(inner, is_inside_one or is_secret(name))
    elif is_inside_one:
        yield from str(value or "").split()
