"""What the talker network is fed: an array's evidence round the compass, in a form that is the same
for any array."""

import math

import numpy as np

from pgcc._types import Array
from pgcc.estimation.observation import Observation
from pgcc.evidence.votes import COLUMNS, SECTORS, WINDOWS
from pgcc.features.fading import FadingSum
from pgcc.geometry.directions import Directions

_TIERS_DEG = (15, 33)  # the elevations that divide the grid's layers
MAPS = 2 * (len(_TIERS_DEG) + 1) * 2  # two kinds of score, in tiers, and a sector's two halves
CUES, FACTS = 7 * WINDOWS, 6
SHAPES: dict[str, tuple[int, ...]] = {  # of one frame's inputs
    "maps": (MAPS, SECTORS),
    "votes": (COLUMNS * WINDOWS, SECTORS),
    "cues": (COLUMNS, CUES),
    "facts": (FACTS,),
}
_HINDSIGHT = 3  # frames
_MEMORY = 0.95  # a frame's weight in the recent level after each later one
_LARGEST_STEP = 9  # of log power, so that a frame of digital silence is soon forgotten
_LEVEL_SCALE = 0.3


class MapMaker:
    def __init__(self, directions: Directions) -> None:
        mics, tiers = directions.mics, np.digitize(np.abs(directions.elevation_deg), _TIERS_DEG)
        # A line has one tier, which stands in for the others.
        self._tiers = [
            np.flatnonzero(tiers == min(tier, tiers.max())) for tier in range(len(_TIERS_DEG) + 1)
        ]
        self._behind, self._weight = directions.behind, len(mics) - 1
        longest_lag = max(directions.longest_lag(*pair) for pair in mics.pairs)
        self._array = math.log(longest_lag / 5), math.log(len(mics) / 5), float(self._behind.any())
        self._before: Array | None = None  # the last frame's log power
        self._rises = FadingSum(_MEMORY)

    def inputs(self, seen: Observation) -> dict[str, Array]:
        """Of one frame or more."""
        if seen.alone is None or seen.speech is None or seen.votes is None or seen.cells is None:
            raise TypeError("these frames were not observed in detail")
        return {
            "maps": self._maps(seen.alone, seen.scores),
            "votes": seen.votes.reshape(len(seen), -1, SECTORS),
            "cues": self._cues(seen.cells),
            "facts": self._facts(seen.presence, seen.speech),
        }

    def _maps(self, alone: Array, increment: Array) -> Array:
        """Two ``(frames, layers, azimuths)`` to ``(frames, MAPS, SECTORS)``."""
        tiers = []
        for scores in (alone, increment):
            level = scores[:, self._tiers[0]].mean(axis=(1, 2), keepdims=True)
            if self._behind.any():  # a mirror image would pass for a second talker
                scores = np.where(self._behind, scores.min(axis=(1, 2), keepdims=True), scores)
            tiers += [scores[:, layers].max(axis=1) - level[:, 0] for layers in self._tiers]
        halves = np.stack(tiers, axis=1).reshape(len(alone), len(tiers), SECTORS, 2).swapaxes(2, 3)
        return np.asarray(np.arcsinh(halves.reshape(-1, MAPS, SECTORS) / self._weight), np.float32)

    def _cues(self, cells: Array) -> Array:
        """``(frames, COLUMNS, CUES)``: how far each cell can be trusted, and how loud it is."""
        logs, best, contrast, undelayed, lean = np.moveaxis(cells, -1, 0)
        before = np.concatenate([logs[:1] if self._before is None else self._before, logs[:-1]])
        self._before = logs[-1:]
        level = logs.mean(axis=2, keepdims=True)
        # Steps that fade add up to how far each column stands over its recent level.
        steps = np.clip(level[..., 0] - before.mean(axis=2), -_LARGEST_STEP, _LARGEST_STEP)
        over_recent = self._rises.push(steps)[0][..., None] + (logs - level)
        rise = np.diff(logs, axis=2, prepend=before[..., -1:]).clip(-_LARGEST_STEP, _LARGEST_STEP)
        shape = logs - level.mean(axis=1, keepdims=True)
        levels = [_LEVEL_SCALE * each for each in (shape, over_recent, rise)]
        fits = [2 * best, 2 * contrast, 2 * undelayed, lean]
        return np.concatenate(levels + fits, axis=2, dtype=np.float32).reshape(-1, COLUMNS, CUES)

    def _facts(self, presence: Array, speech: Array) -> Array:
        """``(frames, FACTS)``: whether anyone talks, and the array's size."""
        log_odds = np.stack([presence, speech[:, 0], speech[:, _HINDSIGHT]], axis=1)
        array = np.broadcast_to(self._array, (len(presence), len(self._array)))
        return np.concatenate([np.arcsinh(log_odds) / 2, array], axis=1, dtype=np.float32)
