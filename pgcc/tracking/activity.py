"""Which frames have something to locate."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.diagnostics.faults import LEAKS, Fault
from pgcc.tracking.motion import Motion
from pgcc.tracking.tracker import Tracker

_ON_AND_OFF = Motion(prior=np.array([0.5, 0.5]), jump=0.2)
_IN_COMPANY = 0.5  # a frame's log-odds are cautious, as if it had no neighbours to confirm it
_SPEECH_BIAS = 1.0  # the log-odds of speech among a network's training frames
_HINDSIGHT = 32  # frames before a fault was certain that offline methods also distrust
_FOUND_LATE = [*LEAKS, *list(Fault)[Fault.INVERTED :]]


class ActivityDetector:
    """Each frame's log-odds and `Fault` in, flags out, as late as a `Tracker`'s posteriors."""

    def __init__(self, context: Context, *, speech: bool) -> None:
        """With ``speech``, a tracked method's log-odds are the speech detector's verdicts."""
        self._context, self._bias = context, _SPEECH_BIAS if speech and context == "frame" else 0
        self._tracker = None if speech or context == "frame" else Tracker(_ON_AND_OFF, context)
        # Of the frames that the tracker still holds.
        self._present, self._faults = np.empty(0, bool), np.empty(0, int)

    def push(self, presence: Array, faults: Array, count: int, *, last: bool) -> Array:
        """The flags of the next ``count`` frames."""
        if self._tracker:
            scores = (presence[:, None] + _IN_COMPANY) * (0, 1)
            present = self._tracker.push(scores, last=last)[:, 1] > 0.5
        else:
            present = presence > self._bias
        present, self._present = np.split(np.concatenate([self._present, present]), [count])
        faults = np.concatenate([self._faults, faults])
        self._faults = faults[count:]
        active = present & (faults[:count] == Fault.NONE.value)
        if self._context == "offline" and count:
            ahead = np.convolve(np.isin(faults, _FOUND_LATE), np.ones(_HINDSIGHT))[_HINDSIGHT - 1 :]
            active &= ahead[:count] < np.minimum(_HINDSIGHT, len(faults) - np.arange(count)) / 4
            # Recorders that are found out of sync were so from the start.
            active &= np.arange(count) > np.flatnonzero(faults == Fault.UNSYNCED).max(initial=-1)
        return np.asarray(active)
