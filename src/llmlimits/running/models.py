"""Reaches a model through Inspect, which has the providers, their retries and their rate limits."""

import asyncio
import os
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from llmlimits.running.asking import Ask
from llmlimits.running.replies import Reply, Request
from llmlimits.running.secrets import without_secrets
from llmlimits.running.setup import Setup
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.harnesses import was_refused

if TYPE_CHECKING:
    from inspect_ai.model import Model, ModelOutput

KEY_VARIABLE = "LLMLIMITS_API_KEY"

_COMPATIBLE = "openai-api/"
_TIMEOUT = 600
_LONGEST_ERROR = 500
_RICH_MARKUP = re.compile(r"\[/?(?:bold|blue|red)[ a-z]*\]")
_NAMING = (
    "Name a model as PROVIDER/NAME, such as openai/gpt-4o-mini or hf/ORG/NAME, "
    "or give --base-url with the name that an OpenAI-compatible server knows."
)


def require_inspect() -> None:
    if not find_spec("inspect_ai"):
        raise InputError('asking a model needs an extra. In a clone: pip install ".[inspect]"')


def check_name(setup: Setup) -> None:
    if not setup.base_url and "/" not in setup.model:
        raise InputError(f"{setup.model} names no provider. {_NAMING}")


def connect(setup: Setup) -> Ask:
    from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser

    roles = {"system": ChatMessageSystem, "user": ChatMessageUser}
    model = _load(setup)
    secrets = {**setup.model_args, "key": model.api.api_key}

    async def ask(request: Request) -> Reply:
        turns: list[Any] = [
            roles.get(turn["role"], ChatMessageAssistant)(content=turn["content"])
            for turn in request.messages
        ]
        try:
            # In a task of its own: Inspect keeps a transcript of every call that a task makes.
            output = await asyncio.create_task(model.generate(turns))
            reply = _reply_of(output, setup.settings["max_tokens"])
        except Exception as failure:  # Each provider's client has its own.
            reply = Reply(error=_describe(failure))
        return reply._replace(error=_fit_to_keep(reply.error, secrets)) if reply.error else reply

    return ask


def _load(setup: Setup) -> "Model":
    from inspect_ai.model import GenerateConfig, get_model

    name, timeout = setup.model, setup.timeout or _TIMEOUT
    arguments: dict[str, Any] = {}
    config: dict[str, Any] = {
        **setup.settings,
        "max_connections": setup.concurrency,
        "max_transient_retries": setup.retries,
        "max_retries": 2 * setup.retries,
        "attempt_timeout": timeout,
    }
    if setup.base_url:
        arguments = {"base_url": setup.base_url, "client_timeout": timeout + 1}
        if not name.startswith(_COMPATIBLE):
            # Its own variable, so that a provider's key never goes to somebody else's server.
            name = f"{_COMPATIBLE}llmlimits/{name}"
            arguments["api_key"] = os.environ.get(KEY_VARIABLE, "").strip() or "none"
    elif name.startswith("hf/"):
        # Left alone, it samples, with a top-k and whatever penalties the model's repo sets.
        samples = config["temperature"] > 0
        arguments = {"do_sample": samples, "generation_config": "default"}
        config |= {"top_k": 0} if samples else {"temperature": None, "top_p": None}
        # A batch that has timed out runs on, and the retry would only queue behind it.
        config["attempt_timeout"] = setup.timeout
    try:
        arguments |= setup.model_args
        return get_model(name, config=GenerateConfig(**config), memoize=False, **arguments)
    except Exception as failure:
        reason = _fit_to_keep(_RICH_MARKUP.sub("", str(failure)), arguments)
        advice = f" {_NAMING}" * ("not recognized" in reason)
        raise InputError(f"cannot load {setup.model}: {reason}{advice}") from None


def _reply_of(output: "ModelOutput", max_tokens: float) -> Reply:
    if output.error or not output.choices:
        return Reply(error=output.error or "the reply holds no message")
    text, reason = output.completion, output.stop_reason
    usage = output.usage.model_dump(exclude_none=True) if output.usage else {}
    written = usage.get("output_tokens", 0)
    if was_refused(reason, written):
        return Reply(finish_reason=reason, error=f"{reason}: {text}")
    if not text and not written and reason != "max_tokens":
        return Reply(error="the reply is empty, and the model wrote no token")
    if reason == "unknown" and written >= max_tokens:
        reason = "max_tokens"
    counts = {name: count for name, count in usage.items() if name.endswith("_tokens")}
    return Reply(text, reason, usage=counts or None)


def _describe(failure: BaseException) -> str:
    if attempt := getattr(failure, "last_attempt", None):  # The retries ran out.
        failure = attempt.exception()
    text = str(failure)
    if text.startswith("\nRequest:"):  # The whole request comes before the cause.
        return text.rpartition("\n\n")[2]
    return f"{type(failure).__name__}: {text}"


def _fit_to_keep(error: str, secrets: dict[str, Any]) -> str:
    printable = (c if c.isprintable() else " " for c in without_secrets(error, secrets))
    return " ".join("".join(printable).split())[:_LONGEST_ERROR]
