"""Which frames have something to locate."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.diagnostics.faults import Fault
from pgcc.tracking.motion import Motion
from pgcc.tracking.tracker import Tracker

_ON_AND_OFF = Motion(prior=np.array([0.5, 0.5]), jump=0.2)
_SPEECH_BIAS = 1.0  # the log-odds of speech among the training frames
_HINDSIGHT = 32  # frames before a fault was certain that offline methods also distrust


class ActivityDetector:
    """Each frame's log-odds and `Fault` in, flags out, as late as a `Tracker`'s posteriors."""

    def __init__(self, context: Context, *, speech: bool) -> None:
        self._context, self._bias = context, _SPEECH_BIAS if speech else 0
        self._tracker = Tracker(_ON_AND_OFF, context)
        self._faults = np.empty(0, int)  # of the frames that the tracker still holds

    def push(self, presence: Array, faults: Array, *, last: bool) -> Array:
        log_odds = presence - self._bias
        if self._context == "frame":
            present = log_odds > 0
        else:
            present = self._tracker.push(log_odds[:, None] * (0, 1), last=last)[:, 1] > 0.5
        faults, count = np.concatenate([self._faults, faults]), len(present)
        self._faults = faults[count:]
        active = present & (faults[:count] == Fault.NONE.value)
        if self._context == "offline" and count:
            ahead = np.convolve(faults >= Fault.INVERTED, np.ones(_HINDSIGHT))[_HINDSIGHT - 1 :]
            active &= ahead[:count] < np.minimum(_HINDSIGHT, len(faults) - np.arange(count)) / 4
            # Recorders that are found out of sync were so from the start.
            active &= np.arange(count) > np.flatnonzero(faults == Fault.UNSYNCED).max(initial=-1)
        return np.asarray(active)
