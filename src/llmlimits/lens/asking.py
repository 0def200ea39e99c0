"""Puts a row to a model so that the answer comes next, and scores what the model writes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from llmlimits.evaluating import score
from llmlimits.lens.model import Model
from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.verdict import Outcome, Row

_BATCH = 16


class Asked(NamedTuple):
    row: Row
    prompt: list[int]
    """The question, and the words that open the reply."""
    space: list[int]
    """The space before the answer, where that is a token of its own."""
    answer: list[int]

    def given(self, count: int) -> list[int]:
        """The reply's first tokens. With none given, even the space is held back: where a minus
        sign merges with it, it would tell the answer's sign."""
        return self.space + self.answer[:count] if count else []


class Reply(NamedTuple):
    text: str
    outcome: Outcome


def ask(model: Model, row: Row, lead: str) -> Asked:
    tokenizer, has_chat = model.tokenizer, bool(model.tokenizer.chat_template)
    opening = f"{row['question']}\n"
    if has_chat:
        turn = [{"role": "user", "content": row["question"]}]
        opening = tokenizer.apply_chat_template(
            turn, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
    opening += lead.rstrip()
    prompt, whole = (
        tokenizer.encode(text, add_special_tokens=not has_chat)
        for text in (opening, f"{opening} {row['answer']}")
    )
    if whole[: len(prompt)] != prompt:
        raise InputError(
            f"the tokenizer does not keep {quoted(lead)} apart from the answer. Try another --lead."
        )
    rest = whole[len(prompt) :]
    spaces = int(not tokenizer.decode(rest[:1]).strip())
    asked = Asked(row, prompt, rest[:spaces], rest[spaces:])
    needed = len(prompt) + _room(asked)
    if needed > (most := getattr(model.config, "max_position_embeddings", needed)):
        raise InputError(
            f"a row needs {needed:,} tokens, and {quoted(model.name)} takes {most:,}. "
            "Choose a smaller cell with --set."
        )
    return asked


def answer_states(model: Model, rows: Sequence[Asked]) -> list[Tensor]:
    """For each row, layer x token x width: where each answer token is due, given those before."""
    texts = [asked.prompt + asked.space + asked.answer[:-1] for asked in rows]
    found = {}
    for batch in _batches(list(map(len, texts)), "Reading layers"):
        states = model.states([texts[place] for place in batch])
        for line, place in enumerate(batch):
            found[place] = states[:, line, -len(rows[place].answer) :].clone()
    return [found[place] for place in range(len(rows))]


def replies(model: Model, rows: Sequence[Asked], given: int) -> list[Reply]:
    """The greedy reply to each row, when the first `given` tokens of its answer are supplied."""
    texts = [asked.prompt + asked.given(given) for asked in rows]
    rooms = [_room(asked) - len(asked.given(given)) for asked in rows]
    shapes = list(zip(map(len, texts), rooms, strict=True))
    found = {}
    for batch in _batches(shapes, f"Answering, given {given}"):
        tokens = torch.tensor([texts[place] for place in batch])
        written = model.network.generate(
            tokens, attention_mask=torch.ones_like(tokens), max_new_tokens=rooms[batch[0]]
        )
        for place, whole in zip(batch, written.tolist(), strict=True):
            found[place] = read_reply(model, rows[place], whole[len(rows[place].prompt) :])
    return [found[place] for place in range(len(rows))]


def read_reply(model: Model, asked: Asked, tokens: list[int]) -> Reply:
    """The reply is the first line, which stands where the lens reads the answer."""
    ends = model.network.generation_config.eos_token_id
    ends = ends if isinstance(ends, list) else [ends]
    length = next((place for place, token in enumerate(tokens) if token in ends), len(tokens))
    line, newline, _ = model.tokenizer.decode(tokens[:length]).lstrip().partition("\n")
    reason = "stop" if newline or length < len(tokens) else "length"
    return Reply(line, score(asked.row, f"#### {line}", finish_reason=reason).outcome)


def _room(asked: Asked) -> int:
    """Enough for the answer with thousands separators and a full stop, and too few for working."""
    return len(asked.answer) * 4 // 3 + 4


def _batches(shapes: Sequence[Hashable], task: str) -> Iterable[list[int]]:
    """The places of rows of one shape, which need no padding that could move a position."""
    alike = defaultdict(list)
    for place, shape in enumerate(shapes):
        alike[shape].append(place)
    batches = [
        places[start : start + _BATCH]
        for places in alike.values()
        for start in range(0, len(places), _BATCH)
    ]
    return tqdm(batches, task, disable=None)
