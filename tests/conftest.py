import os
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from hypothesis import settings

from hub_double import TOKEN, Hub
from support import TINY, build

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Set before the Hub's client is imported: no test may reach the real Hub, or the user's token.
_HUB, _HOME = Hub(), TemporaryDirectory()
_USERS_OWN = {
    name: os.environ.pop(name) for name in list(os.environ) if name.startswith(("HF_", "HUGGING"))
}
os.environ |= {
    "HF_ENDPOINT": _HUB.url,
    "HF_HOME": _HOME.name,
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_XET": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "no_proxy": "127.0.0.1",
}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty Hub, switched on for this process and its children, with an empty cache."""
    _HUB.reset()
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "home/hub"))
    return _HUB


@pytest.fixture(scope="session")
def with_real_models():
    """The environment for a child process that downloads public models, without a token."""
    ours = ("HF_ENDPOINT", "HF_HOME", "HF_HUB_OFFLINE")
    kept = {name: value for name, value in os.environ.items() if name not in ours}
    tokenless = {name: value for name, value in _USERS_OWN.items() if "TOKEN" not in name}
    return kept | tokenless | {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}


@pytest.fixture
def waits(monkeypatch):
    """The seconds that retries ask to wait, which pass at once."""
    asked = []
    for module in ("llmlimits.scoring.hub", "huggingface_hub.utils._http"):
        monkeypatch.setattr(
            f"{module}.time", SimpleNamespace(**vars(time) | {"sleep": asked.append})
        )
    return asked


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
