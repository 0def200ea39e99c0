"""Which model is asked, and how."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from llmlimits.exporting.budget import TOKENS_PER_CHARACTER, token_budget
from llmlimits.exporting.styles import Style
from llmlimits.randomness import hash_of
from llmlimits.running.secrets import fit_to_record
from llmlimits.scoring.prompting import prompting_of, tagged_id

_LONGEST_NAME = 120


class Setup(NamedTuple):
    model: str
    model_args: Mapping[str, Any]
    base_url: str | None
    style: Style
    settings: Mapping[str, float]
    concurrency: int
    retries: int
    timeout: int | None

    def fitting(self, longest_answer: int) -> "Setup":
        """With a token budget, unless one is set."""
        budget = token_budget(longest_answer)
        return self._replace(settings={"max_tokens": budget, **self.settings})

    def has_room_for(self, answer_length: int) -> bool:
        return TOKENS_PER_CHARACTER * answer_length <= self.settings["max_tokens"]

    def stamp(self, dataset: str, version: str, seed: object) -> dict[str, object]:
        """What every line of one predictions file has in common."""
        return {
            "model": self.model,
            "model_args": fit_to_record(self.model_args),
            "server": self._server,
            "style": str(self.style),
            "settings": dict(sorted(self.settings.items())),
            "source": f"{dataset} {version}, seed {seed}",
        }

    def default_file(self, folder: Path) -> Path:
        name = re.sub(r"[^\w.]+", "-", self.model, flags=re.ASCII)[-_LONGEST_NAME:].strip("-.")
        name += f"-{self._server}" if self._server else ""
        return folder / f"{tagged_id(name, prompting_of(self.style, self.settings))}.jsonl"

    @property
    def _server(self) -> str | None:
        """A hash of its address: two servers may call different models by one name."""
        return self.base_url and hash_of(fit_to_record(self.base_url).rstrip("/"))[:4].hex()

    def __str__(self) -> str:
        return f"{self.model} ({prompting_of(self.style, self.settings)})"
