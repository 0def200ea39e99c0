"""Builds to a URL, on fsspec's store in memory. tests/extras has a real S3 server."""

from itertools import count
from uuid import uuid4

import pytest
from fsspec.implementations.memory import MemoryFileSystem

from support import TINY, build, cli, contents, refuse, succeed


@pytest.fixture
def out():
    MemoryFileSystem.store.clear()
    return f"memory://{uuid4().hex}"


def stored(out):
    start = out.removeprefix("memory:/") + "/"
    files = MemoryFileSystem.store.items()
    return {name.removeprefix(start): file.getvalue() for name, file in files}


def local(tmp_path, *options):
    return {
        f"algd/{name}": file for name, file in contents(build(tmp_path, TINY, *options)).items()
    }


def test_a_rebuild_leaves_just_the_files_of_a_local_build(out, tmp_path):
    for options in ("--seed 1", "--seed 2 --train 0", "--seed 2"):
        succeed("build", TINY, options, "--out", out)
        assert stored(out) == local(tmp_path, options)


def test_a_users_file_is_not_lost(out):
    succeed("build", TINY, "--out", out)
    MemoryFileSystem().pipe(f"{out}/algd/classic/mine.txt", b"mine")
    before = stored(out)
    assert "classic/mine.txt" in refuse("build", TINY, "--seed 1 --out", out)
    assert stored(out) == before


def test_after_a_failure_at_any_step_the_card_lists_whole_shards(out, tmp_path, monkeypatch):
    builds = [local(tmp_path, "--seed", seed) for seed in "12"]
    steps = left = 0

    def failing(real):
        def step(*arguments, **options):
            nonlocal left
            left -= 1
            if left == 0:
                raise RuntimeError("the connection broke")
            return real(*arguments, **options)

        return step

    for name in ("cp_file", "rm_file", "_rm"):
        monkeypatch.setattr(MemoryFileSystem, name, failing(getattr(MemoryFileSystem, name)))
    for steps in count(1):
        left = 0
        succeed("build", TINY, "--seed 1 --out", out)
        assert stored(out) == builds[0]
        left = steps
        result = cli("build", TINY, "--seed 2 --out", out)
        now = stored(out)
        for index in ("algd/README.md", "algd/manifest.json"):
            [whole] = [files for files in builds if files[index] == now[index]]
            assert all(now[name] == whole[name] for name in whole if name.endswith(".parquet"))
        if "unchanged" in result.stderr:
            assert builds[0].items() <= now.items()
        if left > 0:
            break
    assert steps > 15


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("nowhere://bucket", "cannot open"),
        ("sftp://me:hunter2@127.0.0.1/data", "keep secrets out"),
        ("s3://bucket/data?key=hunter2", "keep secrets out"),
    ],
)
def test_a_bad_url_is_named_without_its_secret(url, cause):
    message = refuse("build", TINY, "--out", url)
    assert cause in message
    assert "hunter2" not in message


def test_a_file_url_is_a_local_folder(tmp_path, tiny):
    succeed("build", TINY, "--out", (tmp_path / "other").as_uri())
    assert contents(tmp_path / "other/algd") == contents(tiny)
