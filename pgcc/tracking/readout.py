"""Readout: from each frame's posterior to the answer that users see."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions
from pgcc.geometry.pair import Pair
from pgcc.results import Bearings, Track
from pgcc.tracking.posterior import location, spread, wrapped

# Tuned on validation speakers and rooms.
_SPREAD_SCALE = {"frame": 0.85, "causal": 0.95, "offline": 1.45}  # echoes mislead frames alike
_LEAST_SPREAD = 0.04  # samples
_LEAST_SPREAD_DEG = 0.5
# A posterior wider than this says no more than the prior: a share of the largest lag, or degrees.
_UNINFORMATIVE, _UNINFORMATIVE_DEG = 0.75, 90


class DelayReadout:
    def __init__(self, pair: Pair, grid: Array, prior: Array, context: Context) -> None:
        self.grid = grid
        self._pair, self._prior, self._scale = pair, prior, _SPREAD_SCALE[context]

    def read(self, time_s: Array, posterior: Array, active: Array, lag: Array | None) -> Track:
        pair, grid = self._pair, self.grid
        if lag is None:
            lag = grid[0] + (grid[1] - grid[0]) * location(posterior, self._prior)
        width = spread(posterior, grid - lag[:, None])
        return Track(
            time_s=time_s,
            tdoa_s=lag / pair.sample_rate,
            angle_deg=pair.angle_deg(lag),
            std_s=np.hypot(self._scale * width, _LEAST_SPREAD) / pair.sample_rate,
            active=active & (width < max(_UNINFORMATIVE * pair.max_lag, 0.5)),
            pair=pair,
        )


class DirectionReadout:
    def __init__(self, directions: Directions, line_deg: float | None) -> None:
        self.grid, self._line_deg = directions.azimuth_deg, line_deg

    def read(self, time_s: Array, posterior: Array, active: Array, lag: Array | None) -> Bearings:
        around, points, line = posterior.sum(axis=1), len(self.grid), self._line_deg
        # Cut the circle open opposite the peak.
        start = around.argmax(axis=1) - points // 2
        order = (start[:, None] + np.arange(points)) % points
        if line is not None:  # only the peak's side of the line
            side = wrapped(self.grid - line) >= 0
            around = around * (side == side[around.argmax(axis=1)][:, None])
            around /= around.sum(axis=1, keepdims=True)
        azimuth = AZIMUTH_STEP_DEG * (start + location(np.take_along_axis(around, order, axis=1)))
        width = spread(around, wrapped(self.grid - azimuth[:, None]))
        if line is not None:
            azimuth = line + np.abs(wrapped(azimuth - line))
        return Bearings(
            time_s=time_s,
            azimuth_deg=azimuth % 360 % 360,  # -1e-20 % 360 is 360
            std_deg=np.hypot(width, _LEAST_SPREAD_DEG),
            active=active & (width < _UNINFORMATIVE_DEG),
            half_plane_deg=None if line is None else (line, line + 180),
        )
