from pathlib import Path

from pgcc.lab.common.settings import Count, Seed, Settings
from stages.common.settings import StageSettings, key


class ExampleCounts(Settings):
    train: Count
    validation: Count


class ExamplesSettings(StageSettings):
    seed: Seed
    sounds: Path = key("recorded.sounds")
    counts: ExampleCounts = key("profiles.${profile}.examples")
