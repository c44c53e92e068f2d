"""The phase transform, made safe for real recordings.

Whatever both channels share without delay makes a false peak at lag zero: the frame's edges,
which leak into empty bands, and mains hum.
"""

from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import TINY, cross_spectrum, spectrum, taper

_TAPER = 0.3
_BIN_OVERLAP = 1.16  # the taper makes neighbouring bins alike, which widens the spread of their sum
_FADE = 4  # a bin weighs half at this many times the frame's typical level
_HUM_BAND_HZ = (70, 330)  # faded out always
_MAINS_HZ = (50, 60)
_BUZZ_BAND_HZ = (300, 2000)  # where higher harmonics of the mains are looked for
_BUZZING = 0.12  # the depth of the comb; noise reaches about 0.1
_LEFT_OVER = 0.02  # the share of a buzz's power that may survive its cancellation


def unit_spread(energy: Array, length: int) -> Array:
    """The gain at which a half spectrum of this energy and random phase has an inverse FFT with a
    standard deviation of 1."""
    return np.asarray(length / np.sqrt(2 * _BIN_OVERLAP * energy + 1))


@lru_cache
def _bands(length: int, sample_rate: int) -> tuple[Array, slice, Array]:
    """The weights above the hum, and the buzz's bins with a comb for each mains frequency."""
    hz = np.fft.rfftfreq(length, 1 / sample_rate)
    buzz = slice(*np.searchsorted(hz, _BUZZ_BAND_HZ))
    combs = np.cos(2 * np.pi * np.outer(hz[buzz], 1 / np.array(_MAINS_HZ)))
    combs *= length * _MAINS_HZ[0] > 2 * sample_rate  # cancelling takes two periods
    return (np.interp(hz, _HUM_BAND_HZ, (0, 1)) ** 2).astype(np.float32), buzz, combs.astype("f4")


def _without_period(frames: Array, period: float) -> Array:
    """Each sample less the one a period earlier, tapered. Both channels alike, so delays stay."""
    length, start = frames.shape[-1], int(period) + 2
    turn = np.exp(-2j * np.pi * period * np.fft.rfftfreq(length)).astype(np.complex64)
    change = np.fft.irfft(spectrum(frames) * (1 - turn), length, norm="ortho")
    return np.asarray(change * np.pad(taper(length - start, _TAPER), (start, 0)))


def tapered_spectra(frames: Array) -> Array:
    return spectrum(frames * taper(frames.shape[-1], _TAPER))


def whitened(frames: Array, spectra: Array, sample_rate: int) -> Array:
    """The cross-spectrum of levelled ``(frames, 2, length)`` from their `tapered_spectra`, with
    each bin at a size near 1.

    Bins fade out as they sink toward the frame's typical level, where they hold only noise. The
    scale gives the correlation of unrelated channels a standard deviation of 1.
    """
    length = frames.shape[-1]
    passed, buzz, combs = _bands(length, sample_rate)
    cross = cross_spectrum(spectra)
    size = np.abs(cross)
    floor = 1e-7 * (size @ passed) + TINY

    # A buzz is in phase, or in opposite phase, at every harmonic of the mains.
    softened = np.sqrt(np.sqrt(size[:, buzz]))
    combed = np.abs(cross.real[:, buzz] * softened / (size[:, buzz] + TINY) @ combs)
    buzzing = combed.max(axis=1) > _BUZZING * softened.sum(axis=1)
    divisor = size.copy()
    for index in set(combed[buzzing].argmax(axis=1).tolist()):
        rows = buzzing & (combed.argmax(axis=1) == index)
        period = sample_rate / _MAINS_HZ[index]
        cross[rows] = cross_spectrum(spectrum(_without_period(frames[rows], period)))
        size[rows] = np.abs(cross[rows])
        divisor[rows] = size[rows] + _LEFT_OVER * divisor[rows]

    typical = np.sqrt(np.sqrt(np.sqrt(size[:, ::8]))).mean(axis=1) ** 8
    divisor += (_FADE * typical + floor)[:, None]
    weight = np.divide(passed, divisor, out=divisor)
    size *= weight
    weight *= unit_spread(np.vecdot(size, size), length)[:, None]
    cross *= weight
    return cross
