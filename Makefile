PYTHON ?= python3
VENV ?= .venv
PORT ?= 5000
BASE ?= main
PARALLEL ?= -n auto --maxprocesses 4 --dist worksteal
READY := $(VENV)/.ready

export PATH := $(abspath $(VENV))/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
export MLFLOW_DISABLE_TELEMETRY := true
export ORT_DISABLE_TELEMETRY := 1
# With glibc, keeping freed memory for the next batch makes training a quarter faster.
paper weights: export MALLOC_TRIM_THRESHOLD_ := 4000000000
paper weights: export MALLOC_MMAP_THRESHOLD_ := 1000000000

# CORPUS is a folder of speech; without it the paper profile uses TSP. SET takes more "-S key=value".
export CORPUS BASE ESC10
PAPER = -S profile=paper $(SET) \
	$(if $(CORPUS),-S corpus.source=folder -S "corpus.folder='$$CORPUS'",-S corpus.source=tsp)
NO_CNNS = -S '~networks' -S '+networks={}' -S '~profiles.paper.limits.ratio.pgcc-cnn'

.PHONY: repro test test-unit lint core-check paper weights results promote sounds validate compare experiments ui bench \
	bench-devices bench-sounds setup

repro: $(READY)
	dvc repro

test: $(READY)
	python -m pytest $(PARALLEL)

test-unit: $(READY)
	python -m pytest $(PARALLEL) --ignore tests/integration

lint: $(READY)
	ruff check .
	ruff format --check .
	mypy

core-check: $(READY)
	bash scripts/check_core.sh

paper: $(READY)
	dvc exp run $(PAPER)

weights: $(READY)
	dvc exp run $(PAPER) $(NO_CNNS)

# The training stages must run, so they get the least work that they accept.
results: $(READY)
	dvc exp run $(PAPER) $(NO_CNNS) -S evaluate.trained=false \
		-S '~features.betas.b11' -S '~features.betas.b21' \
		$(addprefix -S profiles.paper.,bank.spacings=4 bank.rooms=8 examples.train=4 examples.validation=2 \
		$(foreach network,evidence speech talkers,$(network).epochs=1 $(network).steps=2))

sounds: $(READY)
	python -m scripts.sounds "$${ESC10:?give ESC10=<a copy of ESC-10>}" data/sounds

promote: $(READY)
	python -m stages.promote

validate: $(READY)
	python -m stages.validate

compare: $(READY)
	python -m stages.compare "$$BASE"

experiments: $(READY)
	dvc exp show --no-pager --only-changed --drop '(data|pgcc|reports|stages)(/.*)?$$|.*\.py$$|Created'

ui: $(READY)
	python -m stages.ui $(PORT)

bench: repro
	python -m benchmarks $(ROWS)

bench-devices: $(READY)
	python -m benchmarks.devices

bench-sounds: $(READY)
	python -m benchmarks.sounds $(OPTIONS)

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	test -x "$(VENV)/bin/python" || $(PYTHON) -m venv "$(VENV)"
	"$(VENV)/bin/python" -m pip install --quiet -c constraints.txt -e '.[pipeline,dev]'
	touch "$@"
