"""An interrupted large build goes on from the work that it finished."""

import pytest

from llmlimits.building import build as building
from llmlimits.building import parcels, selection, shards
from support import build, cli, contents

LONG = (
    "algd --config classic --set operation=mul,add --set digits=2,7 "
    "--test 1500 --validation 10 --train 9000 --workers 1"
)


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(building, "_SECONDS_WORTH_RESUMING", 0)
    monkeypatch.setattr(shards, "_ROWS_PER_SHARD", 2048)
    monkeypatch.setattr(selection, "_LARGEST_BLOCK", 4096)


@pytest.fixture
def work(monkeypatch):
    """The blocks drawn and shards written; writing fails once `limit` are."""

    class Work:
        limit, blocks, shards = None, 0, 0

    def draw(block, real=parcels.draw_block):
        Work.blocks += 1
        return real(block)

    def write(*arguments, real=shards._write_afresh):
        if Work.shards == Work.limit:
            Work.limit = None
            raise OSError(28, "No space left on device")
        Work.shards += 1
        return real(*arguments)

    monkeypatch.setattr(parcels, "draw_block", draw)
    monkeypatch.setattr(shards, "_write_afresh", write)
    return Work


def interrupt(work, out, after, *options):
    work.limit, work.blocks, work.shards = after, 0, 0
    failed = cli("build", LONG, *options, "--out", out)
    assert failed.exit_code == 1
    assert "The same command resumes" in failed.stderr


@pytest.mark.parametrize("after", [0, 1, 7, 15])
def test_nothing_is_done_twice_and_the_files_are_the_same(work, tmp_path, after):
    whole = contents(build(tmp_path / "whole", LONG))
    once = work.blocks, work.shards
    interrupt(work, tmp_path / "out", after)
    resumed = cli("build", LONG, "--out", tmp_path / "out")
    assert "Resuming" in resumed.stderr
    assert (work.blocks, work.shards) == once
    assert contents(tmp_path / "out/algd") == whole
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["algd"]


def test_files_cut_short_by_a_power_failure_are_made_again(work, tmp_path):
    whole = contents(build(tmp_path / "whole", LONG))
    interrupt(work, tmp_path / "out", 9)
    files = sorted(path for path in (tmp_path / "out").glob(".*/**/*") if path.is_file())
    for place, path in enumerate(files[::2]):
        path.write_bytes(path.read_bytes()[: place % 3 * 50])
    assert contents(build(tmp_path / "out", LONG)) == whole


@pytest.mark.parametrize("other", ["--seed 5", "--train 9001", "--set digits=8"])
def test_other_settings_start_afresh(work, tmp_path, other):
    interrupt(work, tmp_path / "out", 7, other)
    assert "Resuming" not in cli("build", LONG, "--out", tmp_path / "out").stderr
    assert contents(tmp_path / "out/algd") == contents(build(tmp_path / "whole", LONG))
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["algd"]


def test_an_edited_generator_starts_afresh(work, tmp_path, monkeypatch):
    interrupt(work, tmp_path, 7)
    monkeypatch.setattr(building, "code_of", lambda dataset: "edited")
    assert "Resuming" not in cli("build", LONG, "--out", tmp_path).stderr


def test_a_file_saved_in_the_folder_costs_no_work(work, tmp_path):
    interrupt(work, tmp_path, 7)
    (tmp_path / "algd").mkdir()
    (tmp_path / "algd/mine").touch()
    assert "mine" in cli("build", LONG, "--out", tmp_path).stderr
    (tmp_path / "algd/mine").unlink()
    assert "Resuming" in cli("build", LONG, "--out", tmp_path).stderr
