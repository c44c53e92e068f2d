"""A monitor for each pair of an array."""

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.faults import Fault
from pgcc.diagnostics.pair_monitor import PairMonitor
from pgcc.evidence.scorer import Frames
from pgcc.geometry.pair import Pair
from pgcc.geometry.pairing import Mics, Pairs

_FIRST_FRAMES, _STRIDE = 96, 4  # wiring seldom changes, so later only some frames are checked


class PairWatch:
    def __init__(self, pairs: dict[Mics, Pair], frame_length: int) -> None:
        self._pairs, self._frame_length, self._frames = pairs, frame_length, 0
        self._latest: dict[Mics, int] = {}
        self.monitors: dict[Mics, PairMonitor] = {}

    def every_frame(self, by_pair: dict[Mics, Frames]) -> Array:
        """The `Fault` of ``(frames, pairs)``. It also fades out the noise that wires share, which
        GCC-PHAT needs."""
        faults = []
        for pair, frames in by_pair.items():
            if pair not in self.monitors:
                self.monitors[pair] = PairMonitor(self._pairs[pair], self._frame_length)
            self.monitors[pair].shared_noise.fade(frames)
            faults.append(self.monitors[pair].check(frames))
        return np.stack(faults, axis=1)

    def some_frames(self, frames: Frames, pairs: Pairs) -> Array:
        """The same for the network. A frame that is passed over has the fault of the one before,
        unless that was silence."""
        numbers = self._frames + np.arange(len(frames.raw))
        self._frames += len(numbers)
        due = (numbers < _FIRST_FRAMES) | (numbers % _STRIDE == 0)
        known = np.array([[self._latest.get(pair, Fault.NONE) for pair in pairs]])
        if due.any():
            some = frames if due.all() else Frames(frames.raw[due], frames.sample_rate)
            checked = self.every_frame({pair: some.pair(*pair) for pair in pairs})
            known = np.concatenate([known, checked])
        self._latest = dict(zip(pairs, known[-1].tolist(), strict=True))
        faults: Array = known[np.cumsum(due)]
        faults[~due[:, None] & (faults == Fault.SILENT)] = Fault.NONE
        return faults
