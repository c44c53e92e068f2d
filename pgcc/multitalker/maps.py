"""What the talker network is fed: an array's evidence round the compass, in a form that is the same
for any array."""

import math

import numpy as np

from pgcc._types import Array
from pgcc.estimation.observation import Observation
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions

CELL_DEG = 2 * AZIMUTH_STEP_DEG
CELLS = 360 // CELL_DEG
_TIERS_DEG = (15, 33)  # the elevations that divide the grid's layers
MAPS = 2 * (len(_TIERS_DEG) + 1) * 2  # two kinds of score, in tiers, and a cell's two halves
FACTS = 6
_HINDSIGHT = 3  # frames


class MapMaker:
    def __init__(self, directions: Directions) -> None:
        mics, tiers = directions.mics, np.digitize(np.abs(directions.elevation_deg), _TIERS_DEG)
        # A line has one tier, which stands in for the others.
        self._tiers = [
            np.flatnonzero(tiers == min(tier, tiers.max())) for tier in range(len(_TIERS_DEG) + 1)
        ]
        mirror = mics.shape.mirror
        self.behind = None if mirror is None else directions.toward @ mirror < -1e-9
        self._weight = len(mics) - 1
        longest_lag = max(directions.longest_lag(*pair) for pair in mics.pairs)
        self._array = math.log(longest_lag / 5), math.log(len(mics) / 5), float(mirror is not None)

    def inputs(self, seen: Observation) -> tuple[Array, Array]:
        if seen.alone is None or seen.speech is None:  # there are no frames
            return np.zeros((0, MAPS, CELLS), np.float32), np.zeros((0, FACTS), np.float32)
        return self._maps(seen.alone, seen.scores), self._facts(seen.presence, seen.speech)

    def _maps(self, alone: Array, increment: Array) -> Array:
        """Two ``(frames, layers, azimuths)`` to ``(frames, MAPS, CELLS)``."""
        tiers = []
        for scores in (alone, increment):
            level = scores[:, self._tiers[0]].mean(axis=(1, 2), keepdims=True)
            if self.behind is not None:  # a mirror image would pass for a second talker
                scores = np.where(self.behind, scores.min(axis=(1, 2), keepdims=True), scores)
            tiers += [scores[:, layers].max(axis=1) - level[:, 0] for layers in self._tiers]
        halves = np.stack(tiers, axis=1).reshape(len(alone), len(tiers), CELLS, 2).swapaxes(2, 3)
        return np.asarray(np.arcsinh(halves.reshape(-1, MAPS, CELLS) / self._weight), np.float32)

    def _facts(self, presence: Array, speech: Array) -> Array:
        """``(frames, FACTS)``: whether anyone talks, and the array's size."""
        log_odds = np.stack([presence, speech[:, 0], speech[:, _HINDSIGHT]], axis=1)
        array = np.broadcast_to(self._array, (len(presence), len(self._array)))
        return np.concatenate([np.arcsinh(log_odds) / 2, array], axis=1, dtype=np.float32)
