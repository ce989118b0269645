# Every target sets up what it needs in .venv and .cache. docs/development.md says what each does.

PYTHON ?= python3
BIN := .venv/bin
LOCK := requirements.lock
# Compiled modules are built from these, so a change to one redoes the editable install.
COMPILED := $(shell find hanenc_core -name '*.py' -o -name '*.pxd') $(wildcard setup.py)

.PHONY: demo test test-quick test-checked lint format broker soak lock install clean

demo: install
	$(BIN)/hanenc demo

test: install
	$(BIN)/pytest $(ARGS)

test-quick: install
	$(BIN)/pytest tests/core tests/consumer -m 'not slow' $(ARGS)

test-checked: install
	set -e; copy=$$(mktemp -d); trap 'rm -rf "$$copy"' EXIT; \
	git ls-files -z --cached --others --exclude-standard | tar --null -T - -cf - | tar -xf - -C "$$copy"; \
	cd "$$copy"; \
	HANENC_CHECKED=1 "$(CURDIR)/$(BIN)/python" setup.py -q build_ext --inplace; \
	HANENC_CHECKED=1 PYTHONPATH="$$copy" "$(CURDIR)/$(BIN)/python" -m pytest tests/core

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: .venv/.dependencies
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

broker: .venv/.dependencies
	$(BIN)/python -m tests.kafka.broker $(PORT)

soak: install
	$(BIN)/python -m tests.integration.chaos $(ARGS)

lock: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --no-annotate --quiet \
		--custom-compile-command 'make lock' --output-file $(LOCK) $(ARGS)

install: .venv/.installed

clean:
	rm -rf .venv .cache build dist *.egg-info
	find hanenc_core \( -name '*.so' -o -name '*.c' \) -delete

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

.venv/.dependencies: $(LOCK) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --requirement $(LOCK)
	@touch $@

.venv/.installed: .venv/.dependencies pyproject.toml $(COMPILED)
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

-include mk/*.mk
