"""Holds an array's measured delays against its stated geometry.

The pairs' peaks, over the last second or two, give a time of arrival at each microphone. Where the
pairs agree on those times there is one source, and the times must be those of some direction.
"""

from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.fading import FadingSum
from pgcc.geometry.directions import Directions
from pgcc.geometry.pairing import Pairs, incidence
from pgcc.tracking.posterior import summit

_MEMORY = 0.93
_CLEAR_PEAK = 3  # log-likelihood above the mean, in every pair
_LEAST_ERROR = 0.15  # samples; timing is no better than this
# As shares of the spread of the times that a level talker gives:
_AGREEMENT = 0.08  # how far the pairs may be from agreeing
_MISFIT = 0.45  # how far the times may be from those of any direction,
_MISORDERED = 0.18  # or if they would fit in another order
_NEAR_RADII = 1.5


@dataclass(frozen=True)
class Fit:
    """For each frame; the rest holds only where ``judged``."""

    judged: Array
    misfit: Array
    stretch: Array  # how much longer the delays are than the geometry allows; under 1 if not
    near: Array  # whether the source is among the microphones or next to them


class GeometryMonitor:
    def __init__(self, directions: Directions, pairs: Pairs, lags: list[Array]) -> None:
        mics = directions.mics
        onto_pairs = incidence(pairs, len(mics))
        live = onto_pairs.any(axis=0)
        self._onto_pairs, self._lags = onto_pairs[:, live], lags
        self._sums = FadingSum(_MEMORY)

        arrivals = directions.arrivals[..., live]
        arrivals = (arrivals - arrivals.mean(axis=2, keepdims=True)).astype(np.float32)
        self._arrivals = arrivals.reshape(-1, live.sum())
        self._plain = arrivals[directions.is_plain].reshape(-1, live.sum())
        self._sorted = np.sort(self._arrivals)
        self._size = float(self._plain.std(axis=1).max())
        near_m = _NEAR_RADII * np.linalg.norm(mics.centred_m, axis=1).max()
        is_near = [layer.distance_m < near_m for layer in directions.layers]
        self._is_near = np.repeat(is_near, len(directions.azimuth_deg))

    def check(self, scores: list[Array], usable: Array, present: Array) -> Fit:
        """``scores`` has each pair's ``(frames, lags)``, and ``usable`` is ``(frames, pairs)``."""
        sums, _ = self._sums.push(np.concatenate(scores, axis=1))
        by_pair = np.split(sums, np.cumsum([len(lags) for lags in self._lags])[:-1], axis=1)
        delays = np.stack(list(map(summit, by_pair, self._lags)), axis=1)
        clear = np.stack([each.max(axis=1) - each.mean(axis=1) for each in by_pair], axis=1)
        arrivals, disagreement, connected = self._arrival_times(delays, usable)
        judged = present & connected & ((clear > _CLEAR_PEAK) | ~usable).all(axis=1)
        judged &= disagreement < max(_AGREEMENT * self._size, _LEAST_ERROR)

        best, error = _nearest(arrivals, self._arrivals)
        _, error_in_any_order = _nearest(np.sort(arrivals), self._sorted)
        allowed = np.where(error_in_any_order < error / 2, _MISORDERED, _MISFIT) * self._size
        misfit = error > np.maximum(allowed, _LEAST_ERROR) + 2 * disagreement

        plain = self._plain[_nearest(arrivals, self._plain)[0]]
        stretch = np.vecdot(arrivals, plain) / np.maximum(np.vecdot(plain, plain), 1e-9)
        return Fit(judged, misfit, stretch, self._is_near[best])

    def _arrival_times(self, delays: Array, usable: Array) -> tuple[Array, Array, Array]:
        """The least-squares times, the RMS of what they leave unexplained, and whether the
        usable pairs decide them."""
        weighted = self._onto_pairs * usable[..., None]
        count = weighted.shape[2]
        normal = weighted.swapaxes(1, 2) @ self._onto_pairs + 1 / count  # their mean is zero
        connected = np.linalg.det(normal) > 0.5
        sums = np.einsum("fpm,fp->fm", weighted, delays)
        arrivals = np.linalg.solve(normal + 1e-9 * np.eye(count), sums[..., None])[..., 0]
        unexplained = usable * (delays - arrivals @ self._onto_pairs.T)
        spare = np.maximum(usable.sum(axis=1) - count + 1, 1)
        return arrivals, np.sqrt(np.vecdot(unexplained, unexplained) / spare), connected


def _nearest(times: Array, candidates: Array) -> tuple[Array, Array]:
    """For each row of ``times``, the index of the nearest candidate and the RMS difference."""
    closeness = times.astype(np.float32) @ candidates.T - np.vecdot(candidates, candidates) / 2
    best = closeness.argmax(axis=1)
    return best, (times - candidates[best]).std(axis=1)
