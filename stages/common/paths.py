"""Where the stages keep things."""

import os
from pathlib import Path

PARAMS = Path("params.yaml")
PLAN = Path("data/plan")
CORPUS = Path("data/corpus")
TRAINING_SCENES = Path("data/scenes/training.h5")
BANK = Path("data/bank.h5")
EXAMPLES = Path("data/examples.h5")
FEATURES = Path("data/features")
MODELS = Path("data/models")
SELECTED = Path("data/selected")
SCORES = Path("data/scores")
ALL_SCORES = Path("data/scores.json")
REPORTS = Path("reports")
RUN = REPORTS / "run.json"
SHIPPED = Path("pgcc/weights.onnx")

# Our own networks' folders in MODELS.
EVIDENCE, SPEECH, TALKERS, ADAPTED = "evidence", "speech", "talkers", "adapted"
HELD_OUT_SCORES = MODELS / ADAPTED / "held-out.json"

# `dvc exp run --temp` works in a copy that it throws away; what must outlive it goes here.
HOME = Path(os.environ.get("DVC_ROOT", ".")).resolve()
CHECKPOINTS = HOME / ".checkpoints"


def entry(folder: Path, kind: str, name: str) -> Path:
    """The file of one scenario or set of recordings in PLAN, SELECTED or SCORES."""
    return folder / kind / f"{name}.json"


def test_scenes(scenario: str) -> Path:
    return Path("data/scenes/test") / f"{scenario}.h5"


def features(name: str) -> Path:
    return FEATURES / f"{name}.h5"


def model(network: str, seed: int) -> Path:
    """The model of a training seed. Its training record is beside it, as JSON."""
    return MODELS / network / f"seed-{seed}.onnx"
