"""Finds channels that carry one signal, each with some noise of its own.

That is one microphone on two inputs, joint stereo at a low bit rate, or an unplugged input that
picks up its neighbour. It may also be a talker dead ahead, with next to no echo.
"""

from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import Frames
from pgcc.features.fading import FadingSum
from pgcc.features.spectra import TINY
from pgcc.geometry.pair import Pair

_HEARD, _TELLING = 3.5, 8  # heights of a frame's peak, in standard deviations
_SCATTER = 0.12  # of the strong bins' phases, as a share of what sound from all around gives
_AT_ZERO = 0.08  # samples
_FILTERED = 1.5  # more, for a leak through a capacitor, which turns all phases by up to 90 degrees
# A frame shows two microphones from this many times those limits. Noise scatters the phases too,
# so one that is not loud must have a plain delay.
_LOUD_SCATTER, _LOUD_DELAY, _PLAIN_DELAY = 3, 1.5, 5
_LOUD = 2  # log power over the lowest
FAINT_LEAK = 0.2  # -14 dB
_MEMORY, _DECIDED = 0.97, 1.5  # of the votes on a leak
_MOST = 0.6  # of the telling frames
_LEAST_FRAMES, _LEAST_LIVE_FRAMES = 2, 30


@lru_cache(maxsize=32)
def _by_bin(pair: Pair, frame_length: int) -> Array:
    """For each bin: its radians a sample to the powers 0 to 2, and the scatter of sound from all
    around."""
    cycles = np.fft.rfftfreq(frame_length)
    scattered = np.minimum(1 - np.sinc(2 * pair.max_lag * cycles), 1)
    powers = [(2 * np.pi * cycles) ** power for power in range(3)]
    return np.stack([*powers, scattered], axis=1, dtype=np.float32)


class OneSignalTest:
    def __init__(self, pair: Pair, frame_length: int) -> None:
        self._by_bin = _by_bin(pair, frame_length)
        self._votes = FadingSum(_MEMORY)
        self._telling = self._alike = 0
        self._lowest = np.inf
        self.heights = 0.0  # of all frames, added up

    def leaks(self, frames: Frames, height: Array, at_zero: Array) -> tuple[Array, Array]:
        """``(frames, 2)``: whether each channel is a faint copy of the other, and whether it is too
        early to rule that out.

        ``height`` is that of each frame's highest peak or trough, and ``at_zero`` whether it is
        within two samples of no delay.
        """
        telling, (scatter, delay) = height > _TELLING, np.full((2, len(height)), np.inf)
        faint = frames.span < FAINT_LEAK * frames.span[:, ::-1]
        if (rows := telling & at_zero).any():
            either = faint[rows, 0] | faint[rows, 1]
            scatter[rows], delay[rows] = self._unlikeness(frames.whitened[rows], either)
        alike = (scatter < 1) & (delay < 1)
        self._telling += int(telling.sum())
        self._alike += int(alike.sum())
        self.heights += float(height.sum())

        lowest = np.minimum(np.minimum.accumulate(frames.level), self._lowest)
        self._lowest, loud = lowest[-1], frames.level > lowest + _LOUD
        unlike = loud & ((scatter > _LOUD_SCATTER) | (delay > _LOUD_DELAY))
        unlike = telling & (unlike | (delay > _PLAIN_DELAY))
        votes = 1.0 * (faint & alike[:, None]) - unlike[:, None]
        sums, _ = self._votes.push(votes.astype(np.float32))
        suspect = faint & (at_zero & (height > _HEARD))[:, None]
        return sums > _DECIDED, suspect & (sums > -_DECIDED / 3)

    def likely(self, last: bool) -> bool:
        """Whether most of the recording so far may be one signal."""
        enough = self._alike >= (_LEAST_FRAMES if last else _LEAST_LIVE_FRAMES)
        return enough and self._alike > _MOST * self._telling

    def _unlikeness(self, cross: Array, faint: Array) -> tuple[Array, Array]:
        """The phases' scatter and delay, each as a share of its limit."""
        size = np.abs(cross)
        cubed = size * size * size
        total, first, second, scattered = ((cubed * size) @ self._by_bin + TINY).T
        summed, sloped = ((cross * cubed) @ self._by_bin[:, :2]).T
        turn = np.where(faint, summed / (np.abs(summed) + TINY), 1)
        # The slope of the phases: through zero, or for a leak through their mean.
        middle = faint * first / total
        lag = ((sloped - middle * summed) * turn.conj()).imag / (second - middle * first + TINY)
        scatter = (total - (summed * turn.conj()).real) / scattered
        # A delay turns the phases further with frequency, and a capacitor less.
        filtered = np.abs(turn.imag) * (lag * turn.imag * turn.real <= 0)
        delay = np.abs(lag) / (_AT_ZERO + _FILTERED * filtered)
        return scatter / _SCATTER, delay
