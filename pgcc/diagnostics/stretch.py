"""How much longer a device's delays are than its geometry allows."""

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.faults import LASTING, Progress, frames_to_warn

_SHARES = np.arange(1, 2, 0.01)


class StretchTally:
    """Counts the frames with too long a delay, in bounded memory."""

    def __init__(self, share: float) -> None:
        """A warning is due when they are this ``share`` of all frames."""
        self._share, self._frames = share, 0
        self._counts = np.zeros(len(_SHARES), int)
        self._given = False

    def add(self, stretches: Array, frames: int) -> None:
        """Of these ``frames``, some have ``stretches`` past the limit."""
        self._frames += frames
        np.add.at(self._counts, np.searchsorted(_SHARES[:-1], stretches - 0.005), 1)

    def due(self, progress: Progress) -> float | None:
        """The typical stretch, once: when it lasts on a live stream, or else at the end."""
        count = self._counts.sum()
        enough = max(frames_to_warn(self._share * self._frames, progress.last), 3)
        in_time = progress.live or progress.last or count >= LASTING
        if self._given or count < enough or not in_time:
            return None
        self._given = True
        return float(_SHARES[np.searchsorted(self._counts.cumsum(), count / 2)])
