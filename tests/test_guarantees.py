"""The six guarantees of docs/guarantees.md, for every registered dataset."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from importlib import import_module

import datasets
import jsonschema
import jsonschema_rs
import pytest

import llmlimits
from llmlimits.building import rows as row_maker
from llmlimits.building import selection, shards
from llmlimits.registry import dataset_names, load_generator
from llmlimits.scoring.folder import SPLITS
from llmlimits.validation import InvalidOutput
from support import (
    TESTS,
    build,
    cli,
    contents,
    group_by,
    manifest_of,
    python,
    rows_of,
    succeed,
)

FEW = "--test 6 --validation 3 --train 9"


@pytest.fixture(params=dataset_names())
def dataset(request):
    return request.param


@pytest.fixture
def oracle(dataset):
    return import_module(f"oracles.{dataset}")


@pytest.fixture
def one_cell(dataset):
    """The options that build only one large cell, in this process."""
    cell = quick_cell(dataset)
    settings = (f"--set {axis}={value}" for axis, value in cell.axes.items())
    return f"{dataset} --config {cell.config} {' '.join(settings)} --workers 1"


def quick_cell(dataset):
    generator = load_generator(dataset)
    return min(reversed(generator.configs[0].cells({})), key=generator.seconds_per_row)


def digest(folder):
    return manifest_of(folder)["digest"]


class TestSameSeedSameRows:
    def test_the_release_has_its_pinned_digest(self, dataset, release):
        pinned = json.loads((TESTS / "pinned_digests.json").read_text())[dataset]
        version = load_generator(dataset).version
        assert digest(release(dataset)) == pinned.get(version), "new rows need a new version"

    def test_workers_and_hash_seed_change_nothing(self, dataset, one_cell, tmp_path):
        """Workers take the many short streams whole, and share the long one."""
        for options in (f"{dataset} {FEW}", f"{one_cell} --train 4200"):
            alone = build(tmp_path / "alone", options, "--workers 1")
            arguments = ["-m", "llmlimits", "build", *options.split(), "--workers", "2"]
            done = python(*arguments, "--out", tmp_path, PYTHONHASHSEED="12345")
            assert done.returncode == 0, done.stderr
            assert contents(tmp_path / dataset) == contents(alone)

    def test_block_batch_and_shard_sizes_change_nothing(self, one_cell, tmp_path, monkeypatch):
        options = one_cell, "--test 1100 --train 3100"
        usual = build(tmp_path / "usual", *options)
        monkeypatch.setattr(selection, "_FIRST_BLOCK", 7)
        monkeypatch.setattr(selection, "_LARGEST_BLOCK", 333)
        monkeypatch.setattr(row_maker, "_LARGEST_BATCH", 1)
        monkeypatch.setattr(shards, "_ROWS_PER_SHARD", 1500)
        tuned = build(tmp_path / "tuned", *options)
        assert len(manifest_of(tuned)["shards"]) > len(manifest_of(usual)["shards"])
        assert rows_of(tuned) == rows_of(usual)
        assert digest(tuned) == digest(usual)

    def test_more_rows_leave_the_earlier_ones(self, dataset, release, tmp_path):
        fewer = build(tmp_path, dataset, FEW)
        for split in SPLITS:
            more = group_by(rows_of(release(dataset), split), "config", "cell")
            for cell, rows in group_by(rows_of(fewer, split), "config", "cell").items():
                assert rows == more[cell][: len(rows)]

    def test_other_cells_leave_a_cells_rows(self, dataset, one_cell, release, tmp_path):
        alone = rows_of(build(tmp_path, one_cell))
        among_all = rows_of(release(dataset), config=alone[0]["config"])
        assert alone == [row for row in among_all if row["cell"] == alone[0]["cell"]]

    def test_generate_gives_the_rows_of_a_build(self, dataset, release):
        for config in load_generator(dataset).released_configs:
            for split in ("test", "validation"):
                table = llmlimits.generate(dataset, config.name, split)
                assert table.to_pylist() == rows_of(release(dataset), split, config.name)


def test_neighbouring_seeds_share_no_rows(one_cell, tmp_path):
    first, second = (rows_of(build(tmp_path / n, one_cell, "--seed", n)) for n in ("42", "43"))
    assert len(first) == len(second) == 650
    assert not {row["question"] for row in first} & {row["question"] for row in second}
    assert not {row["id"] for row in first} & {row["id"] for row in second}


class TestNoRepeatsNoLeaks:
    def test_no_cell_repeats_a_question_and_ids_are_unique(self, dataset, release):
        rows = rows_of(release(dataset))
        assert len({(row["config"], row["cell"], row["question"]) for row in rows}) == len(rows)
        assert len({row["id"] for row in rows}) == len(rows)
        assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", row["id"]) for row in rows)

    def test_a_problem_has_one_split_across_configs_and_seeds(
        self, dataset, oracle, release, tmp_path
    ):
        homes = {}
        for folder in (release(dataset), build(tmp_path, dataset, "--seed 7")):
            for split in SPLITS:
                for row in rows_of(folder, split):
                    assert homes.setdefault(oracle.problem(row), split) == split, row

    def test_twins_are_together(self, dataset, release):
        for config in load_generator(dataset).released_configs:
            twins = len(config.twins_of(config.cells({})[0]))
            for split in SPLITS:
                found = (
                    {"pair": None} | row for row in rows_of(release(dataset), split, config.name)
                )
                for (pair,), rows in group_by(found, "pair").items():
                    assert (pair is None) == (twins == 1)
                    assert pair is None or len(rows) == len({row["cell"] for row in rows}) == twins

    def test_the_manifest_counts_what_is_there(self, dataset, release):
        folder = release(dataset)
        manifest = manifest_of(folder)
        short = {(s["config"], s["cell"], s["split"]): s["rows"] for s in manifest["shortfalls"]}
        for split, asked in manifest["rows_per_cell"].items():
            found = Counter((row["config"], row["cell"]) for row in rows_of(folder, split))
            for config, cells in manifest["grid"].items():
                for cell in cells:
                    full = 0 if cell["test_only"] and split != "test" else asked
                    expected = short.get((config, cell["cell"], split), full)
                    assert found[config, cell["cell"]] == cell["counts"][split] == expected


class TestEveryRowIsValidAndRight:
    def test_rows_match_the_published_schema(self, dataset, release):
        schema = json.loads((release(dataset) / "schema.json").read_text())
        common = "id dataset version config cell size question prompt answer canary"
        assert set(common.split()) <= set(schema["required"])
        rows = rows_of(release(dataset))
        assert all(map(jsonschema_rs.validator_for(schema).is_valid, rows))
        jsonschema.validate(rows[::97], {"items": schema})

    def test_an_oracle_agrees_and_each_answer_scores(self, dataset, oracle, release):
        for row in rows_of(release(dataset)):
            assert oracle.is_right(row), row
            assert llmlimits.score(row, f"#### {row['answer']}").correct, row

    def test_the_prompt_is_the_question_and_a_format_line(self, dataset, release):
        for row in rows_of(release(dataset), "test"):
            question, _, request = row["prompt"].rpartition("\n")
            assert question == row["question"]
            assert "#### <answer>" in request
            assert "####" not in question
            assert row["canary"] not in row["prompt"]

    def test_an_echoed_prompt_is_never_right(self, dataset, release):
        for row in rows_of(release(dataset), "test")[::7]:
            assert not llmlimits.score(row, row["prompt"]).correct, row

    def test_one_bad_row_stops_a_build(self, dataset, one_cell, tmp_path, monkeypatch):
        generator = load_generator(dataset)
        honest = generator.rows

        def lose_an_answer(cell, problems):
            columns = dict(honest(cell, problems))
            return columns | {"answer": columns["answer"].take([*range(len(problems) - 1), None])}

        monkeypatch.setattr(generator, "rows", lose_an_answer)
        with pytest.raises(InvalidOutput, match="answer"):
            build(tmp_path, one_cell)
        assert list(tmp_path.iterdir()) == []


class TestEveryDatasetComesWhole:
    def test_no_shortcut_beats_the_floor_without_a_label(self, dataset, release):
        audit = json.loads(succeed("audit", release(dataset), "--json"))
        card = (release(dataset) / "README.md").read_text()
        assert [cell for cell in audit["cells"] if cell["unexplained"]] == []
        assert len(audit["cells"]) == sum(map(len, manifest_of(release(dataset))["grid"].values()))
        assert succeed("audit", release(dataset)).splitlines()[-1] in card
        for cell in audit["cells"]:
            assert (f"| {cell['config']} | {cell['cell']} |" in card) == bool(cell["above_floor"])
            assert all(f"**{name}**: {audit['easy'][name]}" in card for name in cell["easy"])

    def test_a_worked_solution_reaches_the_answer_by_itself(self, dataset, release):
        for row in rows_of(release(dataset), "test")[::11]:
            worked = llmlimits.solution(row)
            working, _, last_line = worked.rpartition("\n")
            assert last_line == f"#### {row['answer']}"
            assert llmlimits.score(row, worked).correct, row
            assert llmlimits.score(row, working).correct, working


class TestNothingIsLostOrStale:
    def test_a_failed_build_leaves_the_previous_one(self, one_cell, tmp_path, monkeypatch):
        folder = build(tmp_path, one_cell)
        before = contents(folder)

        def full_disk(path):
            raise OSError(28, "No space left on device")

        monkeypatch.setattr(shards, "file_sha256", full_disk)
        result = cli("build", one_cell, "--seed 1 --out", tmp_path)
        assert result.exit_code == 1
        assert "No space left" in result.stderr
        assert contents(folder) == before
        assert list(tmp_path.iterdir()) == [folder]

    def test_a_killed_build_leaves_the_previous_one(self, one_cell, tmp_path):
        folder = build(tmp_path, one_cell)
        before = contents(folder)
        command = [sys.executable, TESTS / "small_shards.py", "1024", "build", *one_cell.split()]
        with subprocess.Popen(
            [*command, "--train", "100000000", "--workers", "2", "--out", tmp_path],
            env=os.environ | {"PYTHONPATH": str(TESTS / "outside")},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as running:
            while not list(tmp_path.glob(".*/draft/*/*")):
                with pytest.raises(subprocess.TimeoutExpired):
                    running.wait(0.05)
            running.kill()
            running.communicate(timeout=60)  # The pipe stays open while any worker lives on.
        assert contents(folder) == before
        build(tmp_path, one_cell)
        assert list(tmp_path.iterdir()) == [folder]

    def test_every_config_loads(self, dataset, release, tmp_path):
        folder = release(dataset)
        counts = manifest_of(folder)["counts"]
        for config in counts:
            loaded = datasets.load_dataset(str(folder), config, cache_dir=tmp_path)
            assert loaded.num_rows == counts[config]
            assert loaded["test"].to_list() == rows_of(folder, "test", config)
        default = datasets.load_dataset(str(folder), split="test", cache_dir=tmp_path)
        assert set(default["config"]) == {load_generator(dataset).configs[0].name}

    def test_a_warm_cache_gives_the_rebuilt_rows(self, dataset, one_cell, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        for seed in ("1", "2", "1"):
            folder = build(tmp_path / "llmlimits", one_cell, "--seed", seed)
            loaded = datasets.load_dataset(f"llmlimits/{dataset}", cache_dir=tmp_path / "cache")
            assert loaded["test"].to_list() == rows_of(folder, "test")


def test_memory_is_flat_in_the_number_of_rows(dataset, one_cell, tmp_path):
    """Holding the extra rows, even as Arrow, would take several times the allowance."""
    # Costly rows come in smaller numbers, and their shards shrink to match.
    is_costly = load_generator(dataset).seconds_per_row(quick_cell(dataset)) > 1e-4
    shard, few, many, allowance = (
        (1024, 4000, 30_000, 300) if is_costly else (2**18, 600_000, 2_000_000, 60)
    )

    def peak_bytes(rows):
        arguments = ["build", *one_cell.split(), "--train", str(rows), "--out", str(tmp_path)]
        done = python(TESTS / "peak_memory.py", shard, *arguments)
        assert done.returncode == 0, done.stderr
        return int(done.stdout.split()[-1])

    assert peak_bytes(many) - peak_bytes(few) < (many - few) * allowance
