PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt

.PHONY: install demo findings bench quality test test-quick lint constraints

# animask and the embedded model's runtimes, in .venv. The other targets install what they need.
install: .venv/installed

# The main job on the bundled story, with the embedded model. Pass flags in ARGS.
demo: .venv/installed
	$(BIN)/animask demo $(ARGS)

# The tables and figures of docs/findings.md and docs/audition.md, from the bundles in studies/. It calls no model.
findings: .venv/installed
	@$(BIN)/python -m studies.findings.page $(ARGS)
	@$(BIN)/python -m studies.audition.page

# Speed, caching and memory. ARGS=hosted takes ten minutes, ARGS=embedded over an hour, and ARGS=--help lists the rows.
bench: .venv/installed-dev
	@$(BIN)/python -m benchmarks.speed $(ARGS)

# What the actors' prompts hold, against an answer key. It runs a model: ARGS=--help lists the options.
quality: .venv/installed
	@$(BIN)/python -m benchmarks.quality $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto $(ARGS)

# Without browsers, real models and the other slow tests.
test-quick: .venv/installed-dev
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pin what is installed now. Run it after changing a dependency and testing the change.
constraints:
	$(BIN)/python -m pip list --format=freeze --exclude animask --exclude pip --exclude setuptools > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "animask needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing animask into .venv (a minute or two)"
	$(INSTALL) -e '.[local]'
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing animask and its test tools into .venv (a few minutes)"
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/installed
