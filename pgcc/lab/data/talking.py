"""When a talker is talking, by the level of their own signal."""

import numpy as np
from scipy import ndimage

from pgcc._types import Array

BLOCK = 256  # samples: 16 ms
_RANGE_DB = 25
_LONGEST_GAP = 12  # blocks: under 200 ms


def talking(dry: Array, loud_power: float | None = None) -> Array:
    """For each block, whether it is within 25 dB of ``loud_power`` or in a short gap between two
    that are. That power is by default the 95th percentile of the blocks'."""
    power = dry[: len(dry) // BLOCK * BLOCK].reshape(-1, BLOCK).var(axis=1)
    loud = power > (loud_power or np.percentile(power, 95)) * 10 ** (-_RANGE_DB / 10)
    closed = ndimage.binary_closing(np.pad(loud, _LONGEST_GAP), np.ones(_LONGEST_GAP + 1))
    return np.asarray(closed[_LONGEST_GAP:-_LONGEST_GAP])
