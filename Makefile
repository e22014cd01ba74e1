PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
LOCAL_UV := .uv/bin/uv
UV ?= $(or $(shell command -v uv),$(LOCAL_UV))

.PHONY: install run test lint bench

install: $(INSTALLED)

$(LOCAL_UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet --isolated --disable-pip-version-check uv

# uv finds or downloads the Python version in .python-version.
$(INSTALLED): pyproject.toml uv.lock .python-version | $(filter $(LOCAL_UV),$(UV))
	$(UV) sync --locked --quiet --compile-bytecode
	$(BIN)/python -m compileall -q src
	touch $@

run: install
	$(BIN)/kedro run $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile $(ARGS)

bench: install
	$(BIN)/python -m benchmarks $(ARGS)
