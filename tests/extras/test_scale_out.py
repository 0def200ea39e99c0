"""A real Dask cluster and a real S3 server, both on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice

import pytest
import s3fs
from datasets.distributed import split_dataset_by_node
from distributed import Client, LocalCluster
from torch.utils.data import DataLoader

import llmlimits
from support import TESTS, TINY, build, contents, manifest_of, python, refuse, succeed

LARGE = "algd --config classic --set operation=mul --set digits=7 --test 5000 --train 1000000"
# Small shards, so that a build of a few seconds has a middle.
AS_IF_LARGE = """
from llmlimits import cluster
from llmlimits.building import build, shards
from llmlimits.cli import main
shards._ROWS_PER_SHARD, build._SECONDS_WORTH_RESUMING = 32768, 0
cluster._SECONDS_WITHOUT_WORKERS = 20
main()
"""


def wait_until(condition, running=None):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        assert running is None or running.poll() is None, running.communicate()
        time.sleep(0.05)


def free_ports(number):
    with ExitStack() as held:
        sockets = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(number)
        ]
        return [each.getsockname()[1] for each in sockets]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """An S3 client. Commands and workers find the server by the environment."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed")
    folder = tmp_path_factory.mktemp("weed")
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = "-s3 -ip=127.0.0.1 -master.telemetry=false -s3.port.iceberg=0 -volume.max=100"
    command = ["weed", "server", *options.split(), *(f"-{n}={p}" for n, p in ports.items())]
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "test-key",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with pytest.MonkeyPatch.context() as patch, (folder / "log").open("w") as log:
        for name, value in settings.items():
            patch.setenv(name, value)
        command += [f"-dir={folder}", "-master.volumeSizeLimitMB=256"]
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
            client = s3fs.S3FileSystem(use_listings_cache=False)

            def takes_a_file():
                with suppress(Exception):
                    client.makedirs("data", exist_ok=True)
                    client.pipe("data/ready", b"yes")
                    return True

            try:
                wait_until(takes_a_file, server)
                yield client
            finally:
                server.kill()


@contextmanager
def two_workers(**options):
    dashboard = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs=dashboard,
        **options,
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="module")
def scheduler(store):
    with two_workers(env={"PYTHONPATH": str(TESTS / "outside")}) as address:
        yield address


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    out = tmp_path_factory.mktemp("local")
    with start("--workers", 1, "--out", out) as running:
        assert running.wait() == 0
    return manifest_of(out / "algd")


def start(*options):
    command = [sys.executable, "-c", AS_IF_LARGE, "build", *LARGE.split(), *map(str, options)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_every_dataset_has_the_files_of_a_local_build(scheduler, tmp_path):
    few = "--test 2 --validation 0 --train 2 --out"
    succeed("build", few, tmp_path / "local")
    succeed("build", few, tmp_path / "cluster", "--scheduler", scheduler)
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")


def test_a_worker_killed_midway_changes_nothing(scheduler, large, tmp_path):
    with start("--scheduler", scheduler, "--out", tmp_path) as running, Client(scheduler) as client:
        wait_until(lambda: len(list(tmp_path.glob(".*/draft/*/*"))) > 3, running)
        os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
        assert running.poll() is None
        remarks = running.communicate()[1]
    assert running.returncode == 0, remarks
    assert manifest_of(tmp_path / "algd") == large
    assert [path.name for path in tmp_path.iterdir()] == ["algd"]
    assert len(contents(tmp_path / "algd")) == len(large["shards"]) + 4


@pytest.mark.parametrize("victim", [0, 1], ids=["scheduler", "only worker"])
def test_a_cluster_lost_midway_is_named_and_the_build_resumes(victim, large, tmp_path):
    [port] = free_ports(1)
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    quiet = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with ExitStack() as held:
        servers = []
        for command in (["scheduler", f"--port={port}"], ["worker", address, "--no-nanny"]):
            started = subprocess.Popen([*dask, *command, *quiet], stderr=subprocess.DEVNULL)
            servers.append(held.enter_context(started))
            held.callback(started.kill)
        running = held.enter_context(start("--scheduler", address, "--out", tmp_path))
        held.callback(running.kill)
        wait_until(lambda: len(list(tmp_path.glob(".*/draft/*/*"))) > 3, running)
        servers[victim].kill()
        remarks = running.communicate(timeout=90)[1]
    assert "the cluster failed" in remarks
    assert "Traceback" not in remarks
    with start("--workers", 1, "--out", tmp_path) as running:
        assert running.communicate()[1].startswith("Resuming")
    assert manifest_of(tmp_path / "algd") == large


def test_a_killed_build_to_s3_resumes_from_its_shards(scheduler, store, large, tmp_path):
    def finished():
        return store.glob("data/large/.algd*/draft/*/*.parquet")

    options = "--scheduler", scheduler, "--out", "s3://data/large"
    with start(*options) as running:
        wait_until(lambda: len(finished()) > 3, running)
        running.kill()
    early = {name: store.modified(name) for name in finished()}
    with start(*options) as running:
        wait_until(lambda: len(finished()) >= len(large["shards"]) - 2, running)
        assert {name: store.modified(name) for name in early} == early
        printed, remarks = running.communicate()
    assert remarks.startswith("Resuming")
    assert large["digest"] in printed
    assert len(store.find("data/large")) == len(large["shards"]) + 4
    store.get("data/large/algd", str(tmp_path / "algd"), recursive=True)
    assert manifest_of(tmp_path / "algd") == large
    assert "verified" in succeed("verify", tmp_path / "algd")


def test_local_workers_replace_a_build_in_s3(store, tmp_path):
    for seed in "12":
        options = *TINY.split(), "--seed", seed, "--workers", "2"
        done = python("-m", "llmlimits", "build", *options, "--out", "s3://data/tiny")
        assert done.returncode == 0, done.stderr
        expected = contents(build(tmp_path, TINY, "--seed", seed))
        assert store.cat(store.find("data/tiny")) == {
            f"data/tiny/algd/{name}": file for name, file in expected.items()
        }


def test_a_mistyped_bucket_is_not_created(store):
    assert "does not exist" in refuse("build", TINY, "--out s3://dtaa/out")
    assert not store.exists("dtaa")


def test_a_worker_that_cannot_see_the_folder_is_named(scheduler):
    assert "cannot see" in refuse("build", TINY, "--scheduler", scheduler, "--out memory://mine")


def test_a_worker_with_other_code_is_named(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr("llmlimits.building.provenance.code_of", lambda dataset: "llmlimits 9")
    assert "Install the same" in refuse("build", TINY, "--scheduler", scheduler, "--out", tmp_path)
    assert not contents(tmp_path)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("llmlimits.cluster._SECONDS_TO_CONNECT", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "no Dask scheduler" in refuse(
            "build", TINY, "--scheduler", address, "--out", tmp_path
        )


def test_loader_workers_and_ranks_share_no_row_of_the_stream():
    whole = llmlimits.stream("algd", axes={"digits": [2, 3]}).select_columns("id")
    ids = []
    for rank in range(2):
        loader = DataLoader(split_dataset_by_node(whole, rank, 2), batch_size=100, num_workers=2)
        ids += [row_id for batch in islice(loader, 40) for row_id in batch["id"]]
    assert len(set(ids)) == len(ids) == 8000
