"""The evidence of the pairs that an array listens to."""

from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.evidence.fusion import fusion_for
from pgcc.evidence.scorer import Frames, LagAxis, Scorer
from pgcc.geometry.directions import Directions
from pgcc.geometry.pairing import Pairs


@dataclass(frozen=True)
class PairSetEvidence:
    """Each list has an entry a pair."""

    pairs: Pairs
    frames: list[Frames]
    lags: list[Array]
    alone: list[Array]  # (frames, lags), as in `Evidence`
    to_add: list[Array]
    presences: Array  # (frames, pairs); NaN from a pair that has no say in it

    def presence(self, usable: Array) -> Array:
        """The mean log-odds of the ``(frames, pairs)`` that are usable."""
        counted = usable & np.isfinite(self.presences)
        total = np.where(counted, self.presences, 0).sum(axis=1)
        return np.asarray(total / np.maximum(counted.sum(axis=1), 1))


class PairSet:
    def __init__(
        self,
        directions: Directions,
        scorers: dict[tuple[int, int], Scorer],
        tells_presence: list[bool],
    ) -> None:
        self._scorers, self._tells_presence = scorers, tells_presence
        self.pairs = tuple(scorers)
        axes = tuple(LagAxis.of(scorer.lags) for scorer in scorers.values())
        self.fusion = fusion_for(directions, self.pairs, axes)

    def score(self, by_pair: list[Frames]) -> PairSetEvidence:
        evidence = [
            scorer.score(each) for scorer, each in zip(self._scorers.values(), by_pair, strict=True)
        ]
        presences = np.stack([each.presence for each in evidence], axis=1)
        return PairSetEvidence(
            pairs=self.pairs,
            frames=by_pair,
            lags=[projection.lags for projection in self.fusion.projections],
            alone=self.fusion.pooled([each.alone for each in evidence]),
            to_add=self.fusion.pooled([each.to_add for each in evidence]),
            presences=np.where(self._tells_presence, presences, np.nan),
        )
