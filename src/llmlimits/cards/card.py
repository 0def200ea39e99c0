"""Fills a dataset's card template from its manifest and rows."""

from importlib.resources import files
from operator import contains
from pathlib import Path

import jinja2

from llmlimits.auditing.audit import Audit
from llmlimits.auditing.display import conclusion, verdict_on
from llmlimits.cards.front_matter import front_matter
from llmlimits.defaults import CANARY
from llmlimits.grid import describe_axes
from llmlimits.protocol import Generator
from llmlimits.releases import build_options, is_official
from llmlimits.scoring.display import percent
from llmlimits.scoring.folder import Manifest, opened_shard
from llmlimits.scoring.sources import Release
from llmlimits.scoring.verdict import Row
from llmlimits.storage.sampling import first_rows
from llmlimits.validation import row_schema

ROWS_AUDITED = 100

_LONGEST_EXAMPLE = 1000


def render_card(
    generator: Generator, manifest: Manifest, release: Release, audit: Audit, folder: Path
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
    return environment.from_string(generator.card.read_text(encoding="utf-8")).render(
        **manifest,
        front_matter=front_matter(manifest, folder),
        configs=configs,
        axes={name: describe_axes([cell["axes"] for cell in of]) for name, of in cells.items()},
        test_only=sum(cell["test_only"] for of in cells.values() for cell in of),
        examples={name: _example(manifest, folder, name) for name in cells},
        columns=row_schema(type(generator)).columns,
        release=release,
        audit=audit,
        rows_audited=ROWS_AUDITED,
        samples=lambda: first_rows(folder, manifest, ROWS_AUDITED),
        scorer_needs=["pyarrow", *generator.scorer_needs],
        build_options="".join(f" {option}" for option in build_options(manifest)),
        is_official=is_official(manifest),
        canary=CANARY,
    )


def _example(manifest: Manifest, folder: Path, config: str) -> Row:
    """A row from a little way into the config: past the trivial cells, short of the longest."""
    path = next(shard["path"] for shard in manifest["shards"] if shard["config"] == config)
    with opened_shard(folder / path) as shard:
        rows = shard.read_row_group(0, columns=["id", "cell", "question", "prompt", "answer"])
    return dict(rows.slice(len(rows) // 8, 1).to_pylist()[0])


def _clip(text: str) -> str:
    half = _LONGEST_EXAMPLE // 2
    if len(text) <= _LONGEST_EXAMPLE:
        return text
    return f"{text[:half]} [{len(text) - 2 * half:,} more characters] {text[-half:]}"
