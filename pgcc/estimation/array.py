"""The direction of a talker from three or more microphones."""

from collections.abc import Sequence

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.pair_monitor import Fault, Monitor
from pgcc.errors import InputError
from pgcc.estimation import methods
from pgcc.estimation.analysis import Analysis
from pgcc.estimation.methods import Choice, Method
from pgcc.evidence.scorer import Frames
from pgcc.geometry.directions import (
    AZIMUTH_STEP_DEG,
    Directions,
    Positions,
    checked_positions,
    choose_pairs,
    line_bearing_deg,
)
from pgcc.geometry.pair import SPEED_OF_SOUND, Pair, checked_speed
from pgcc.io.audio import Source, open_recording
from pgcc.results import Bearings
from pgcc.tracking import posterior as readout
from pgcc.tracking.tracker import Motion, drift

# Tuned on validation speakers and rooms.
_JUMP = 0.002
_AZIMUTH_STEPS, _ELEVATION_STEPS = {3.0: 0.01}, {6.0: 0.01}  # degrees
# The weight of each microphone past the first, however many pairs they make.
_TEMPER = {"frame": 1.3, "causal": 1.0, "offline": 0.8}
_LEAST_SPREAD_DEG = 0.5
_CLUELESS_DEG = 90
_PLAINLY_PRESENT = 4  # log-odds
_PLAINLY_RELATED = 2.5  # times what chance allows


