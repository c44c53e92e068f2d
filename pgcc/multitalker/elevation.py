"""Which layer of the grid one talker is in, by the frames in which they are the loudest."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.features.fading import FadingSum
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions

_MEMORY = 0.97
# Low, since echoes from the floor and the ceiling mislead all frames alike.
_TEMPER = {"causal": 0.06, "offline": 0.045}
_AROUND = np.arange(-2, 3)  # steps of azimuth
_RULED_OUT = 1e3


def _columns(azimuth_deg: Array) -> Array:
    steps = np.rint(azimuth_deg / AZIMUTH_STEP_DEG).astype(int)
    return np.asarray((steps[:, None] + _AROUND) % (360 // AZIMUTH_STEP_DEG))


def layer_evidence(azimuth_deg: Array, scores: Array, microphones: int) -> tuple[Array, Array]:
    """Of ``(frames, layers, azimuths)``: each frame's say on the layers, which is more in a clear
    one; and how far that frame is this talker's, from 0 to 1."""
    own = scores[np.arange(len(scores))[:, None], :, _columns(azimuth_deg)].max(axis=1)
    highest, mean = own.max(axis=1), scores[:, 0].mean(axis=1)
    height = np.maximum(highest - mean, 0)
    share = np.minimum(height / (scores.max(axis=(1, 2)) - mean + 1e-9), 1) ** 4
    return (share * height / (microphones - 1))[:, None] * (own - highest[:, None]), share


class LayerBelief:
    def __init__(self, directions: Directions, context: Context) -> None:
        self._log_prior = (np.log(directions.prior) - _RULED_OUT * directions.behind).T
        self._context, self._sums = context, FadingSum(_MEMORY)

    def push(self, evidence: Array, azimuth_deg: Array) -> Array:
        """`layer_evidence` to a posterior in each frame. Offline, the later of these count too."""
        offline = self._context == "offline"
        sums = self._sums.around(evidence) if offline else self._sums.push(evidence)[0]
        logs = _TEMPER[self._context] * sums + self._log_prior[_columns(azimuth_deg)].max(axis=1)
        posterior = np.exp(logs - logs.max(axis=1, keepdims=True), dtype=np.float32)
        return np.asarray(posterior / posterior.sum(axis=1, keepdims=True))
