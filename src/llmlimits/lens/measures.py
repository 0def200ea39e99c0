"""What a lens shows of each answer token, and the figures for a cell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

import torch
from torch import Tensor

from llmlimits.lens.asking import Asked, Reply, replies
from llmlimits.lens.lenses import LogitLens, divergence
from llmlimits.lens.model import Model
from llmlimits.scoring.summary import wilson_interval
from llmlimits.scoring.verdict import Outcome

Figures = dict[str, Any]

_TOKENS_AT_ONCE = 8  # Each holds a whole vocabulary for every layer.


class View(NamedTuple):
    """One row through one lens. Each part is layer x answer token."""

    top: Tensor
    cross_entropy: Tensor
    """Of the right token, in nats."""
    divergence: Tensor
    """From the last layer's distribution."""

    def settling_layers(self) -> list[int]:
        """For each token, the layer from which on the top prediction is the model's final one."""
        agrees_from_here = (self.top == self.top[-1]).flip(0).cumprod(0)
        return [len(self.top) - int(layers) for layers in agrees_from_here.sum(0)]


def view(lens: LogitLens, states: Tensor, answer: Sequence[int]) -> View:
    parts = []
    for start in range(0, len(answer), _TOKENS_AT_ONCE):
        span = slice(start, start + _TOKENS_AT_ONCE)
        read, wanted = lens.log_probabilities(states[:, span]), list(answer[span])
        right = read[:, range(len(wanted)), wanted]
        parts.append((read.argmax(-1), -right, divergence(read[-1], read)))
    return View(*(torch.cat(part, 1) for part in zip(*parts, strict=True)))


def divergence_by_layer(views: Sequence[View]) -> list[float]:
    return list(map(float, torch.cat([each.divergence for each in views], 1).mean(1)))


def emergence(
    rows: Sequence[Asked], unaided: Sequence[Reply], views: Sequence[View]
) -> Iterator[Figures]:
    """A token emerges where it settles as the top prediction. Else another token settles."""
    layers: dict[tuple[Outcome, int], tuple[list[int], list[int]]] = {}
    for asked, reply, seen in zip(rows, unaided, views, strict=True):
        if reply.outcome in (Outcome.CORRECT, Outcome.WRONG):
            for place, layer in enumerate(seen.settling_layers()):
                right, other = layers.setdefault((reply.outcome, place), ([], []))
                (right if seen.top[-1, place] == asked.answer[place] else other).append(layer)
    for (outcome, place), (right, other) in sorted(layers.items()):
        yield {
            "answers": outcome,
            "token": place + 1,
            "rows": len(right) + len(other),
            "emerged": len(right),
            "median_layer": median(right) if right else None,
            "median_layer_of_other": median(other) if other else None,
            "layers": sorted(right),
        }


def given_prefix(
    model: Model, rows: Sequence[Asked], unaided: Sequence[Reply], most: int
) -> Iterator[Figures]:
    """Only rows with a token left to write count, so each k has its own unaided accuracy."""
    for given in range(most + 1):
        kept = [place for place, asked in enumerate(rows) if len(asked.answer) > given]
        if not kept:
            return
        before = [unaided[place] for place in kept]
        after = replies(model, [rows[place] for place in kept], given) if given else before
        counts = Counter(reply.outcome for reply in after)
        yield {
            "given": given,
            "rows": len(kept),
            "accuracy": counts[Outcome.CORRECT] / len(kept),
            "interval": wilson_interval(counts[Outcome.CORRECT], len(kept)),
            "unaided_accuracy": sum(r.outcome is Outcome.CORRECT for r in before) / len(kept),
            "outcomes": {outcome: counts[outcome] for outcome in Outcome},
        }
