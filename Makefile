PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
KERNEL_FILES := $(shell grep -rlE '^@(lean_)?kernel' ncmviz --include='*.py') ncmviz/coalescent/engine/buffers.py

.PHONY: app test quick lint bench kernels

app: kernels
	$(BIN)/ncmviz

test: $(VENV)/has-test kernels
	$(PYTEST)

quick: $(VENV)/has-test kernels
	$(PYTEST) -m "not browser and not slow"

lint: $(VENV)/has-test node_modules
	npx eslint ncmviz
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/has-bench kernels
	$(BIN)/python -m benchmarks.scoring

kernels: $(VENV)/has-kernels

node_modules: package.json
	npm install --silent --no-package-lock
	touch $@

$(VENV)/has-ncmviz: pyproject.toml $(wildcard share/templates/*/*)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/has-test $(VENV)/has-bench: $(VENV)/has-%: $(VENV)/has-ncmviz
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

# Numba would keep a kernel whose callee changed in another file, so all are compiled afresh.
$(VENV)/has-kernels: $(VENV)/has-ncmviz $(KERNEL_FILES)
	find ncmviz -name '*.nb[ic]' -delete
	$(BIN)/python -m ncmviz.warm
	touch $@
