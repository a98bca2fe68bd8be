PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install
TORCH := $(shell grep '^torch==' requirements.txt)
# On Linux, PyPI's torch brings gigabytes of CUDA libraries, and the CPU build is here. Leave it empty to skip this.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: run cuda test pytest lint demo

run: .venv/runtime
	$(BIN)/streamlit run app.py

# With three equals signs, an installed 2.x+cpu does not count as 2.x.
cuda:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install '$(subst ==,===,$(TORCH))'

test: lint pytest

# Threads that spin while they wait would starve the other worker. In file order, the slow browser tests start first.
pytest: .venv/development
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/development node_modules
	npm run --silent lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

node_modules: package-lock.json
	npm ci --silent
	touch $@

demo: .venv/runtime
	$(BIN)/python -m mpcn.demo.build

# pip prefers 2.x+cpu to 2.x, and passes over an index that does not answer. Only torch is looked up there, so that
# costs one short wait.
.venv/runtime: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
ifneq ($(TORCH_INDEX),)
	-$(BIN)/pip install --no-deps --retries 1 --timeout 10 --extra-index-url $(TORCH_INDEX) $(TORCH)
endif
	$(INSTALL) --quiet -r requirements.txt
	$(INSTALL) --quiet --no-deps --editable .
	touch $@

.venv/development: requirements-dev.txt .venv/runtime
	$(INSTALL) --quiet -r requirements-dev.txt
	touch $@
