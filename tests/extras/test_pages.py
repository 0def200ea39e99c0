"""The examples that need an extra, and often a real model, run as written."""

import pytest

import manual

PAGES = [page for page in manual.PAGES if manual.needs_extras(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, release, tmp_path, with_real_models):
    caches = {"HF_DATASETS_CACHE": str(tmp_path / "cache")}
    manual.run_examples(page, release, tmp_path, with_real_models | caches)
