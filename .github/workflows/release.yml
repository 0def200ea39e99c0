name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

concurrency:
  group: release

jobs:
  # Among other things, this holds every dataset to its pinned digest.
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: hub
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: make datasets
      - name: Check that the tag is the package's version
        run: test "$(.venv/bin/llmlimits --version)" = "llmlimits, version ${GITHUB_REF_NAME#v}"
      - run: .venv/bin/llmlimits publish out --namespace "$NAMESPACE"
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          NAMESPACE: ${{ vars.HF_NAMESPACE || 'llmlimits' }}
