"""Each talker's belief over the layers of the grid, from the frames in which they are loudest."""

import numpy as np

from pgcc._types import Array
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions

_MEMORY = 0.985
_TEMPER = 0.5
_AROUND = np.arange(-2, 3)  # steps of azimuth
_MOST_REMEMBERED = 64
_RULED_OUT = 1e3


class Elevations:
    def __init__(self, directions: Directions) -> None:
        self._log_prior = np.log(directions.prior) - _RULED_OUT * directions.behind
        self._sums: dict[int, Array] = {}

    def push(self, talker: int, azimuth_deg: float, scores: Array) -> Array:
        """``scores`` are one frame's, and the result is a posterior over their first axis."""
        columns = (round(azimuth_deg / AZIMUTH_STEP_DEG) + _AROUND) % scores.shape[1]
        own, mean = scores[:, columns].max(axis=1), scores.mean()
        share = np.clip((own.max() - mean) / (scores.max() - mean + 1e-9), 0, 1) ** 4
        sums = _MEMORY * self._sums.pop(talker, 0) + share * (own - own.max())
        self._sums[talker] = sums
        if len(self._sums) > _MOST_REMEMBERED:
            del self._sums[next(iter(self._sums))]
        logs = _TEMPER * sums + self._log_prior[:, columns].max(axis=1)
        posterior = np.exp(logs - logs.max())
        return np.asarray(posterior / posterior.sum())
