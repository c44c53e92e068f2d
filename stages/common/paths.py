"""Where the stages keep things."""

import os
from pathlib import Path

PARAMS = Path("params.yaml")
CORPUS = Path("data/corpus")
TRAINING_SCENES = Path("data/scenes/training.h5")
TEST_SCENES = Path("data/scenes/test.h5")
BANK = Path("data/bank.h5")
FEATURES = Path("data/features")
MODELS = Path("data/models")
SCORES = Path("data/scores.json")
REPORTS = Path("reports")
RUN = REPORTS / "run.json"

EVIDENCE = "evidence"  # our own network's folder in MODELS

# `dvc exp run --temp` works in a copy that it throws away; what must outlive it goes here.
HOME = Path(os.environ.get("DVC_ROOT", ".")).resolve()
ARTIFACTS = HOME / "mlartifacts"
CHECKPOINTS = HOME / ".checkpoints"


def features(name: str) -> Path:
    return FEATURES / f"{name}.h5"


def model(network: str, seed: int) -> Path:
    """The model of a training seed. Its training record is beside it, as JSON."""
    return MODELS / network / f"seed-{seed}.onnx"
