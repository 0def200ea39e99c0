"""`llmlimits publish`, with the real clients, against the Hub double."""

import json
import shutil
import threading
from copy import deepcopy

import pytest

from hub_double import READ_ONLY_TOKEN, TOKEN
from llmlimits.publishing import package
from llmlimits.registry import dataset_names, load_generator
from llmlimits.releases import release_of
from support import TESTS, TINY, build, cli, contents, manifest_of, python, refuse, rows_of, succeed

WRITES = {"create", "preupload", "batch", "upload", "commit", "tag"}
LOAD = """
import json, sys, datasets
datasets.config.USE_PARQUET_EXPORT = False  # Or it asks another host, the viewer's.
for repo, config, revision in json.loads(sys.argv[1]):
    for streaming in (False, True):
        loaded = datasets.load_dataset(repo, config, revision=revision, streaming=streaming)
        print(json.dumps([row for split in loaded.values() for row in split]))
"""


def load(*wanted):
    """What the real `datasets` gives for each repo, config and revision, streaming or not."""
    done = python("-c", LOAD, json.dumps(wanted))
    assert done.returncode == 0, done.stderr
    loaded = list(map(json.loads, done.stdout.splitlines()))
    assert loaded[::2] == loaded[1::2]
    return loaded[::2]


def state_of(hub):
    return {name: (repo.head, dict(repo.tags)) for name, repo in hub.repos.items()}


def files_of(folder):
    return {path.as_posix(): data for path, data in contents(folder).items()}


@pytest.fixture
def words(tmp_path):
    """An official release that is quick to build."""
    return build(tmp_path / "first", "words")


@pytest.fixture
def next_version(tmp_path, monkeypatch):
    def make(version="1.1.0"):
        monkeypatch.setattr(load_generator("words"), "version", version)
        return build(tmp_path / version, "words")

    return make


def test_every_dataset_loads_by_its_tag(hub, release, tmp_path):
    (tmp_path / "out").mkdir()
    for name in dataset_names():
        (tmp_path / "out" / name).symlink_to(release(name))
    assert succeed("publish", tmp_path / "out").count("@v1.0.0: published") == len(dataset_names())
    wanted = [
        (name, c.name) for name in dataset_names() for c in load_generator(name).released_configs
    ]
    loaded = load(*((f"llmlimits/{name}", config, "v1.0.0") for name, config in wanted))
    assert loaded == [rows_of(release(name), config=config) for name, config in wanted]
    for name in dataset_names():
        repo = hub.repos[f"llmlimits/{name}"]
        assert (len(repo.commits), repo.tags, repo.private) == (2, {"v1.0.0": repo.head}, False)
        assert repo.files().items() > files_of(release(name)).items()


def test_a_new_release_leaves_the_old_tag_and_other_peoples_files(hub, words, next_version):
    succeed("publish", words)
    repo, theirs = hub.repos["llmlimits/words"], {"NOTES.md": b"mine", "vowel/mine.parquet": b"x"}
    repo.commit(theirs)
    newer = next_version()
    succeed("publish", newer)
    assert repo.files() == files_of(newer) | theirs | {
        ".gitattributes": repo.files()[".gitattributes"]
    }
    loaded = load(*(("llmlimits/words", "vowel", at) for at in ("v1.0.0", "v1.1.0", "main")))
    assert loaded == [rows_of(words), rows_of(newer), rows_of(newer)]
    assert loaded[0] != loaded[1]


def test_the_same_content_again_changes_nothing(hub, words, next_version):
    succeed("publish", words)
    for _ in ("alone", "behind a later release"):
        before, hub.requests = state_of(hub), []
        assert "nothing changed" in succeed("publish", next_version("1.0.0"))
        assert state_of(hub) == before
        assert not WRITES & {step for step, _ in hub.requests}
        succeed("publish", next_version())


def test_a_newer_scorer_reaches_main_but_not_the_tag(hub, words, monkeypatch):
    succeed("publish", words)
    monkeypatch.setattr("llmlimits.building.provenance.version", lambda package: "9.0.0")
    monkeypatch.setattr(load_generator("words"), "scorer_needs", ["mended"])
    assert "would update the card" in succeed("publish --dry-run", words)
    assert "updated the card and score.py" in succeed("publish", words)
    repo = hub.repos["llmlimits/words"]
    assert [b"mended" in repo.files(at)["score.py"] for at in ("v1.0.0", "main")] == [False, True]
    assert "nothing changed" in succeed("publish", words)
    assert "verified" in succeed("verify llmlimits/words@main")


