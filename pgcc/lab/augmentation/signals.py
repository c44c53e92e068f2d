"""A clip's size, and levels in decibels."""

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.augmentation.bank import TAPS
from pgcc.lab.augmentation.settings import Range

FRAMES = 18  # in a clip; over fewer, a bias that all frames share hides among their scatter
CLIP = FRAMES * FRAME_LENGTH  # samples
SPAN = TAPS + CLIP  # a clip, and the sound before it whose echoes reach into it
CLIP_HZ = fft.rfftfreq(CLIP, 1 / SAMPLE_RATE).astype(np.float32)
SPAN_HZ = fft.rfftfreq(SPAN, 1 / SAMPLE_RATE).astype(np.float32)


def gain(decibels: float) -> np.float32:
    return np.float32(10 ** (decibels / 20))


def random_gain(decibels: Range, rng: np.random.Generator) -> np.float32:
    return gain(rng.uniform(*decibels))


def frame_db(signal: Array) -> Array:
    """The power of each frame of one channel of a clip."""
    return np.asarray(10 * np.log10(np.mean(signal.reshape(-1, FRAME_LENGTH) ** 2, axis=1) + 1e-12))


def resampled(signal: Array, samples: int) -> Array:
    """The spectrum of ``signal`` when it is played over this many samples: cut or padded."""
    spectrum = fft.rfft(signal)[: samples // 2 + 1]
    return np.pad(spectrum, (0, samples // 2 + 1 - len(spectrum)))


def in_room(spectrum: Array, response: Array) -> Array:
    """A sound's spectrum to ``(2, samples)`` at the microphones, less the first `TAPS` samples,
    into which its end wraps around."""
    transfer = fft.rfft(response.astype(np.float32), 2 * (len(spectrum) - 1))
    return np.asarray(fft.irfft(spectrum * transfer)[:, TAPS:])
