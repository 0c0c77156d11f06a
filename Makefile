# Each target installs what it needs into .venv. PYTHON names another interpreter, 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install

demo: .venv/has-train
	$(BIN)/bookloom demo

test: .venv/has-dev
	$(BIN)/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/has-train

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bookloom needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-train: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(BIN)/pip install --quiet --editable '.[train]'
	@touch $@

.venv/has-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(BIN)/pip install --quiet --editable '.[train,cluster,dev]'
	@touch $@ .venv/has-train
