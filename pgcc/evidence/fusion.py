"""Several pairs' evidence over lags to one log-likelihood over directions."""

import math
from functools import lru_cache

import numpy as np

from pgcc._types import Array, Context
from pgcc.evidence.scorer import LagAxis
from pgcc.geometry.directions import TO_TELL_A_SPHERE, Directions
from pgcc.geometry.pair import interpolator
from pgcc.geometry.pairing import Mics, Pairs, incidence

# The weight of each microphone past the first, however many pairs they make.
_TEMPER = {"frame": 1.3, "causal": 1.0, "offline": 0.8}
_TALKER_DISTANCE_M = 3  # sets how far a pair's view of a near talker may differ from the centre's
_GRID_SHARE, _MOST_SHARE = 0.025, 0.06  # of the longest lag: a grid cell's width, and the blur's


def lag_blur(directions: Directions, pair: Mics) -> float:
    """How far a talker's lag may be from that of the nearest direction on the grid."""
    middle_m = float(np.linalg.norm(directions.mics.centred_m[list(pair)].mean(axis=0)))
    share = min(math.hypot(_GRID_SHARE, middle_m / _TALKER_DISTANCE_M), _MOST_SHARE)
    return share * directions.longest_lag(*pair)


class PairProjection:
    """Reads one pair's scores at the lag that each direction gives it.

    A wide pair's peak is narrower than a cell of the grid, and a near talker moves it. So its
    scores are blurred; and first pooled to their highest, since a mean would cancel the peak with
    its own side lobes.
    """

    def __init__(self, directions: Directions, pair: Mics, axis: LagAxis) -> None:
        (first, second), blur, scored = pair, lag_blur(directions, pair), axis.lags
        self._stride = max(int(blur / (scored[1] - scored[0])), 1)
        spare = axis.count % self._stride
        self._kept = slice(spare // 2, axis.count - (spare + 1) // 2)
        self.lags = lags = scored[self._kept].reshape(-1, self._stride).mean(axis=1)

        at = (directions.arrivals[..., first] - directions.arrivals[..., second]).ravel()
        bell = np.exp(-0.5 * ((lags - lags[:, None]) / blur) ** 2)
        onto_grid = interpolator(lags, np.clip(at, lags[1], lags[-2]))
        self.matrix = (bell / bell.sum(axis=0)).astype(np.float32) @ onto_grid

    def pooled(self, scores: Array) -> Array:
        """``(frames, scored lags)`` to ``(frames, lags)``."""
        if self._stride == 1:
            return scores
        return np.asarray(scores[:, self._kept].reshape(len(scores), -1, self._stride).max(axis=2))


class Fusion:
    def __init__(self, directions: Directions, pairs: Pairs, axes: tuple[LagAxis, ...]) -> None:
        self.projections = [
            PairProjection(directions, pair, axis) for pair, axis in zip(pairs, axes, strict=True)
        ]
        self._matrix = np.concatenate([each.matrix for each in self.projections])
        self._members = incidence(pairs, len(directions.mics)) != 0
        self._shape = directions.prior.shape
        self._on_sphere = np.array([bool(layer.body) for layer in directions.layers])

    def pooled(self, scores: list[Array]) -> list[Array]:
        return list(map(PairProjection.pooled, self.projections, scores))

    def fuse(self, pooled: list[Array], usable: Array, context: Context) -> Array:
        """``(frames, *grid)``, from the ``(frames, pairs)`` that are usable."""
        pairs, microphones = np.maximum(usable.sum(axis=1), 1), (usable @ self._members).sum(axis=1)
        share = _TEMPER[context] * (microphones - 1) / pairs
        weights = (usable * share[:, None]).astype(np.float32)
        weighted = [each * weight[:, None] for each, weight in zip(pooled, weights.T, strict=True)]
        on_grid: Array = np.concatenate(weighted, axis=1) @ self._matrix
        on_grid = on_grid.reshape(len(usable), *self._shape)
        if (too_few := microphones < TO_TELL_A_SPHERE).any() and self._on_sphere.any():
            lowest = on_grid[too_few].min(axis=(1, 2), keepdims=True)
            on_grid[np.ix_(too_few, self._on_sphere)] = lowest
        return on_grid


fusion_for = lru_cache(maxsize=8)(Fusion)
