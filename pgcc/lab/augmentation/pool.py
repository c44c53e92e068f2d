"""Sounds and filters that are made once, since making them for every clip would be slow."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.lab.augmentation import noises
from pgcc.lab.augmentation.library import SoundLibrary
from pgcc.lab.augmentation.signals import CLIP, CLIP_HZ, SPAN, SPAN_HZ
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import Corpus, read_mono

_PAUSE = SAMPLE_RATE // 8  # samples between utterances
_LEAST_SPEECH = 10 * SAMPLE_RATE  # less is repeated, or it might not fill a clip
_WHITE_SAMPLES = 1 << 22
_SOUNDS_PER_HUM, _SOUNDS_PER_ELECTRICAL = 8, 3
_TIMBRE_NEPERS, _TIMBRE_KNOTS = 0.5, 6
_CURVE_KNOTS = 8


class SoundPool:
    """Speech, and ``size`` of each kind of noise and filter. Sounds have about unit power.

    Each method draws one at random.
    """

    def __init__(
        self,
        utterances: Sequence[Array],
        size: int,
        rng: np.random.Generator,
        library: SoundLibrary | None = None,
    ) -> None:
        self.library = library
        levelled = [utterance / utterance.std() for utterance in utterances]
        self._speech = [_joined(levelled), _joined([_without_hiss(each) for each in levelled])]
        self._white = rng.standard_normal(_WHITE_SAMPLES, np.float32)
        self._interferers = [noises.interference(rng) for _ in range(size)]
        self._hums = [noises.hum(rng) for _ in range(size // _SOUNDS_PER_HUM + 1)]
        self._electrical = [
            noises.electrical(rng) for _ in range(size // _SOUNDS_PER_ELECTRICAL + 1)
        ]
        self._colours = [noises.colour(CLIP_HZ, rng) for _ in range(size)]
        timbres = (noises.smooth_curve(SPAN_HZ, _TIMBRE_KNOTS, rng) for _ in range(size))
        self._timbres = [np.exp(_TIMBRE_NEPERS * each, dtype=np.float32) for each in timbres]
        curves = (noises.smooth_curve(CLIP_HZ, _CURVE_KNOTS, rng) for _ in range(size))
        self._curves = [each.astype(np.float32) for each in curves]

    def speech(self, samples: int, rng: np.random.Generator) -> Array:
        return _excerpt(_pick(self._speech, rng), samples, rng)

    def white(self, channels: int, rng: np.random.Generator, samples: int = CLIP) -> Array:
        """``(channels, samples)``, independent."""
        return _excerpt(self._white, channels * samples, rng).reshape(channels, samples)

    def interferer(self, rng: np.random.Generator) -> Array:
        """``(SPAN,)``."""
        return _excerpt(_pick(self._interferers, rng), SPAN, rng)

    def hum(self, rng: np.random.Generator) -> Array:
        """``(CLIP,)``."""
        return _excerpt(_pick(self._hums, rng), CLIP, rng)

    def electrical(self, rng: np.random.Generator) -> Array:
        """``(CLIP,)``."""
        return _excerpt(_pick(self._electrical, rng), CLIP, rng)

    def colour(self, rng: np.random.Generator) -> Array:
        """A noise's magnitudes at `CLIP_HZ`."""
        return _pick(self._colours, rng)

    def timbre(self, rng: np.random.Generator) -> Array:
        """A filter for a voice: magnitudes at `SPAN_HZ`."""
        return _pick(self._timbres, rng)

    def curve(self, rng: np.random.Generator) -> Array:
        """A smooth curve of unit spread over `CLIP_HZ`."""
        return _pick(self._curves, rng)


def pool_for(split: str, corpus: Corpus, sounds: Path, size: int, seed: int) -> SoundPool:
    """With a split's speech, and the recorded sounds in its folder of ``sounds``."""
    speech = [read_mono(corpus.folder / each.file, SAMPLE_RATE) for each in corpus.split(split)]
    rng = seeding.generator(seed, "sounds", split)
    return SoundPool(speech, size, rng, SoundLibrary.read(sounds / split))


def _pick(choices: Sequence[Array], rng: np.random.Generator) -> Array:
    return choices[int(rng.integers(len(choices)))]


def _excerpt(signal: Array, length: int, rng: np.random.Generator) -> Array:
    start = rng.integers(len(signal) - length)
    return signal[start : start + length]


def _joined(utterances: Sequence[Array]) -> Array:
    pause = np.zeros(_PAUSE, np.float32)
    joined = np.concatenate([part for each in utterances for part in (each, pause)])
    return np.resize(joined, max(len(joined), _LEAST_SPEECH))


def _without_hiss(speech: Array) -> Array:
    """Turn the pauses down, as in a studio recording."""
    block = 128
    power = split_frames(speech[:, None], block).var(axis=(1, 2))
    power = np.convolve(power, np.hanning(9) / 4, "same")
    hiss = np.percentile(power, 8)
    gate = power / (power + 3 * hiss + 1e-12)
    centres = block * np.arange(len(gate)) + block // 2
    return np.asarray(speech * np.interp(np.arange(len(speech)), centres, gate), np.float32)
