from pathlib import Path

from pgcc.lab.common.settings import Seed, Settings
from pgcc.lab.rooms.room import Room
from pgcc.lab.scenarios.settings import Setup


class SimulateSettings(Settings):
    """What the plan holds for one scenario, in place of keys of params.yaml."""

    seed: Seed
    setup: Setup
    room: Room | Path | None  # a folder has measured responses, and None is random rooms
    rooms_sha256: str | None = None  # so that a change in that folder reruns the stage
