"""The delay between two microphones."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.pair_monitor import Monitor
from pgcc.errors import InputError
from pgcc.estimation import methods
from pgcc.estimation.analysis import Analysis
from pgcc.estimation.methods import Choice, Method
from pgcc.evidence.scorer import Frames
from pgcc.geometry.pair import (
    SPEED_OF_SOUND,
    Pair,
    centimetre_hint,
    checked_spacing,
    checked_speed,
    interpolator,
    lag_prior,
)
from pgcc.io.audio import Source, open_recording
from pgcc.results import Track
from pgcc.tracking import posterior as readout
from pgcc.tracking.tracker import Motion, drift

# Tuned on validation speakers and rooms. Steps are shares of the largest lag.
_JUMP = 0.002
_STEPS = {0.04: 0.01}
_TEMPER = 0.9  # a network learns to add up eight frames; longer runs share more mistakes
_SPREAD_SCALE = {"frame": 0.85, "causal": 0.95, "offline": 1.45}  # echoes mislead frames alike
_LEAST_SPREAD = 0.04  # samples
_CLUELESS = 0.75  # a spread of this share of the largest lag is worse than knowing nothing


@lru_cache(maxsize=32)
def _grid_for(pair: Pair, tracked: bool) -> tuple[Motion, Array]:
    """A tracker's peaks grow sharp, so it gets a finer grid where that is cheap."""
    grid = pair.grid(8 if tracked and pair.max_lag < 25 else 4)
    if not tracked:
        return Motion(lag_prior(grid), _JUMP), grid
    sines = grid / pair.max_lag
    return Motion(lag_prior(grid), _JUMP, (drift(sines - sines[:, None], _STEPS),)), grid


class PairAnalysis(Analysis[Track]):
    def __init__(
        self,
        method: Method,
        sample_rate: float,
        spacing_m: float,
        channels: Sequence[int] | None,
        speed_of_sound: float,
        gate: bool,
    ) -> None:
        self.pair = Pair(
            checked_spacing(spacing_m), checked_speed(speed_of_sound), method.sample_rate
        )
        if not self.pair.max_lag < method.frame_length / 2 - 2:
            raise InputError(
                f"at {speed_of_sound:g} m/s, the delay over {spacing_m:g} m does not fit in a frame"
            )
        self._scorer = method.scorer(self.pair)
        motion, self.grid = _grid_for(self.pair, method.context != "frame")
        super().__init__(method, motion, sample_rate, channels, 2, gate)
        self._prior = motion.prior
        self._onto_grid = interpolator(self._scorer.lags, self.grid)
        self._monitor = Monitor(self.pair, method.frame_length)
        self._own_lags: list[Array] = []  # from an estimator that gives its own answers
        self._far_off = 0  # active frames whose delay would not fit a hundredth of the spacing

    def _observe(self, frames: Array) -> tuple[Array, Array, Array]:
        shared = Frames(frames, self.method.sample_rate)
        evidence = self._scorer.score(shared)
        if evidence.lag is not None and self.method.context == "frame":
            self._own_lags.append(evidence.lag)
        faults, _ = self._monitor.check(shared)
        scores = evidence.alone if self.method.context == "frame" else _TEMPER * evidence.to_add
        return scores @ self._onto_grid, evidence.presence, faults

    def _read(self, time_s: Array, posterior: Array, active: Array) -> Track:
        pair, grid = self.pair, self.grid
        if not self._own_lags:
            lag = grid[0] + (grid[1] - grid[0]) * readout.location(posterior, self._prior)
        else:
            lag, self._own_lags = np.concatenate(self._own_lags), []
        spread = readout.spread(posterior, grid - lag[:, None])
        active = active & (spread < max(_CLUELESS * pair.max_lag, 0.5))
        spread = np.hypot(_SPREAD_SCALE[self.method.context] * spread, _LEAST_SPREAD)
        self._far_off += int(np.count_nonzero(np.abs(lag[active]) > pair.max_lag / 100 + 0.5))
        lag, spread = self._gated(lag, active), self._gated(spread, active)
        return Track(
            time_s=time_s,
            tdoa_s=lag / pair.sample_rate,
            angle_deg=pair.angle_deg(lag),
            std_s=spread / pair.sample_rate,
            active=active,
            pair=pair,
        )

    def _review(self, last: bool) -> None:
        faults = self._monitor.lasting(last)
        for fault in faults:
            self._warn_once(fault.describe(*self._framer.channels))
        if faults:
            return
        self._explain_inactivity(self._monitor.ever_related, last)
        hint = centimetre_hint(self.pair.spacing_m)
        if hint and last and self._far_off < self._active_frames / 4:
            self._warn_once(
                f"the delays would fit a far smaller spacing than {self.pair.spacing_m:g} m.{hint}"
            )


class Stream(PairAnalysis):
    """`estimate` for live audio: `push` blocks of any size, then `flush`.

    The numbers are those of `estimate` with the same method.
    """

    live = True

    def __init__(
        self,
        sample_rate: float,
        spacing_m: float,
        *,
        channels: Sequence[int] | None = None,
        method: Choice = "pgcc-causal",
        speed_of_sound: float = SPEED_OF_SOUND,
        gate: bool = True,
    ) -> None:
        super().__init__(
            methods.resolve_live(method), sample_rate, spacing_m, channels, speed_of_sound, gate
        )


def estimate(
    source: Source,
    *,
    spacing_m: float,
    sample_rate: float | None = None,
    channels: Sequence[int] | None = None,
    method: Choice = "pgcc-offline",
    speed_of_sound: float = SPEED_OF_SOUND,
    gate: bool = True,
) -> Track:
    """The delay and angle of a talker, for each 64 ms frame.

    Args:
        source: A path, one path a microphone, or an array of ``(samples, channels)``.
        spacing_m: The distance between the two microphones.
        sample_rate: In Hz; an array needs it.
        channels: The two channels to use, counted from 0.
        method: ``gcc-phat``, ``pgcc-frame``, ``pgcc-causal``, ``pgcc-offline`` or a model's path.
        speed_of_sound: In m/s.
        gate: False gives the best guess, not NaN, in inactive frames.

    Raises:
        InputError: The audio or a setting is malformed.
        OSError: A file cannot be opened.
    """
    chosen = methods.resolve(method, "offline")
    with open_recording(source, sample_rate) as recording:
        analysis = PairAnalysis(
            chosen, recording.sample_rate, spacing_m, channels, speed_of_sound, gate
        )
        return Track.joined(list(analysis.run(recording.blocks)))
