"""Holds an array's measured delays against its stated geometry.

The pairs' peaks, over the last second or two, give a time of arrival at each microphone. Where the
pairs agree on those times there is one source, and the times must be those of some direction.
"""

from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.evidence.scorer import peak_height
from pgcc.features.fading import FadingSum
from pgcc.geometry.directions import Directions
from pgcc.geometry.limits import PLAINLY_STRETCHED
from pgcc.geometry.pairing import Pairs, incidence
from pgcc.tracking.posterior import summit

_MEMORY = 0.93
_CLEAR_PEAK = 3  # log-likelihood above the mean
# Echoes and noise move faint peaks, so blame needs more of the median pair's:
_PEAK_FOR_MISFIT, _PEAK_IF_MISORDERED = 8, 4.5
_PEAK_FOR_STRETCH = 1.3  # over the share by which the delays are too long
_LEAST_ERROR = 0.15  # samples; timing is no better than this
# As shares of the spread of the times that a level talker gives:
_AGREEMENT = 0.08  # how far the pairs may be from agreeing
_MISFIT = 0.3  # how far the times may be from those of any direction,
_MISORDERED = 0.2  # or if they would fit in another order
_LEAST_SPREAD = 0.5  # of the times from which a stretch can be told
_SIGNIFICANT = 1.3  # times the pairs' disagreement
_LEAST_SPARE = 2
_SECOND_PEAK, _SPLIT_PAIRS = 0.5, 0.25  # two talkers give peaks this alike in this share of pairs
_NEAR_RADII = 1.2


@dataclass(frozen=True)
class Fit:
    """The flags are for each frame. Many have neither verdict."""

    fits: Array
    misfit: Array
    stretches: Array  # of some frames that fit: their delays over the longest that are allowed
    near: Array  # whether the source is among the microphones or next to them


