"""Talkers in a room, and their truth for each frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import signal

from pgcc._types import Array
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.geometry.vectors import angles_deg, unit_vectors
from pgcc.lab.data.talking import BLOCK, talking
from pgcc.lab.meetings.rendering import Shoebox

FRAME_S = FRAME_LENGTH / SAMPLE_RATE
LEVEL = 0.05  # the RMS of a talker at 0 dB
_WALL_GAP_M = 0.3
_HIGH_PASS = signal.butter(2, 40, "high", fs=SAMPLE_RATE, output="sos")  # images add up to a rumble


Range = tuple[float, float]


class Talker(NamedTuple):
    dry: Array  # (samples,)
    path_m: Array  # (frames, 3)
    level_db: float = 0  # at the microphones, while talking


@dataclass(frozen=True)
class Meeting:
    """Each truth is ``(frames, talkers)``."""

    audio: Array
    azimuth_deg: Array
    elevation_deg: Array
    talks: Array


def spoken_frames(dry: Array) -> Array:
    """Those of which two thirds have talking. Silence that was put in is not held against it."""
    blocks = dry[: len(dry) // FRAME_LENGTH * FRAME_LENGTH].reshape(-1, BLOCK)
    if not (said := blocks.any(axis=1)).any():
        return np.zeros(len(dry) // FRAME_LENGTH, bool)
    flags = talking(blocks.ravel(), float(np.percentile(blocks[said].var(axis=1), 95)))
    return np.asarray(flags.reshape(-1, FRAME_LENGTH // BLOCK).mean(axis=1) > 2 / 3)


def at_level(room: Shoebox, source: Talker, rng: np.random.Generator) -> Array:
    wet = signal.sosfilt(_HIGH_PASS, room.heard(source.dry, source.path_m, rng), axis=0)
    power = np.mean(wet**2) / max(np.mean(source.dry != 0), 1e-3)
    return np.asarray(wet * 10 ** (source.level_db / 20) / np.sqrt(power + 1e-20), np.float32)


def meeting(
    room: Shoebox, talkers: Sequence[Talker], noise: Array, rng: np.random.Generator
) -> Meeting:
    """``noise`` is ``(samples, microphones)``, on the scale of the talkers' levels."""
    frames = len(noise) // FRAME_LENGTH
    paths_m = np.reshape([each.path_m for each in talkers], (len(talkers), frames, 3))
    azimuth_deg, elevation_deg = angles_deg(paths_m - room.mics_m.mean(axis=0))
    return Meeting(
        audio=LEVEL * sum((at_level(room, each, rng) for each in talkers), noise),
        azimuth_deg=azimuth_deg.T,
        elevation_deg=elevation_deg.T,
        talks=np.reshape([spoken_frames(each.dry) for each in talkers], (-1, frames)).T > 0,
    )


def is_inside(room: Shoebox, places_m: Array) -> bool:
    return bool(np.all((places_m > _WALL_GAP_M) & (places_m < room.size_m - _WALL_GAP_M)))


def place(room: Shoebox, distance_m: Range, height_m: Range, rng: np.random.Generator) -> Array:
    centre = room.mics_m.mean(axis=0)
    while True:
        far_m, up_m = rng.uniform(*distance_m), rng.uniform(*height_m) - centre[2]
        if abs(up_m) < 0.85 * far_m:
            up_deg = np.degrees(np.arcsin(up_m / far_m))
            if is_inside(room, at := centre + far_m * unit_vectors(rng.uniform(0, 360), up_deg)):
                return np.asarray(at)


def walk(
    room: Shoebox,
    length_m: Range,
    height_m: Range,
    nearest_m: float,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """The ends of a straight walk that keeps its distance from the array."""
    centre = room.mics_m.mean(axis=0)
    while True:
        start = np.append(rng.uniform(0, room.size_m[:2]), rng.uniform(*height_m))
        end = start + rng.uniform(*length_m) * unit_vectors(rng.uniform(0, 360))
        line = np.linspace(start, end, 30)
        if is_inside(room, line) and np.linalg.norm(line - centre, axis=1).min() > nearest_m:
            return start, end
