"""Trains 1-layer and 2-layer transformers on uniform sums, and scores them on carry cascades.

    python examples/carry_circuit.py FIGURE.png

After Quirke and Barez, "Understanding Addition in Transformers". It needs torch.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
from matplotlib import rc_context
from tqdm import tqdm

import llmlimits
from llmlimits.grid import Cell
from llmlimits.registry import load_generator
from llmlimits.reporting.canvas import STYLE, add_legend, colour, panels, share_axis, size_axis
from llmlimits.scoring.display import aligned, percent
from llmlimits.scoring.summary import wilson_interval

try:
    import torch
    from torch import Tensor, nn
except ImportError:
    raise SystemExit('This example needs torch. In a clone: pip install ".[lens]"') from None

DIGITS, WIDTH, HEADS, BATCH = 6, 64, 4, 128
SUMS = {"operation": "add", "digits": DIGITS}
CASCADES = range(DIGITS - 1)
QUESTION = 2 * DIGITS  # Tokens are the digits of a, b and the sum, most significant first.


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.ReLU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, states: Tensor, start: int) -> Tensor:
        """The new states of the positions from `start` on."""
        normed = self.norm(states)
        future = torch.ones(states.shape[1], states.shape[1], dtype=torch.bool).triu(1)[start:]
        seen, _ = self.attention(
            normed[:, start:], normed, normed, attn_mask=future, need_weights=False
        )
        states = states[:, start:] + seen
        return states + self.mlp(states)


class Transformer(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(10, WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.1)  # At 1, learning starts later.
        self.positions = nn.Parameter(0.1 * torch.randn(QUESTION + DIGITS, WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(layers))
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 10))

    def forward(self, tokens: Tensor) -> Tensor:
        """Logits for each digit of the sum. Nothing reads the last block's earlier positions."""
        states = self.embedding(tokens) + self.positions[: tokens.shape[1]]
        for block in self.blocks:
            states = block(states, QUESTION - 1 if block is self.blocks[-1] else 0)
        return self.head(states)

    @torch.no_grad()
    def add(self, rows: pa.Table) -> list[str]:
        """Writes each sum greedily, digit by digit, from the operands alone."""
        tokens = encode(rows)[:, :QUESTION]
        for _ in range(DIGITS + 1):
            tokens = torch.cat([tokens, self(tokens)[:, -1:].argmax(-1)], 1)
        return [str(int("".join(map(str, digits)))) for digits in tokens[:, QUESTION:].tolist()]


def encode(rows: pa.Table) -> Tensor:
    sums = zip(*(rows[column].to_pylist() for column in ("a", "b", "answer")), strict=True)
    return torch.tensor([list(map(int, a + b + total.zfill(DIGITS + 1))) for a, b, total in sums])


def train(layers: int, steps: int, seed: int) -> Transformer:
    torch.manual_seed(seed)
    model = Transformer(layers)
    optimizer = torch.optim.AdamW(
        model.parameters(), 3e-3, (0.9, 0.98), weight_decay=0.1, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 100, 1, 2 * (1 - step / steps))
    )
    sums = llmlimits.stream("algd", config="classic", seed=seed, axes=SUMS).with_format("arrow")
    progress = tqdm(islice(sums.iter(BATCH), steps), f"{layers}-layer", steps, mininterval=5)
    for tokens in map(encode, progress):
        loss = nn.functional.cross_entropy(model(tokens[:, :-1]).mT, tokens[:, QUESTION:])
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
    return model


def cells() -> Iterator[Cell]:
    yield Cell("classic", SUMS)
    for twin in ("no", "yes"):
        yield from (Cell("carry", SUMS | {"cascade": k, "twin": twin}) for k in CASCADES)


def count_right(models: dict[str, Transformer], rows_per_cell: int) -> dict[str, list[int]]:
    """For each model and each k-column adder, its right answers in each of `cells`."""
    adders = [each for each in load_generator("algd").shortcuts if "look back" in each.name]
    counts = {}
    for cell in cells():
        rows = llmlimits.generate("algd", cell.config, rows=rows_per_cell, axes=cell.axes)
        answers = {name: model.add(rows) for name, model in models.items()}
        [batch] = rows.combine_chunks().to_batches()
        answers |= {adder.name: adder.answers(cell, batch) for adder in adders}
        for name, given in answers.items():
            scores = map(llmlimits.score, rows.to_pylist(), (f"#### {each}" for each in given))
            counts.setdefault(name, []).append(sum(score.correct for score in scores))
    return counts


def draw(counts: dict[str, list[int]], rows: int, path: Path) -> None:
    figure, both = panels(2, height=3)
    titles = "A carry passes through the run", "Twin: the same run, and no carry"
    for axes, title, start in zip(both, titles, (1, 1 + len(CASCADES)), strict=True):
        for number, (name, right) in enumerate(counts.items()):
            right, is_adder = right[start : start + len(CASCADES)], "look back" in name
            look = {"ls": "--", "lw": 1, "zorder": 1.5} if is_adder else {"marker": "o", "ms": 4}
            axes.plot(CASCADES, [n / rows for n in right], color=colour(number), gid=name, **look)
            if not is_adder:
                ends = zip(*(wilson_interval(n, rows) for n in right), strict=True)
                axes.fill_between(CASCADES, *ends, color=colour(number), alpha=0.2, lw=0)
        axes.set(title=title, ylabel="accuracy")
        size_axis(axes, CASCADES, "length of the run of columns that sum to 9")
        share_axis(axes)
    add_legend(figure, both)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("figure", type=Path, help="a new .png, .svg or .pdf file")
    parser.add_argument(
        "--steps", type=int, default=6000, help=f"batches of {BATCH} for each model"
    )
    parser.add_argument("--rows", type=int, default=1000, help="test rows of each cell")
    parser.add_argument("--seed", type=int, default=0, help="of the weights and the training rows")
    options = parser.parse_args()
    path, rows = options.figure, options.rows
    if path.exists() or not path.parent.is_dir() or path.suffix not in (".png", ".svg", ".pdf"):
        parser.error(f"{path} must be a new .png, .svg or .pdf file, in a folder that exists")
    if options.steps < 1 or not 1 <= rows <= 10_000 or not 0 <= options.seed < 2**64:
        parser.error("--steps must be at least 1, --rows 1 to 10,000, and --seed 0 to 2^64 - 1")
    models = {f"{layers}-layer": train(layers, options.steps, options.seed) for layers in (1, 2)}
    counts = count_right(models, rows)
    header = ["", "uniform", *(f"{kind} {k}" for kind in ("cascade", "twin") for k in CASCADES)]
    lines = [[name, *(percent(n / rows) for n in right)] for name, right in counts.items()]
    print("\n".join(aligned(list(zip(header, *lines, strict=True)))))
    with rc_context(STYLE):
        draw(counts, rows, path)


if __name__ == "__main__":
    main()
