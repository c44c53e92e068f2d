"""Checked, frozen descriptions of the signal, and of the conditions that networks train in."""

from typing import Annotated

from pydantic import Field

from pgcc.lab.common.settings import Ordered, SampleRate, Settings
from pgcc.lab.rooms.room import Rt60, Spacing

Snr = Annotated[float, Field(ge=-60, le=120)]


class Signal(Settings):
    sample_rate: SampleRate
    frame_length: int = Field(ge=64, le=16_384)
    spacing_m: Spacing


class TrainingConditions(Settings):
    snr_db: Annotated[tuple[Snr, Snr], Ordered]
    rt60_s: Annotated[tuple[Rt60, Rt60], Ordered]
