"""One row as a picture: each layer's top prediction for each token of the answer."""

from collections.abc import Mapping
from io import BytesIO
from textwrap import fill, shorten
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from llmlimits.lens.asking import Asked, Reply
from llmlimits.lens.measures import View
from llmlimits.lens.model import Model

_MOST_TOKENS = 16
_DARKEST = 10  # Nats: about a blind guess among 20,000 tokens.
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 8}


def picture(model: Model, asked: Asked, reply: Reply, views: Mapping[str, View]) -> bytes:
    """A PNG, with a panel for each lens."""
    answer = asked.answer[:_MOST_TOKENS]
    width = max(len(views) * (0.85 * len(answer) + 0.5) + 1, 6)
    lines = [
        shorten(asked.row["question"], 200),
        f"Answer: {shorten(asked.row['answer'], 80)}",
        f"{model.name} wrote {_plain(reply.text, 60)} ({reply.outcome})",
    ]
    with rc_context(_STYLE):
        figure = Figure((width, 0.17 * model.config.num_hidden_layers + 2), layout="constrained")
        figure.suptitle("\n".join(fill(line, int(width * 12)) for line in lines))
        panels = figure.subplots(1, len(views), squeeze=False)[0]
        for axes, (name, seen) in zip(panels, views.items(), strict=True):
            image = _draw(axes, model, answer, seen)
            shown = f" (first {len(answer)} of {len(asked.answer)})" * (answer != asked.answer)
            axes.set(title=f"{name} lens", xlabel=f"right token{shown}")
        panels[0].set_ylabel("layer")
        label = "cross-entropy of the right token (nats)"
        figure.colorbar(image, ax=list(panels), label=label, extend="max", aspect=35)
        file = BytesIO()
        figure.savefig(file, format="png", dpi=130)
    return file.getvalue()


def _draw(axes: Axes, model: Model, answer: list[int], seen: View) -> AxesImage:
    losses = seen.cross_entropy[:, : len(answer)].numpy()
    image = axes.imshow(losses, "viridis_r", origin="lower", aspect="auto", vmin=0, vmax=_DARKEST)
    for (layer, place), loss in np.ndenumerate(losses):
        top = int(seen.top[layer, place])
        axes.text(
            place,
            layer,
            _plain(model.tokenizer.decode([top])),
            ha="center",
            va="center",
            size=7,
            color="white" if loss > _DARKEST / 2 else "black",
            weight="bold" if top == answer[place] else "normal",
        )
    axes.set_xticks(range(len(answer)), [_plain(model.tokenizer.decode([t])) for t in answer])
    axes.set_yticks(range(0, len(losses), 2))
    return image


def _plain(text: str, most: int = 11) -> str:
    """Quoted and escaped, so that spaces show and the font has every character."""
    escaped = ascii(text)
    return escaped if len(escaped) <= most else escaped[: most - 1] + "…"
