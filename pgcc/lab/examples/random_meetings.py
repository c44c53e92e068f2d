"""Random scenes to train the talker network on."""

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.geometry.vectors import unit_vectors
from pgcc.lab.augmentation import noises
from pgcc.lab.augmentation.pool import SoundPool
from pgcc.lab.augmentation.signals import resampled
from pgcc.lab.meetings import scenes
from pgcc.lab.meetings.rendering import Shoebox
from pgcc.lab.meetings.scenes import FRAME_S, Meeting, Talker

FRAMES = 96
_SAMPLES = FRAMES * FRAME_LENGTH
_HZ = fft.rfftfreq(_SAMPLES, 1 / SAMPLE_RATE)

# Ranges are uniform, and chances are for each scene or talker.
_SHAPES = {"ring": 0.7, "rectangle": 0.08, "line": 0.1, "solid": 0.06, "scattered": 0.06}
_RING_MICROPHONES = (3, 3, 4, 4, 4, 5, 6, 6, 6, 6, 8)
_RADIUS_M, _WIDE_CHANCE, _WIDE_M = (0.025, 0.13), 0.12, (0.13, 0.35)  # on a log scale
_STRETCH_CHANCE, _STRETCH = 0.2, (1, 1.35)
_MISPLACED_M = (0, 0.001)
_SIZE_M = (4, 3.5, 2.5), (9, 7.5, 3.5)
_RT60_S = (0.17, 0.9)
_TALKERS = (0.06, 0.24, 0.44, 0.19, 0.07)  # the chances of none to four
_DISTANCE_M, _HEIGHT_M = (0.6, 3.3), (0.9, 1.9)
_HIGH_CHANCE, _HIGH_M = 0.15, (1.9, 2.2)
_WALK_CHANCE, _WALK_M, _WALK_M_PER_S = 0.4, (1.5, 6), (0.4, 1.5)
_SPEEDS = (0.875, 1, 1, 1, 1, 1, 1.125, 1.25, 1.40625)  # one is picked; the fastest are children
_LEVEL_DB = 2.5  # the spread among talkers
_ALL_ALONG_CHANCE, _IN_TURNS_CHANCE = 0.4, 0.3  # else each starts and stops at random
_SNR_DB = (0, 32)
_COLOURED_CHANCE = 0.4
_SOUND_CHANCE, _RECORDED_CHANCE, _SOUND_DB = 0.3, 0.8, (-15, 2)
_SHARED_CHANCE, _SHARED_DB = 0.1, (-30, -5)  # of noise in the wires


def random_array(rng: np.random.Generator) -> Array:
    """``(microphones, 3)`` about the origin."""
    shape = rng.choice(list(_SHAPES), p=list(_SHAPES.values()))
    radii_m = _WIDE_M if rng.random() < _WIDE_CHANCE else _RADIUS_M
    radius_m, count = np.exp(rng.uniform(*np.log(radii_m))), rng.choice(_RING_MICROPHONES)
    turn_deg = 360 * np.arange(count) / count + rng.uniform(0, 360)
    if shape == "line":
        along = np.linspace(-1, 1, rng.choice([2, 4, 4]))
        return np.outer(along * max(radius_m, 0.04), unit_vectors(turn_deg[0]))
    if shape == "rectangle":
        return np.asarray(radius_m * unit_vectors(turn_deg[0] + np.array([0, 60, 180, 240])))
    if shape == "solid":
        corners = unit_vectors(60 * np.arange(6), 35 * (-1) ** np.arange(6))
        return np.asarray(1.3 * radius_m * corners)
    scatter = rng.uniform(0.7, 1.4, (count, 1)) if shape == "scattered" else 1
    return np.asarray(radius_m * scatter * unit_vectors(turn_deg))


def _path(room: Shoebox, rng: np.random.Generator) -> Array:
    if rng.random() >= _WALK_CHANCE:
        height_m = _HIGH_M if rng.random() < _HIGH_CHANCE else _HEIGHT_M
        return np.tile(scenes.place(room, _DISTANCE_M, height_m, rng), (FRAMES, 1))
    longest_m = min(_WALK_M[1], room.size_m[0] - 1)
    start, end = scenes.walk(room, (_WALK_M[0], longest_m), _HEIGHT_M, 0.8, rng)
    time_s = FRAME_S * np.arange(FRAMES) - rng.uniform(-1, 2)  # some set out late, or arrive early
    done = time_s * rng.uniform(*_WALK_M_PER_S) / np.linalg.norm(end - start)
    return np.asarray(start + np.outer(np.clip(done, 0, 1), end - start))


