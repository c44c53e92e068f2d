"""What the speech detector is fed: mel spectra of three windows a frame, and how they change.

Nothing here depends on a channel's gain, or on the order of the channels.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pgcc._types import Array
from pgcc.features.fading import FadingSum
from pgcc.features.spectra import TINY, short_spectra
from pgcc.geometry.pair import SAMPLE_RATE

BANDS, WINDOWS = 64, 3
ROWS = 2 * WINDOWS + 1
_WINDOW_LENGTH = 512
_BAND_HZ = (60, 7700)
_FLOOR = 1e-6  # of a frame's mean power
_MEMORY = 0.92  # a frame's weight in the recent level after each later one
_LARGEST_STEP = 9  # of log power, so that a frame of digital silence is soon forgotten
# Stray huge samples ring through a few frames, which count as no louder than this many times the
# quietest before them, or full scale.
_SPIKE, _SPIKE_FRAMES = 100, 3
_SCALE = 0.3


@lru_cache
def _mel_filters() -> Array:
    """``(bins, BANDS)``: triangles that are at least a bin wide."""
    hz = np.fft.rfftfreq(_WINDOW_LENGTH, 1 / SAMPLE_RATE)
    centres = np.geomspace(_BAND_HZ[0] + 700, _BAND_HZ[1] + 700, BANDS) - 700
    widths = np.maximum(np.gradient(centres), hz[1])
    triangles = np.maximum(1 - np.abs(hz[:, None] - centres) / widths, 0)
    return np.asarray(triangles / triangles.sum(axis=0), np.float32)


def _log_power(levelled: Array, span: Array) -> Array:
    """``(frames, WINDOWS, BANDS)``, as a mean over the channels."""
    size = np.abs(short_spectra(levelled, WINDOWS))
    power = (size * size).reshape(-1, size.shape[-1]) @ _mel_filters()
    power = power.reshape(*span.shape, WINDOWS * BANDS)
    power += _FLOOR * power.mean(axis=2, keepdims=True) + TINY
    logs = np.log(power) + 2 * np.log(np.maximum(span, TINY), dtype=np.float32)[..., None]
    return np.asarray(logs.mean(axis=1).reshape(-1, WINDOWS, BANDS), np.float32)


class SpeechFeatures:
    def __init__(self) -> None:
        self._before: Array | None = None  # the last frame's log power
        self._spans = np.full((_SPIKE_FRAMES, 2), np.inf)  # of the last frames
        self._rises = FadingSum(_MEMORY)

    def push(self, levelled: Array, span: Array) -> Array:
        """``(frames, 2, 1024)`` and their spans to ``(frames, ROWS, BANDS)``."""
        spans = np.concatenate([self._spans, span])
        lately = sliding_window_view(spans[:-1], _SPIKE_FRAMES, axis=0).min(axis=2)
        self._spans = spans[-_SPIKE_FRAMES:]
        logs = _log_power(levelled, np.minimum(span, _SPIKE * np.maximum(lately, 1)))
        before = np.concatenate([logs[:1] if self._before is None else self._before, logs[:-1]])
        self._before = logs[-1:]
        mean = logs.mean(axis=1, keepdims=True)
        steps = np.stack([mean[:, 0] - before.mean(axis=1), logs[:, 0] - before[:, -1]], axis=1)
        steps = np.clip(steps, -_LARGEST_STEP, _LARGEST_STEP)
        # Steps that fade add up to how far each band stands over its recent level.
        over_recent = self._rises.push(steps[:, 0])[0][:, None] + (logs - mean)
        shape = logs - mean.mean(axis=2, keepdims=True)
        return np.asarray(np.concatenate([shape, over_recent, steps[:, 1:]], axis=1) * _SCALE)
