PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install

.PHONY: run test pytest lint demo

run: .venv/runtime
	$(BIN)/streamlit run app.py

test: lint pytest

# Threads that spin while they wait would starve the other worker.
pytest: .venv/development
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/runtime
	$(BIN)/python -m mpcn.demo.build

.venv/runtime: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet -r requirements.txt
	$(INSTALL) --quiet --no-deps --editable .
	touch $@

.venv/development: requirements-dev.txt .venv/runtime
	$(INSTALL) --quiet -r requirements-dev.txt
	touch $@
