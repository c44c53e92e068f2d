"""Finds frames in which one channel is a copy of the other."""

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import Frames

_IDENTICAL = 1e-8  # the mean square difference of levelled channels
_GLANCE = 64  # samples, in which most frames already differ by more
_TURNED = 0.05  # the share of a copy's whitened cross-spectrum that may be out of phase
_SLACK = 4  # times what the loud frames of a copy differed by
_CLICK = 2e-3  # a levelled frame with less power is a click, which tells nothing of the rounding


class CopyDetector:
    """Loud frames show a copy plainly; quiet ones differ by no more than those did.

    A frame that differs by more ends the copy, so a mono intro does not hide what follows it.
    """

    def __init__(self) -> None:
        self._rounding = 0.0

    def identical(self, frames: Frames) -> Array:
        first, second = frames.levelled.swapaxes(0, 1)
        length, start = first.shape[1], first[:, :_GLANCE] - second[:, :_GLANCE]
        if not self._rounding and np.vecdot(start, start).min() / length > _IDENTICAL:
            return np.zeros(len(first), bool)  # nearly always
        difference = first - second
        power = np.vecdot(difference, difference) / length
        found = power < _IDENTICAL
        if not (self._rounding or found.any()):
            return np.asarray(found)
        turned = np.vecdot(frames.whitened.imag, frames.whitened.imag)  # not just under a loud hum
        found &= turned <= _TURNED * np.vecdot(frames.whitened, frames.whitened).real
        telling = found & (np.vecdot(first, first) / length > _CLICK)
        for index, absolute in enumerate(np.sqrt(power, dtype=float) * frames.span[:, 0]):
            if telling[index]:
                self._rounding = max(self._rounding, absolute)
            elif absolute < _SLACK * self._rounding:
                found[index] = True
            elif not found[index]:
                self._rounding = 0
        return np.asarray(found)
