"""Round a head the bass comes later than the treble, and sound takes the far way too. The network
may follow either, where GCC-PHAT keeps to the shortest path."""

from dataclasses import replace

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import Evidence, Frames, LagAxis, Scorer, onto_lags

_WEIGHT = 0.5  # of GCC-PHAT's evidence
_CLEAR_PEAK = 1  # log-likelihood; GCC-PHAT must not speak for a sound that the network passes over


def by_the_shortest_path(network: Scorer, classical: Scorer, free_air_lag: float) -> Scorer:
    """The network, joined by GCC-PHAT in the frames with a peak past ``free_air_lag``."""
    past = np.abs(network.lags) > free_air_lag
    onto_network = onto_lags(LagAxis.of(classical.lags), LagAxis.of(network.lags))

    def score(frames: Frames) -> Evidence:
        found = network.score(frames)
        is_clear = found.to_add.max(axis=1) - found.to_add.mean(axis=1) > _CLEAR_PEAK
        if not (rows := is_clear & past[found.to_add.argmax(axis=1)]).any():
            return found
        added: Array = _WEIGHT * rows[:, None] * (classical.score(frames).to_add @ onto_network)
        added = added.astype(np.float32)
        return replace(found, alone=found.alone + added, increment=found.to_add + added)

    return Scorer(network.lags, score)
