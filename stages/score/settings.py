from pathlib import Path

from pgcc.lab.common.settings import Settings
from pgcc.lab.selection.networks import TrainedNetwork


class ScoreSettings(Settings):
    """What `plan` and `select_models` wrote for one folder, in place of keys of params.yaml."""

    folder: Path
    folder_sha256: str  # so that a change in the folder reruns the stage
    networks: tuple[TrainedNetwork, ...]