def test_a_tag_never_moves(hub, words, tmp_path, monkeypatch):
    succeed("publish", words)
    before = state_of(hub)
    monkeypatch.setattr("llmlimits.building.rows.CANARY", "other rows, under the same version")
    changed = build(tmp_path / "changed", "words")
    for options in ("", "--dry-run"):
        assert "a tag never moves" in refuse("publish", changed, options)
    assert state_of(hub) == before


def test_an_older_version_does_not_take_main_back(hub, next_version):
    succeed("publish", next_version("1.10.0"))
    assert "the later version 1.10.0" in refuse("publish", next_version("1.9.0"))


@pytest.mark.parametrize("options", ["--seed 7", "--set letters=5", "--train 3"])
def test_a_custom_build_goes_out_under_its_own_name(hub, words, options, tmp_path):
    succeed("publish", words)
    official, custom = state_of(hub), build(tmp_path / "custom", "words", options)
    suffix = manifest_of(custom)["digest"][:8]
    assert succeed("publish", custom).startswith(
        f"llmlimits/words-{suffix}@v1.0.0-{suffix}: published"
    )
    assert "cannot be called words" in refuse("publish", custom, "--name Words")
    assert state_of(hub).items() > official.items()


def test_a_custom_build_never_replaces_official_rows_or_another_dataset(hub, words, tiny, tmp_path):
    succeed("publish", words, "--name shared")
    custom = build(tmp_path / "custom", "words --seed 7")
    assert "holds the official rows" in refuse("publish", custom, "--name shared")
    assert "holds the dataset 'words'" in refuse("publish", tiny, "--name shared")


def test_the_card_and_the_script_name_their_real_repo(hub, tiny):
    before = contents(tiny)
    succeed("publish", tiny, "--namespace ada --name products --private")
    repo, tag = hub.repos["ada/products"], release_of(manifest_of(tiny)).tag
    card, script = (repo.files(tag)[name].decode() for name in ("README.md", "score.py"))
    assert f'"ada/products",\n    "classic",\n    split="test",\n    revision="{tag}"' in card
    assert "llmlimits/algd-" not in card + script
    assert f"repo='ada/products', tag='{tag}'" in script
    assert repo.private
    assert contents(tiny) == before
    assert "verified" in succeed(f"verify ada/products@{tag}")


def test_private_never_sends_rows_to_a_public_repo(hub, words):
    hub.create("llmlimits/words")
    assert "is public" in refuse("publish", words, "--private")
    assert len(hub.repos["llmlimits/words"].commits) == 1


@pytest.mark.parametrize(
    ("name", "content", "is_refused"),
    [
        ("README.md", b"---\nlicense: mit\n---\n", False),
        ("README.md", b"---\nlicense: mit\n---\nMy own word list.", True),
        ("manifest.json", b"{}", True),
        ("score.py", b"print(1)", True),
    ],
)
def test_someone_elses_repo_is_not_overwritten(hub, words, name, content, is_refused):
    repo = hub.create("llmlimits/words", **{name: content})
    result = cli("publish", words)
    assert (f"did not write ({name})" in result.stderr) == is_refused
    assert (repo.files()[name] == content) == is_refused


def test_one_bad_folder_or_one_refusal_stops_them_all(hub, tiny):
    folder = build(tiny.parent, "words")
    hub.create("llmlimits/words", **{"score.py": b"theirs"})
    assert "did not write" in refuse("publish", tiny.parent)
    (folder / "score.py").write_text("edited")
    assert "score.py has changed\nNothing was published" in refuse("publish", tiny.parent)
    assert not WRITES & {step for step, _ in hub.requests}


def test_rows_that_cannot_be_regenerated_are_not_published(hub, words, next_version):
    next_version()
    assert "not regenerated" in refuse("publish", words)


def test_a_stored_folder_of_format_1_can_be_published(hub, tmp_path):
    assert ": published" in succeed(
        "publish", shutil.copytree(TESTS / "stored/format_1", tmp_path / "a")
    )


def test_a_dry_run_only_reads(hub, words, next_version, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    assert "would create a public repo, and publish 7 files" in succeed("publish --dry-run", words)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    succeed("publish", words)
    hub.requests = []
    assert "would change nothing" in succeed("publish --dry-run", words)
    newer = next_version()
    assert "would remove 3 stale files" in succeed("publish --dry-run", newer)
    assert not WRITES & {step for step, _ in hub.requests}
    hub.intercept = lambda step, serve: None
    assert "unchecked" in succeed("publish --dry-run", newer)


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("", "needs a Hugging Face token"),
        ("hf_stale", "did not accept"),
        (READ_ONLY_TOKEN, "write access"),
    ],
)
@pytest.mark.parametrize("repo_exists", [False, True])
def test_a_bad_token_is_explained_and_not_shown(
    hub, words, waits, token, message, repo_exists, monkeypatch
):
    if repo_exists:
        hub.create("llmlimits/words")
    monkeypatch.setenv("HF_TOKEN", token)
    said = refuse("publish", words)
    assert message in said
    assert "hf_" not in said
    assert not waits


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--namespace a/b", "no repo of that name"), ("--name a..b", "no repo of that name")],
)
def test_a_bad_name_is_refused(hub, words, arguments, message):
    assert message in refuse("publish", words, arguments)
    assert hub.requests == []


