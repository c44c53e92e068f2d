"""How talkers move, on a grid of lags or of directions."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

import numpy as np

from pgcc._types import Array, Context
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions
from pgcc.geometry.pair import Pair, lag_prior

# Tuned on validation speakers and rooms. Chances and steps are for one frame.
_JUMP = 0.002
_PAST_LIMIT = 0.02  # the prior of all the lags that the spacing does not allow
_SHIFT, _SHIFT_DEG = 0.01, 2.5  # a talker who stays in place may still shift a little
_LAYER_SHIFT_DEG = 6
_WALK_DEG, _WALK_SPREAD_DEG = 1.4, 1.0
# The share of talkers who are on their way when first heard, and the chance of setting out. With
# hindsight a walk is found from less.
_WALKING = {"causal": (0.15, 0.004), "offline": (0.05, 0.001)}
_STOP, _TURN = 0.01, 0.005
_SINE_PER_DEG = 0.026  # at a pair; more than a degree's, as its talkers tend to be nearer


class Drift(Protocol):
    """Takes ``(gaits, *grid)`` one frame on, or by the transpose one frame back."""

    def forward(self, belief: Array) -> Array: ...

    def backward(self, future: Array) -> Array: ...


@dataclass(frozen=True)
class Motion:
    """From one frame to the next, the state jumps to anywhere; or it may change its gait, and then
    drifts as that gait does."""

    prior: Array  # the grid's shape, of one or two axes; sums to 1
    jump: float
    drift: Drift | None = None
    gaits: Array = field(default_factory=lambda: np.ones(1))  # their prior
    changes: Array = field(default_factory=lambda: np.ones((1, 1)))  # from each to each


class LineDrift:
    """Along one axis, by a kernel for each gait. What drifts past an end is lost."""

    def __init__(self, kernels: list[Array]) -> None:
        self._kernels, self._reversed = kernels, [each[::-1].copy() for each in kernels]

    def forward(self, belief: Array) -> Array:
        return _correlated(belief, self._reversed)

    def backward(self, future: Array) -> Array:
        return _correlated(future, self._kernels)


def _correlated(rows: Array, kernels: list[Array]) -> Array:
    for row, kernel in zip(rows, kernels, strict=True):
        row[:] = np.correlate(row, kernel, "same")
    return rows


class RingDrift:
    """Round the azimuths by a kernel for each gait, and between layers by a symmetric matrix."""

    def __init__(self, kernels: list[Array], azimuths: int, layers: Array) -> None:
        def circulant(kernel: Array) -> Array:
            row = np.roll(np.pad(kernel, (0, azimuths - len(kernel))), -(len(kernel) // 2))
            return row[(np.arange(azimuths) - np.arange(azimuths)[:, None]) % azimuths]

        self._around, self._layers = np.stack(list(map(circulant, kernels))), layers

    def forward(self, belief: Array) -> Array:
        return np.asarray(self._layers @ belief @ self._around)

    def backward(self, future: Array) -> Array:
        return np.asarray(self._layers @ future @ self._around.swapaxes(1, 2))


def _bell(distance: Array, spread: float) -> Array:
    return np.asarray(np.exp(-0.5 * (distance / spread) ** 2) * (np.abs(distance) < 3.5 * spread))


def _kernels(step_deg: float, most: int) -> list[Array]:
    """The chance of each number of steps, up to ``most``: staying, and walking either way."""

    def kernel(mean_deg: float, spread_deg: float) -> Array:
        reach = min(math.ceil((abs(mean_deg) + 3.5 * spread_deg) / step_deg), most)
        offsets = np.arange(-reach, reach + 1)
        # A step that is smaller than the grid's is shared between the two nearest points.
        fine = np.linspace(-3.5, 3.5, 141)
        at = (mean_deg + spread_deg * fine) / step_deg
        chances = np.maximum(1 - np.abs(offsets[:, None] - at), 0) @ _bell(fine, 1)
        return np.asarray(chances / chances.sum(), np.float32)

    staying = _SHIFT * kernel(0, _SHIFT_DEG)
    staying[len(staying) // 2] += 1 - _SHIFT
    return [staying, *(kernel(sign * _WALK_DEG, _WALK_SPREAD_DEG) for sign in (1, -1))]


def _with_gaits(prior: Array, drift: Drift, context: Context) -> Motion:
    if context == "frame":
        return Motion(prior, _JUMP)
    walking, set_out = _WALKING[context]
    changes = np.array([[0, set_out / 2, set_out / 2], [_STOP, 0, _TURN], [_STOP, _TURN, 0]])
    changes += np.diag(1 - changes.sum(axis=1))
    return Motion(prior, _JUMP, drift, np.array([1 - walking, walking / 2, walking / 2]), changes)


@lru_cache(maxsize=32)
def lag_motion(pair: Pair, limit: float, context: Context) -> tuple[Motion, Array]:
    """The motion and its lags, up to ``limit``.

    Tracked peaks grow sharp, so they get a finer grid where that is cheap.
    """
    possible = pair.grid(8 if context != "frame" and pair.max_lag < 25 else 4)
    step = possible[1] - possible[0]
    beyond = max(int((limit - pair.max_lag) / step), 0)
    side = len(possible) // 2 + beyond
    grid = step * np.arange(-side, side + 1)
    prior = np.pad(lag_prior(possible), beyond, constant_values=_PAST_LIMIT / max(2 * beyond, 1))
    drift = LineDrift(_kernels(step / pair.max_lag / _SINE_PER_DEG, side))
    return _with_gaits(prior / prior.sum(), drift, context), grid


@lru_cache(maxsize=8)
def direction_motion(directions: Directions, context: Context) -> Motion:
    """Layers are as far apart as their delays differ, in degrees of a turn that differs as much."""
    arrivals, azimuths = directions.arrivals, len(directions.azimuth_deg)
    differences = (arrivals - arrivals[:, None]).std(axis=(2, 3))
    apart_deg = np.degrees(differences / arrivals[directions.is_plain].std(axis=(1, 2)).max())
    moves = _bell(apart_deg, _LAYER_SHIFT_DEG)
    moves *= _SHIFT / moves.sum(axis=1).max()
    layers = np.asarray(moves + np.diag(1 - moves.sum(axis=1)), np.float32)
    drift = RingDrift(_kernels(AZIMUTH_STEP_DEG, azimuths), azimuths, layers)
    return _with_gaits(directions.prior, drift, context)
