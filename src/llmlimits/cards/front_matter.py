"""The card's YAML header, which tells `datasets` what to load."""

import pyarrow as pa
import yaml

from llmlimits.scoring.folder import Manifest


def front_matter(manifest: Manifest, schema: pa.Schema) -> str:
    built = {config: counts for config, counts in manifest["counts"].items() if counts}
    configs = [
        {"config_name": config, "data_files": [_files(manifest, config, split) for split in counts]}
        for config, counts in built.items()
    ]
    configs[0]["default"] = True
    header = {
        "license": "mit",
        "language": ["en"],
        "task_categories": ["text-generation"],
        "annotations_creators": ["machine-generated"],
        "configs": configs,
        "dataset_info": [
            {
                "config_name": config,
                "features": [{"name": field.name} | _feature(field.type) for field in schema],
                "splits": [{"name": split, "num_examples": n} for split, n in counts.items()],
            }
            for config, counts in built.items()
        ],
    }
    return yaml.dump(header, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False)


def _files(manifest: Manifest, config: str, split: str) -> dict[str, object]:
    # Listed one by one: behind a glob, `datasets` would serve an earlier build from its cache.
    shards = (s for s in manifest["shards"] if (s["config"], s["split"]) == (config, split))
    return {"split": split, "path": [shard["path"] for shard in shards]}


def _feature(data_type: pa.DataType) -> dict[str, str]:
    if pa.types.is_list(data_type):
        return {"sequence": str(data_type.value_type)}
    return {"dtype": str(data_type)}
