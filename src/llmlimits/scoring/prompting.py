"""How a model was asked: the prompt's style and the sampling settings, and their code in an id."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from llmlimits.scoring.errors import InputError, quoted

PLAIN_STYLE = "plain"
NO_CODE_STYLE = "+no-code"

_LETTER_OF_SETTING = {"temperature": "t", "top_p": "p", "max_tokens": "m", "seed": "s"}
_SETTING_ALIASES = dict.fromkeys(["max_gen_toks", "max_completion_tokens"], "max_tokens")
_LETTER_OF_STYLE = {PLAIN_STYLE: "p", "answer-only": "a", "cot": "c"}
_TAGGED_ID = re.compile(
    r"(?P<id>.+)--(?:(?P<style>[pac])|k(?P<shots>\d+))(?P<no_code>n?)(?P<settings>(?:-[tpms][\d_]+)*)"
)


class Prompting(NamedTuple):
    style: str = PLAIN_STYLE
    settings: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return ", ".join([self.style, *(f"{name} {value}" for name, value in self.settings)])


def prompting_of(style: object, settings: Mapping[str, object]) -> Prompting:
    """Keeps the settings that change what is sampled, each written in one way."""
    given = {_SETTING_ALIASES.get(name, name): value for name, value in settings.items()}
    kept = []
    for name in (name for name in _LETTER_OF_SETTING if given.get(name) not in (None, "")):
        try:
            kept.append((name, f"{float(str(given[name])):.6f}".rstrip("0").rstrip(".")))
        except ValueError:
            raise InputError(f"{name} must be a number, not {quoted(given[name])}.") from None
    return Prompting(str(style or PLAIN_STYLE).strip().lower(), tuple(kept))


def tagged_id(row_id: str, prompting: Prompting) -> str:
    """A batch API gives nothing of a request back but its id, so the rest must travel in that."""
    if prompting == Prompting():
        return row_id
    style = prompting.style.removesuffix(NO_CODE_STYLE)
    code = _LETTER_OF_STYLE.get(style) or "k" + style.removesuffix("-shot")
    settings = (f"-{_LETTER_OF_SETTING[name]}{value}" for name, value in prompting.settings)
    return (
        f"{row_id}--{code}{'n' * (style != prompting.style)}{''.join(settings).replace('.', '_')}"
    )


def untagged_id(tagged: str) -> tuple[str, Prompting | None]:
    found = _TAGGED_ID.fullmatch(tagged) if "--" in tagged else None
    if not found:
        return tagged, None
    styles = {letter: style for style, letter in _LETTER_OF_STYLE.items()}
    style = styles.get(found["style"]) or f"{found['shots']}-shot"
    values = {part[0]: part[1:].replace("_", ".") for part in found["settings"].split("-")[1:]}
    settings = {name: values.get(letter) for name, letter in _LETTER_OF_SETTING.items()}
    return found["id"], prompting_of(style + NO_CODE_STYLE * len(found["no_code"]), settings)
