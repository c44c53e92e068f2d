"""How talkers move, on a grid of lags or of directions."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.geometry.directions import Directions
from pgcc.geometry.pair import Pair, lag_prior
from pgcc.geometry.vectors import wrapped

# Tuned on validation speakers and rooms.
_JUMP = 0.002
_PAST_LIMIT = 0.02  # the prior of all the lags that the spacing does not allow
_LAG_STEPS = {0.04: 0.01}  # shares of the largest lag
_AZIMUTH_STEPS, _LAYER_STEPS = {3.0: 0.01}, {6.0: 0.01}  # degrees


@dataclass(frozen=True)
class Motion:
    """From one frame to the next, the state drifts along each axis or jumps to anywhere."""

    prior: Array  # the grid's shape, of one or two axes; sums to 1
    jump: float
    drifts: tuple[Array, ...] = ()  # one symmetric matrix an axis, whose rows sum to 1

    def drifted(self, belief: Array) -> Array:
        if len(self.drifts) == 2:
            belief = self.drifts[0].dot(belief)
        return belief.dot(self.drifts[-1]) if self.drifts else belief.copy()


def drift(distance: Array, steps: dict[float, float]) -> Array:
    """A `Motion.drifts` matrix, from the ``(points, points)`` distances on an axis.

    ``steps`` gives the chance of a Gaussian step of each size; otherwise the state stays.
    """
    moves = np.zeros(distance.shape)
    for size, chance in steps.items():
        bell = np.exp(-0.5 * (distance / size) ** 2) * (np.abs(distance) < 5 * size)
        moves += chance * bell / bell.sum(axis=1).max()
    return np.asarray(moves + np.diag(1 - moves.sum(axis=1)), np.float32)


@lru_cache(maxsize=32)
def lag_motion(pair: Pair, limit: float, *, tracked: bool) -> tuple[Motion, Array]:
    """The motion and its lags, up to ``limit``.

    Tracked peaks grow sharp, so they get a finer grid where that is cheap.
    """
    possible = pair.grid(8 if tracked and pair.max_lag < 25 else 4)
    step = possible[1] - possible[0]
    beyond = max(int((limit - pair.max_lag) / step), 0)
    side = len(possible) // 2 + beyond
    grid = step * np.arange(-side, side + 1)
    prior = np.pad(lag_prior(possible), beyond, constant_values=_PAST_LIMIT / max(2 * beyond, 1))
    sines = grid / pair.max_lag
    drifts = (drift(sines - sines[:, None], _LAG_STEPS),) if tracked else ()
    return Motion(prior / prior.sum(), _JUMP, drifts), grid


@lru_cache(maxsize=8)
def direction_motion(directions: Directions) -> Motion:
    """Layers are as far apart as their delays differ, in degrees of a turn that differs as much."""
    arrivals, around = directions.arrivals, directions.azimuth_deg
    differences = (arrivals - arrivals[:, None]).std(axis=(2, 3))
    apart_deg = np.degrees(differences / arrivals[directions.is_plain].std(axis=(1, 2)).max())
    drifts = (
        drift(apart_deg, _LAYER_STEPS),
        drift(wrapped(around - around[:, None]), _AZIMUTH_STEPS),
    )
    return Motion(directions.prior, _JUMP, drifts)
