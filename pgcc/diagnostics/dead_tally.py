"""Which of an array's microphones have been dead for long enough to be named."""

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.faults import Progress, frames_to_warn
from pgcc.diagnostics.spells import Spells

_LEAST_FRAMES = 12
_DEAF_SHARE = 0.75  # of the frames with speech; a healthy microphone in a shadow misses some


class DeadTally:
    def __init__(self, microphones: int) -> None:
        self._dead_frames, self._deaf_frames = np.zeros((2, microphones), int)
        self._speech_frames = 0
        self._spells = Spells(microphones)

    def add_dead(self, dead: Array) -> None:
        """``(frames, microphones)`` that are silent, or unrelated to the others."""
        self._dead_frames += dead.sum(axis=0)
        self._spells.add(dead)

    def add_deaf(self, deaf: Array, speech_frames: int) -> None:
        """``(frames, microphones)`` that miss the speech that the others hear."""
        self._deaf_frames += deaf.sum(axis=0)
        self._speech_frames += speech_frames

    def lasting(self, ever_related: Array, progress: Progress) -> Array:
        often = self._dead_frames >= frames_to_warn(progress.frames / 4, progress.last)
        always = (self._dead_frames >= _LEAST_FRAMES) & ~ever_related
        deaf = self._deaf_frames >= max(_DEAF_SHARE * self._speech_frames, _LEAST_FRAMES)
        return np.asarray(often | always | deaf | self._spells.seen)
