PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
SOURCES := $(shell find ncmviz -name '*.py')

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

$(VENV)/has-ncmviz: pyproject.toml $(shell find share -type f)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/has-test $(VENV)/has-bench: $(VENV)/has-%: $(VENV)/has-ncmviz
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

# This compiles only the kernels that an edit has outdated.
$(VENV)/has-kernels: $(VENV)/has-ncmviz $(SOURCES)
	$(BIN)/python -m ncmviz.warm
	touch $@
