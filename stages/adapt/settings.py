from pathlib import Path

from pgcc.lab.adaptation.sources import Adapt
from pgcc.lab.common.settings import Seed, Settings
from pgcc.lab.rooms.room import Spacing
from pgcc.lab.training.settings import Trainer


class AdaptSettings(Settings):
    """What the plan holds, in place of keys of params.yaml."""

    seed: Seed
    trainer: Trainer
    adapt: Adapt
    sounds: Path
    spacing_m: Spacing  # the device's, if no folder tells it
    inputs_sha256: list[str]  # so that a change in the model or a folder reruns the stage
