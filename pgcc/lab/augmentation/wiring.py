"""What the electronics add to a clip, or do to it."""

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.lab.augmentation.pool import SoundPool
from pgcc.lab.augmentation.settings import Faults
from pgcc.lab.augmentation.signals import random_gain


def with_dead_channel(audio: Array, pool: SoundPool, rng: np.random.Generator) -> Array:
    """One channel has only hiss, as often white as coloured."""
    spectrum, colour = fft.rfft(pool.white(1, rng)[0]), pool.colour(rng)
    hiss = fft.irfft(spectrum * colour if rng.integers(2) else spectrum)
    audio = audio.copy()
    audio[rng.integers(2)] = hiss
    return audio


def through_wiring(
    audio: Array, pool: SoundPool, faults: Faults, rng: np.random.Generator
) -> Array:
    if rng.random() < faults.crosstalk_chance:
        audio = audio + audio[::-1] * random_gain(faults.crosstalk_db, rng)
    if rng.random() < faults.hum_chance:
        audio = audio + pool.hum(rng) * random_gain(faults.hum_db, rng)
    if rng.random() < faults.shared_chance:
        sign = -1 if rng.random() < faults.opposed_chance else 1
        gains = np.array([[1], [sign * random_gain(faults.shared_imbalance_db, rng)]], np.float32)
        level = random_gain(faults.shared_db, rng)
        audio = audio + rng.permutation(gains) * level * pool.electrical(rng)
    if rng.random() < faults.clipping_chance:
        limit = np.float32(np.abs(audio).max() * rng.uniform(*faults.clipping_level))
        audio = np.clip(audio, -limit, limit)
    return audio
