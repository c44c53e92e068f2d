"""Sounds and filters that are made once, since making them for every clip would be slow."""

from collections.abc import Sequence

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.lab.augmentation import noises
from pgcc.lab.augmentation.signals import CLIP, CLIP_HZ, SPAN, SPAN_HZ

_PAUSE = SAMPLE_RATE // 8  # samples between utterances
_FEW_UTTERANCES, _REPEATS = 8, 4  # fewer are repeated, or they might not fill a span
_WHITE_SAMPLES = 1 << 22
_SOUNDS_PER_HUM = 8
_TIMBRE_NEPERS, _TIMBRE_KNOTS = 0.5, 6
_CURVE_KNOTS = 8


class SoundPool:
    """Speech, and ``size`` of each kind of noise and filter. Sounds have about unit power.

    Each method draws one at random.
    """

    def __init__(self, utterances: Sequence[Array], size: int, rng: np.random.Generator) -> None:
        levelled = [utterance / utterance.std() for utterance in utterances]
        self._speech = [_joined(levelled), _joined([_without_hiss(each) for each in levelled])]
        self._white = rng.standard_normal(_WHITE_SAMPLES, np.float32)
        self._interferers = [noises.interference(rng) for _ in range(size)]
        self._hums = [noises.hum(rng) for _ in range(size // _SOUNDS_PER_HUM + 1)]
        self._colours = [noises.colour(CLIP_HZ, rng) for _ in range(size)]
        timbres = (noises.smooth_curve(SPAN_HZ, _TIMBRE_KNOTS, rng) for _ in range(size))
        self._timbres = [np.exp(_TIMBRE_NEPERS * each, dtype=np.float32) for each in timbres]
        curves = (noises.smooth_curve(CLIP_HZ, _CURVE_KNOTS, rng) for _ in range(size))
        self._curves = [each.astype(np.float32) for each in curves]

    def speech(self, speeds: Sequence[float], rng: np.random.Generator) -> Array:
        """As many samples as fill a span when they are played at one of these speeds."""
        speech = _pick(self._speech, rng)
        return _excerpt(speech, round(SPAN * rng.choice(speeds)), rng)

    def white(self, channels: int, rng: np.random.Generator) -> Array:
        """``(channels, CLIP)``, independent."""
        return _excerpt(self._white, channels * CLIP, rng).reshape(channels, CLIP)

    def interferer(self, rng: np.random.Generator) -> Array:
        """``(SPAN,)``."""
        return _excerpt(_pick(self._interferers, rng), SPAN, rng)

    def hum(self, rng: np.random.Generator) -> Array:
        """``(CLIP,)``."""
        return _excerpt(_pick(self._hums, rng), CLIP, rng)

    def colour(self, rng: np.random.Generator) -> Array:
        """A noise's magnitudes at `CLIP_HZ`."""
        return _pick(self._colours, rng)

    def timbre(self, rng: np.random.Generator) -> Array:
        """A filter for a voice: magnitudes at `SPAN_HZ`."""
        return _pick(self._timbres, rng)

    def curve(self, rng: np.random.Generator) -> Array:
        """A smooth curve of unit spread over `CLIP_HZ`."""
        return _pick(self._curves, rng)


def _pick(choices: Sequence[Array], rng: np.random.Generator) -> Array:
    return choices[int(rng.integers(len(choices)))]


def _excerpt(signal: Array, length: int, rng: np.random.Generator) -> Array:
    start = rng.integers(len(signal) - length)
    return signal[start : start + length]


def _joined(utterances: Sequence[Array]) -> Array:
    pause = np.zeros(_PAUSE, np.float32)
    repeats = _REPEATS if len(utterances) < _FEW_UTTERANCES else 1
    return np.concatenate([part for each in utterances for part in (each, pause)] * repeats)


def _without_hiss(speech: Array) -> Array:
    """Turn the pauses down, as in a studio recording."""
    block = 128
    power = split_frames(speech[:, None], block).var(axis=(1, 2))
    power = np.convolve(power, np.hanning(9) / 4, "same")
    hiss = np.percentile(power, 8)
    gate = power / (power + 3 * hiss + 1e-12)
    centres = block * np.arange(len(gate)) + block // 2
    return np.asarray(speech * np.interp(np.arange(len(speech)), centres, gate), np.float32)
