"""From a pair's lag to its angle, in free air or around a body."""

import numpy as np

from pgcc._types import Array
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair

_SINES = np.sin(np.radians(np.linspace(-90, 90, 181)))


class AngleScale:
    """The lag of each angle of two microphones: 0 is broadside, +90 is toward the second.

    ``pair`` is the free-air pair with the same longest lag.
    """

    def __init__(self, mics: MicArray, speed_of_sound: float, sample_rate: int) -> None:
        self.spacing_m = mics.spacing_m()
        if mics.in_free_air:
            self.pair = Pair(self.spacing_m, speed_of_sound, sample_rate)
            self._lags = _SINES * self.pair.max_lag
            return
        axis = np.diff(mics.centred_m, axis=0)[0] / self.spacing_m
        front = np.array([1.0, 0, 0]) if mics.shape.mirror is None else mics.shape.mirror
        toward = np.outer(_SINES, axis) + np.outer(np.sqrt(1 - _SINES**2), front)
        first_s, second_s = mics.arrivals_s(toward, speed_of_sound).T
        self._lags = np.maximum.accumulate(first_s - second_s) * sample_rate
        longest_s = np.abs(self._lags).max() / sample_rate
        self.pair = Pair(round(longest_s * speed_of_sound, 6), speed_of_sound, sample_rate)

    def angle_deg(self, lag: Array) -> Array:
        """Far-field angles; lags past the limit give +-90."""
        return np.asarray(np.degrees(np.arcsin(np.interp(lag, self._lags, _SINES))))

    def limit(self, lag: Array) -> Array:
        """The size of the longest lag that the geometry allows on the side of each of these."""
        return np.asarray(np.where(lag < 0, -self._lags[0], self._lags[-1]))
