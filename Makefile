PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

# The editable install links each source file, so it is redone when the list of files changes.
SOURCES := $(shell find src/llmlimits generators schemas dataset_cards -type f -not -name '*.pyc' \
	| sort | cksum | cut -d ' ' -f 1)
INSTALLED := $(VENV)/.installed-$(SOURCES)
LINKS := $(wildcard build/__editable__*)

.PHONY: datasets test test-extras lint bench gallery clean

datasets: $(INSTALLED)
	$(BIN)/llmlimits build $(ARGS)

test: lint
	$(BIN)/pytest $(ARGS)

test-extras: $(INSTALLED) $(VENV)/.dev-extras
	$(BIN)/pytest tests/extras $(ARGS)

lint: $(INSTALLED) $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(INSTALLED) $(VENV)/.bench
	$(BIN)/python benchmarks/targets.py $(ARGS)
	$(BIN)/python benchmarks/building.py $(ARGS)
	$(BIN)/python benchmarks/scoring.py $(ARGS)

gallery: $(INSTALLED)
	$(BIN)/python docs/make_gallery.py >docs/gallery.md

# Leaves out/ alone: it may hold builds that predictions refer to.
clean:
	rm -rf $(VENV) build dist *.egg-info .*_cache .hypothesis

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(INSTALLED): pyproject.toml constraints.txt $(if $(LINKS),,relink) | $(BIN)/python
	$(INSTALL) --editable .
	@rm -f $(VENV)/.installed-* && touch $@

$(VENV)/.dev $(VENV)/.dev-extras $(VENV)/.bench: $(VENV)/.%: pyproject.toml constraints.txt | $(INSTALLED)
	$(INSTALL) --editable '.[$*]'
	@touch $@

.PHONY: relink
