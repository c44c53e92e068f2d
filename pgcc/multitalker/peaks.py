"""Running the talker network, and picking the talkers from its output."""

from typing import NamedTuple

import numpy as np

from pgcc._types import Array, Context
from pgcc.evidence.votes import SECTOR_DEG, SECTORS
from pgcc.geometry.directions import AZIMUTH_STEP_DEG
from pgcc.models.runtime import Model

PAST, FUTURE = 32, 16  # the frames on either side that bear on an answer
WEDGES, CHANNELS = SECTORS // 2, 48  # the network keeps this of each frame, two sectors a wedge
OUTPUTS = 3  # for each sector
NO_FRAMES = np.zeros((1, 0, WEDGES, CHANNELS), np.float32)
MOST_TALKERS = 4
SECTOR_AZIMUTH_DEG = SECTOR_DEG * np.arange(SECTORS) + AZIMUTH_STEP_DEG / 2
_APART = 3  # sectors
_FAINTEST = -3  # log-odds


class Peak(NamedTuple):
    log_odds: float
    azimuth_deg: float
    std_deg: float
    bonus: float = 0  # log-odds, since somebody is surely talking; only for a known talker


def peaks_of(outputs: Array) -> list[list[Peak]]:
    """Each frame's, from the surest, of the network's ``(frames, OUTPUTS, SECTORS)``."""
    log_odds, offset_deg, log_std = outputs.swapaxes(0, 1)
    shifts = range(1, _APART + 1)
    before, after = (
        [np.roll(log_odds, sign * each, axis=1) for each in shifts] for sign in (1, -1)
    )
    is_peak = (log_odds > np.max(before, axis=0)) & (log_odds >= np.max(after, axis=0))
    top = log_odds.argmax(axis=1, keepdims=True)  # so that every frame has a guess
    frames, cells = np.nonzero(is_peak & (log_odds > _FAINTEST) | (np.arange(SECTORS) == top))
    azimuth_deg = (SECTOR_AZIMUTH_DEG + offset_deg) % 360
    columns = log_odds, azimuth_deg, np.exp(log_std)
    found: list[list[Peak]] = [[] for _ in outputs]
    for frame, *values in zip(frames, *(c[frames, cells].tolist() for c in columns), strict=True):
        found[frame].append(Peak(*values))
    return [sorted(each, reverse=True)[:MOST_TALKERS] for each in found]


class PeakFinder:
    """The network's inputs in, peaks out; with the context ``offline`` they come `FUTURE` frames
    late."""

    def __init__(self, model: Model, context: Context) -> None:
        self._model, self._offline = model, context == "offline"
        self._earlier = NO_FRAMES
        self._answered = 0  # of those frames
        self._unfinished = np.zeros((0, OUTPUTS, SECTORS), np.float32)  # the outputs for the others

    def push(self, inputs: dict[str, Array]) -> list[list[Peak]]:
        """Of one frame or more."""
        one_clip = {name: each[None] for name, each in inputs.items()}
        *outputs, frames = self._model.run(one_clip | {"earlier": self._earlier})
        start, output = self._answered, outputs[self._offline][0]
        end = max(len(output) - FUTURE * self._offline, start)
        dropped = max(end - PAST, 0)
        self._earlier, self._answered = frames[:, dropped:], end - dropped
        self._unfinished = output[end:]
        return peaks_of(output[start:end])

    def flush(self) -> list[list[Peak]]:
        return peaks_of(self._unfinished)
