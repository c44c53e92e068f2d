"""Readout: from each frame's posterior to the answer that users see."""

import math

import numpy as np

from pgcc._types import Array, Context
from pgcc.geometry.angles import AngleScale
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, ELEVATION_STEP_DEG, Directions
from pgcc.geometry.limits import PLAINLY_STRETCHED
from pgcc.geometry.vectors import angles_deg, unit_vectors, wrapped
from pgcc.results import Bearings, Track
from pgcc.tracking.posterior import Belief, circular_location, location, spread

# Tuned on validation speakers and rooms.
_SPREAD_SCALE = {"frame": 0.85, "causal": 0.95, "offline": 1.45}  # echoes mislead frames alike
_LEAST_SPREAD = 0.04  # samples
_LEAST_SPREAD_DEG = 0.5
# A posterior wider than this says no more than the prior: a share of the largest lag, or degrees.
_UNINFORMATIVE, _UNINFORMATIVE_DEG = 0.75, 90

# A lag this little past the limit is that of a talker on the axis: samples, or a share of it.
_END_FIRE, _END_FIRE_SHARE = 0.07, 0.005
_SURELY_PAST = 0.8  # of the posterior
_USUAL_ELEVATION_DEG, _ELEVATION_SPREAD_DEG = 10, 25  # of talkers in a room


class DelayReadout:
    def __init__(self, scale: AngleScale, grid: Array, prior: Array, context: Context) -> None:
        self.grid, self.steps_per_sample = grid, 1 / float(grid[1] - grid[0])
        self._scale, self._prior, self._spread_scale = scale, prior, _SPREAD_SCALE[context]

    def read(self, time_s: Array, belief: Belief, active: Array) -> Track:
        pair, grid, posterior, lag = self._scale.pair, self.grid, belief.posterior, belief.lag
        slack = max(_END_FIRE, _END_FIRE_SHARE * pair.max_lag)
        if lag is None:
            lag = grid[0] + (grid[1] - grid[0]) * location(posterior, self._prior)
        width, limit = spread(posterior, grid - lag[:, None]), self._scale.limit(lag)
        std = np.hypot(self._spread_scale * width, _LEAST_SPREAD)
        # A faint floor under a sharp peak widens the std, and leaves the peak where it is.
        sure = np.vecdot(posterior, np.abs(grid) > limit[:, None] + slack) > _SURELY_PAST
        # No reflection makes a second peak further out, but the far way round a head does.
        sure |= belief.rival_side * lag > 0
        past_limit = np.abs(lag) > limit + np.maximum(slack, std * ~sure)
        if belief.lag is None:
            size = np.abs(lag)
            on_axis = np.where(size < limit + 2 * slack, np.minimum(size, limit), size)
            lag = np.copysign(np.where(past_limit, np.maximum(size, limit + slack), on_axis), lag)
        return Track(
            time_s=time_s,
            tdoa_s=lag / pair.sample_rate,
            angle_deg=self._scale.angle_deg(lag),
            std_s=np.maximum(std, (grid[1] - grid[0]) * belief.least_spread) / pair.sample_rate,
            active=active & (width < max(_UNINFORMATIVE * pair.max_lag, 0.5)),
            past_limit=past_limit,
            pair=pair,
        )