class GeometryMonitor:
    def __init__(self, directions: Directions, pairs: Pairs, lags: list[Array]) -> None:
        mics = directions.mics
        onto_pairs = incidence(pairs, len(mics))
        live = onto_pairs.any(axis=0)
        self._onto_pairs, self._lags = onto_pairs[:, live], lags
        self._last_lags = np.array([each[-3] for each in lags])
        self._sums = FadingSum(_MEMORY)

        arrivals = directions.arrivals[..., live]
        arrivals = (arrivals - arrivals.mean(axis=2, keepdims=True)).astype(np.float32)
        self._arrivals = arrivals.reshape(-1, live.sum())
        sizes = np.maximum(np.linalg.norm(arrivals, axis=2, keepdims=True), 1e-3)
        self._patterns = (arrivals / sizes).reshape(-1, live.sum())
        self._plain = arrivals[directions.is_plain].reshape(-1, live.sum())
        self._sorted = np.sort(self._patterns)
        self._size = float(self._plain.std(axis=1).max())
        near_m = _NEAR_RADII * np.linalg.norm(mics.centred_m, axis=1).max()
        is_near = [layer.distance_m < near_m for layer in directions.layers]
        self._is_near = np.repeat(is_near, len(directions.azimuth_deg))
        stretches = [layer.stretch for layer in directions.layers]
        self._layer_stretch = np.repeat(stretches, len(directions.azimuth_deg))

    def check(self, scores: list[Array], usable: Array, present: Array) -> Fit:
        """``scores`` has each pair's ``(frames, lags)``, and ``usable`` is ``(frames, pairs)``."""
        sums, _ = self._sums.push(np.concatenate(scores, axis=1))
        by_pair = np.split(sums, np.cumsum([len(lags) for lags in self._lags])[:-1], axis=1)
        delays = np.stack(list(map(summit, by_pair, self._lags)), axis=1)
        heights = np.stack(list(map(peak_height, by_pair)), axis=1)
        # A peak at the end of a pair's lags is only the slope of one that lies further out.
        timed = usable & (heights > _CLEAR_PEAK) & (np.abs(delays) < self._last_lags)
        arrivals, disagreement, decided = self._arrival_times(delays, timed)
        decided &= present
        clarity = np.median(heights, axis=1)

        error, misordered = _error(arrivals, self._patterns), np.zeros(len(arrivals), bool)
        if (rows := decided & (error > _MISORDERED * self._size)).any():
            misordered[rows] = _error(np.sort(arrivals[rows]), self._sorted) < error[rows] / 2
        allowed = np.where(misordered, _MISORDERED, _MISFIT)
        fits = decided & (error <= np.maximum(allowed * self._size, _LEAST_ERROR))
        # Two talkers, or echoes, also fit no direction; but then the pairs disagree as much.
        misfit = decided & ~fits & (error > _SIGNIFICANT * disagreement)
        misfit &= clarity > np.where(misordered, _PEAK_IF_MISORDERED, _PEAK_FOR_MISFIT)
        if misfit.any():  # unless, with few pairs to spare, they agree by chance
            split = [_has_two_peaks(each[misfit]) for each in by_pair]
            misfit[misfit] = np.mean(split, axis=0) < _SPLIT_PAIRS
        precise = fits & (disagreement < max(_AGREEMENT * self._size, _LEAST_ERROR))

        nearest = _nearest(arrivals, self._arrivals)
        near, stretch = self._is_near[nearest], self._stretch(arrivals, nearest)
        stretch = np.where(clarity * (stretch - 1) > _PEAK_FOR_STRETCH, stretch, 1)
        return Fit(fits, misfit, stretch[precise & ~near], precise & near)

    def _stretch(self, arrivals: Array, nearest: Array) -> Array:
        """The times' size beside those of the nearest plain direction. On an oblong array that is
        another azimuth, so a stretched layer counts too, where it fits plainly better."""
        plain = self._plain[_nearest(arrivals, self._plain)]
        # Broadside or overhead the times are near zero, and their ratio would be that of errors.
        least = (_LEAST_SPREAD * self._size) ** 2 * plain.shape[1]
        size = 1 + np.vecdot(arrivals - plain, plain) / np.maximum(np.vecdot(plain, plain), least)
        plain_error, error = (
            (arrivals - each).std(axis=1) for each in (plain, self._arrivals[nearest])
        )
        is_better = plain_error > 2 * error + max(_AGREEMENT * self._size, _LEAST_ERROR)
        return np.where(is_better & (size < PLAINLY_STRETCHED), self._layer_stretch[nearest], size)

    def _arrival_times(self, delays: Array, usable: Array) -> tuple[Array, Array, Array]:
        """The least-squares times, the RMS of what they leave unexplained, and whether the
        usable pairs connect the microphones with some to spare, which is what checks them."""
        weighted = self._onto_pairs * usable[..., None]
        count = weighted.shape[2]
        normal = weighted.swapaxes(1, 2) @ self._onto_pairs + 1 / count  # their mean is zero
        connected = np.linalg.det(normal) > 0.5
        sums = np.einsum("fpm,fp->fm", weighted, delays)
        arrivals = np.linalg.solve(normal + 1e-9 * np.eye(count), sums[..., None])[..., 0]
        unexplained = usable * (delays - arrivals @ self._onto_pairs.T)
        spare, most = usable.sum(axis=1) - count + 1, usable.shape[1] - count + 1
        disagreement = np.sqrt(np.vecdot(unexplained, unexplained) / np.maximum(spare, 1))
        return arrivals, disagreement, connected & (spare >= min(most, _LEAST_SPARE))


def _has_two_peaks(scores: Array) -> Array:
    scores = scores - scores.mean(axis=1, keepdims=True)
    inner, high = scores[:, 1:-1], _SECOND_PEAK * scores.max(axis=1, keepdims=True)
    is_peak = (inner > scores[:, :-2]) & (inner >= scores[:, 2:]) & (inner > high)
    return np.asarray(is_peak.sum(axis=1) > 1)


def _nearest(times: Array, candidates: Array) -> Array:
    """For each row of ``times``, the index of the nearest candidate."""
    closeness = times.astype(np.float32) @ candidates.T
    closeness -= np.einsum("ij,ij->i", candidates, candidates) / 2
    return np.asarray(closeness.argmax(axis=1))


def _error(times: Array, patterns: Array) -> Array:
    """The RMS error of each row of ``times`` from the unit pattern that fits best, at any scale."""
    scales = times.astype(np.float32) @ patterns.T
    best = scales.argmax(axis=1)
    fitted = scales[np.arange(len(best)), best, None] * patterns[best]
    return np.asarray((times - fitted).std(axis=1))
