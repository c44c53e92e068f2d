"""95 % bootstrap intervals.

They resample whole utterances or files, since the frames of one are not independent.
"""

import numpy as np

from pgcc._types import Array
from pgcc.lab.common import seeding

_RESAMPLINGS = 1000


def resampled_totals(sums: Array) -> Array:
    """``(recordings, quantities)`` to each resampling's totals, ``(resamplings, quantities)``."""
    count = len(sums)
    draws = seeding.generator("bootstrap").integers(count, size=(_RESAMPLINGS, count))
    return np.asarray(sums[draws].sum(axis=1))


def bounds(resampled: Array) -> tuple[float, float]:
    """Of a figure, over the resamplings in which it is defined."""
    if not len(defined := resampled[np.isfinite(resampled)]):
        return np.nan, np.nan
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)
