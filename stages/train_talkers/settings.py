from pathlib import Path

from pgcc.lab.common.settings import Count, Seed, Settings
from pgcc.lab.training.settings import LearningRate, Trainer
from stages.common.settings import StageSettings, key


class Talkers(Settings):
    learning_rate: LearningRate
    start: Path | None = None


class TalkersSize(Settings):
    epochs: Count
    steps: Count


class TrainTalkersSettings(StageSettings):
    seed: Seed
    talkers: Talkers
    trainer: Trainer
    size: TalkersSize = key("profiles.${profile}.talkers")
