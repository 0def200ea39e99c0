"""A Hugging Face causal model, opened so that each layer's state can be read as logits."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
import transformers
from torch import Tensor
from xxhash import xxh3_128

from llmlimits.scoring.errors import InputError, quoted

_FINAL_NORMS = ("norm", "ln_f", "final_layer_norm", "final_layernorm")
_TRIAL_TEXT = "What is 12 + 34?"


class Model:
    def __init__(self, name: str) -> None:
        self.name = name
        self.network, self.tokenizer = _load(name)
        decoder = self.network.get_decoder()
        norms = (getattr(decoder, each, None) for each in _FINAL_NORMS)
        self._norm: Any = next((norm for norm in norms if norm is not None), None)
        self._head = self.network.get_output_embeddings()
        self.config = self.network.config.get_text_config()
        if self._norm is None or self._head is None or not self._is_read_rightly():
            raise InputError(
                f"the lens cannot read the architecture of {quoted(name)}, "
                f"{type(self.network).__name__}. It needs logits that are the last layer's state, "
                "normed and unembedded, as in Llama or GPT-2. Choose such a model."
            )

    def states(self, batch: Sequence[Sequence[int]]) -> Tensor:
        """Layer x text x position x width, for texts of one length. Layer 0 is the embedding."""
        return torch.stack(self._run(batch)[0])

    def logits(self, states: Tensor) -> Tensor:
        """What the model would predict if `states` came out of its last layer."""
        logits: Tensor = self._head(self._norm(states))
        cap = getattr(self.config, "final_logit_softcapping", None)
        return torch.tanh(logits / cap) * cap if cap else logits

    @cached_property
    def fingerprint(self) -> str:
        """Of the weights, since a name can come to mean others, and two names the same."""
        digest = xxh3_128()
        for _, weights in sorted(self.network.named_parameters()):
            digest.update(weights.contiguous().numpy().data)
        return digest.hexdigest()

    def _run(self, batch: Sequence[Sequence[int]]) -> tuple[list[Tensor], Tensor]:
        # The last of `hidden_states` is already normed, so that one is taken as it enters the norm.
        entering: list[Tensor] = []
        with self._norm.register_forward_pre_hook(lambda _, given: entering.append(given[0])):
            output = self.network(
                torch.tensor(batch), output_hidden_states=True, use_cache=False, logits_to_keep=1
            )
        return [*output.hidden_states[:-1], *entering[-1:]], output.logits[:, -1]

    def _is_read_rightly(self) -> bool:
        """Tried on every model: one that is read wrongly would still give plausible pictures."""
        layers, logits = self._run([self.tokenizer.encode(_TRIAL_TEXT)])
        return (
            len(layers) == self.config.num_hidden_layers + 1
            and {layer.shape[-1] for layer in layers} == {self._head.weight.shape[1]}
            and len({layer.shape for layer in layers}) == 1
            and not torch.equal(layers[-1], layers[-2])  # Mamba leaves out the embedding.
            and torch.allclose(self.logits(layers[-1][:, -1]), logits, atol=1e-4)
        )


def _load(name: str) -> tuple[Any, Any]:
    library: Any = transformers
    library.logging.set_verbosity_error()
    try:
        network, loading = library.AutoModelForCausalLM.from_pretrained(
            name,
            dtype=torch.float32,
            trust_remote_code=False,
            use_safetensors=True,
            output_loading_info=True,
        )
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as failure:  # Each of the libraries below raises its own kinds.
        reason = str(failure).strip().partition("\n")[0]
        raise _unloadable(name, reason.rstrip(".")) from None
    if missing := sorted(loading["missing_keys"]):
        raise _unloadable(name, f"it lacks weights, such as {missing[0]}")
    if len(tokenizer.encode(_TRIAL_TEXT, add_special_tokens=False)) < 2:
        raise _unloadable(name, "it has no tokenizer")
    # A model's own settings may hold a repetition penalty, which would part its answer from the
    # last layer's top prediction.
    ends = network.generation_config.eos_token_id
    network.generation_config = library.GenerationConfig(do_sample=False, eos_token_id=ends)
    return network.eval().requires_grad_(False), tokenizer


def _unloadable(name: str, reason: str) -> InputError:
    return InputError(
        f"cannot load the model {quoted(name)}: {reason}. Name a causal language model, on the Hub "
        "or in a folder, that has safetensors weights and needs no code of its own."
    )
