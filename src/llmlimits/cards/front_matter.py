"""The card's YAML header, which tells `datasets` what to load."""

from pathlib import Path

import pyarrow as pa
import yaml

from llmlimits.scoring.folder import Manifest, opened_shard, shard_paths


def front_matter(manifest: Manifest, folder: Path) -> str:
    with opened_shard(folder / manifest["shards"][0]["path"]) as shard:
        schema = shard.schema_arrow
    built = {config: counts for config, counts in manifest["counts"].items() if counts}
    header = {
        "license": "mit",
        "language": ["en"],
        "task_categories": ["text-generation"],
        "annotations_creators": ["machine-generated"],
        "configs": data_configs(manifest),
        "dataset_info": [
            {
                "config_name": config,
                "features": [{"name": field.name} | _feature(field.type) for field in schema],
                "splits": [
                    {
                        "name": split,
                        "num_examples": n,
                        "num_bytes": _bytes(folder, shard_paths(manifest, config, split)),
                    }
                    for split, n in counts.items()
                ],
            }
            for config, counts in built.items()
        ],
    }
    return yaml.dump(header, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False)


def data_configs(manifest: Manifest) -> list[dict[str, object]]:
    # Listed one by one: behind a glob, `datasets` would serve an earlier build from its cache.
    configs: list[dict[str, object]] = [
        {
            "config_name": config,
            "data_files": [
                {"split": split, "path": shard_paths(manifest, config, split)} for split in counts
            ],
        }
        for config, counts in manifest["counts"].items()
        if counts
    ]
    return [first | {"default": True} for first in configs[:1]] + configs[1:]


def _bytes(folder: Path, paths: list[str]) -> int:
    """The size before compression. Without one, `datasets` ignores the row counts and warns."""
    total = 0
    for path in paths:
        with opened_shard(folder / path) as shard:
            groups = map(shard.metadata.row_group, range(shard.num_row_groups))
            total += sum(group.total_byte_size for group in groups)
    return total


def _feature(data_type: pa.DataType) -> dict[str, str]:
    if pa.types.is_list(data_type):
        return {"sequence": str(data_type.value_type)}
    return {"dtype": str(data_type)}
