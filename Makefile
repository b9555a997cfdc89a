PYTHON ?= python3

.PHONY: repro test lint
repro: .venv/installed
	.venv/bin/pytest repro/ $(ARGS)

test: .venv/installed
	.venv/bin/pytest tests/ -n auto $(ARGS)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

.venv/installed: pyproject.toml
	@$(PYTHON) -I -c 'import sys; sys.exit(sys.version_info < (3, 15) and "This needs Python 3.15 or newer: make PYTHON=python3.15")'
	$(PYTHON) -I -m venv .venv
	.venv/bin/python -I -m pip install --disable-pip-version-check --editable '.[dev]'
	touch $@
