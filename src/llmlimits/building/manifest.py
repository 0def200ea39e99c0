"""The manifest: what was asked for, and what was built."""

from collections import Counter
from collections.abc import Sequence

from llmlimits.building.plan import Plan
from llmlimits.building.provenance import this_program
from llmlimits.building.shards import WrittenShard
from llmlimits.scoring.folder import FOLDER_FORMAT, SPLITS, Manifest
from llmlimits.storage.digest import Digest


def make_manifest(plan: Plan, shards: Sequence[WrittenShard]) -> Manifest:
    """All but `files`, since the card is made from the rest."""
    digest = Digest()
    for shard in shards:
        digest.extend(shard.digest)
    grid: dict[str, list[dict[str, object]]] = {}
    counts: dict[str, Counter[str]] = {}
    shortfalls = []
    for config, streams in plan.streams.items():
        for stream, cell in ((each, twin) for each in streams for twin in each.cells):
            built = {split: digest.rows[config, split, cell.name] for split in SPLITS}
            grid.setdefault(config, []).append(
                {
                    "cell": cell.name,
                    "axes": dict(cell.axes),
                    "size": stream.size,
                    "test_only": stream.is_small,
                    "counts": built,
                }
            )
            counts.setdefault(config, Counter()).update(built)
            shortfalls += [
                {"config": config, "cell": cell.name, "split": split, "asked": asked, "rows": rows}
                for split, asked in plan.rows_per_cell.items()
                if (rows := built[split]) < asked and (split == "test" or not stream.is_small)
            ]
    order = list(plan.streams)
    return {
        "llmlimits_format": FOLDER_FORMAT,
        "built_by": this_program(),
        "dataset": plan.generator.name,
        "version": plan.generator.version,
        "seed": str(plan.seed),  # Many JSON readers round integers above 2**53.
        "digest": digest.hex(),
        "rows_per_cell": dict(plan.rows_per_cell),
        "overrides": dict(plan.overrides),
        "counts": {config: dict(+rows) for config, rows in counts.items()},
        "shortfalls": shortfalls,
        "grid": grid,
        "shards": sorted(
            (shard.entry for shard in shards),
            key=lambda entry: (order.index(str(entry["config"])), SPLITS.index(entry["split"])),
        ),
    }
