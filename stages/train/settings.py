from pathlib import Path
from typing import Annotated

from pydantic import Field

from pgcc.lab.common.settings import Count, FileName, Seed, Settings
from pgcc.lab.training.settings import LearningRate, Trainer
from stages.common.settings import StageSettings, key

AdamBeta = Annotated[float, Field(ge=0, lt=1)]


class Network(Settings):
    code: Path
    features: str
    scenarios: tuple[str, ...] | None = None


class Train(Settings):
    learning_rate: LearningRate
    adam_betas: tuple[AdamBeta, AdamBeta]
    batch_size: int = Field(ge=2)


class TrainSize(Settings):
    epochs: Count
    patience: Count | None


class TrainSettings(StageSettings):
    seed: Seed
    networks: dict[FileName, Network]  # dvc.yaml follows one entry, through its code and features
    train: Train
    trainer: Trainer
    size: TrainSize = key("profiles.${profile}.train")
