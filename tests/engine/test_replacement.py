import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from llmlimits import InputError
from llmlimits.storage import replacement
from support import TESTS, TINY, build, contents, manifest_of, python, refuse, succeed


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
    with replacement.replacing(tiny) as workspace:
        (workspace.draft / "work").touch()
        build(tiny.parent, TINY, "--seed 1")
        assert (workspace.draft / "work").exists()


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


@pytest.mark.parametrize("mode", ["swap", "renames"])
def test_a_build_killed_at_any_point_leaves_a_whole_one_and_no_debris(mode, tmp_path):
    done = python(TESTS / "interrupted_build.py", mode, tmp_path / "out", *TINY.split())
    assert done.returncode == 0, done.stderr
    at_once, later, listings = zip(*map(json.loads, done.stdout.splitlines()), strict=True)
    assert len(later) > 25
    assert list(later) == sorted(later)
    assert set(map(tuple, later)) == {("1",), ("2",)}
    assert all(listing == ["algd"] for listing in listings)
    # Only between two renames is the folder away, until the next build starts.
    assert at_once.count([]) == (mode == "renames" or sys.platform != "linux")


@pytest.mark.parametrize("room", [0, 3000, 50_000])
def test_writes_that_fail_leave_the_previous_build(tiny, room):
    """The system refuses to grow a file past `room`: in a shard, or in `score.py`."""
    before = contents(tiny)
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    program = f"from llmlimits.cli import main; {limit}; main()"
    done = python("-B", "-c", program, "build", *TINY.split(), "--seed", 1, "--out", tiny.parent)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "Any earlier build there is unchanged" in done.stderr
    assert contents(tiny) == before
    assert list(tiny.parent.iterdir()) == [tiny]


def test_builds_that_race_for_one_folder_all_succeed_and_one_wins(tmp_path):
    source = build(tmp_path / "source", TINY)
    target, whole = tmp_path / "out/algd", contents(source)

    def replace(_):
        with replacement.replacing(target) as workspace:
            shutil.copytree(source, workspace.draft, dirs_exist_ok=True)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(replace, range(300)))
        assert contents(target) == whole
        command = ["-m", "llmlimits", "build", *TINY.split(), "--out", target.parent, "--seed"]
        assert not any(threads.map(lambda seed: python(*command, seed).returncode, range(4)))
    assert "verified" in succeed("verify", target)
    assert list(target.parent.iterdir()) == [target]
