"""Noise that someone recorded."""

from collections.abc import Sequence

import numpy as np
from scipy import signal

from pgcc._types import Array

_TINY = 1e-20


class RecordedNoise:
    """A sound of one channel is played in the room. One of several channels was recorded on the
    device, so two of them are taken as they are."""

    def __init__(self, sounds: Sequence[Array]) -> None:
        """Each is ``(channels, samples)``. Longer ones are drawn more often, but not in proportion,
        or one long file would crowd the others out."""
        weights = np.sqrt([sound.shape[1] for sound in sounds])
        self._sounds, self._chances = sounds, weights / weights.sum()
        self._levels = [max(float(sound.std()), _TINY) for sound in sounds]

    def at_pair(self, samples: int, response: Array, rng: np.random.Generator) -> Array:
        """``(2, samples)``, of unit power over the whole sound. ``response`` is its place's."""
        chosen = rng.choice(len(self._sounds), p=self._chances)
        sound, is_mono = self._sounds[chosen], len(self._sounds[chosen]) == 1
        length = samples + (response.shape[1] - 1) * is_mono
        # A sound that is too short is repeated.
        start = rng.integers(max(sound.shape[1] - length, 0) + 1)
        channels = [0] if is_mono else rng.choice(len(sound), 2, replace=False)
        excerpt = sound[np.ix_(channels, (start + np.arange(length)) % sound.shape[1])]
        if is_mono:
            excerpt = signal.fftconvolve(excerpt, np.float32(response), "valid", axes=1)
        return np.asarray(excerpt / self._levels[chosen], np.float32)
