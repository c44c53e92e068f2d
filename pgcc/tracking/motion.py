"""How talkers move, on a grid of lags or of directions."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from pgcc._types import Array, Context
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions
from pgcc.geometry.pair import Pair, lag_prior
from pgcc.tracking.drift import Drift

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
_PACE_SPREAD_DEG, _OTHER_PACE = 0.3, 0.04
_SINE_PER_DEG = 0.026  # at a pair; more than a degree's, as its talkers tend to be nearer

_PACES_DEG = 0.5, 1.1, 1.9, 3  # from a stroll across the room to a walk past the array


@dataclass(frozen=True)
class Motion:
    """From one frame to the next, the state jumps to anywhere; or it may change its gait, and then
    drifts as that gait does."""

    prior: Array  # the grid's shape, of one or two axes; sums to 1
    jump: float
    drift: Drift | None = None
    gaits: Array = field(default_factory=lambda: np.ones(1))  # their prior
    changes: Array = field(default_factory=lambda: np.ones((1, 1)))  # from each to each


def _bell(distance: Array, spread: float) -> Array:
    return np.asarray(np.exp(-0.5 * (distance / spread) ** 2) * (np.abs(distance) < 3.5 * spread))


def _kernel(mean_deg: float, spread_deg: float, step_deg: float, most: int) -> Array:
    """The chance of each number of steps, up to ``most``."""
    reach = min(math.ceil((abs(mean_deg) + 3.5 * spread_deg) / step_deg), most)
    offsets = np.arange(-reach, reach + 1)
    # A step that is smaller than the grid's is shared between the two nearest points.
    fine = np.linspace(-3.5, 3.5, 141)
    at = (mean_deg + spread_deg * fine) / step_deg
    chances = np.maximum(1 - np.abs(offsets[:, None] - at), 0) @ _bell(fine, 1)
    return np.asarray(chances / chances.sum(), np.float32)


def _staying(step_deg: float, most: int) -> Array:
    kernel = _SHIFT * _kernel(0, _SHIFT_DEG, step_deg, most)
    kernel[len(kernel) // 2] += 1 - _SHIFT
    return kernel


def _kernels(step_deg: float, most: int) -> list[Array]:
    """Staying, and walking either way."""
    walks = (_kernel(sign * _WALK_DEG, _WALK_SPREAD_DEG, step_deg, most) for sign in (1, -1))
    return [_staying(step_deg, most), *walks]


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
    drift = Drift(_kernels(step / pair.max_lag / _SINE_PER_DEG, side), len(grid))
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
    drift = Drift(_kernels(AZIMUTH_STEP_DEG, azimuths), azimuths, circular=True, layers=layers)
    return _with_gaits(directions.prior, drift, context)


@lru_cache
def azimuth_motion(context: Context) -> Motion:
    """Over whole degrees. With no layers to carry, it can afford several paces."""
    paces = np.concatenate([np.negative(_PACES_DEG[::-1]), _PACES_DEG])
    kernels = [_staying(1, 180), *(_kernel(pace, _PACE_SPREAD_DEG, 1, 180) for pace in paces)]
    (walking, set_out), count = _WALKING[context], len(paces)
    changes = np.pad(_OTHER_PACE * (np.eye(count, k=1) + np.eye(count, k=-1)), (1, 0))
    changes[0, 1:], changes[1:, 0] = set_out / count, _STOP
    changes += np.diag(1 - changes.sum(axis=1))
    gaits = np.append(1 - walking, np.full(count, walking / count))
    drift = Drift(kernels, 360, circular=True)
    return Motion(np.full(360, 1 / 360), _JUMP, drift, gaits, changes)
