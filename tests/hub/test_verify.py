"""`llmlimits verify`."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from llmlimits.registry import dataset_names, load_generator
from llmlimits.releases import release_of
from llmlimits.scoring.folder import file_sha256
from support import TESTS, build, cli, contents, manifest_of, rows_of, succeed


def shard_of(folder, split="train"):
    return next(folder.glob(f"*/{split}-*"))


def edit_rows(folder, edit):
    table = pq.read_table(shard_of(folder))
    rows = table.to_pylist()
    edit(rows)
    pq.write_table(pa.Table.from_pylist(rows, table.schema), shard_of(folder))


def edit_manifest(folder, **changes):
    (folder / "manifest.json").write_text(json.dumps(manifest_of(folder) | changes))


def cover_up(folder):
    """Makes the manifest's hashes match the files again."""
    manifest = manifest_of(folder)
    edit_manifest(
        folder,
        files={name: file_sha256(folder / name) for name in manifest["files"]},
        shards=[s | {"sha256": file_sha256(folder / s["path"])} for s in manifest["shards"]],
    )


def altered(source):
    result = cli("verify", source)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (1, f"{source}: ALTERED.")
    return result.stdout


@pytest.mark.parametrize("dataset", dataset_names())
def test_a_fresh_build_is_verified_and_untouched(dataset, tmp_path):
    folder = build(tmp_path, dataset, "--test 3 --validation 0 --train 2 --seed 5")
    before = contents(folder)
    assert manifest_of(folder)["digest"] in succeed("verify", tmp_path)
    assert contents(folder) == before


def test_twins_across_shards_and_runs(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("llmlimits.building.shards._ROWS_PER_SHARD", 3000)
        folder = build(tmp_path, "expressions --config integer --train 3333 --workers 1")
    assert "verified" in succeed("verify", folder)


def test_a_stored_folder_of_format_1_is_verified():
    assert "verified" in succeed("verify", TESTS / "stored/format_1")


@pytest.mark.parametrize("is_covered_up", [False, True])
class TestAlterations:
    @pytest.fixture
    def report(self, tiny, is_covered_up):
        return lambda: (is_covered_up and cover_up(tiny), altered(tiny))[1]

    def test_one_changed_answer(self, tiny, report):
        row = rows_of(tiny, "train")[11]
        edit_rows(tiny, lambda rows: rows[11].update(answer="5"))
        found = f"classic/train row 11 ({row['id']}): its answer is '5', not '{row['answer']}'"
        assert found in report()
        assert "do not have the manifest's digest" in report()

    @pytest.mark.parametrize("number", [3, 15])
    def test_a_dropped_row(self, tiny, report, number):
        row = rows_of(tiny, "train")[number]
        edit_rows(tiny, lambda rows: rows.pop(number))
        assert f"classic/train row {number}" in report()
        assert row["id"] in report()
        assert f"{row['cell']} has 7 rows, not 8" in report()

    def test_an_added_row(self, tiny, report):
        edit_rows(tiny, lambda rows: rows.append(rows[0]))
        assert "row 16: it should not be there" in report()

    def test_rows_in_another_order(self, tiny, report):
        edit_rows(tiny, lambda rows: rows.insert(0, rows.pop(8)))
        assert "classic/train row 0" in report()

    def test_a_row_that_breaks_the_schema(self, tiny, report):
        edit_rows(tiny, lambda rows: rows[0].update(operation="pow\x1b[2J"))
        assert "column operation holds" in report()
        assert "\x1b" not in report()

    def test_a_shard_that_is_not_parquet(self, tiny, report):
        shard_of(tiny).write_bytes(b"PAR1")
        assert f"{shard_of(tiny).name} is not valid" in report()

    @pytest.mark.parametrize("name", ["score.py", "schema.json"])
    def test_an_edited_file(self, tiny, report, name):
        (tiny / name).write_text((tiny / name).read_text().replace("answer", "reply", 1))
        assert f"- {name} " in report()

    def test_a_card_that_loads_other_rows(self, tiny, report):
        card = (tiny / "README.md").read_text()
        (tiny / "README.md").write_text(
            card.replace(shard_of(tiny, "test").name, shard_of(tiny).name)
        )
        assert "- README.md " in report()


def test_a_missing_shard(tiny):
    first, shard = rows_of(tiny, "train")[0], shard_of(tiny)
    shard.unlink()
    assert f"classic/{shard.name} is missing" in altered(tiny)
    assert f"row 0: {first['id']} is missing" in altered(tiny)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": "8"}, "classic/test row 0"),
        ({"digest": "0" * 64}, "the manifest's digest is not what its settings give"),
        ({"rows_per_cell": {"test": 10**9}}, "classic/test row 5"),
        ({"overrides": {"digits": [0]}}, "settings give no rows"),
        ({"overrides": None}, "manifest.json is not valid: overrides"),
        ({"files": {"../../secret": "0" * 64}}, "manifest.json is not valid: files"),
    ],
)
def test_a_false_manifest(tiny, changes, message):
    edit_manifest(tiny, **changes)
    assert message in altered(tiny)


def test_a_schema_cannot_make_it_open_a_file(tiny, tmp_path):
    schema = json.loads((tiny / "schema.json").read_text())
    (tmp_path / "other.json").write_text("{}")
    schema["properties"]["a"]["$ref"] = (tmp_path / "other.json").as_uri()
    (tiny / "schema.json").write_text(json.dumps(schema))
    assert "schema.json is not a schema of rows" in altered(tiny)


def test_another_version_is_not_called_altered_unless_it_is(tiny, monkeypatch):
    monkeypatch.setattr(load_generator("algd"), "version", "2.0.0")
    result = cli("verify", tiny)
    assert result.exit_code == 3
    assert "intact, but not regenerated" in result.stdout
    assert manifest_of(tiny)["built_by"] in result.stdout
    edit_rows(tiny, lambda rows: rows[0].update(answer="5"))
    cover_up(tiny)
    assert "digest" in altered(tiny)


def test_a_false_version_in_the_manifest_does_not_hide_altered_rows(tiny):
    edit_manifest(tiny, version="9.0.0")
    assert "version" in altered(tiny)


def test_a_repo_at_a_revision(hub, tiny):
    succeed("publish", tiny)
    release = release_of(manifest_of(tiny))
    shard = shard_of(tiny).relative_to(tiny).as_posix()
    hub.repos[release.repo].commit({"score.py": b"edited", shard: None, ".huggingface.yaml": b"{}"})
    assert "verified" in succeed("verify", str(release))
    report = altered(f"{release.repo}@main")
    for fault in (
        "score.py has changed",
        f"{shard} is missing",
        ".huggingface.yaml has been added",
    ):
        assert fault in report


def test_a_folder_that_lost_its_manifest_is_not_passed_over(tiny):
    (build(tiny.parent, "words") / "manifest.json").unlink()
    for command in ("verify", "publish --dry-run"):
        assert "words is not a dataset folder" in cli(command, tiny.parent).stderr
