"""95 % bootstrap intervals.

They resample whole utterances or files, since the frames of one are not independent.
"""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from pgcc._types import Array
from pgcc.lab.common import seeding
from pgcc.labelled.scoring import Score, overall

_RESAMPLINGS = 1000
_BOUNDED = {  # the figures that get an interval, and the names of its ends
    "error_deg": ("error_low_deg", "error_high_deg"),
    **{name: (f"{name}_low", f"{name}_high") for name in ("missed", "false", "warned")},
}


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


def pooled_figures(files: Sequence[Score]) -> dict[str, float]:
    """The figures over these files, with intervals."""
    totals = resampled_totals(np.array([astuple(score) for score in files]))
    resampled = pd.DataFrame([Score(*total).figures() for total in totals.tolist()])
    figures = overall(files).figures()
    for name, ends in _BOUNDED.items():
        figures |= zip(ends, bounds(resampled[name].to_numpy()), strict=True)
    return figures
