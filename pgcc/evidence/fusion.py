"""Several pairs' evidence over lags to one log-likelihood over directions."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.evidence.scorer import Evidence
from pgcc.geometry.directions import Directions, membership
from pgcc.geometry.pair import Pair

# The weight of each microphone past the first, however many pairs they make.
_TEMPER = {"frame": 1.3, "causal": 1.0, "offline": 0.8}


class Fusion:
    def __init__(
        self,
        directions: Directions,
        pairs: dict[tuple[int, int], Pair],
        lags: list[Array],
        context: Context,
    ) -> None:
        self._context, self._shape = context, directions.prior.shape
        self._members = membership(list(pairs))
        self._projection = np.concatenate(
            [
                directions.projection(*mics, pair, scored)
                for (mics, pair), scored in zip(pairs.items(), lags, strict=True)
            ]
        )

    def fuse(self, evidence: list[Evidence], usable: Array) -> tuple[Array, Array]:
        """Scores ``(frames, *grid)`` and presence, from the ``(frames, pairs)`` that are usable."""
        pairs, microphones = np.maximum(usable.sum(axis=1), 1), (usable @ self._members).sum(axis=1)
        share = _TEMPER[self._context] * (microphones - 1) / pairs
        weights = (usable * share[:, None]).astype(np.float32)
        scores = [
            (each.alone if self._context == "frame" else each.to_add) * weight[:, None]
            for each, weight in zip(evidence, weights.T, strict=True)
        ]
        presences = np.stack([each.presence for each in evidence], axis=1)
        on_grid = np.concatenate(scores, axis=1) @ self._projection
        return on_grid.reshape(len(usable), *self._shape), (presences * usable).sum(axis=1) / pairs
