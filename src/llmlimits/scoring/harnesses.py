"""Puts the records of batch APIs and evaluation harnesses into the native form.

Reasoning that a provider keeps apart from the text is never graded.
"""

from collections.abc import Iterator
from typing import Any

from llmlimits.scoring.records import Record


class Harnesses:
    """For one file."""

    def __init__(self, samples_read: set[tuple[object, ...]]) -> None:
        """The files share `samples_read`: `inspect eval-retry` copies samples into its log."""
        self._first_filter: object = None
        self._samples_read = samples_read

    def convert(self, record: Record) -> Iterator[Record] | None:
        """One native record for each sample; None if `record` is from no known harness."""
        if "custom_id" in record and isinstance(record.get("result"), dict):
            return _from_anthropic(record)
        if "custom_id" in record and {"response", "error"} & record.keys():
            return None if isinstance(record.get("response"), str) else _from_openai(record)
        if "resps" in record and "doc" in record:
            return self._from_lm_eval(record)
        is_a_log = "eval" in record and "plan" in record
        return _from_inspect(record, self._samples_read) if is_a_log else None

    def _from_lm_eval(self, record: Record) -> Iterator[Record]:
        # It writes the same responses again for each of its own filters.
        self._first_filter = self._first_filter or record.get("filter")
        if record.get("filter") == self._first_filter:
            settings = _at(record, "arguments", "gen_args_0", "arg_1")
            known = {"id": _at(record, "doc", "id"), "style": _at(record, "doc", "style")}
            for text in record["resps"][0]:
                yield known | {"response": text, "settings": settings}


def _from_openai(record: Record) -> Iterator[Record]:
    """Chat, completions and responses; vLLM's batch output too."""
    body = _at(record, "response", "body") or {}
    status = str(_at(record, "response", "status_code") or 200)
    known = {"id": record["custom_id"], "model": body.get("model")}
    if record.get("error") or body.get("error") or not body or not status.startswith("2"):
        yield known | {"error": True}
    elif "choices" in body:
        for choice in body["choices"] or [{}]:
            text = _text_of(_at(choice, "message", "content") or choice.get("text"))
            yield known | {"response": text, "finish_reason": choice.get("finish_reason")}
    else:
        texts = (_text_of(item["content"]) for item in body["output"] if item["type"] == "message")
        reason = _at(body, "incomplete_details", "reason")
        yield known | {"response": "\n".join(texts), "finish_reason": reason}


def _from_anthropic(record: Record) -> Iterator[Record]:
    message = record["result"].get("message") or {}
    yield {
        "id": record["custom_id"],
        "response": _text_of(message.get("content")),
        "finish_reason": message.get("stop_reason"),
        "error": record["result"]["type"] != "succeeded",
        "model": message.get("model"),
    }


def _from_inspect(log: Record, samples_read: set[tuple[object, ...]]) -> Iterator[Record]:
    known = {
        "model": log["eval"]["model"],
        "style": _at(log, "eval", "task_args", "style"),
        "settings": {
            name: value
            for config in (log["eval"].get("model_generate_config"), log["plan"].get("config"))
            for name, value in (config or {}).items()
            if value is not None
        },
    }
    for sample in log.get("samples") or []:
        choice = (_at(sample, "output", "choices") or [{}])[0]
        written = _at(sample, "output", "usage", "output_tokens")
        failed = bool(sample.get("error")) or was_refused(choice.get("stop_reason"), written)
        if not failed and (task := log["eval"].get("task_id")):
            if (place := (task, sample["id"], str(sample.get("epoch")))) in samples_read:
                continue
            samples_read.add(place)
        yield known | {
            "id": sample["id"],
            "response": _at(sample, "output", "completion")
            or _text_of(_at(choice, "message", "content")),
            "finish_reason": choice.get("stop_reason"),
            "error": failed,
        }


def was_refused(stop_reason: object, tokens_written: object) -> bool:
    """Inspect passes a refused request off as a reply, whose text is the server's error.

    The number in "the context is 4096 tokens" must not be read as the model's answer.
    """
    return stop_reason in ("model_length", "content_filter") and str(tokens_written or 0) == "0"


def _text_of(content: Any) -> str:
    if not isinstance(content, list):
        return "" if content is None else content
    return "".join(part["text"] for part in content if part["type"] in ("text", "output_text"))


def _at(record: Any, *keys: str) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record
