from pathlib import Path

from pgcc.lab.common.settings import Seed, Settings
from pgcc.lab.scenarios.settings import Scenario
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.settings import Signal


class EvaluateSettings(Settings):
    """What `plan` and `select_models` wrote for one scenario, in place of keys of params.yaml."""

    seed: Seed
    signal: Signal
    scenario: Scenario
    networks: tuple[TrainedNetwork, ...]
    noise: Path | None = None
    noise_sha256: str | None = None  # so that a change in that folder reruns the stage
