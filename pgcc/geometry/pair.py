"""Delays, lags and angles.

``tdoa = (|source - first mic| - |source - second mic|) / c`` is positive when the first
channel hears the sound later. A *lag* is a delay in samples.

Simulation and training use this file, so a change here reruns them.
"""

import math
from dataclasses import dataclass

import numpy as np

from pgcc._types import Array

SPEED_OF_SOUND = 343.0
SAMPLE_RATE = 16_000
FRAME_LENGTH = 1024


@dataclass(frozen=True)
class Pair:
    """Two microphones and the rate at which their signals are analysed."""

    spacing_m: float
    speed_of_sound: float = SPEED_OF_SOUND
    sample_rate: int = SAMPLE_RATE

    @property
    def max_lag(self) -> float:
        """The lag of a sound that travels along the pair's axis."""
        return self.spacing_m * self.sample_rate / self.speed_of_sound

    @property
    def whole_lags(self) -> Array:
        """The whole-sample lags that the spacing allows (the paper's equation 7).

        >>> Pair(0.046).whole_lags
        array([-2, -1,  0,  1,  2])
        """
        reach = math.floor(self.max_lag + 1e-9)
        return np.arange(-reach, reach + 1)

    def grid(self, per_sample: int = 4) -> Array:
        """Even steps from ``-max_lag`` to ``max_lag``; a small pair gets 49 points at least."""
        side = max(24, math.ceil(per_sample * self.max_lag))
        return np.linspace(-self.max_lag, self.max_lag, 2 * side + 1)


def lag_prior(grid: Array) -> Array:
    """Where on a `Pair.grid` talkers are: half level with the pair, half anywhere around it."""
    sines = grid / grid[-1]
    edges = np.concatenate([[-1], (sines[1:] + sines[:-1]) / 2, [1]])
    return np.asarray(np.diff(np.arcsin(edges) / np.pi + edges / 2) / 2, np.float32)


def tdoa_s(source_m: Array, mics_m: Array, speed_of_sound: float) -> Array:
    """Equation 5, for sources ``(..., 3)`` and the first two of ``mics_m``.

    >>> float(tdoa_s(np.array([3.0, 0, 0]), np.array([[0, 4.0, 0], [0, 0, 0]]), 100))
    0.02
    """
    first, second = (np.linalg.norm(source_m - mic, axis=-1) for mic in mics_m[:2])
    return np.asarray((first - second) / speed_of_sound)


def interpolator(lags: Array, at: Array) -> Array:
    """The ``(lags, at)`` matrix that carries scores on evenly spaced lags to other lags.

    Cubic (Catmull-Rom), so a parabola comes through exactly: a Gaussian log-likelihood can be
    far narrower than the steps it was sampled at.
    """
    d = np.abs(at - lags[:, None]) / (lags[1] - lags[0])
    near, far = (1.5 * d - 2.5) * d**2 + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2
    return np.where(d <= 1, near, np.where(d < 2, far, 0)).astype(np.float32)
