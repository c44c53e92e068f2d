"""The test scenes: talkers who stand or walk, and speak alone, at once or in turns."""

from collections.abc import Sequence

import numpy as np

from pgcc._types import Array
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.geometry.vectors import angles_deg, wrapped
from pgcc.lab.meetings import scenes
from pgcc.lab.meetings.rendering import Shoebox
from pgcc.lab.meetings.scenes import Meeting, Talker

TALKERS = {"still": 1, "walk": 1, "change": 2, "two": 2, "three": 3, "meeting": 4}
TURNS, _OVERLAP = 24, 0.2  # of a meeting; and the share of its speech that overlaps
_SIZE_M = (5, 4.5, 2.7), (8, 6.5, 3.3)
_DISTANCE_M, _HEIGHT_M, _WALK_M = (1, 3), (1.3, 1.8), (3, 6)
_APART_DEG = 30
_QUIET, _SPEECH = SAMPLE_RATE, 6 * SAMPLE_RATE


def _places(room: Shoebox, count: int, rng: np.random.Generator) -> Array:
    while True:
        places = np.array([scenes.place(room, _DISTANCE_M, _HEIGHT_M, rng) for _ in range(count)])
        azimuth_deg, _ = angles_deg(places - room.mics_m.mean(axis=0))
        gaps = np.abs(wrapped(azimuth_deg - azimuth_deg[:, None])) + 360 * np.eye(count)
        if gaps.min() > _APART_DEG:
            return places


def _trimmed(voice: Array) -> Array:
    spoken = np.flatnonzero(scenes.spoken_frames(voice))
    return voice[spoken[0] * FRAME_LENGTH : (spoken[-1] + 1) * FRAME_LENGTH]


def _in_turns(
    voices: Sequence[Sequence[Array]], turns: int, overlap: float, rng: np.random.Generator
) -> Array:
    """``(talkers, samples)``. Everyone speaks once before anyone does again."""
    order = list(range(len(voices)))
    while len(order) < turns:
        order.append((order[-1] + int(rng.integers(1, len(voices)))) % len(voices))
    said = [_trimmed(voices[who][turn % len(voices[who])]) for turn, who in enumerate(order)]
    steps = [len(each) * (1 - overlap / (1 + overlap) * rng.uniform(0, 2)) for each in said]
    starts = _QUIET + np.cumsum([0, *steps[:-1]]).astype(int)
    dry = np.zeros((len(voices), starts[-1] + len(said[-1]) + _QUIET), np.float32)
    for who, start, each in zip(order, starts, said, strict=True):
        dry[who, start : start + len(each)] += each / each.std()
    return dry


def scene(
    kind: str,
    mics_m: Array,
    voices: Sequence[Sequence[Array]],
    rt60_s: float,
    rng: np.random.Generator,
) -> Meeting:
    """With no noise. ``mics_m`` lie about the origin; ``voices`` has each talker's utterances."""
    size_m = rng.uniform(*_SIZE_M)
    centre_m = np.append(size_m[:2] / 2 + rng.uniform(-0.5, 0.5, 2), rng.uniform(0.8, 1.2))
    room = Shoebox(size_m, rt60_s, centre_m + mics_m)
    if kind == "meeting":
        dry = _in_turns(voices, TURNS, _OVERLAP, rng)
    elif kind == "change":
        dry = _in_turns(voices, 2, 0, rng)
    else:
        dry = np.pad(
            [np.resize(np.concatenate(each), _SPEECH) for each in voices], [(0, 0), (_QUIET, 0)]
        )
    frames = dry.shape[1] // FRAME_LENGTH
    if kind == "walk":
        start, end = scenes.walk(room, _WALK_M, _HEIGHT_M, _DISTANCE_M[0], rng)
        done = np.maximum(((np.arange(frames) + 0.5) * FRAME_LENGTH - _QUIET) / _SPEECH, 0)
        paths_m = [start + np.outer(done, end - start)]
    else:
        paths_m = [np.tile(each, (frames, 1)) for each in _places(room, len(dry), rng)]
    level_db = -10 * np.log10(len(dry) if kind in ("two", "three") else 1)
    talkers = [Talker(*each, level_db) for each in zip(dry, paths_m, strict=True)]
    return scenes.meeting(room, talkers, np.zeros((dry.shape[1], len(mics_m)), np.float32), rng)
