"""Sound takes both ways round a head, and the network may prefer the longer one."""

from dataclasses import replace

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import Evidence, Frames, Scorer

_LATER = (1, 4)  # samples by which the longer way follows the shorter
_DISCOUNT = 0.35  # of the earlier peak


def by_the_shorter_way(scorer: Scorer, free_air_lag: float) -> Scorer:
    """The same, but a lag past ``free_air_lag`` counts less if a peak lies just before it."""
    lags = scorer.lags
    step, past = lags[1] - lags[0], np.flatnonzero(np.abs(lags) > free_air_lag)
    back = np.arange(round(_LATER[0] / step), round(_LATER[1] / step) + 1)[:, None]
    earlier = np.clip(past - np.sign(lags[past]).astype(int) * back, 0, len(lags) - 1)

    def discounted(scores: Array) -> Array:
        peak = scores[:, earlier].max(axis=1) - scores.mean(axis=1, keepdims=True)
        lower = scores.copy()
        lower[:, past] -= _DISCOUNT * np.maximum(peak, 0)
        return lower

    def score(frames: Frames) -> Evidence:
        found = scorer.score(frames)
        return replace(found, alone=discounted(found.alone), increment=discounted(found.to_add))

    return Scorer(lags, score)
