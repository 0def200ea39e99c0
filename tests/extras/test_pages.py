"""The examples that need an extra, and often a real model, run as written."""

import pytest

import manual


@pytest.mark.parametrize("page", filter(manual.needs_extras, manual.PAGES), ids=lambda p: p.name)
def test_examples_run(page, release, tmp_path, with_real_models):
    caches = {"HF_DATASETS_CACHE": str(tmp_path / "cache")}
    manual.run_examples(page, release, tmp_path, with_real_models | caches)
