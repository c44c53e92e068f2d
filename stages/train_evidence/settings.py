from pathlib import Path

from pydantic import Field

from pgcc.lab.common.settings import Count, Seed, Settings
from pgcc.lab.training.settings import LearningRate, Trainer
from stages.common.settings import StageSettings, key


class Evidence(Settings):
    learning_rate: LearningRate
    channels: int = Field(ge=8, le=512, multiple_of=8)
    lag_channels: int = Field(ge=8, le=512, multiple_of=8)
    clips: int = Field(ge=1, le=1024)
    start: Path | None = None


class EvidenceSize(Settings):
    epochs: Count
    steps: Count


class TrainEvidenceSettings(StageSettings):
    seed: Seed
    evidence: Evidence
    trainer: Trainer
    sounds: Path = key("recorded.sounds")
    size: EvidenceSize = key("profiles.${profile}.evidence")
