PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
INSTALL ?= $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: run test lint bench

run: .venv/.installed
	@$(BIN)/camp serve $(ARGS)

# The second run repeats the tests of what is stored on PostgreSQL and Redis.
test: .venv/.installed-dev
	$(PYTEST) $(ARGS)
	CAMP_TEST_SERVERS=1 $(PYTEST) -m both_databases $(ARGS)

bench: .venv/.installed-dev
	$(BIN)/python -u -m tests.benchmarks.load $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "CAMP needs Python 3.11 or newer: try make PYTHON=python3.11")'
	@echo "Installing CAMP into .venv. The first time takes a minute or two."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) -r requirements.txt -e .
	@touch $@

.venv/.installed-dev: .venv/.installed
	@echo "Installing the test tools."
	@$(INSTALL) -r requirements.txt -e '.[dev]'
	@touch $@
