# Each target installs what it needs into .venv. PYTHON names another interpreter, 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# An editable install compiles nothing, which slows every command where Python may not write .pyc.
COMPILE := $(BIN)/python -m compileall -q bookloom flows corpus sources manifests training cleaners

.PHONY: demo test lint install

demo: .venv/has-train
	$(BIN)/bookloom demo

test: .venv/has-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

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
	@$(COMPILE)
	@touch $@

.venv/has-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(BIN)/pip install --quiet --editable '.[train,cluster,dev]'
	@$(COMPILE)
	@touch $@ .venv/has-train
