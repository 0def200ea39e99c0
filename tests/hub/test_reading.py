"""`score`, `audit`, `verify` and a lone `score.py`, on a repo at a revision."""

import json
import shutil

import pytest

from llmlimits.registry import load_generator
from support import build, python, refuse, rows_of, succeed, write_lines


@pytest.fixture
def answers(hub, tmp_path, monkeypatch):
    """Publishes two versions, and gives right predictions for each."""
    files = {}
    for version in ("1.0.0", "2.0.0"):
        monkeypatch.setattr(load_generator("words"), "version", version)
        folder = build(tmp_path / version, "words")
        succeed("publish", folder)
        replies = [
            {"id": r["id"], "response": f"#### {r['answer']}"} for r in rows_of(folder, "test")
        ]
        files[version] = write_lines(tmp_path / f"{version}.jsonl", replies)
    shutil.rmtree(tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    hub.requests = []
    return files


@pytest.fixture(params=["offline", "down"])
def cut_off(request, hub, waits, monkeypatch):
    def cut():
        hub.intercept = lambda step, serve: None
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", request.param == "offline")

    return cut


def test_a_repo_scores_as_its_folder_does(hub, answers, tmp_path):
    for source, version in [
        ("llmlimits/words@v1.0.0", "1.0.0"),
        (f"llmlimits/words@{hub.repos['llmlimits/words'].tags['v1.0.0']}", "1.0.0"),
        ("llmlimits/words", "2.0.0"),
        ("hf://datasets/llmlimits/words", "2.0.0"),
    ]:
        local = succeed("score", tmp_path / version / "words", answers[version])
        assert succeed("score", source, answers[version]) == local
    assert not [path for _, path in hub.requests if "train" in path]
    assert "is not in llmlimits/words@main (words 2.0.0" in refuse(
        "score llmlimits/words", answers["1.0.0"]
    )
    assert succeed("audit llmlimits/words@v1.0.0") == succeed("audit", tmp_path / "1.0.0/words")


def test_without_the_hub_only_the_very_release_is_served(answers, cut_off):
    online = succeed("score llmlimits/words@v2.0.0", answers["2.0.0"])
    succeed("score llmlimits/words", answers["2.0.0"])
    cut_off()
    assert succeed("score llmlimits/words@v2.0.0", answers["2.0.0"]) == online
    assert "llmlimits/words@v1.0.0" in refuse("score llmlimits/words@v1.0.0", answers["2.0.0"])
    assert "Only the Hub knows" in refuse("score llmlimits/words", answers["2.0.0"])


def test_a_local_folder_does_not_stand_in_for_a_revision(answers, tmp_path):
    (tmp_path / "2.0.0").rename(tmp_path / "llmlimits")
    assert succeed("score llmlimits/words@v1.0.0", answers["1.0.0"]).startswith("words 1.0.0")
    assert "write llmlimits/chess@main" in refuse("score llmlimits/chess", answers["1.0.0"])


def test_a_moved_tag_or_a_changed_shard_is_refused(hub, answers):
    repo = hub.repos["llmlimits/words"]
    repo.tags["v1.0.0"] = repo.head
    assert "The tag has been moved" in refuse("score llmlimits/words@v1.0.0", answers["2.0.0"])
    shards = {path.split("-")[0]: path for path in repo.files()}
    repo.commit({shards["vowel/test"]: repo.files()[shards["vowel/train"]]})
    assert "not the file that the manifest lists" in refuse(
        "score llmlimits/words", answers["2.0.0"]
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("llmlimits/words@v3.0.0", "no such tag, branch or commit"),
        ("llmlimits/wurds", "there is no folder llmlimits/wurds, and could not read"),
        ("llmlimits/wurds@v1.0.0", "no such dataset, or it is private"),
        ("other/empty@main", "not an llmlimits dataset"),
    ],
)
def test_a_mistake_is_named(hub, answers, source, message):
    hub.create("other/empty")
    assert message in refuse("score", source, answers["1.0.0"])
    assert message in refuse("verify", source)


def test_a_lone_script_fetches_its_own_release(hub, answers, tmp_path):
    repo, script = hub.repos["llmlimits/words"], tmp_path / "score.py"
    script.write_bytes(repo.files("v1.0.0")["score.py"])
    (tmp_path / "manifest.json").write_text('{"name": "some web app"}')
    done = python(script, answers["1.0.0"])
    assert done.stdout == succeed("score", tmp_path / "1.0.0/words", answers["1.0.0"])
    assert python(script, answers["1.0.0"], HF_HUB_OFFLINE="1").stdout == done.stdout

    forged = json.loads(repo.files("v1.0.0")["manifest.json"]) | {"digest": "0" * 64}
    repo.commit({"manifest.json": json.dumps(forged).encode()})
    repo.tags["v1.0.0"] = repo.head
    assert "holds other rows than this script" in python(script, answers["1.0.0"]).stderr
