"""Running the talker network, and picking the talkers from its output."""

from typing import NamedTuple

import numpy as np

from pgcc._types import Array, Context
from pgcc.geometry.directions import AZIMUTH_STEP_DEG
from pgcc.models.runtime import Model
from pgcc.multitalker.maps import CELL_DEG, CELLS, FACTS, MAPS

PAST, FUTURE = 31, 15  # the frames on either side that bear on an answer
MOST_TALKERS = 4
CELL_AZIMUTH_DEG = CELL_DEG * np.arange(CELLS) + AZIMUTH_STEP_DEG / 2
_APART = 3  # cells
_FAINTEST = -3  # log-odds


class Peak(NamedTuple):
    log_odds: float
    azimuth_deg: float
    std_deg: float


def _peaks(outputs: Array) -> list[list[Peak]]:
    """Each frame's, from the surest, of ``(frames, 3, CELLS)``: log-odds, offset and log std."""
    log_odds, offset_deg, log_std = outputs.swapaxes(0, 1)
    shifts = range(1, _APART + 1)
    before, after = (
        [np.roll(log_odds, sign * each, axis=1) for each in shifts] for sign in (1, -1)
    )
    is_peak = (log_odds > np.max(before, axis=0)) & (log_odds >= np.max(after, axis=0))
    top = log_odds.argmax(axis=1, keepdims=True)  # so that every frame has a guess
    frames, cells = np.nonzero(is_peak & (log_odds > _FAINTEST) | (np.arange(CELLS) == top))
    columns = log_odds, (CELL_AZIMUTH_DEG + offset_deg) % 360, np.exp(log_std)
    found: list[list[Peak]] = [[] for _ in outputs]
    for frame, *values in zip(frames, *(c[frames, cells].tolist() for c in columns), strict=True):
        found[frame].append(Peak(*values))
    return [sorted(each, reverse=True)[:MOST_TALKERS] for each in found]


class PeakFinder:
    """Maps in, peaks out; with the context ``offline`` they come `FUTURE` frames late."""

    def __init__(self, model: Model, context: Context) -> None:
        self._model, self._offline = model, context == "offline"
        self._maps = np.zeros((0, MAPS, CELLS), np.float32)
        self._facts = np.zeros((0, FACTS), np.float32)
        self._answered = 0  # of the frames that are held

    def push(self, maps: Array, facts: Array, *, last: bool) -> list[list[Peak]]:
        maps, facts = np.concatenate([self._maps, maps]), np.concatenate([self._facts, facts])
        start = self._answered
        end = max(len(maps) - FUTURE * (self._offline and not last), start)
        dropped = max(end - PAST, 0)
        self._maps, self._facts, self._answered = maps[dropped:], facts[dropped:], end - dropped
        if end == start:
            return []
        outputs = self._model.run({"maps": maps[None], "facts": facts[None]})[self._offline]
        return _peaks(outputs[0, start:end])
