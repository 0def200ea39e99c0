"""Which part of a response is the model's reply to our question."""

import re
from typing import NamedTuple

FORMAT_REQUEST = 'End your response with a last line of the form "#### <answer>".'

_THOUGHT = r"(?:think|thinking|thought|reasoning|scratchpad)"
_REASONING_EDGE = re.compile(
    rf"(?P<open><{_THOUGHT}>|\[think\]|◁think▷|<\|channel\|>analysis|<\|begin_of_thought\|>)"
    rf"|</{_THOUGHT}>|\[/think\]|◁/think▷|<\|channel\|>final|<\|end_of_thought\|>",
    re.IGNORECASE,
)
_CONTROL_TOKEN = re.compile(r"<[|｜][^<>\s]{1,30}[|｜]>|</?s>|<(?:eos|bos|pad|\w+_of_turn)>")
_QUESTION = re.compile(
    r"^[ #*>]*+(?i:(?P<label>q|question|problem|exercise|user|human)) ?\d{0,3}\**:\**\s?[^\n?]*+"
    r"|\bWhat is \d[^\n?]*+",
    re.MULTILINE,
)
_DIGIT_RUN = re.compile(r"\d+")


class Reply(NamedTuple):
    text: str
    """The reply to our question, up to any that the model made up under a label such as "Q:"."""
    before_own_question: str | None = None
    """The part before an unlabelled question, which may be a new one or a step of the working."""


def without_reasoning(response: str) -> str:
    """The response less its reasoning blocks and control tokens; empty if a block never closes."""
    if "<" not in response and "[" not in response and "◁" not in response:
        return response
    kept: list[str] = []
    position, inside = 0, False
    for edge in _REASONING_EDGE.finditer(response):
        if edge["open"] and not inside:
            kept.append(response[position : edge.start()])
        elif not edge["open"] and not inside:
            kept.clear()  # The chat template opened this block, before the response began.
        position, inside = edge.end(), bool(edge["open"])
    if inside:
        return ""
    return _CONTROL_TOKEN.sub("\n", "\n".join([*kept, response[position:]]))


def reply_to(question: str, text: str) -> Reply:
    """The part of `text` that answers `question`, less any echo of the prompt."""
    own_numbers = set(_DIGIT_RUN.findall(question.partition("?")[0]))
    start, end, unlabelled = 0, None, None
    for asked in _QUESTION.finditer(text):
        numbers = set(_DIGIT_RUN.findall(asked[0].replace(",", "").split(":", 1)[-1]))
        if not numbers:
            continue
        if numbers >= own_numbers:
            if end == 0:  # The response opened with worked examples, and now reaches our question.
                start, end, unlabelled = asked.start(), None, None
        elif asked["label"] and end is None:
            end = asked.start() if text[: asked.start()].strip() else 0
        elif end is None and unlabelled is None:
            unlabelled = asked.start()
    return Reply(
        _without_echo(text[start:end], question),
        None if unlabelled is None else _without_echo(text[start:unlabelled], question),
    )


def _without_echo(text: str, question: str) -> str:
    text = text.replace(FORMAT_REQUEST, "")
    return text.replace(question, "\n") if question else text
