"""Gaps that a driver filled with zeros.

Where the signal rides on an offset, each one is a pair of steps that all channels share without
delay. Filled with the offset, it is only a moment of silence.
"""

import numpy as np

from pgcc._types import Array

_LOOK_BACK_S = 0.04  # a whole period of any hum
_LEAST_OFFSET = 3e-4  # ten steps of a 16-bit converter, whose quiet samples are often zero
_JUMP = 4  # times the usual change from one sample to the next


class GapFiller:
    def __init__(self, sample_rate: float, channels: int) -> None:
        self._before = np.zeros((round(_LOOK_BACK_S * sample_rate), channels), np.float32)
        self._filling: Array | None = None  # what a gap at the last block's end was filled with

    def push(self, block: Array) -> Array:
        """``(samples, channels)``. The caller's array is left as it is."""
        kept, zeros = len(self._before), np.flatnonzero(block[:, 0] == 0)
        zeros = zeros[~block[zeros].any(axis=1)]
        if len(zeros):
            block = self._filled(np.concatenate([self._before, block]), zeros + kept)[kept:]
        elif len(block):
            self._filling = None
        self._before = np.concatenate([self._before, block[-kept:]])[-kept:]
        return block

    def _filled(self, audio: Array, zeros: Array) -> Array:
        kept, breaks = len(self._before), np.flatnonzero(np.diff(zeros) > 1)
        starts, ends = zeros[np.append(0, breaks + 1)], zeros[np.append(breaks, -1)] + 1
        sudden = np.abs(audio[starts - 1]).max(axis=1) > _LEAST_OFFSET
        carried, self._filling = self._filling, None
        for start, end in zip(starts[sudden], ends[sudden], strict=True):
            goes_on = start == kept and carried is not None
            if (offset := carried if goes_on else _offset(audio[start - kept : start])) is not None:
                audio[start:end] = offset
                self._filling = offset if end == len(audio) else None
        return audio


def _offset(before: Array) -> Array | None:
    """Each channel's, if one stands so far from zero that a drop to it can be no sound."""
    before = before[before.any(axis=1)].astype(float)
    if len(before) < 2:
        return None
    mean, change = before.mean(axis=0), np.abs(np.diff(before, axis=0)).mean(axis=0)
    apart = (np.abs(mean) > before.std(axis=0)) & (np.abs(before[-1]) > _JUMP * change)
    return np.asarray(mean, np.float32) if apart.any() else None
