# Each target creates the environment in .venv first, with micromamba, mamba or conda.

PARAMS ?= params/published.yml
CUDA ?= 12.9
LAB ?=

ENV := $(CURDIR)/.venv
BIN := .venv/bin
READY := .venv/.ready
INSTALLER ?= $(or $(shell command -v micromamba || command -v mamba || command -v conda),$(MAMBA_EXE),$(CONDA_EXE))

export PATH := $(ENV)/bin:$(PATH)
export PYTHONNOUSERSITE := 1
export JUPYTER_PREFER_ENV_PATH := 1
export CONDA_ALWAYS_YES := true
export MAMBA_ALWAYS_YES := true

.PHONY: book lab env cuda test lint check-book

book: $(READY)
	$(BIN)/ctlib book $(if $(PARAMS),-f "$(PARAMS)")

lab: $(READY)
	$(BIN)/jupyter lab $(LAB)

env: $(READY)

# The solver picks a CUDA build only where it sees a driver. Naming one lets a login node that
# has no GPU install for the nodes that do: set CUDA to the version that their driver supports.
cuda: $(READY)
	sed '/- pytorch=/s/cpu_generic/cuda*_generic/' environment.yml > .venv/cuda.yml
	CONDA_OVERRIDE_CUDA=$(CUDA) "$(INSTALLER)" env update --prefix "$(ENV)" --file .venv/cuda.yml
	$(BIN)/python -c "import torch; assert torch.version.cuda, 'torch is still a CPU build'"

.venv/.packages: environment.yml
	$(if $(INSTALLER),,$(error Install micromamba, mamba or conda first))
	"$(INSTALLER)" env $(if $(wildcard .venv/conda-meta),update,create) --prefix "$(ENV)" --file $<
	touch $@

ifneq ($(wildcard ctlib/__init__.py),)

$(READY): .venv/.packages pyproject.toml
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Needs chromium and chromedriver on PATH.
check-book: export CTLIB_STRICT := 1
check-book: book
	$(BIN)/pytest -m browser

else  # A copy made by `ctlib new` has the study, but not ctlib's source or tests.

$(READY): .venv/.packages requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --requirement requirements.txt
	touch $@

test lint check-book:
	$(error `make $@` checks ctlib itself, whose source is not in this copy of the study)

endif
