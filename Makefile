PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
READY := $(VENV)/.ready
WINDOWS_READY := build/windows/.ready

.PHONY: demo test test-windows lint bench fuzz clean compiled

demo: $(INSTALLED)
	mkdir -p build
	$(BIN)/optpy -globaldce -deadargelim -dse -pass-remarks=. -summary examples/inventory.ll -o build/inventory.ll

test: compiled
	$(BIN)/pytest -q -n auto

test-windows: $(WINDOWS_READY)
	tests/windows/python -m pytest -q -p no:cacheprovider tests/windows </dev/null

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: compiled
	$(BIN)/python -m benchmarks $(BENCH)

fuzz: compiled
	$(BIN)/python -m fuzz $(FUZZ)

# With PYTHONDONTWRITEBYTECODE set, as in many containers, each run would compile optpy anew.
compiled: $(READY)
	@$(BIN)/python -m compileall -q optpy

clean:
	rm -rf .venv build dist *.egg-info

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q optpy
	touch $@

$(READY): $(INSTALLED)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(WINDOWS_READY): $(READY) tests/windows/install
	BIN=$(BIN) tests/windows/install
	touch $@
