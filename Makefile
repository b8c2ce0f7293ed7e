# `make run` and `make test` set up .venv by themselves. Pass more settings as ARGS="...".
PYTHON ?= python3
# The CUDA extra follows the installed driver; CUDA=12, CUDA=13 or CUDA= overrides that.
CUDA ?= $(shell nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\(1[23]\).*/\1/p')
BIN := .venv/bin

.PHONY: run test lint
run: .venv/.run-cuda$(CUDA)
	$(BIN)/python -m orchestrator +sweep=flags $(ARGS)

test: .venv/.test-cuda$(CUDA)
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.test-cuda$(CUDA)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run-cuda$(CUDA): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(if $(CUDA),[cuda$(CUDA)])'
	touch $@

.venv/.test-cuda$(CUDA): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test,lint,$(if $(CUDA),cuda$(CUDA),nvrtc)]'
	touch $@
