"""Training tasks that take a moment, and the data for them."""

from pathlib import Path

import numpy as np

from pgcc.lab.augmentation import bank
from pgcc.lab.common.storage import create_hdf5
from pgcc.lab.data.corpus import Corpus, Utterance
from pgcc.lab.models.evidence.task import EvidenceSettings, evidence_task
from pgcc.lab.models.paper.task import RegressionSettings, regression_task
from pgcc.lab.training.run import train_and_export
from pgcc.lab.training.settings import Hardware
from tests.signals import RATE, ROOT

CPU = Hardware(accelerator="cpu", devices=1, strategy="auto", precision="auto")
LAGS = np.arange(-9, 10)

# Dropout and batch normalisation, because their state is what a resumed run could get wrong.
NETWORK = """
from torch import nn

class Network(nn.Sequential):
    def __init__(self, rows, lags):
        hidden = [nn.Linear(rows * lags, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.1)]
        super().__init__(nn.Flatten(), *hidden, nn.Linear(32, 1), nn.Flatten(0))
"""


def hardware(**changes):
    return CPU.model_copy(update=changes)


def write_regression_data(folder, validation_sign=1):
    """Matrices with a peak at the true lag. With a sign of -1, learning worsens validation."""
    (folder / "network.py").write_text(NETWORK)
    rng = np.random.default_rng(0)
    described = {"sample_rate": RATE, "frame_length": 1024, "spacing_m": 0.2, "scaled": True}
    with create_hdf5(
        folder / "features.h5", "features", betas=[0, 1], lags=LAGS, corpus="peaks", **described
    ) as file:
        file["speakers"] = ["nobody"]
        for split, frames, sign in (("train", 170, 1), ("validation", 40, validation_sign)):
            lags = rng.uniform(-8, 8, frames)
            peaks = np.exp(-((LAGS - lags[:, None, None]) ** 2) / 4)
            file[f"{split}/matrix"] = np.float32(peaks + rng.normal(0, 0.05, (frames, 2, 19)))
            file[f"{split}/tdoa_s"] = sign * lags / RATE
    return folder


def regression(folder, seed=0, **changes):
    settings = {"epochs": 4, "patience": None, "learning_rate": 0.02, "batch_size": 32} | changes
    return regression_task(
        folder / "network.py",
        folder / "features.h5",
        RegressionSettings(adam_betas=(0.9, 0.999), **settings),
        seed,
    )


def write_evidence_data(folder, spacings=2, rooms=4):
    bank.write(folder / "bank.h5", spacings, rooms, seed=0)
    return folder


def corpus():
    """Six bundled prompts of one speaker to train on, and six of another to validate on."""
    folder = ROOT / "data/speech"
    utterances = [
        Utterance(path.name, speaker, split, f"{speaker}/{path.name}", samples=0)
        for speaker, split in (("carlo", "train"), ("june", "validation"))
        for path in sorted((folder / speaker).iterdir())[:6]
    ]
    return Corpus(folder, "prompts", RATE, tuple(utterances))


def evidence(folder, seed=0, start=None, **changes):
    widths = {"channels": 8, "lag_channels": 8}
    settings = {"epochs": 4, "steps": 3, "learning_rate": 0.01, "clips": 2} | widths | changes
    sources = corpus(), ROOT / "data/sounds", folder / "bank.h5"
    return evidence_task(*sources, EvidenceSettings(**settings), seed, start)


def train(task_for, folder, seeds=(0,), hardware=CPU):
    """The bytes of the files that training writes, by name."""
    models = {seed: Path(folder, f"models/seed-{seed}.onnx") for seed in seeds}
    train_and_export(task_for, models, hardware, Path(folder, "checkpoints"))
    return {path.name: path.read_bytes() for path in Path(folder).glob("models/seed-*")}
