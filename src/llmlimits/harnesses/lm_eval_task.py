"""The class behind every lm-eval task."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import datasets
from lm_eval.api.task import ConfigurableTask

from llmlimits.evaluating import score
from llmlimits.harnesses.questions import Choice, cell_label, questions_for
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.verdict import Row

_OTHER_NAMES_OF_BUDGET = ("max_new_tokens", "max_tokens", "max_completion_tokens")
_DEFAULT_API_CONTEXT = 2048
# lm-eval always sends a list of stops, and `transformers serve` refuses an empty one.
_HARMLESS_STOP = "<|endoftext|>"


class LimitsTask(ConfigurableTask):  # type: ignore[misc,unused-ignore]
    def __init__(self, config: dict[str, Any]) -> None:
        self._choice = Choice(**config["choice"])
        self._questions = questions_for(self._choice)
        self._api_context = _context_of_completions_api(config.get("metadata") or {})
        metrics = [
            {"metric": name, "aggregation": "mean", "higher_is_better": True}
            for name in ("acc", *self._questions.cells)
        ]
        settings = {
            "task": config["task"],
            "test_split": "test",
            "doc_to_text": "prompt",
            "doc_to_target": "answer",
            "process_results": _metrics_of,
            "metric_list": metrics,
            # lm-eval would stop at a blank line, or after 256 tokens. With `do_sample: false`
            # here, it would overrule a temperature that the user gives.
            "generation_kwargs": {
                "until": [_HARMLESS_STOP],
                "temperature": 0,
                "max_gen_toks": self._questions.max_tokens,
            },
            "metadata": config["choice"] | self._questions.origin,
        }
        super().__init__(config=settings)

    def download(self, *arguments: object, **options: object) -> None:
        """In memory, so no cache can serve the rows of another seed."""
        docs = [
            row | {"style": self._choice.style, "messages": messages}
            for row, messages in self._questions.asked
        ]
        self.dataset = {"test": datasets.Dataset.from_list(docs)}

    def build_all_requests(self, **options: Any) -> None:
        settings = self.config.generation_kwargs
        # Our `max_gen_toks` would win over the user's budget under any other name.
        for name in _OTHER_NAMES_OF_BUDGET:
            if name in settings:
                settings["max_gen_toks"] = settings.pop(name)
        if settings.get("do_sample") is False:
            settings["temperature"] = 0  # As the model will have it, so that the log is true.
        # That cache is keyed by the task's name: it would pair old prompts with new answers.
        super().build_all_requests(**options | {"cache_requests": False})
        if self._api_context is not None:
            longest = max(len(request.args[0]) for request in self.instances)
            if self._api_context <= (needed := longest + int(settings["max_gen_toks"])):
                raise InputError(
                    f"lm-eval cuts prompts, without a warning, until they and the token budget fit "
                    f"max_length, which is {self._api_context}. Add max_length={needed + 1} or "
                    "more to --model_args, or lower --gen_kwargs max_gen_toks."
                )

    def fewshot_context(
        self,
        doc: Row,
        num_fewshot: int,
        system_instruction: str | None = None,
        apply_chat_template: bool = False,
        chat_template: Callable[..., Any] | None = None,
        **options: object,
    ) -> Any:
        if num_fewshot:
            raise InputError(
                "--num_fewshot would take its examples from the test rows. Leave it out, and use "
                f"`llmlimits lm-eval --style {num_fewshot}-shot`."
            )
        system = [system_instruction] if system_instruction else []
        system += [turn["content"] for turn in doc["messages"] if turn["role"] == "system"]
        turns = [turn for turn in doc["messages"] if turn["role"] != "system"]
        messages = [{"role": "system", "content": "\n\n".join(system)}] * bool(system) + turns
        if apply_chat_template and chat_template:
            return chat_template(messages, add_generation_prompt=True)
        return "\n\n".join(turn["content"] for turn in messages)


def _context_of_completions_api(model_args: Mapping[str, Any]) -> int | None:
    """The length to which lm-eval trims what it sends as tokens; None for any other model."""
    url = str(model_args.get("base_url", "")).rstrip("/")
    is_completions = url.endswith("/completions") and not url.endswith("/chat/completions")
    if not is_completions or not model_args.get("tokenized_requests", True):
        return None
    return int(model_args.get("max_length") or _DEFAULT_API_CONTEXT)


def _metrics_of(doc: Row, responses: Sequence[str | None]) -> dict[str, float]:
    return dict.fromkeys(["acc", cell_label(doc)], float(score(doc, responses[0]).correct))
