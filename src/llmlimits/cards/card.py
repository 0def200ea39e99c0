"""Fills a dataset's card template from its manifest and rows."""

from collections.abc import Mapping
from importlib.resources import files
from operator import contains
from pathlib import Path
from typing import Any

import jinja2
import pyarrow.parquet as pq

from llmlimits.auditing.audit import Audit
from llmlimits.auditing.display import conclusion, verdict_on
from llmlimits.cards.front_matter import front_matter
from llmlimits.defaults import CANARY, RELEASE_SEED, ROWS_PER_CELL
from llmlimits.grid import describe_axes
from llmlimits.protocol import Generator
from llmlimits.scoring.display import percent
from llmlimits.scoring.folder import Manifest
from llmlimits.scoring.verdict import Row
from llmlimits.storage.sampling import first_rows

ROWS_AUDITED = 100

_LONGEST_EXAMPLE = 1000


def render_card(
    generator: Generator, columns: Mapping[str, Any], manifest: Manifest, audit: Audit, folder: Path
) -> str:
    layout = (files("llmlimits.cards") / "layout.md").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        loader=jinja2.DictLoader({"layout.md": layout}),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "clip": _clip,
        "percent": percent,
        "verdict": verdict_on,
        "conclusion": conclusion,
    }
    environment.tests["has"] = contains
    configs = [config for config in generator.configs if manifest["counts"].get(config.name)]
    cells = {config.name: manifest["grid"][config.name] for config in configs}
    options = _build_options(generator, manifest)
    return environment.from_string(generator.card.read_text(encoding="utf-8")).render(
        **manifest,
        front_matter=front_matter(manifest, folder),
        configs=configs,
        axes={name: describe_axes([cell["axes"] for cell in of]) for name, of in cells.items()},
        test_only=sum(cell["test_only"] for of in cells.values() for cell in of),
        examples={name: _example(manifest, folder, name) for name in cells},
        columns=columns,
        audit=audit,
        rows_audited=ROWS_AUDITED,
        samples=lambda: first_rows(folder, manifest, ROWS_AUDITED),
        scorer_needs=["pyarrow", *generator.scorer_needs],
        build_options="".join(f" {option}" for option in options),
        is_official=not options and manifest["seed"] == str(RELEASE_SEED),
        canary=CANARY,
    )


def _build_options(generator: Generator, manifest: Manifest) -> list[str]:
    """The options of `llmlimits build`, less the seed, that give these rows."""
    options = []
    if len(manifest["grid"]) < len(generator.configs):
        options += [f"--config {config}" for config in manifest["grid"]]
    for axis, values in manifest["overrides"].items():
        options.append(f"--set {axis}={','.join(map(str, values))}")
    for split, default in ROWS_PER_CELL.items():
        if (rows := manifest["rows_per_cell"].get(split, 0)) != default:
            options.append(f"--{split} {rows}")
    return options


def _example(manifest: Manifest, folder: Path, config: str) -> Row:
    """A row from a little way into the config: past the trivial cells, short of the longest."""
    path = next(shard["path"] for shard in manifest["shards"] if shard["config"] == config)
    with pq.ParquetFile(folder / path) as shard:
        rows = shard.read_row_group(0, columns=["id", "cell", "question", "prompt", "answer"])
    return dict(rows.slice(len(rows) // 8, 1).to_pylist()[0])


def _clip(text: str) -> str:
    half = _LONGEST_EXAMPLE // 2
    if len(text) <= _LONGEST_EXAMPLE:
        return text
    return f"{text[:half]} [{len(text) - 2 * half:,} more characters] {text[-half:]}"
