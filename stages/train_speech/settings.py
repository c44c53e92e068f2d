from pathlib import Path

from pgcc.lab.common.settings import Count, Seed, Settings
from pgcc.lab.training.settings import LearningRate, Trainer
from stages.common.settings import StageSettings, key


class Speech(Settings):
    learning_rate: LearningRate


class SpeechSize(Settings):
    epochs: Count
    steps: Count


class TrainSpeechSettings(StageSettings):
    seed: Seed
    speech: Speech
    trainer: Trainer
    sounds: Path = key("recorded.sounds")
    size: SpeechSize = key("profiles.${profile}.speech")
