from pathlib import Path

from pydantic import Field

from pgcc.lab.common.settings import Count, FileName, Seed, Settings
from stages.common.settings import StageSettings, key


class Evaluate(Settings):
    shipped: bool
    trained: bool = True
    models: dict[FileName, Path] = Field(default_factory=dict)


class ScoredNetwork(Settings, extra="ignore"):
    code: str
    scenarios: tuple[str, ...] | None = None


class SelectModelsSettings(StageSettings):
    seed: Seed
    seeds: Count = key("trainer.seeds")
    networks: dict[FileName, ScoredNetwork]
    evaluate: Evaluate
