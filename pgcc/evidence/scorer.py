"""Evidence: what a pair's frames say about each lag, and whether there is anything to hear."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence.whitening import tapered_spectra, whitened
from pgcc.features.spectra import TINY, levelled
from pgcc.geometry.pair import interpolator

_UNLEARNED_SHARE = 0.4  # of a frame's evidence that is news, given its neighbours


class Frames:
    """``(frames, channels, length)``, and the forms of them that several layers use."""

    def __init__(self, raw: Array, sample_rate: int) -> None:
        self.raw, self.sample_rate = raw, sample_rate

    def pair(self, first: int, second: int) -> "Frames":
        """Two channels, in ascending order, which share their work with the others."""
        return _TwoOf(self, slice(first, second + 1, second - first))

    @cached_property
    def span(self) -> Array:
        return np.asarray(np.ptp(self.raw, axis=-1))

    @cached_property
    def levelled(self) -> Array:
        return levelled(self.raw, self.span)

    @cached_property
    def levels(self) -> Array:
        """``(frames, channels)``: the log power of the change from sample to sample, which leaves
        out hum and rumble."""
        change = np.diff(self.levelled, axis=-1)
        return np.asarray(np.log(np.vecdot(change, change) + TINY) + 2 * np.log(self.span + TINY))

    @cached_property
    def level(self) -> Array:
        return np.asarray(self.levels.mean(axis=1), float)

    @cached_property
    def spectra(self) -> Array:
        return tapered_spectra(self.levelled)

    @cached_property
    def whitened(self) -> Array:
        """Of a pair."""
        return whitened(self.levelled, self.spectra, self.sample_rate)


class _TwoOf(Frames):
    def __init__(self, whole: Frames, channels: slice) -> None:
        super().__init__(whole.raw[:, channels], whole.sample_rate)
        self._whole, self._channels = whole, channels
        self.span, self.levelled = whole.span[:, channels], whole.levelled[:, channels]

    @cached_property
    def levels(self) -> Array:
        return self._whole.levels[:, self._channels]

    @cached_property
    def spectra(self) -> Array:
        return self._whole.spectra[:, self._channels]


@dataclass(frozen=True)
class Evidence:
    alone: Array  # (frames, lags): log-likelihood, given this frame and no other
    presence: Array  # (frames,): log-odds that there is something to locate
    increment: Array | None = None  # what the frame adds to its neighbours, if known
    lag: Array | None = None  # (frames,): the answer, from an estimator that gives its own

    @property
    def to_add(self) -> Array:
        return _UNLEARNED_SHARE * self.alone if self.increment is None else self.increment


def peak_height(scores: Array) -> Array:
    """Of each row, over its mean."""
    return np.asarray(scores.max(axis=1) - scores.mean(axis=1))


@dataclass(frozen=True)
class Scorer:
    """An evidence function for one pair, and the evenly spaced lags that it scores."""

    lags: Array
    score: Callable[[Frames], Evidence]


@dataclass(frozen=True)
class LagAxis:
    """Evenly spaced lags, in a form that a cache can hash."""

    first: float
    last: float
    count: int

    @classmethod
    def of(cls, lags: Array) -> "LagAxis":
        return cls(float(lags[0]), float(lags[-1]), len(lags))

    @property
    def lags(self) -> Array:
        return np.linspace(self.first, self.last, self.count)


@lru_cache(maxsize=64)
def onto_lags(scored: LagAxis, wanted: LagAxis) -> Array:
    """Interpolates scores. Past the ends of the scored lags they stay level."""
    lags = scored.lags
    return interpolator(lags, np.clip(wanted.lags, lags[1], lags[-2]))
