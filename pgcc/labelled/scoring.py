"""Errors, misses and false answers of directions against their labels."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from typing import Self, TypeVar

import numpy as np

from pgcc._types import Array
from pgcc.api import locate
from pgcc.diagnostics import messages
from pgcc.errors import SignalWarning, blaming
from pgcc.estimation.methods import Choice
from pgcc.geometry.vectors import wrapped
from pgcc.labelled.recording import LabelledRecording
from pgcc.results import Bearings

B = TypeVar("B", bound=Bearings)

MATCH_DEG = 30  # an answer further than this from every talker is false, as in LOCATA
CLOSE_DEG = 10


@dataclass(frozen=True)
class Sums:
    """Counts and sums, so that the scores of recordings add up to that of a folder."""

    def __add__(self, other: Self) -> Self:
        names = [each.name for each in fields(self)]
        return replace(self, **{name: getattr(self, name) + getattr(other, name) for name in names})

    def figures(self) -> dict[str, float]:
        """NaN where there is nothing to take a mean or a share of."""
        raise NotImplementedError


@dataclass(frozen=True)
class Score(Sums):
    files: int = 0
    warned_files: int = 0
    talker_files: int = 0  # those with a label
    answered_files: int = 0  # of those, the ones with a summary
    close_files: int = 0
    summary_error_sum_deg: float = 0
    frames: int = 0
    talker_frames: int = 0  # each frame counts once for each talker labelled in it
    active_frames: int = 0
    matched_frames: int = 0
    close_frames: int = 0
    error_sum_deg: float = 0
    elevation_frames: int = 0  # matched ones in which both label and answer have an elevation
    elevation_error_sum_deg: float = 0

    def figures(self) -> dict[str, float]:
        return {
            "frames": self.frames,
            "active_frames": self.active_frames,
            "error_deg": ratio(self.error_sum_deg, self.matched_frames),
            "elevation_error_deg": ratio(self.elevation_error_sum_deg, self.elevation_frames),
            "within_10_deg": ratio(self.close_frames, self.active_frames),
            "missed": 1 - ratio(self.matched_frames, self.talker_frames),
            "false": ratio(self.active_frames - self.matched_frames, self.frames),
            "summary_error_deg": ratio(self.summary_error_sum_deg, self.answered_files),
            "summary_within_10_deg": ratio(self.close_files, self.talker_files),
            "warned": ratio(self.warned_files, self.files),
        }


def ratio(total: float, count: int) -> float:
    return total / count if count else math.nan


def overall(scores: Iterable[Score]) -> Score:
    return sum(scores, Score())


def locate_recording(recording: LabelledRecording, method: Choice = "pgcc-offline") -> Bearings:
    return answers_to(recording, locate, method)


def answers_to(recording: LabelledRecording, call: Callable[..., B], method: Choice) -> B:
    """What a user gets, with guesses in the inactive frames. Warnings are kept, not raised."""
    with blaming(recording.name), warnings.catch_warnings(action="ignore", category=SignalWarning):
        found = call(
            recording.audio,
            sample_rate=recording.sample_rate,
            array=recording.array,
            method=method,
            speed_of_sound=recording.speed_of_sound,
            gate=False,
        )
    return replace(found, warnings=recording.warnings + found.warnings)


def complaints(found: Bearings) -> list[str]:
    """Its warnings less the note on a mirror image, which comes whatever the audio holds."""
    return [message for message in found.warnings if not messages.is_about_mirror(message)]


def errors_deg(azimuth_deg: Array, mirror_deg: Array, truth_deg: Array) -> Array:
    """``(answers, labels)``. Of an answer and its stated mirror image, the nearer one counts."""
    return np.asarray(
        np.fmin(*(np.abs(wrapped(each[:, None] - truth_deg)) for each in (azimuth_deg, mirror_deg)))
    )


def frame_errors_deg(recording: LabelledRecording, found: Bearings) -> Array:
    """``(frames, labels)``, infinite where a label does not hold."""
    errors = errors_deg(found.azimuth_deg, found.mirror_deg, recording.truth("azimuth_deg"))
    return np.where(recording.labelled(found.time_s), errors, np.inf)


def score_recording(recording: LabelledRecording, found: Bearings) -> Score:
    """Only the active frames of ``found`` are answers."""
    counts = Score(
        files=1,
        warned_files=int(bool(complaints(found))),
        frames=len(found),
        active_frames=int(found.active.sum()),
    )
    if not recording.labels:
        return counts

    errors = frame_errors_deg(recording, found)[found.active]
    nearest, error = errors.argmin(axis=1), errors.min(axis=1)
    matched = error <= MATCH_DEG
    off_level = found.elevation_deg[found.active] - recording.truth("elevation_deg")[nearest]
    off_level = np.abs(off_level[matched & np.isfinite(off_level)])

    summary = found.summary()
    answer = np.array([[summary["azimuth_deg"]], [summary.get("mirror_deg", np.nan)]])
    summary_error = float(errors_deg(answer[0], answer[1], recording.truth("azimuth_deg")).min())
    return counts + Score(
        talker_files=1,
        answered_files=int(math.isfinite(summary_error)),
        close_files=int(summary_error <= CLOSE_DEG),
        summary_error_sum_deg=float(np.nan_to_num(summary_error)),
        talker_frames=int(recording.labelled(found.time_s).sum()),
        matched_frames=int(matched.sum()),
        close_frames=int(np.sum(error <= CLOSE_DEG)),
        error_sum_deg=float(error[matched].sum()),
        elevation_frames=len(off_level),
        elevation_error_sum_deg=float(off_level.sum()),
    )
