"""A scenario, and the grid of conditions that it stands for."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from pgcc.lab.common.settings import Count, Distinct, Settings
from pgcc.lab.rooms.room import Ring, Rt60, Spacing
from pgcc.lab.simulation.settings import Snr

RECORDED = "recorded"  # in place of a room's name or a noise: the user's own folder
RANDOM = "random"  # in place of a room's name: another room for each scene, and several talkers
_RANDOM_RT60_S = (0.15, 1.2)  # Sabine's formula has no solution for less, and more is slow

Talker = Literal["still", "change", "walk", "two", "three", "meeting"]


class Setup(Settings):
    """The part of a scenario that decides its impulse responses."""

    room: str
    rt60_s: Annotated[tuple[Rt60, ...], Distinct] | None = None
    spacing_m: Annotated[tuple[Spacing, ...], Distinct] | None = None
    ring: Ring | None = None
    talker: Talker = "still"
    noise: Literal["white", "recorded"] = "white"
    utterances: Count | None = None

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.room == RECORDED:
            if self.rt60_s or self.spacing_m or self.ring or self.talker != "still":
                raise ValueError("recorded rooms bring their own rt60_s, microphones and talker")
        elif self.rt60_s is None:
            raise ValueError("rt60_s is missing")
        if self.ring and self.spacing_m:
            raise ValueError("give ring or spacing_m, not both")
        if self.room == RANDOM:
            low, high = _RANDOM_RT60_S
            fits = all(low <= each <= high for each in self.rt60_s or ())
            if not (fits and self.ring and self.noise == "white"):
                raise ValueError(f"{RANDOM} rooms take a ring, white noise and {low} to {high} s")
        elif self.talker in ("two", "three", "meeting"):
            raise ValueError(f"several talkers at once need the room {RANDOM}")
        return self

    def with_default_spacing(self, spacing_m: float) -> Self:
        if self.room == RECORDED or self.ring or self.spacing_m:
            return self
        return self.model_copy(update={"spacing_m": (spacing_m,)})

    def group(self, spacing_m: float | None, rt60_s: float | None) -> str:
        """Where in the scenes file the scenes of this spacing and decay time are."""
        ring = self.ring
        layout = f"ring {ring.microphones} x {ring.diameter_m}" if ring else f"pair {spacing_m}"
        room = self.room.encode().hex() if "/" in self.room else self.room
        return f"{room}, {layout}, {self.talker}, {self.noise} noise, rt60 {rt60_s}"


class Scenario(Setup):
    """A grid of test conditions."""

    snr_db: Annotated[tuple[Snr, ...], Distinct]
    excerpt_samples: Annotated[int, Field(ge=1024, le=16_384)] | None = None

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if self.excerpt_samples and (self.talker != "still" or self.ring):
            raise ValueError("excerpt_samples needs a still talker and a pair")
        return self


@dataclass(frozen=True)
class Condition:
    """One cell of a scenario's grid."""

    name: str  # the scenario's
    scenario: Scenario
    spacing_m: float | None
    rt60_s: float | None
    snr_db: float

    @property
    def group(self) -> str:
        return self.scenario.group(self.spacing_m, self.rt60_s)

    def row(self, estimator: str, context: str, frame_ms: float, rate: int) -> dict[str, Any]:
        """What names an estimator's figures in this condition."""
        return {
            "scenario": self.name,
            "estimator": estimator,
            "snr_db": self.snr_db,
            "rt60_s": self.rt60_s,
            "spacing_m": self.spacing_m,
            "context": context,
            "frame_ms": frame_ms,
            "sample_rate": rate,
        }


def conditions(name: str, scenario: Scenario) -> list[Condition]:
    grid = product(scenario.spacing_m or [None], scenario.rt60_s or [None], scenario.snr_db)
    return [Condition(name, scenario, *cell) for cell in grid]
