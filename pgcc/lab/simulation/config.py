"""Checked, frozen descriptions of rooms and scenarios."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

RECORDED = "recorded"  # in place of a room's name or a noise: the user's own folder


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _no_boolean_numbers(cls, value: Any, info: Any) -> Any:
        if isinstance(value, bool) and cls.model_fields[info.field_name].annotation is not bool:
            raise ValueError("true and false are no values for this key")
        return value


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("a range is [lowest, highest]")
    return span


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values or len(set(values)) < len(values):
        raise ValueError("needs one or more values, each once")
    return values


Ordered, Distinct = AfterValidator(_ordered), AfterValidator(_distinct)
Count = Annotated[int, Field(ge=1)]
Length = Annotated[float, Field(ge=0)]
Side = Annotated[float, Field(ge=1, le=100)]
Spacing = Annotated[float, Field(gt=0, le=5)]
Rt60 = Annotated[float, Field(ge=0, le=3)]
Snr = Annotated[float, Field(ge=-60, le=120)]


class Signal(Settings):
    sample_rate: int = Field(ge=8_000, le=192_000)
    frame_length: int = Field(ge=64, le=16_384)
    spacing_m: Spacing


class Room(Settings):
    """A shoebox, the centre of the array in it, and where talkers may stand."""

    size_m: tuple[Side, Side, Side]
    array_m: tuple[float, float, float]
    distance_m: Annotated[tuple[Length, Length], Ordered]
    speed_of_sound: float = Field(ge=250, le=450)
    placement: Literal["uniform", "arc"] = "uniform"
    height_m: Annotated[tuple[Length, Length], Ordered] | None = None
    wall_gap_m: Length = 0
    absorption: Literal["decay", "sabine"] = "decay"


class TrainingConditions(Settings):
    snr_db: Annotated[tuple[Snr, Snr], Ordered]
    rt60_s: Annotated[tuple[Rt60, Rt60], Ordered]


class Ring(Settings):
    microphones: int = Field(ge=3, le=16)
    diameter_m: float = Field(ge=0.03, le=1)


class Scenario(Settings):
    """A grid of test conditions."""

    room: str
    snr_db: Annotated[tuple[Snr, ...], Distinct]
    rt60_s: Annotated[tuple[Rt60, ...], Distinct] | None = None
    spacing_m: Annotated[tuple[Spacing, ...], Distinct] | None = None
    ring: Ring | None = None
    talker: Literal["still", "change", "walk"] = "still"
    noise: Literal["white", "recorded"] = "white"
    excerpt_samples: Annotated[int, Field(ge=1024, le=16_384)] | None = None
    utterances: Count | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.room == RECORDED:
            if self.rt60_s or self.spacing_m or self.ring or self.talker != "still":
                raise ValueError("recorded rooms bring their own rt60_s, microphones and talker")
        elif self.rt60_s is None:
            raise ValueError("rt60_s is missing")
        if self.ring and self.spacing_m:
            raise ValueError("give ring or spacing_m, not both")
        if self.excerpt_samples and (self.talker != "still" or self.ring):
            raise ValueError("excerpt_samples needs a still talker and a pair")
        return self
