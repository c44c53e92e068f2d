"""The labelled recording: what evaluation scores, from the simulator or from a user's folder."""

import math
from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SPEED_OF_SOUND


@dataclass(frozen=True, kw_only=True)
class Label:
    """One talker in one place, from ``start_s`` up to ``end_s``. What is unknown is NaN.

    A talker who moves is a run of short labels.
    """

    azimuth_deg: float = math.nan
    elevation_deg: float = math.nan
    tdoa_s: float = math.nan  # between the first two microphones
    start_s: float = 0
    end_s: float = math.inf


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelledRecording:
    name: str
    audio: Array  # (samples, channels)
    sample_rate: int
    array: MicArray
    labels: tuple[Label, ...]  # none where nobody talks
    speed_of_sound: float = SPEED_OF_SOUND
    dry: Array | None = None  # (samples,): the speech at its source, which shows the pauses
    warnings: tuple[str, ...] = ()  # from reading it

    def labelled(self, time_s: Array) -> Array:
        """``(frames, labels)``: which labels hold at each of these times."""
        start_s, end_s = self.truth("start_s"), self.truth("end_s")
        return np.asarray((time_s[:, None] >= start_s) & (time_s[:, None] < end_s))

    def truth(self, name: str) -> Array:
        """``(labels,)``: one field of every label."""
        return np.array([getattr(label, name) for label in self.labels], float)
