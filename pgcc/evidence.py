"""Evidence: what a pair's frames say about each lag, and whether there is anything to hear."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.features import TINY, cross_spectrum, levelled, spectrum, taper

_TAPER = 0.3
_FADE = 4  # bins weigh half at this many times the typical level
_BIN_OVERLAP = 1.16  # the taper makes neighbouring bins alike, which widens the spread of their sum
_UNLEARNED_SHARE = 0.4  # of a frame's evidence that is news, given its neighbours
_HUM_BAND_HZ = (70, 330)


@lru_cache
def _above_hum(length: int, sample_rate: int) -> Array:
    return np.asarray(
        np.interp(np.fft.rfftfreq(length, 1 / sample_rate), _HUM_BAND_HZ, (0, 1)) ** 2, np.float32
    )


def unit_spread(energy: Array, length: int) -> Array:
    """The gain at which a half spectrum of this energy and random phase has an inverse FFT with a
    standard deviation of 1."""
    return np.asarray(length / np.sqrt(2 * _BIN_OVERLAP * energy + 1))


class Frames:
    """Frames ``(frames, 2, length)`` of one pair, and the forms of them that several layers use."""

    def __init__(self, raw: Array, sample_rate: int) -> None:
        self.raw, self.sample_rate = raw, sample_rate
        self.span: Array = np.ptp(raw, axis=-1)

    @cached_property
    def levelled(self) -> Array:
        return levelled(self.raw, self.span)

    @cached_property
    def whitened(self) -> Array:
        """The phase transform of the cross-spectrum, made safe for real recordings.

        A taper keeps the frame's edges, which both channels share, out of empty bands. Bins fade
        out as they sink toward the frame's typical level, where they hold only noise or leakage.
        The scale gives the correlation of unrelated channels a standard deviation of 1.
        """
        length = self.raw.shape[-1]
        cross = cross_spectrum(spectrum(self.levelled * taper(length, _TAPER)))
        size, passed = np.abs(cross), _above_hum(length, self.sample_rate)
        typical = np.sqrt(np.sqrt(np.sqrt(size[:, ::8]))).mean(axis=1) ** 8
        weight = passed / (size + (_FADE * typical + 1e-7 * (size @ passed) + TINY)[:, None])
        size *= weight
        weight *= unit_spread(np.vecdot(size, size), length)[:, None]
        cross *= weight
        return cross


@dataclass(frozen=True)
class Evidence:
    alone: Array  # (frames, lags): log-likelihood, given this frame and no other
    presence: Array  # (frames,): log-odds that there is something to locate
    increment: Array | None = None  # what the frame adds to its neighbours, if known
    lag: Array | None = None  # (frames,): the answer, from an estimator that gives its own

    @property
    def to_add(self) -> Array:
        return _UNLEARNED_SHARE * self.alone if self.increment is None else self.increment


@dataclass(frozen=True)
class Scorer:
    """An evidence function for one pair, and the evenly spaced lags that it scores."""

    lags: Array
    score: Callable[[Frames], Evidence]
