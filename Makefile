PYTHON ?= python3
BIN := .venv/bin
WORKLOAD := desk
# The job `spread` is for a warehouse: make lab JOBS=spread WORKLOAD=tpch
JOBS := advice tune guard
OUT := build/lab
# Several processes would overwrite each other's snapshots.
PROCESSES := $(if $(findstring --snapshot-update,$(ARGS)),0,auto)

.PHONY: demo test lint docs bench lab mutate paste-page

demo: .venv/has-package  ## Show why a sample Db2 query is slow.
	@$(BIN)/explainer samples/db2-slow-join.exfmt

test: .venv/has-test
	$(BIN)/python -m pytest --numprocesses=$(PROCESSES) --dist=loadfile $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-package
	$(BIN)/explainer rules --all > docs/rules.md

paste-page: .venv/has-package paste_page/node_modules  ## Needs npm.
	$(BIN)/python -m paste_page build/explainer.html

paste_page/node_modules: paste_page/package.json
	npm install --prefix paste_page --no-package-lock --no-audit --no-fund --ignore-scripts
	@touch $@

bench: .venv/has-package
	$(BIN)/python -m benchmarks.run

mutate: .venv/has-mutate  ## Takes about an hour of CPU time. ARGS="--sample 200" tries that many mutants of each package.
	$(BIN)/python -m benchmarks.mutate $(ARGS)

lab: .venv/has-package .venv/has-lab-requirements  ## Needs HypoPG, and PostgreSQL's initdb and pg_ctl on the PATH.
	for job in $(JOBS); do \
		$(BIN)/python -m benchmarks.lab $$job benchmarks/lab/$(WORKLOAD) $(OUT)/$(WORKLOAD) --explainer $(BIN)/explainer || exit; \
	done

.venv/has-lab-requirements: benchmarks/lab/requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q explainer
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@$(BIN)/python -m compileall -q explainer
	@touch $@ .venv/has-package
