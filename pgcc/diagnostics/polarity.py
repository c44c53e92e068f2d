"""Second opinions on the polarity of a wide pair.

In a live room its correlation is a forest of peaks of either sign, so the highest may be negative
though the wiring is right.
"""

from functools import lru_cache
from typing import Protocol

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import Frames, Scorer
from pgcc.features.fading import FadingSum
from pgcc.features.spectra import TINY, cross_spectrum, taper
from pgcc.geometry.pair import Pair

WIDE_LAG = 11  # the longest lag from which a pair needs a second opinion

_MEMORY = 0.985
_BAND_HZ = (70, 340)
_OPPOSED_BASS = -0.2
_BASS_SUSPICION = (23, 46), (0.9, 1.4)  # by the longest lag: a wider pair has less of the band
_FIRST_TRIALS, _TRIAL_STRIDE = 48, 8  # wiring does not change, so later few frames are tried
_INVERT_SECOND = np.array([[1], [-1]], np.float32)
_SPEECH = 1  # log-odds
_BETTER, _CLEAR_PEAK = 1.6, 8  # how much higher the peak must be when inverted, and how high


class PolarityTest(Protocol):
    suspicion: float  # it is worth asking from this ratio of the negative peak to the positive

    def opposed(self, frames: Frames, suspect: Array) -> Array:
        """Whether the polarity is opposite, for each of the ``suspect`` frames."""


@lru_cache(maxsize=32)
def _bass_band(pair: Pair, frame_length: int) -> tuple[Array, Array]:
    """The tapered DFT onto the band's bins, as real columns, and each bin's share."""
    cycles = np.fft.rfftfreq(frame_length)
    low, high = np.divide(_BAND_HZ, pair.sample_rate)
    cycles = cycles[(cycles > low) & (cycles < min(high, 0.5 / pair.max_lag))]
    dft = np.exp(-2j * np.pi * np.outer(np.arange(frame_length), cycles)).astype(np.complex64)
    coherence = np.sinc(2 * cycles * pair.max_lag)  # of sound from all around
    return (dft * taper(frame_length, 1)[:, None]).view(np.float32), coherence / coherence.sum()


class BassTest:
    """At wavelengths well over the spacing, a room's sound is in phase at both microphones."""

    def __init__(self, pair: Pair, frame_length: int) -> None:
        self.suspicion = float(np.interp(pair.max_lag, *_BASS_SUSPICION))
        self._dft, self._shares = _bass_band(pair, frame_length)
        self._sums = FadingSum(_MEMORY)

    def opposed(self, frames: Frames, suspect: Array) -> Array:
        return self._cosine(frames.levelled) < _OPPOSED_BASS

    def in_phase(self, frames: Frames, suspect: Array) -> Array:
        """Whether the polarity is plainly right, by the ``suspect`` frames alone."""
        found = np.zeros(len(suspect), bool)
        found[suspect] = self._cosine(frames.levelled[suspect]) > -_OPPOSED_BASS
        return found

    def _cosine(self, levelled: Array) -> Array:
        count, _, length = levelled.shape
        spectra = (levelled.reshape(-1, length) @ self._dft).view(np.complex64)
        cross = cross_spectrum(spectra.reshape(count, 2, len(self._shares)))
        sums, _ = self._sums.push(np.concatenate([cross.real, np.abs(cross)], axis=1))
        in_phase, size = sums[:, : len(self._shares)], sums[:, len(self._shares) :]
        return np.asarray(in_phase / (size + TINY) @ self._shares)


class NetworkTest:
    """The network heeds the direct sound, so it finds a clearer peak with the right polarity."""

    suspicion = 0.7

    def __init__(self, pair: Pair, scorer: Scorer) -> None:
        self._scorer, self._possible = scorer, np.abs(scorer.lags) <= pair.max_lag + 0.5
        self._sums = FadingSum(_MEMORY)
        self._suspects, self._verdict = 0, False

    def opposed(self, frames: Frames, suspect: Array) -> Array:
        number = self._suspects + np.cumsum(suspect)
        tried = suspect & ((number <= _FIRST_TRIALS) | (number % _TRIAL_STRIDE == 0))
        verdicts = np.array([self._verdict])
        if tried.any():
            raw = frames.raw[tried]
            both = Frames(np.concatenate([raw, raw * _INVERT_SECOND]), frames.sample_rate)
            evidence = self._scorer.score(both)
            is_speech = evidence.presence.reshape(2, -1).max(axis=0) > _SPEECH
            scores = np.concatenate(np.split(evidence.to_add, 2), axis=1)
            sums, _ = self._sums.push(scores * is_speech[:, None])
            sums = sums.reshape(len(raw), 2, -1)[..., self._possible]
            as_is, inverted = (sums.max(axis=2) - sums.mean(axis=2)).T
            verdicts = np.append(verdicts, inverted > np.maximum(_BETTER * as_is, _CLEAR_PEAK))
        self._suspects, self._verdict = int(number[-1]), bool(verdicts[-1])
        return np.asarray(verdicts[np.cumsum(tried)])


def polarity_test(pair: Pair, frame_length: int, network: Scorer | None) -> PolarityTest | None:
    if pair.max_lag <= WIDE_LAG:
        return None
    return NetworkTest(pair, network) if network else BassTest(pair, frame_length)
