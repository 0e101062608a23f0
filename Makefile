PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench fuzz clean

demo: $(READY)
	mkdir -p build
	$(BIN)/optpy -globaldce -deadargelim -dse -pass-remarks=. -summary examples/inventory.ll -o build/inventory.ll

test: $(READY)
	$(BIN)/pytest -q -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks $(BENCH)

fuzz: $(READY)
	$(BIN)/python -m fuzz $(FUZZ)

clean:
	rm -rf .venv build dist *.egg-info

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