def _when(count: int, rng: np.random.Generator) -> Array:
    """``(talkers, frames)``: when each may be heard."""
    manner, frames = rng.random(), np.arange(FRAMES)
    if manner < _ALL_ALONG_CHANCE:
        return np.asarray(frames >= rng.integers(0, 20, (count, 1)))
    if manner < _ALL_ALONG_CHANCE + _IN_TURNS_CHANCE:
        turn = np.searchsorted(np.cumsum(rng.integers(10, 40, 10)), frames + rng.integers(-3, 4))
        late = np.searchsorted(np.cumsum(rng.integers(10, 40, 10)), frames) * (rng.random() < 0.4)
        who = np.arange(count)[:, None]
        return np.asarray(
            (turn % max(count, 2) == who) | (late.any() & (late % max(count, 2) == who))
        )
    return np.asarray(
        np.cumsum(rng.random((count, FRAMES)) < 0.03, 1) % 2 == rng.integers(2, size=(count, 1))
    )


def _voice(pool: SoundPool, rng: np.random.Generator) -> Array:
    speed = rng.choice(_SPEEDS)
    spectrum = resampled(pool.speech(round(_SAMPLES * speed), rng), _SAMPLES)
    return np.asarray(fft.irfft(spectrum))


def _noise(room: Shoebox, pool: SoundPool, rng: np.random.Generator) -> Array:
    noise = pool.white(len(room.mics_m), rng, _SAMPLES).T
    if rng.random() < _COLOURED_CHANCE:  # from many sides
        coloured = fft.irfft(fft.rfft(noise[:, :2].T) * noises.colour(_HZ, rng))
        far = Shoebox(room.size_m, max(room.rt60_s, 0.6), room.mics_m, quick=True)
        corners = rng.choice([0.05, 0.95], (2, 1, 3)) * room.size_m
        sides = (
            Talker(*each, -3) for each in zip(coloured, corners.repeat(FRAMES, 1), strict=True)
        )
        noise = 0.1 * noise + sum(scenes.at_level(far, each, rng) for each in sides)
    noise = noise * np.float32(10 ** (-rng.uniform(*_SNR_DB) / 20))
    if rng.random() < _SOUND_CHANCE:
        if pool.library and rng.random() < _RECORDED_CHANCE:
            sound = pool.library.excerpt(_SAMPLES, rng)
        else:
            sound = np.resize(pool.interferer(rng), _SAMPLES)
        path_m = np.tile(scenes.place(room, _DISTANCE_M, _HEIGHT_M, rng), (FRAMES, 1))
        noise += scenes.at_level(room, Talker(sound, path_m, rng.uniform(*_SOUND_DB)), rng)
    if rng.random() < _SHARED_CHANCE:
        shared = np.resize(pool.electrical(rng), _SAMPLES) * 10 ** (rng.uniform(*_SHARED_DB) / 20)
        noise += shared[:, None]
    return np.asarray(noise, np.float32)


def random_scene(mics_m: Array, pool: SoundPool, rng: np.random.Generator) -> Meeting:
    """The array is a little other than ``mics_m`` says."""
    size_m = rng.uniform(*_SIZE_M)
    centre_m = np.append(size_m[:2] * rng.uniform(0.25, 0.75, 2), rng.uniform(0.7, 1.4))
    stretch = rng.uniform(*_STRETCH) if rng.random() < _STRETCH_CHANCE else 1
    true_m = stretch * mics_m + rng.normal(0, rng.uniform(*_MISPLACED_M), mics_m.shape)
    room = Shoebox(size_m, rng.uniform(*_RT60_S), centre_m + true_m, quick=True)
    talkers = []
    for when in _when(rng.choice(len(_TALKERS), p=_TALKERS), rng):
        gate = np.interp(np.arange(_SAMPLES) / FRAME_LENGTH - 0.5, np.arange(FRAMES), when)
        gate = np.clip(4 * gate - 1.5, 0, 1).astype(np.float32)
        voice = _voice(pool, rng) * gate
        talkers.append(Talker(voice, _path(room, rng), rng.normal(0, _LEVEL_DB)))
    return scenes.meeting(room, talkers, _noise(room, pool, rng), rng)
