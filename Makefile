PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: run test test-embedded test-servers lint bench soak

run: .venv/.installed
	@$(BIN)/camp serve $(ARGS)

test: test-embedded test-servers

test-embedded: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

# Repeats the tests of what is stored on PostgreSQL and Redis. The engine stores nothing, and is slow to collect.
test-servers: .venv/.installed-dev
	CAMP_TEST_SERVERS=1 $(BIN)/pytest -m both_databases --ignore tests/engine $(ARGS)

bench: .venv/.installed-dev
	$(BIN)/python -u -m tests.benchmarks.load $(ARGS)
	$(if $(ARGS),,$(BIN)/python -u -m tests.benchmarks.long_reply)
	$(if $(ARGS),,$(BIN)/python -u -m tests.benchmarks.writers)

soak: .venv/.installed-dev
	$(BIN)/python -u -m tests.soak $(ARGS)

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
