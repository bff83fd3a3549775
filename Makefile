# Each target creates the environment in .venv first, with micromamba, mamba or conda.

PARAMS ?= params/published.yml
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

.PHONY: book lab env cuda cpu test lint check-book

book: $(READY)
	$(BIN)/ctlib book $(if $(PARAMS),-f "$(PARAMS)")

lab: $(READY)
	$(BIN)/jupyter lab $(LAB)

env: $(READY)

# Set CUDA to the version that the compute nodes' driver supports; it picks torch's build for 12 or
# for 13. The choice is kept in .venv/.cuda, and holds for every later install until `make cpu`.
CHOSEN := $(shell cat .venv/.cuda 2>/dev/null)
CUDA := $(or $(CHOSEN),12.9)

# The solver takes a CUDA build only where it sees a driver, and a login node may have none.
define install
	$(if $(INSTALLER),,$(error Install micromamba, mamba or conda first))
	$(if $(1),sed '/- pytorch=/s/cpu_generic/cuda$(basename $(1))*_generic/' environment.yml > .venv/cuda.yml)
	$(if $(1),CONDA_OVERRIDE_CUDA=$(1)) "$(INSTALLER)" env $(if $(wildcard .venv/conda-meta),update,create) --prefix "$(ENV)" --file $(if $(1),.venv/cuda.yml,environment.yml)
endef

cuda: $(READY)
	$(if $(filter 12 13,$(basename $(CUDA))),,$(error torch is built for CUDA 12 and 13, not $(CUDA)))
	$(call install,$(CUDA))
	$(BIN)/python -c "import torch; assert torch.version.cuda, 'torch is still a CPU build'"
	echo $(CUDA) > .venv/.cuda

cpu: $(READY)
	$(call install,)
	rm -f .venv/.cuda

.venv/.packages: environment.yml
	$(call install,$(CHOSEN))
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
