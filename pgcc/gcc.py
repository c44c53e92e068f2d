"""GCC-PHAT (Knapp and Carter, 1976), plain as in the paper or refined for real recordings."""

import math
from functools import lru_cache

import numpy as np

from pgcc.evidence import Evidence, Frames, Scorer
from pgcc.features import TINY, complex_steering, cross_spectrum, spectrum
from pgcc.geometry import Pair

_TRUST = 0.2  # echoes make a peak less certain than its height says
_MOST_EVIDENCE = 80  # beyond this, the points beside a peak would underflow
_FALSE_ALARMS = 1e-3  # the share of frames of unrelated noise that may count as sound


@lru_cache(maxsize=32)
def gcc_phat(pair: Pair, frame_length: int, *, plain: bool = False) -> Scorer:
    """``plain`` is the paper's equations 6 and 8: no taper, every bin alike, whole lags."""
    whole, step = pair.whole_lags, 0.5 if plain else float(np.diff(pair.grid())[0])
    reach = math.ceil(pair.max_lag / step) + 2  # two more for interpolation
    lags = np.arange(-reach, reach + 1) * step
    onto_lags = complex_steering(frame_length, lags)
    allowed, at_whole = np.abs(lags) <= pair.max_lag + 0.5, np.isin(lags, whole)
    threshold = math.sqrt(2 * math.log((pair.max_lag + 1) / 2 / _FALSE_ALARMS))

    def score(frames: Frames) -> Evidence:
        if plain:
            cross = cross_spectrum(spectrum(frames.raw))
            cross *= math.sqrt(frame_length) / (np.abs(cross) + TINY)
        else:
            cross = frames.whitened
        correlation = cross.view(np.float32) @ onto_lags
        peak = correlation[:, allowed].max(axis=1)
        # The log-likelihood of a peak of that height in noise of unit variance.
        height = np.maximum(peak, 1)
        alone = correlation * np.minimum(_TRUST * height, _MOST_EVIDENCE / height)[:, None]
        lag = whole[correlation[:, at_whole].argmax(axis=1)].astype(float) if plain else None
        return Evidence(alone, peak - threshold, lag=lag)

    return Scorer(lags, score)
