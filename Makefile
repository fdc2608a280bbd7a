# Each target makes the virtual environment that it needs. ONNX Runtime has no build for Python 3.15.
PYTHON ?= python$(shell cat .python-version)
RUN := .venv
DEV := .venv-dev

.PHONY: run test lint

# Options go in ARGS: make run ARGS="--port 8080"
run: $(RUN)/.installed
	$(RUN)/bin/epicrisis serve $(ARGS)

test: $(DEV)/.installed
	$(DEV)/bin/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(DEV)/.installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports --no-cache

$(RUN)/.installed: pyproject.toml
	$(PYTHON) -m venv $(RUN)
	$(RUN)/bin/pip install --quiet --editable .
	touch $@

$(DEV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet --editable ".[train,dev]"
	touch $@
