"""Faults that would otherwise end in a confident wrong number."""

import math
from enum import IntEnum
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence import Frames, unit_spread
from pgcc.geometry import Pair

_MEMORY = 0.97  # a frame's weight after each later one, so about two seconds
_SIGNIFICANT = 5.5  # standard deviations; noise reaches about 3.5 somewhere among a frame's lags
_LASTING = 80  # frames of a fault that deserve a warning however long the recording
_FAINT = 0.04  # -28 dB
_IDENTICAL = 1e-8  # the mean square difference of levelled channels


class Fault(IntEnum):
    NONE = 0
    SILENT = 1
    FIRST_DEAD = 2
    SECOND_DEAD = 3
    IDENTICAL = 4
    INVERTED = 5
    BEYOND = 6

    def describe(self, first: int, second: int) -> str:
        both = f"channels {first} and {second}"
        return (
            "",
            "the recording is silent",
            f"channel {first} is dead (it lacks the sound of channel {second})",
            f"channel {second} is dead (it lacks the sound of channel {first})",
            f"{both} are identical, so they carry no delay; is this one microphone saved twice?",
            f"{both} have opposite polarity; invert one of them",
            f"the delay between {both} is beyond what their spacing allows; "
            "check the spacing (in metres), and that the channels are in sync",
        )[self]


@lru_cache
def _fading(frames: int) -> Array:
    """Carries an old sum and these frames to the faded sum after each frame."""
    age = np.arange(1, frames + 1)[:, None] - np.arange(frames + 1)
    return np.asarray(np.where(age >= 0, _MEMORY ** np.abs(age), 0), np.float32)


class Monitor:
    """Checks each frame of a pair, by itself and together with the frames before it."""

    def __init__(self, pair: Pair, frame_length: int) -> None:
        # The lower half of the band, at every other lag, shows these faults at half the cost.
        self._lags = frame_length // 2
        self._reach = min(math.ceil(0.525 * pair.max_lag + 0.25), self._lags // 2 - 2)
        self._sum = np.zeros((1, self._lags), np.float32)
        self._counts = np.zeros(len(Fault), int)
        self.ever_related = False

    def check(self, frames: Frames) -> tuple[Array, Array]:
        """Each frame's `Fault`, and how related the channels were lately; above 1 is not chance."""
        count, _, length = frames.raw.shape
        lower = frames.whitened[:, : self._lags // 2 + 1]
        correlation = np.fft.irfft(lower, self._lags)
        correlation *= unit_spread(np.vecdot(lower, lower).real, self._lags)[:, None]
        sums = _fading(count) @ np.concatenate([self._sum, correlation])
        seen = self._counts.sum() + np.arange(1, count + 1)
        spread = np.sqrt((1 - _MEMORY ** (2 * seen)) / (1 - _MEMORY**2))
        self._sum = sums[-1:]

        lately, related = self._contradictions(sums, spread, margin=1.3)
        now, _ = self._contradictions(correlation, 1, margin=1.8)
        faults = np.where(lately, lately, now)
        first, second = frames.levelled[:, 0], frames.levelled[:, 1]
        difference = first - second
        faults[np.vecdot(difference, difference) < _IDENTICAL * length] = Fault.IDENTICAL
        # A dead input is flat, or hisses far below the other and has nothing in common with it.
        hissing = (frames.span < _FAINT * frames.span[:, ::-1]) & (related < 0.8)[:, None]
        dead = hissing | (frames.span == 0)
        faults[dead[:, 0]] = Fault.FIRST_DEAD
        faults[dead[:, 1]] = Fault.SECOND_DEAD
        faults[dead[:, 0] & dead[:, 1]] = Fault.SILENT
        self._counts += np.bincount(faults, minlength=len(Fault))
        self.ever_related |= bool(related.max() > 1)
        return faults, related

    def lasting(self, last: bool) -> list[Fault]:
        """The faults so far that are no passing accident."""
        heard = self._counts.sum() - self._counts[Fault.SILENT]
        if not heard:
            return [Fault.SILENT] if last or self._counts.sum() >= _LASTING else []
        enough = max(min(heard / 4, _LASTING), 1 if last else 8)
        return [
            Fault(int(code))
            for code in np.flatnonzero(self._counts >= enough)
            if code > Fault.SILENT
        ]

    def _contradictions(
        self, correlation: Array, spread: Array | float, margin: float
    ) -> tuple[Array, Array]:
        """A fault where the strongest peak is plainly negative, or plainly out of reach."""
        reach = self._reach
        inside = np.concatenate([correlation[:, : reach + 1], correlation[:, -reach:]], axis=1)
        high, low = inside.max(axis=1), -inside.min(axis=1)
        outside = correlation[:, reach + 1 : -reach].max(axis=1)
        bar = np.maximum(margin * high, _SIGNIFICANT * spread)
        faults = np.where(
            low > np.maximum(bar, outside),
            Fault.INVERTED.value,
            (outside > bar) * Fault.BEYOND.value,
        )
        return faults, np.maximum(np.maximum(high, low), outside) / (_SIGNIFICANT * spread)
