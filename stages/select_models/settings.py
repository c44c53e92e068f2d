from pgcc.lab.common.settings import Count, FileName, Seed, Settings
from stages.common.settings import StageSettings, key


class Evaluate(Settings):
    shipped: bool


class ScoredNetwork(Settings, extra="ignore"):
    scenarios: tuple[str, ...] | None = None


class SelectModelsSettings(StageSettings):
    seed: Seed
    seeds: Count = key("trainer.seeds")
    networks: dict[FileName, ScoredNetwork]
    evaluate: Evaluate
