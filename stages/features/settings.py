from typing import Annotated

from pydantic import Field

from pgcc.lab.common.settings import Distinct, FileName, Seed, Settings
from pgcc.lab.rooms.room import SpeedOfSound
from pgcc.lab.simulation.settings import Signal
from stages.common.settings import StageSettings, key

Betas = Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], Distinct]


class Features(Settings):
    scaled: bool
    betas: dict[FileName, Betas] = Field(min_length=1)


class FeaturesSettings(StageSettings):
    seed: Seed
    signal: Signal
    features: Features
    speed_of_sound: SpeedOfSound = key("rooms.train.speed_of_sound")
