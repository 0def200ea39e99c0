import sys

import pytest

from llmlimits import InputError
from llmlimits.storage import replacement
from support import TINY, build, contents, manifest_of, refuse


@pytest.mark.parametrize("name", ["notes.txt", "README.md", "manifest.json", "deep/down.txt"])
def test_a_folder_that_no_build_wrote_is_left_alone(tmp_path, name):
    path = tmp_path / "algd" / name
    path.parent.mkdir(parents=True)
    path.write_text("{}")
    assert name in refuse("build", TINY, "--out", tmp_path)
    assert list(contents(tmp_path).values()) == [b"{}"]


@pytest.mark.parametrize("name", ["predictions.jsonl", "classic/mine.parquet"])
def test_a_users_file_in_a_built_folder_is_not_lost(tiny, name):
    (tiny / name).write_text("mine")
    before = contents(tiny)
    assert name in refuse("build", TINY, "--seed 1 --out", tiny.parent)
    assert contents(tiny) == before


def test_an_edited_card_is_not_lost(tiny):
    (tiny / "README.md").write_text("my notes")
    assert "has been edited" in refuse("build", TINY, "--out", tiny.parent)
    assert (tiny / "README.md").read_text() == "my notes"


def test_a_file_saved_during_the_build_is_not_lost(tiny):
    with pytest.raises(InputError, match="late"), replacement.replacing(tiny):
        (tiny / "late").write_text("mine")
    assert (tiny / "late").read_text() == "mine"


def test_a_file_in_the_folders_place_is_left_alone(tmp_path):
    (tmp_path / "algd").write_text("mine")
    assert "is a file" in refuse("build", TINY, "--out", tmp_path)


def test_a_rebuild_keeps_nothing_stale_and_ignores_litter(tiny):
    (tiny / ".DS_Store").touch()
    build(tiny.parent, TINY, "--seed 1 --train 0 --validation 0")
    [shard] = manifest_of(tiny)["shards"]
    expected = {"README.md", "manifest.json", "schema.json", "score.py", shard["path"]}
    assert set(map(str, contents(tiny))) == expected


def test_a_linked_folder_stays_a_link(tiny, tmp_path):
    (tmp_path / "algd").symlink_to(tiny)
    build(tmp_path, TINY, "--seed 1")
    assert (tmp_path / "algd").is_symlink()
    assert manifest_of(tiny)["seed"] == "1"


def test_a_running_builds_draft_is_not_debris(tiny):
    with replacement.replacing(tiny) as draft:
        (draft / "work").touch()
        build(tiny.parent, TINY, "--seed 1")
        assert (draft / "work").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has renameat2")
def test_folders_are_swapped_in_one_step(tmp_path):
    for name in "ab":
        (tmp_path / name / f"from_{name}").mkdir(parents=True)
    assert replacement._exchange(tmp_path / "a", tmp_path / "b")
    assert (tmp_path / "a" / "from_b").exists()


def test_where_there_is_no_swap_two_renames_replace_the_folder(tiny, monkeypatch):
    monkeypatch.setattr(replacement, "_exchange", lambda first, second: False)
    build(tiny.parent, TINY, "--seed 1")
    assert manifest_of(tiny)["seed"] == "1"
    assert list(tiny.parent.iterdir()) == [tiny]


def test_a_build_that_died_between_two_renames_is_undone(tiny):
    before, workspace = contents(tiny), tiny.parent / ".algd.building-dead"
    workspace.mkdir()
    (workspace / "lock").touch()
    tiny.rename(workspace / "previous")
    with pytest.raises(RuntimeError), replacement.replacing(tiny):
        raise RuntimeError
    assert contents(tiny) == before
    assert list(tiny.parent.iterdir()) == [tiny]
