"""The evidence of the pairs that an array listens to."""

from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.evidence.fusion import fusion_for
from pgcc.evidence.groups import GroupScorer
from pgcc.evidence.scorer import Evidence, Frames, LagAxis
from pgcc.geometry.directions import Directions
from pgcc.geometry.pairing import Mics, Pairs


@dataclass(frozen=True)
class PairSetEvidence:
    """Each list has an entry a pair."""

    pairs: Pairs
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
        groups: list[GroupScorer],
        tells_presence: frozenset[Mics],
    ) -> None:
        lags = {pair: each for group in groups for pair, each in group.lags.items()}
        self._groups, self.pairs = groups, tuple(sorted(lags))
        self._tells_presence = [pair in tells_presence for pair in self.pairs]
        axes = tuple(LagAxis.of(lags[pair]) for pair in self.pairs)
        self.fusion = fusion_for(directions, self.pairs, axes)

    def score(self, whole: Frames, by_pair: dict[Mics, Frames]) -> PairSetEvidence:
        found: dict[Mics, Evidence] = {}
        for group in self._groups:
            found |= group.score(whole, by_pair)
        evidence = [found[pair] for pair in self.pairs]
        presences = np.stack([each.presence for each in evidence], axis=1)
        return PairSetEvidence(
            pairs=self.pairs,
            lags=[projection.lags for projection in self.fusion.projections],
            alone=self.fusion.pooled([each.alone for each in evidence]),
            to_add=self.fusion.pooled([each.to_add for each in evidence]),
            presences=np.where(self._tells_presence, presences, np.nan),
        )
