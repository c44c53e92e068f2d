"""Checked, frozen descriptions of a room and of the microphones in it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from pgcc._types import Array
from pgcc.lab.common.settings import Ordered, Settings

Length = Annotated[float, Field(ge=0)]
Side = Annotated[float, Field(ge=1, le=100)]
Spacing = Annotated[float, Field(gt=0, le=5)]
Rt60 = Annotated[float, Field(ge=0, le=3)]
SpeedOfSound = Annotated[float, Field(ge=250, le=450)]


class Room(Settings):
    """A shoebox, the centre of the array in it, and where talkers may stand."""

    size_m: tuple[Side, Side, Side]
    array_m: tuple[float, float, float]
    distance_m: Annotated[tuple[Length, Length], Ordered]
    speed_of_sound: SpeedOfSound
    placement: Literal["uniform", "arc"] = "uniform"
    height_m: Annotated[tuple[Length, Length], Ordered] | None = None
    wall_gap_m: Length = 0
    absorption: Literal["decay", "sabine"] = "decay"


class Ring(Settings):
    microphones: int = Field(ge=3, le=16)
    diameter_m: float = Field(ge=0.03, le=1)

    @property
    def mics_m(self) -> Array:
        """``(microphones, 3)``, level and about the origin."""
        turn = 2 * np.pi * np.arange(self.microphones) / self.microphones
        around = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
        return np.asarray(self.diameter_m / 2 * around)
