"""An array's geometry: which pairs to listen to, and the lag that each direction gives them."""

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.geometry.pair import Pair, interpolator

AZIMUTH_STEP_DEG, ELEVATION_STEP_DEG = 2, 6
_MOST_PAIRS = 16
_FLAT = 0.02  # an extent below this share of the largest counts as none
_TALKER_DISTANCE_M = 3  # sets how far a pair's view of a near talker may differ from the centre's


def membership(pairs: list[tuple[int, int]]) -> Array:
    """``(pairs, microphones)``: which microphones each pair has."""
    return np.array([[mic in pair for mic in range(np.max(pairs) + 1)] for pair in pairs])


def choose_pairs(mics: Array, usable: Callable[[float], bool]) -> list[tuple[int, int]]:
    """All usable pairs or, of a large array, long ones that share out microphones and bearings."""
    baselines = {(i, j): mics[j] - mics[i] for i, j in combinations(range(len(mics)), 2)}
    lengths = {pair: float(np.linalg.norm(baseline)) for pair, baseline in baselines.items()}
    left = [pair for pair in baselines if usable(lengths[pair])]
    if alone := sorted(set(range(len(mics))).difference(*left)):
        nearest_m = min(length for pair, length in lengths.items() if alone[0] in pair)
        raise InputError(
            f"microphone {alone[0]} has no partner within the network's range of spacings "
            f"(the nearest is {nearest_m:.3g} m away); coordinates are in metres, "
            "and the method gcc-phat takes other spacings"
        )
    chosen: list[tuple[int, int]] = []
    uses, coverage = np.zeros(len(mics)), np.eye(3) * max(lengths.values()) ** 2

    def merit(pair: tuple[int, int]) -> tuple[float, float]:
        return -uses[list(pair)].sum(), round(
            baselines[pair] @ np.linalg.solve(coverage, baselines[pair]), 9
        )

    while left and len(chosen) < _MOST_PAIRS:
        left.remove(best := max(left, key=merit))
        chosen.append(best)
        uses[list(best)] += 1
        coverage += np.outer(baselines[best], baselines[best])
    return sorted(chosen)


def line_bearing_deg(mics: Array) -> float | None:
    """If the microphones are in a line as seen from above, its bearing in [0, 180)."""
    _, extents, axes = np.linalg.svd(mics[:, :2] - mics[:, :2].mean(axis=0))
    return (
        round(math.degrees(math.atan2(axes[0, 1], axes[0, 0])), 6) % 180
        if extents[1] <= _FLAT * extents[0]
        else None
    )


class Directions:
    """A grid of ``(elevations, azimuths)``, with the elevations that the array tells apart."""

    def __init__(self, mics: Array) -> None:
        if np.ptp(mics[:, :2], axis=0).max() <= _FLAT * np.ptp(mics[:, 2]):
            raise InputError(
                "the microphones are in a vertical line, which tells nothing about azimuth"
            )
        self._mics = mics
        self.azimuth_deg = np.arange(0, 360, AZIMUTH_STEP_DEG, dtype=float)
        upward = np.arange(0, 80, ELEVATION_STEP_DEG, dtype=float)
        extents = np.linalg.svd(mics, compute_uv=False)
        if extents[1] <= _FLAT * extents[0]:
            self.elevation_deg = upward[:1]
        elif np.ptp(mics[:, 2]) <= _FLAT * np.ptp(mics, axis=0).max():
            self.elevation_deg = upward
        else:
            self.elevation_deg = np.concatenate([-upward[:0:-1], upward])
        up, around = np.meshgrid(
            np.radians(self.elevation_deg), np.radians(self.azimuth_deg), indexing="ij"
        )
        self._units = np.stack(
            [np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1
        )
        prior = np.cos(up) * np.exp(-0.5 * (up / np.radians(40)) ** 2)
        self.prior = prior / prior.sum()

    def projection(self, first: int, second: int, pair: Pair, lags: Array) -> Array:
        """The ``(lags, directions)`` matrix that reads a pair's scores at each direction's lag."""
        baseline, middle = (
            self._mics[second] - self._mics[first],
            (self._mics[second] + self._mics[first]) / 2,
        )
        at = self._units.reshape(-1, 3) @ baseline * pair.max_lag / np.linalg.norm(baseline)
        # A wide pair's peak is narrower than the grid, and a near talker moves it; so blur it.
        blur = pair.max_lag * math.hypot(0.025, float(np.linalg.norm(middle)) / _TALKER_DISTANCE_M)
        bell = np.exp(-0.5 * ((lags - lags[:, None]) / blur) ** 2)
        return np.asarray((bell / bell.sum(axis=0)) @ interpolator(lags, at), np.float32)
