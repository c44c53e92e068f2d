"""Finds microphones that share only a hum with the others, who hear speech."""

import numpy as np

from pgcc._types import Array
from pgcc.evidence.pair_set import PairSetEvidence
from pgcc.evidence.scorer import peak_height
from pgcc.features.fading import FadingSum

_PLAINLY_PRESENT = 4  # log-odds
_CLEAR_PEAK = 3  # log-likelihood over the mean
_FLAT = 0.55  # of the best pair's peak
_MEMORY = 0.97
_MOST, _LEAST_FRAMES = 0.7, 4  # of the recent frames with clear speech


class Deafness:
    def __init__(self) -> None:
        self._sums = FadingSum(_MEMORY)

    def check(self, evidence: PairSetEvidence, members: Array) -> tuple[Array, Array]:
        """The ``(frames, microphones)`` that have lately missed the speech, and the frames that
        have clear speech. ``members`` is ``(pairs, microphones)``."""
        heights = np.stack(list(map(peak_height, evidence.to_add)), axis=1)
        listened = np.isfinite(evidence.presences)
        best = (heights * listened).max(axis=1, keepdims=True)
        present = np.any(evidence.presences > _PLAINLY_PRESENT, axis=1, keepdims=True)
        talking = present & (best > _CLEAR_PEAK)
        # Pairs that share their cues all report speech, so only a peak shows that one hears it.
        hears = (evidence.presences > 0) & (heights > _FLAT * best)
        missed = talking & (listened @ members) & ~(hears @ members)
        sums, _ = self._sums.push(np.concatenate([talking, missed], axis=1, dtype=np.float32))
        return sums[:, 1:] > _MOST * np.maximum(sums[:, :1], _LEAST_FRAMES), talking[:, 0]
