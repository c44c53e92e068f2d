"""GCC-PHAT (Knapp and Carter, 1976), plain as in the paper or refined for real recordings."""

import math
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.features.spectra import TINY, complex_steering, cross_spectrum, spectrum
from pgcc.geometry.limits import search_limit
from pgcc.geometry.pair import Pair

_TRUST = 0.2  # echoes make a peak less certain than its height says
_MOST_EVIDENCE = 80  # beyond this, the points beside a peak would underflow
_AMBIENT_SLACK = 1.3  # ambient sound varies less from frame to frame than unrelated noise
_FALSE_ALARMS = 1e-3  # the share of frames of unrelated noise that may count as sound


@lru_cache(maxsize=32)
def ambient_cosine(pair: Pair, frame_length: int) -> Array:
    """The mean cosine of each bin's phase, for sound from all around."""
    coherence = np.sinc(2 * pair.max_lag * np.fft.rfftfreq(frame_length))
    return np.asarray(coherence * (np.pi / 4 + (1 - np.pi / 4) * coherence**4), np.float32)


@lru_cache(maxsize=32)
def gcc_phat(pair: Pair, frame_length: int, *, plain: bool = False) -> Scorer:
    """``plain`` is the paper's equations 6 and 8: no taper, every bin alike, whole lags."""
    whole, step = pair.whole_lags, 0.5 if plain else float(np.diff(pair.grid())[0])
    limit = pair.max_lag if plain else search_limit(pair, frame_length)
    reach = math.ceil(limit / step) + 2  # two more for interpolation
    lags = np.arange(-reach, reach + 1) * step
    onto_lags = complex_steering(frame_length, lags)
    allowed, at_whole = np.abs(lags) <= limit + 0.5, np.isin(lags, whole)
    # What sound from all around adds to each lag, for each unit of weight in a bin. Between close
    # microphones it makes a broad peak, which is no source.
    ambient = np.ascontiguousarray(ambient_cosine(pair, frame_length) * onto_lags[::2].T)
    threshold = math.sqrt(2 * math.log((limit + 1) / 2 / _FALSE_ALARMS))

    def score(frames: Frames) -> Evidence:
        if plain:
            cross = cross_spectrum(spectrum(frames.raw))
            cross *= math.sqrt(frame_length) / (np.abs(cross) + TINY)
        else:
            cross = frames.whitened
        correlation = cross.view(np.float32) @ onto_lags
        top = np.where(allowed, correlation, -np.inf).argmax(axis=1)
        peak = correlation[np.arange(len(top)), top]
        directional = peak - np.vecdot(np.abs(cross), ambient[top])
        # The log-likelihood of a peak of that height in noise of unit variance.
        height = np.maximum(peak, 1)
        alone = correlation * np.minimum(_TRUST * height, _MOST_EVIDENCE / height)[:, None]
        lag = whole[correlation[:, at_whole].argmax(axis=1)].astype(float) if plain else None
        return Evidence(alone, np.minimum(peak, directional + _AMBIENT_SLACK) - threshold, lag=lag)

    return Scorer(lags, score)
