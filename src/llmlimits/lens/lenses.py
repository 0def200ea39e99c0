"""The logit lens, and the tuned lens of Belrose et al. (2023): ways to read a layer as logits."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from tqdm import tqdm

from llmlimits.lens.model import Model
from llmlimits.scoring.errors import InputError, quoted

_FORMAT = "llmlimits tuned lens 1"
_RIDGE = 0.1
_LEARNING_RATE = 2e-4
_TOKENS_PER_STEP = 64


class LogitLens:
    def __init__(self, model: Model) -> None:
        self.model = model

    def log_probabilities(self, states: Tensor) -> Tensor:
        """Layer x token x vocabulary, from layer x token x width."""
        return self.model.logits(self._translated(states)).log_softmax(-1)

    def _translated(self, states: Tensor) -> Tensor:
        return states


@dataclass
class TunedLens(LogitLens):
    """Each layer but the last is read as state + state @ weight + bias."""

    model: Model
    weights: Tensor
    biases: Tensor
    origin: Mapping[str, str]
    """What it was trained on."""

    def _translated(self, states: Tensor) -> Tensor:
        change = states[:-1] @ self.weights + self.biases[:, None]
        return torch.cat([states[:-1] + change, states[-1:]])

    def as_safetensors(self) -> bytes:
        owner = {"format": _FORMAT, "model": self.model.name, "weights": self.model.fingerprint}
        tensors = {"weights": self.weights, "biases": self.biases}
        return bytes(save(tensors, {**self.origin, **owner}))


def divergence(final: Tensor, read: Tensor) -> Tensor:
    """KL(final || read) in nats, of log-probabilities along the last axis."""
    return (final.exp() * (final - read)).sum(-1)


def train(model: Model, states: Tensor, steps: int, origin: Mapping[str, str]) -> TunedLens:
    """`states` is layer x token x width."""
    layers = tqdm(states[:-1], "Tuning layers", disable=None)
    maps = [_train_layer(model, layer, states[-1], steps) for layer in layers]
    weights, biases = map(torch.stack, zip(*maps, strict=True))
    return TunedLens(model, weights, biases, origin)


def _train_layer(model: Model, layer: Tensor, last: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    # States grow a hundredfold with depth. In units of their spread, one rate suits every layer.
    mean, spread, scale = layer.mean(0), _spread(layer), _spread(last)
    inputs, change = (layer - mean) / spread, (last - layer) / scale
    # Ridge regression on the last state comes nearer than many steps from the identity would.
    gram = inputs.T @ inputs + _RIDGE * len(inputs) * torch.eye(inputs.shape[1])
    bias = change.mean(0)
    weight = torch.linalg.solve(gram, inputs.T @ (change - bias)).contiguous()

    optimizer = torch.optim.Adam([weight.requires_grad_(), bias.requires_grad_()])
    dice = torch.Generator().manual_seed(0)
    for step in range(steps):
        batch = torch.randperm(len(inputs), generator=dice)[:_TOKENS_PER_STEP]
        read = model.logits(layer[batch] + scale * (inputs[batch] @ weight + bias))
        loss = divergence(model.logits(last[batch]).log_softmax(-1), read.log_softmax(-1)).mean()
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / steps)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
    weight = weight.detach() * scale / spread
    return weight, scale * bias.detach() - mean @ weight


def _spread(states: Tensor) -> float:
    spread = float(states.var(0, correction=0).mean().sqrt())
    # One-token answers all follow the same embedding, and rounding is then its only spread.
    return spread if spread > 1e-4 * float(states.abs().mean()) else 1.0


def load(model: Model, path: Path) -> TunedLens:
    try:
        with safe_open(path, "pt") as file:
            origin = file.metadata() or {}
            if origin.pop("format", None) != _FORMAT:
                raise _not_a_lens(path)
            weights, biases = file.get_tensor("weights"), file.get_tensor("biases")
    except (OSError, SafetensorError):
        raise _not_a_lens(path) from None
    owner = origin.pop("model", None)
    if origin.pop("weights", None) != model.fingerprint:
        raise InputError(
            f"{path} was trained for {quoted(owner)}, whose weights were not those that "
            f"{quoted(model.name)} has now. Leave out --tuned to train a lens for this model."
        )
    return TunedLens(model, weights, biases, origin)


def _not_a_lens(path: Path) -> InputError:
    return InputError(
        f"{path} is not a lens that `llmlimits lens` saved. Name one, or leave out --tuned."
    )
