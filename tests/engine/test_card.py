import re

import datasets
from huggingface_hub import DatasetCard

from support import TINY, build, manifest_of, rows_of


def test_the_card_describes_the_build(release):
    folder = release("algd")
    card, manifest = DatasetCard.load(folder / "README.md"), manifest_of(folder)
    rows = rows_of(folder, "test")
    assert card.data.license == "mit"
    assert [config["config_name"] for config in card.data["configs"]] == list(manifest["grid"])
    for fact in (manifest["digest"], rows[0]["canary"], "| 3,480 |", "Rai, Peddaputha and Gupta"):
        assert fact in card.text
    assert all(f"| `{column}` |" in card.text for column in rows[0])
    assert "custom build" not in card.text

    examples = re.findall(r"^(\w+): (\S+)\n(.+)\nAnswer: (.+)$", card.text, re.MULTILINE)
    assert len(examples) == 7
    real = {(row["config"], row["cell"], row["question"], row["answer"]) for row in rows}
    assert set(examples) <= real


def test_datasets_accepts_the_cards_row_counts(tiny, tmp_path):
    splits = datasets.load_dataset_builder(str(tiny), cache_dir=tmp_path).info.splits
    counts = {name: split.num_examples for name, split in splits.items()}
    assert counts == {"test": 10, "validation": 4, "train": 16}


def test_a_custom_card_says_so_and_its_command_rebuilds_it(tmp_path):
    folder = build(tmp_path / "first", TINY, "--seed", 2**70)
    card = (folder / "README.md").read_text()
    assert "custom build" in card
    assert "**`carry`**" not in card
    [options] = re.findall(r"^llmlimits build (.+)$", card, re.MULTILINE)
    assert manifest_of(build(tmp_path / "second", options)) == manifest_of(folder)


def test_a_config_with_no_rows_is_not_offered(tmp_path):
    folder = build(tmp_path, "algd --config nines --config zeros --test 0 --train 1")
    configs = DatasetCard.load(folder / "README.md").data["configs"]
    assert [(config["config_name"], config["default"]) for config in configs] == [("zeros", True)]