class DirectionReadout:
    def __init__(self, directions: Directions) -> None:
        self.grid = directions.azimuth_deg
        longest_lag = max(directions.longest_lag(*pair) for pair in directions.mics.pairs)
        self.steps_per_sample = math.degrees(1 / longest_lag) / AZIMUTH_STEP_DEG
        self._shape, self._has_front = directions.mics.shape, directions.mics.front_deg is not None
        up = directions.elevation_deg
        self._elevations_deg = np.arange(up.min(), up.max() + 1, ELEVATION_STEP_DEG)
        self._onto_elevations = (up[:, None] == self._elevations_deg).astype(np.float32)
        self._is_longer = np.array(
            [bool(layer.body) or layer.stretch > PLAINLY_STRETCHED for layer in directions.layers]
        )
        self._is_near = np.isfinite([layer.distance_m for layer in directions.layers])
        self._half_plane_deg = None
        if (mirror := self._shape.mirror) is not None:
            self._in_front = directions.toward @ mirror >= 0
            if self._shape.kind != "tilted":
                start_deg = float(wrapped(round(float(angles_deg(mirror)[0]) - 90, 6)))
                self._half_plane_deg = (start_deg, start_deg + 180)

    def read(self, time_s: Array, belief: Belief, active: Array) -> Bearings:
        posterior = belief.posterior
        if self._shape.mirror is not None:
            posterior = self._peaks_side(posterior)
        azimuth, width = circular_location(posterior.sum(axis=1))
        std = np.hypot(width, _LEAST_SPREAD_DEG)
        if self._shape.mirror is None:  # else the mirror image would pass for a rival
            std = np.maximum(std, AZIMUTH_STEP_DEG * belief.least_spread)
        active = active & (width < _UNINFORMATIVE_DEG)
        return self.bearings(time_s, azimuth, std, posterior.sum(axis=2), active)

    def bearings(
        self, time_s: Array, azimuth: Array, std: Array, by_layer: Array, active: Array
    ) -> Bearings:
        """With any mirror image. The elevation is that of each row's posterior over the layers."""
        elevation, mirror = self._elevation(by_layer), np.full(len(azimuth), np.nan)
        if self._shape.mirror is not None:
            answer, other = self._ordered(unit_vectors(azimuth, elevation))
            (azimuth, elevation), (mirror, _) = angles_deg(answer), angles_deg(other)
            if self._shape.kind == "line":
                std = np.hypot(std, _cone_spread_deg(answer @ self._shape.mirror))
        return Bearings(
            time_s=time_s,
            azimuth_deg=azimuth,
            elevation_deg=np.where(self._tells_elevation(by_layer), elevation, np.nan),
            std_deg=std,
            mirror_deg=mirror,
            active=active,
            has_mirror=self._shape.mirror is not None,
            half_plane_deg=self._half_plane_deg,
        )

    def _peaks_side(self, posterior: Array) -> Array:
        """The posterior without the mirror image of its peak."""
        peak = posterior.reshape(-1, self._in_front.size).argmax(axis=1)
        posterior = posterior * (self._in_front == self._in_front.ravel()[peak, None, None])
        return np.asarray(posterior / posterior.sum(axis=(1, 2), keepdims=True))

    def _elevation(self, by_layer: Array) -> Array:
        if self._shape.kind == "line":
            return np.zeros(len(by_layer))
        steps = location(by_layer @ self._onto_elevations)
        return np.asarray(self._elevations_deg[0] + ELEVATION_STEP_DEG * steps)

    def _tells_elevation(self, by_layer: Array) -> Array:
        """A level board reads elevation from the size of its delays, which must then be known."""
        if self._shape.kind == "line":
            return np.zeros(len(by_layer), bool)
        far = by_layer @ self._is_near < 0.5
        true_to_size = by_layer @ self._is_longer < 0.5
        return np.asarray(far & (true_to_size | (self._shape.kind != "level")))

    def _ordered(self, toward: Array) -> tuple[Array, Array]:
        """Of each direction and its mirror image, the one to report and then the other."""
        mirrored = self._shape.mirrored(toward)
        if self._shape.kind == "tilted" and not self._has_front:
            usual = np.sin(np.radians(_USUAL_ELEVATION_DEG))
            keep = np.abs(toward[:, 2] - usual) <= np.abs(mirrored[:, 2] - usual)
        else:
            keep = toward @ self._shape.mirror >= 0
        return np.where(keep[:, None], toward, mirrored), np.where(keep[:, None], mirrored, toward)


def _cone_spread_deg(across: Array) -> Array:
    """How far off a line's azimuth may be because it takes the talker to be level with it.

    A line tells only the angle to its axis, whose sine is ``across``. For a talker at the
    elevation e, ``cos(angle) = cos(azimuth from the axis) cos(e)``, so e is at most the angle.
    """
    angle = np.arcsin(np.clip(across, 0, 1))[:, None]
    up = angle * (np.arange(16) + 0.5) / 16
    weights = np.exp(-0.5 * (up / np.radians(_ELEVATION_SPREAD_DEG)) ** 2)
    offsets = np.degrees(angle - np.arccos(np.minimum(np.cos(angle) / np.cos(up), 1)))
    return spread(weights / weights.sum(axis=1, keepdims=True), offsets)