def test_one_name_cannot_serve_two_datasets(hub, tmp_path):
    build(tmp_path / "out", TINY)
    build(tmp_path / "out", "words")
    assert "--name is for one dataset" in refuse("publish", tmp_path / "out", "--name both")


class TestFaults:
    @pytest.fixture(params=["first release", "later release"])
    def attempt(self, request, hub, words, next_version, waits, monkeypatch):
        """Publishes onto the same beginning each time, and checks the end after a rerun."""
        is_later = request.param == "later release"
        if is_later:
            succeed("publish", words)
        start, folder = hub.repos, next_version()
        verified = {}

        def pack_once(*arguments, pack=package.pack):
            return verified.get("package") or verified.setdefault("package", pack(*arguments))

        monkeypatch.setattr(package, "pack", pack_once)

        def run(intercept):
            hub.reset()
            hub.repos, hub.intercept = deepcopy(start), intercept
            result, steps = cli("publish", folder), [step for step, _ in hub.requests]
            repo = hub.repos.get("llmlimits/words")
            own = own_files(repo) if repo else {}
            assert own in (files_of(folder), files_of(words) if is_later else {})
            assert result.exit_code or own == files_of(folder)
            hub.intercept = lambda step, serve: serve()
            succeed("publish", folder)
            repo = hub.repos["llmlimits/words"]
            history = [own_files(repo, commit) for commit in repo.commits]
            assert own_files(repo, "v1.1.0") == history[-1] == files_of(folder)
            assert len(history) == 2 + is_later + ("NOTES.md" in repo.files())
            return result, steps

        return run

    @pytest.mark.parametrize(
        "fault", ["429", "503", "html 502", "lost answer", "concurrent commit"]
    )
    def test_one_fault_at_each_step_is_overcome(self, attempt, hub, fault):
        _, steps = attempt(lambda step, serve: serve())
        assert set(steps) >= WRITES - {"create"}
        for number in range(len(steps)):
            counter = iter(range(1000))
            result, _ = attempt(
                lambda step, serve, n=number, counter=counter: (
                    inject(fault, hub, serve) if next(counter) == n else serve()
                )
            )
            assert result.exit_code == 0, (steps[number], result.stderr)

    @pytest.mark.parametrize("fault", ["429", "503", "html 502", "lost answer"])
    def test_a_lasting_fault_ends_with_a_message(self, attempt, hub, fault):
        for broken in set(attempt(lambda step, serve: serve())[1]):
            result, steps = attempt(
                lambda step, serve, broken=broken: (
                    inject(fault, hub, serve) if step == broken else serve()
                )
            )
            assert result.exit_code == 0 or "Run the same command again" in result.stderr, broken
            assert steps.count(broken) < 200

    def test_it_waits_as_long_as_it_is_told(self, hub, words, waits):
        hub.intercept = lambda step, serve: inject("429", hub, serve)
        assert "429 Too Many Requests" in refuse("publish", words)
        assert waits == [7] * 4

    def test_a_silent_hub_times_out(self, hub, words, waits, monkeypatch):
        monkeypatch.setattr("llmlimits.scoring.hub.HUB_TIMEOUT_SECONDS", 0.5)
        hub.intercept = lambda step, serve: (
            threading.Event().wait(1) or None if step == "commit" else serve()
        )
        assert "timed out" in refuse("publish", words)

    def test_a_tag_taken_at_the_last_moment_is_noticed(self, hub, words):
        def take_the_tag(step, serve):
            if step == "tag":
                repo = hub.repos["llmlimits/words"]
                repo.tags["v1.0.0"] = next(iter(repo.commits))
            return serve()

        hub.intercept = take_the_tag
        assert "a tag never moves" in refuse("publish", words)


def own_files(repo, revision="main"):
    return {
        p: d for p, d in repo.files(revision).items() if p not in (".gitattributes", "NOTES.md")
    }


def inject(fault, hub, serve):
    if fault == "lost answer":
        serve()
        return None
    if fault == "concurrent commit":
        for repo in hub.repos.values():
            repo.commit({"NOTES.md": b"mine"})
        return serve()
    if fault == "html 502":
        return 502, b"<html>Bad Gateway</html>", {"Content-Type": "text/html"}
    return int(fault), {"error": "later"}, {"Retry-After": "7"}