class ArrayAnalysis(Analysis[Bearings]):
    def __init__(
        self,
        method: Method,
        sample_rate: float,
        mics_m: Positions,
        channels: Sequence[int] | None,
        speed_of_sound: float,
        gate: bool,
    ) -> None:
        self._mics, speed = checked_positions(mics_m), checked_speed(speed_of_sound)
        if method.model and not method.needs_speech:
            raise InputError(
                f"{method.model.name} gives only a delay; directions need evidence over all lags"
            )
        self._pairs = choose_pairs(
            self._mics, lambda apart_m: method.fits(Pair(apart_m, speed, method.sample_rate))
        )
        directions = Directions(self._mics)
        self.grid, up = directions.azimuth_deg, directions.elevation_deg
        drifts = (
            drift(up - up[:, None], _ELEVATION_STEPS),
            drift(readout.wrapped(self.grid - self.grid[:, None]), _AZIMUTH_STEPS),
        )
        super().__init__(
            method,
            Motion(directions.prior, _JUMP, drifts),
            sample_rate,
            channels,
            len(self._mics),
            gate,
        )
        self._framer.exact = True

        self._scorers, self._monitors, projections = [], [], []
        for first, second in self._pairs:
            apart_m = round(float(np.linalg.norm(self._mics[first] - self._mics[second])), 6)
            pair = Pair(apart_m, speed, method.sample_rate)
            self._scorers.append(method.scorer(pair))
            self._monitors.append(Monitor(pair, method.frame_length))
            projections.append(directions.projection(first, second, pair, self._scorers[-1].lags))
        self._projection = np.concatenate(projections)
        self._members = np.array(
            [[mic in pair for mic in range(len(self._mics))] for pair in self._pairs]
        )
        self._dead_frames, self._heard_frames = np.zeros(len(self._mics), int), 0
        self._line_deg = line_bearing_deg(self._mics)
        level = np.array([self._mics[j, :2] - self._mics[i, :2] for i, j in self._pairs])
        crossings = np.abs(level @ (level[:, ::-1] * [1, -1]).T)
        lengths = np.linalg.norm(level, axis=1)
        self._crossing = crossings > 0.03 * np.outer(
            lengths, lengths
        )  # which pairs are not parallel
        self._reported: set[Fault] = set()

    def _observe(self, frames: Array) -> tuple[Array, Array, Array]:
        evidence, checks = [], []
        for pair, scorer, monitor in zip(self._pairs, self._scorers, self._monitors, strict=True):
            shared = Frames(frames[:, pair], self.method.sample_rate)
            evidence.append(scorer.score(shared))
            checks.append(monitor.check(shared))
        faults, related = (np.stack(column, axis=1) for column in zip(*checks, strict=True))

        presences = np.stack([each.presence for each in evidence], axis=1)

        # A microphone is dead while it has nothing in common with any other, and they plainly do;
        # or while it shares only hum with them, and they hear the talker.
        heard = related.max(axis=1) > _PLAINLY_RELATED
        dead = heard[:, None] & ~((related > 1) @ self._members)
        talking = presences.max(axis=1) > _PLAINLY_PRESENT
        dead |= talking[:, None] & ~((presences > 0) @ self._members)
        dead |= (np.ptp(frames, axis=2) == 0) & (faults != Fault.SILENT).any(axis=1)[:, None]
        self._dead_frames += dead.sum(axis=0)
        self._heard_frames += int(np.sum(talking | dead.any(axis=1)))

        sound = (faults == Fault.NONE) & ~(dead @ self._members.T)
        pairs, microphones = np.maximum(sound.sum(axis=1), 1), (sound @ self._members).sum(axis=1)
        weights = (
            sound * (_TEMPER[self.method.context] * (microphones - 1) / pairs)[:, None]
        ).astype(np.float32)
        scores = [
            each.alone if self.method.context == "frame" else each.to_add for each in evidence
        ]
        scores = [score * weight[:, None] for score, weight in zip(scores, weights.T, strict=True)]
        presence = (presences * sound).sum(axis=1) / pairs
        # Parallel pairs alone would name a direction that they cannot tell from its mirror image.
        spanning = sound if self._line_deg is not None else sound & (sound @ self._crossing)
        enough = spanning.any(axis=1) & ((faults == Fault.BEYOND).mean(axis=1) < 0.25)
        on_grid = (np.concatenate(scores, axis=1) @ self._projection).reshape(
            len(frames), *self._no_scores.shape[1:]
        )
        return (
            on_grid,
            presence,
            np.where(enough, Fault.NONE, np.maximum(faults.max(axis=1), Fault.SILENT)),
        )

    def _read(self, time_s: Array, posterior: Array, active: Array) -> Bearings:
        around, points, line = posterior.sum(axis=1), len(self.grid), self._line_deg
        # Cut the circle open opposite the peak.
        start = around.argmax(axis=1) - points // 2
        order = (start[:, None] + np.arange(points)) % points
        if line is not None:  # only the peak's side of the line
            side = readout.wrapped(self.grid - line) >= 0
            around = around * (side == side[around.argmax(axis=1)][:, None])
            around /= around.sum(axis=1, keepdims=True)
        azimuth = AZIMUTH_STEP_DEG * (
            start + readout.location(np.take_along_axis(around, order, axis=1))
        )
        spread = readout.spread(around, readout.wrapped(self.grid - azimuth[:, None]))
        if line is not None:
            azimuth = line + np.abs(readout.wrapped(azimuth - line))
        active = active & (spread < _CLUELESS_DEG)
        return Bearings(
            time_s=time_s,
            azimuth_deg=self._gated(azimuth % 360 % 360, active),  # -1e-20 % 360 is 360
            std_deg=self._gated(np.hypot(spread, _LEAST_SPREAD_DEG), active),
            active=active,
            half_plane_deg=None if line is None else (line, line + 180),
        )

    def _review(self, last: bool) -> None:
        channels = self._framer.channels
        dead = self._dead_frames >= max(min(self._heard_frames / 2, 80), 1 if last else 8)
        for mic in np.flatnonzero(dead):
            self._warn_once(f"channel {channels[mic]} is dead and is left out")
        left = ~(self._members @ dead)
        spans = left.any() if self._line_deg is not None else self._crossing[left][:, left].any()
        if dead.any() and not spans:
            self._warn_once(
                "the microphones that are not dead are too few, or in a line, to tell an azimuth"
            )
        if self._line_deg is not None:
            self._warn_once(
                "the microphones are in a line, which can only tell a half plane: "
                f"azimuths are given from {self._line_deg:g} to {self._line_deg + 180:g} degrees, "
                "and their mirror images are as likely"
            )
        found = [
            (fault, channels[first], channels[second])
            for (first, second), monitor in zip(self._pairs, self._monitors, strict=True)
            for fault in monitor.lasting(last)
            if not (dead[first] or dead[second])
        ]
        for kind in dict.fromkeys(fault for fault, *_ in found):
            pairs = [pair for fault, *pair in found if fault == kind]
            if kind not in self._reported and (
                kind != Fault.SILENT or len(pairs) == len(self._pairs)
            ):
                self._reported.add(kind)
                others = "".join(
                    f"; likewise {first} and {second}"
                    for first, second in pairs[1:4]
                    if kind != Fault.SILENT
                )
                self._warn_once(kind.describe(*pairs[0]) + others)
        if not found and spans:
            self._explain_inactivity(any(monitor.ever_related for monitor in self._monitors), last)


class ArrayStream(ArrayAnalysis):
    """`locate` for live audio: `push` blocks of any size, then `flush`."""

    live = True

    def __init__(
        self,
        sample_rate: float,
        mics_m: Positions,
        *,
        channels: Sequence[int] | None = None,
        method: Choice = "pgcc-causal",
        speed_of_sound: float = SPEED_OF_SOUND,
        gate: bool = True,
    ) -> None:
        super().__init__(
            methods.resolve_live(method), sample_rate, mics_m, channels, speed_of_sound, gate
        )


def locate(
    source: Source,
    *,
    mics_m: Positions,
    sample_rate: float | None = None,
    channels: Sequence[int] | None = None,
    method: Choice = "pgcc-offline",
    speed_of_sound: float = SPEED_OF_SOUND,
    gate: bool = True,
) -> Bearings:
    """The azimuth of a talker, for each 64 ms frame.

    ``mics_m`` has the ``(x, y)`` or ``(x, y, z)`` of each channel, or of each of ``channels``.
    The other arguments are those of `estimate`.
    """
    chosen = methods.resolve(method, "offline")
    with open_recording(source, sample_rate) as recording:
        analysis = ArrayAnalysis(
            chosen, recording.sample_rate, mics_m, channels, speed_of_sound, gate
        )
        return Bearings.joined(list(analysis.run(recording.blocks)))
