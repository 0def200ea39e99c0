import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from support import TINY, build

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Set before `datasets` is imported: loading a folder must never reach for the network.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The folder of a dataset's default build, made once. Do not change it."""
    return cache(lambda dataset: build(tmp_path_factory.mktemp("release"), dataset))


@pytest.fixture
def tiny(tmp_path):
    return build(tmp_path / "out", TINY)


@pytest.fixture
def reference():
    if not os.environ.get("LLMLIMITS_REFERENCE"):
        pytest.skip("LLMLIMITS_REFERENCE does not name the folder of outside data")
    return Path(os.environ["LLMLIMITS_REFERENCE"])
