"""What imperfect microphones and converters do to a clip."""

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.lab.augmentation.pool import SoundPool
from pgcc.lab.augmentation.settings import Microphones
from pgcc.lab.augmentation.signals import CLIP_HZ, random_gain


def through_microphones(
    audio: Array, pool: SoundPool, settings: Microphones, rng: np.random.Generator
) -> Array:
    """``(2, CLIP)`` with a shared colouring, a mismatch, and perhaps a band limit and its noise."""
    response = _mismatched_responses(pool, settings, rng)
    if rng.random() < settings.low_pass_chance:
        cut_off_hz = rng.choice([rng.uniform(*band) for band in settings.low_pass_hz])
        slope_hz = cut_off_hz * rng.uniform(*settings.low_pass_slope)
        response *= np.clip((cut_off_hz - CLIP_HZ) / slope_hz, 0, 1) ** 2
        if rng.random() < settings.high_pass_chance:
            response *= np.minimum(CLIP_HZ / rng.uniform(*settings.high_pass_hz), 1) ** 4
    audio = fft.irfft(fft.rfft(audio) * response)
    if rng.random() < settings.converter_noise_chance:
        level = audio.std() * random_gain(settings.converter_noise_db, rng)
        audio += level * rng.standard_normal(audio.shape, np.float32)
    return audio


def _mismatched_responses(
    pool: SoundPool, settings: Microphones, rng: np.random.Generator
) -> Array:
    colouring, gain, phase = (pool.curve(rng) for _ in range(3))
    mismatch = (
        rng.uniform(*settings.gain_mismatch) * gain
        + 1j * rng.uniform(*settings.phase_mismatch_rad) * phase
    )
    shared = np.exp(rng.uniform(*settings.colouring_nepers) * colouring)
    return np.asarray(shared * np.stack([1 + mismatch / 2, 1 - mismatch / 2]))
