# The version in .python-version if it is installed; any later one works too.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --constraint constraints.txt
FIRST_HALF := tests/core tests/storage tests/test_api.py tests/flows/cli tests/flows/downloads \
	tests/e2e/test_dashboard.py tests/e2e/test_faults.py

.PHONY: run install test test-second-half test-first-half test-slow test-wheel lint bench

run: install
	$(BIN)/subloc up

install: .venv/installed

# The two halves run side by side: most tests keep only one core busy.
test:
	$(MAKE) --jobs=2 --output-sync=target test-second-half test-first-half test-wheel

test-second-half: .venv/dev-installed
	$(BIN)/pytest -m "not slow" $(addprefix --ignore=,$(FIRST_HALF))

test-first-half: lint
	$(BIN)/pytest -m "not slow" $(FIRST_HALF)

test-slow: .venv/dev-installed
	$(BIN)/pytest -m slow

# The wheel must contain the data and the model, so it is run from outside the checkout.
test-wheel: .venv/dev-installed
	rm -rf build
	$(BIN)/pip install --quiet --no-deps --no-compile --target build/site .
	cd / && PYTHONPATH="$(CURDIR)/build/site" "$(CURDIR)/$(BIN)/python" -m subloc.flows.cli.main \
		predict TOMM20 --model bundled | grep Mitochondrion
	rm -rf build

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: install .venv-peers/installed
	$(BIN)/subloc run --preset full --flow selection
	PYTHONPATH=src $(BIN)/python -m benchmarks.speed $(CASES)

.venv/created: .python-version
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "subloc needs Python 3.14 or later. Set PYTHON.")'
	$(PYTHON) -m venv --clear .venv
	touch $@

# node2vec declares numpy<2 but runs on NumPy 2, so its requirements are not resolved.
.venv/installed: pyproject.toml constraints.txt scripts/build_gensim.py .venv/created
	gensim=$$($(BIN)/python scripts/build_gensim.py) && $(PIP_INSTALL) --editable . "$$gensim"
	$(PIP_INSTALL) --no-deps node2vec
	touch $@

.venv/dev-installed: .venv/installed
	$(PIP_INSTALL) --quiet --editable '.[dev,dask]'
	touch $@

.venv-peers/installed: benchmarks/peers.txt .venv/installed
	$(PYTHON) -m venv --clear .venv-peers
	.venv-peers/bin/pip install --quiet -r benchmarks/peers.txt "$$($(BIN)/python scripts/build_gensim.py)"
	touch $@
