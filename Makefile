PYTHON ?= python3
BIN := .venv/bin
WORKLOAD := $(if $(SEED),build/lab/seed$(SEED),benchmarks/lab/shop)

.PHONY: demo test lint docs bench lab paste-page

demo: .venv/has-package  ## Show why a sample Db2 query is slow.
	@$(BIN)/explainer samples/db2-slow-join.exfmt

test: .venv/has-test
	$(BIN)/python -m pytest $(ARGS)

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

lab: .venv/has-package  ## Needs PostgreSQL's initdb on the PATH. SEED=N takes a generated workload in place of shop.
	$(if $(SEED),$(BIN)/python -m benchmarks.lab.generate $(SEED) $(WORKLOAD))
	for job in advice tune guard; do \
		$(BIN)/python -m benchmarks.lab $$job $(WORKLOAD) build/lab/$$job$(SEED) --explainer $(BIN)/explainer || exit; \
	done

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
