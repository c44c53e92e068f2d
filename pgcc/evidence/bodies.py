"""GCC-PHAT's part in delays past the limit. Round a head the network may follow the sound that
takes the far way, and it has trained on no delay over that of 1 m."""

from dataclasses import replace

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import Evidence, Frames, LagAxis, Scorer, onto_lags, peak_height

_WEIGHT = 0.5  # of GCC-PHAT's evidence
_CLEAR_PEAK = 1  # log-likelihood; GCC-PHAT must not speak for a sound that the network passes over


def by_the_shortest_path(network: Scorer, classical: Scorer, free_air_lag: float) -> Scorer:
    """The network, joined by GCC-PHAT in the frames with a peak past ``free_air_lag``."""
    past = np.abs(network.lags) > free_air_lag
    onto_network = onto_lags(LagAxis.of(classical.lags), LagAxis.of(network.lags))

    def score(frames: Frames) -> Evidence:
        found = network.score(frames)
        is_clear = peak_height(found.to_add) > _CLEAR_PEAK
        if not (rows := is_clear & past[found.to_add.argmax(axis=1)]).any():
            return found
        added: Array = _WEIGHT * rows[:, None] * (classical.score(frames).to_add @ onto_network)
        added = added.astype(np.float32)
        return replace(found, alone=found.alone + added, increment=found.to_add + added)

    return Scorer(network.lags, score)
