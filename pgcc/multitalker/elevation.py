"""How high one talker is, by the grid's layers and by the talker network."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.features.fading import FadingSum
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions

_LAYER_MEMORY, _NETWORK_MEMORY = 0.97, 0.92
_TEMPER = 0.5
_AROUND = np.arange(-2, 3)  # steps of azimuth
_RULED_OUT = 1e3


class Elevation:
    def __init__(self, directions: Directions, context: Context) -> None:
        self._log_prior = np.log(directions.prior) - _RULED_OUT * directions.behind
        self._layers, self._network = FadingSum(_LAYER_MEMORY), FadingSum(_NETWORK_MEMORY)
        self._offline = context == "offline"

    def by_layer(self, azimuth_deg: Array, scores: Array) -> tuple[Array, Array]:
        """Of ``(frames, layers, azimuths)``: a posterior over the layers after each frame, and how
        far that frame is the talker's, from 0 to 1."""
        steps = np.rint(azimuth_deg / AZIMUTH_STEP_DEG).astype(int)
        columns = (steps[:, None] + _AROUND) % scores.shape[2]
        own = scores[np.arange(len(scores))[:, None], :, columns].max(axis=1)
        highest, mean = own.max(axis=1), scores[:, 0].mean(axis=1)
        share = np.clip((highest - mean) / (scores.max(axis=(1, 2)) - mean + 1e-9), 0, 1) ** 4
        sums, _ = self._layers.push(share[:, None] * (own - highest[:, None]))
        logs = _TEMPER * sums + self._log_prior.T[columns].max(axis=1)
        posterior = np.exp(logs - logs.max(axis=1, keepdims=True), dtype=np.float32)
        return posterior / posterior.sum(axis=1, keepdims=True), share

    def smoothed_deg(self, elevation_deg: Array, std_deg: Array) -> Array:
        """The mean of the network's answers around each of these."""
        weighted = np.stack([elevation_deg, np.ones_like(std_deg)], axis=1) / std_deg[:, None] ** 2
        sums = self._network.around(weighted) if self._offline else self._network.push(weighted)[0]
        return np.asarray(sums[:, 0] / sums[:, 1])
