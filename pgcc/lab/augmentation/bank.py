"""A bank of random rooms for training our network, grouped by spacing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.geometry import pair as geometry
from pgcc.geometry.pair import SAMPLE_RATE, SPEED_OF_SOUND
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import create_hdf5, open_hdf5
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.rooms import acoustics

SPACING_RANGE_M = (0.02, 1.0)
TAPS = 12_288
_ORDER = 36  # image sources up to here, then a diffuse tail
_HZ = fft.rfftfreq(TAPS, 1 / SAMPLE_RATE)
_TIME_S = np.arange(TAPS) / SAMPLE_RATE

# What the rooms are drawn from. Ranges are uniform, and chances are for each room.
_SIZE_M = ((2.8, 2.8, 2.3), (10, 10, 4))  # on a log scale
_HALL_CHANCE, _HALL_SCALE = 0.06, 1.8
_WALL_CHANCE, _TABLE_CHANCE = 0.5, 0.07  # where the pair is mounted; else it stands free
_ALONG_WALL_CHANCE = 0.75
_TILT_CHANCE, _TILT_RAD = 0.15, 0.4
_LEVEL_TALKER_CHANCE = 0.45  # at the pair's height
_FARTHEST_TALKER_M = (1.5, 5)
_SPACING_ERROR, _SPACING_LIMITS = 0.01, (0.97, 1.03)  # of the real spacing against the stated one
_ANECHOIC_CHANCE, _RT60_S = 0.1, (0.08, 1.15)
_IDEAL_CHANCE = 0.6  # even walls and an all-round talker, as simulators have them
_NEGATIVE_WALLS_CHANCE = 0.7  # in an ideal room: Lehmann and Johansson's negative coefficients

_HIGH_PASS_HZ = 25  # takes out the offset that positive reflections add up to
_TAIL_MATCH, _FADE_OUT = 400, 1024  # samples


@dataclass(frozen=True)
class Rooms:
    """A talker's responses in several rooms, at pairs of one spacing."""

    spacing_m: float
    responses: Array  # (rooms, 2, TAPS), of unit energy
    tdoa_s: Array  # (rooms,)

    def __len__(self) -> int:
        return len(self.tdoa_s)

    def __getitem__(self, rooms: slice) -> "Rooms":
        return Rooms(self.spacing_m, self.responses[rooms], self.tdoa_s[rooms])


def spacings_m(count: int) -> Array:
    """The whole range on a log scale, twice as dense around the sizes of common devices."""
    scale = np.linspace(np.log(SPACING_RANGE_M[0]), np.log(SPACING_RANGE_M[1]), 1000)
    density = 1 + 3 * np.exp(-0.5 * ((scale - np.log(0.19)) / 0.4) ** 2)
    share = np.cumsum(density) - density[0]
    return np.asarray(np.exp(np.interp(np.linspace(0, 1, count), share / share[-1], scale)))


def _place_pair(size: Array, spacing_m: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """The pair's centre, and its microphones ``(2, 3)``."""
    centre = rng.uniform([0.3, 0.3, 0.6], [size[0] - 0.3, size[1] - 0.3, 2])
    turn = rng.uniform(0, 2 * np.pi)
    tilt = rng.normal(0, _TILT_RAD) * (rng.random() < _TILT_CHANCE)
    mounting = rng.random()
    if mounting < _WALL_CHANCE:
        centre[0] = rng.uniform(0.04, 0.6)
        turn = np.pi / 2 if rng.random() < _ALONG_WALL_CHANCE else turn
    elif mounting < _WALL_CHANCE + _TABLE_CHANCE:  # the floor stands in for the table
        centre[2] = rng.uniform(0.01, 0.2)
    axis = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    return centre, centre + np.outer([-0.5, 0.5], axis * spacing_m)


def _layout(spacing_m: float, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """A room's size, its microphones and its talker."""
    while True:
        size = np.exp(rng.uniform(*np.log(_SIZE_M)))
        size *= _HALL_SCALE if rng.random() < _HALL_CHANCE else 1
        centre, mics = _place_pair(size, spacing_m, rng)
        talkers = rng.uniform([0.3, 0.3, 0.4], [size[0] - 0.3, size[1] - 0.3, 2], (64, 3))
        if rng.random() < _LEVEL_TALKER_CHANCE:
            talkers[:, 2] = centre[2]
        distance = np.linalg.norm(talkers - centre, axis=1)
        allowed = (distance > 0.3 + spacing_m / 2) & (distance < rng.uniform(*_FARTHEST_TALKER_M))
        if allowed.any() and np.all((mics > 0) & (mics < size)):
            return size, mics, talkers[allowed.argmax()]


def _image_sources(
    size: Array, talker: Array, rt60_s: float, rng: np.random.Generator, *, ideal: bool
) -> tuple[Array, Array]:
    """Their positions and gains. The first is the talker."""
    cells = acoustics.lattice(_ORDER if rt60_s else 0)
    bounces, images = np.abs(cells), acoustics.image_positions(cells, size, talker)
    loss = acoustics.decay_exponent(size.tolist(), SPEED_OF_SOUND) / max(rt60_s, 0.01) / 2
    by_axis = np.ones(3) if ideal else rng.uniform(0.5, 1.7, 3)
    gains, order = np.exp(-loss * by_axis @ bounces).astype(np.float32), bounces.sum(axis=0)
    if not ideal:  # rough walls, and a talker who faces somewhere
        scatter_m = rng.uniform(0, 0.1) * np.sqrt(order, dtype=np.float32)
        images += scatter_m * rng.standard_normal(images.shape, np.float32)
        gains[1:] *= rng.uniform(0.35, 1.2) * rng.uniform(0.5, 1.5, len(gains) - 1)
    elif rng.random() < _NEGATIVE_WALLS_CHANCE:
        gains[order % 2 == 1] *= -1
    return images, gains


def _early_response(size: Array, mics: Array, images: Array, gains: Array) -> tuple[Array, int]:
    """``(2, TAPS)`` from the direct sound on, and the tap at which the images run out."""
    paths = [acoustics.distances(images, mic) for mic in mics]
    direct_m = float(min(path[0] for path in paths))
    complete_m = max((_ORDER - 2) / float(np.linalg.norm(1 / size)), direct_m + 20)
    start, end = (int(metres / SPEED_OF_SOUND * SAMPLE_RATE) for metres in (direct_m, complete_m))
    early = [
        acoustics.sum_images(path, gains, complete_m, SPEED_OF_SOUND, SAMPLE_RATE) for path in paths
    ]
    response = np.pad(np.stack(early), [(0, 0), (0, TAPS)])[:, start : start + TAPS]
    return response, min(end - start + acoustics.LEAD, TAPS)


def _tail(early: Array, noise: Array, rt60_s: float) -> Array:
    """``noise`` that decays from the level at which ``early`` ends, for the remaining taps."""
    level = np.diff(early[:, -_TAIL_MATCH:]).std() / np.sqrt(2)  # without the slow drift
    since_match_s = _TIME_S + _TAIL_MATCH / 2 / SAMPLE_RATE
    decaying = noise * 10 ** (-3 * since_match_s / rt60_s)
    return np.asarray(level * decaying[:, : TAPS - early.shape[1]])


def _high_passed(spectrum: Array, cut_off_hz: float) -> Array:
    return np.asarray(spectrum * _HZ**2 / (_HZ**2 + cut_off_hz**2))


def unit_energy(response: Array) -> Array:
    """``(2, TAPS)``, scaled so that speech keeps about its power."""
    return np.asarray(response / np.sqrt(np.mean(np.abs(fft.rfft(response)[:, _HZ > 100]) ** 2)))


def _random_room(spacing_m: float, rng: np.random.Generator) -> tuple[Array, float]:
    """A response ``(2, TAPS)`` of unit energy that starts at the direct sound, and its delay."""
    real_spacing_m = spacing_m * np.clip(rng.normal(1, _SPACING_ERROR), *_SPACING_LIMITS)
    size, mics, talker = _layout(real_spacing_m, rng)
    rt60_s = 0 if rng.random() < _ANECHOIC_CHANCE else rng.uniform(*_RT60_S)
    ideal = rng.random() < _IDEAL_CHANCE
    images, gains = _image_sources(size, talker, rt60_s, rng, ideal=ideal)
    response, end = _early_response(size, mics, images, gains)
    if rt60_s:
        white = fft.rfft(rng.standard_normal((2, TAPS)))
        noise = acoustics.diffuse(white, _HZ, spacing_m, level_field=ideal)
        response[:, end:] += _tail(response[:, :end], fft.irfft(noise), rt60_s)
    spectrum = _high_passed(fft.rfft(response), _HIGH_PASS_HZ)
    response = fft.irfft(spectrum)
    if rt60_s and not ideal:  # high frequencies die sooner
        high = fft.irfft(_high_passed(spectrum, rng.uniform(1500, 6000)))
        response -= high * (1 - 10 ** (-3 * _TIME_S * rng.uniform(0, 1.5) / rt60_s))
    response[:, -_FADE_OUT:] *= np.linspace(1, 0, _FADE_OUT)
    return unit_energy(response), float(geometry.tdoa_s(talker, mics, SPEED_OF_SOUND))


def simulate(spacing_m: float, rooms: int, seed: int) -> Rooms:
    drawn = (
        _random_room(spacing_m, seeding.generator(seed, "bank", spacing_m, index))
        for index in range(rooms)
    )
    responses, delays = zip(*drawn, strict=True)
    return Rooms(spacing_m, np.array(responses, np.float16), np.array(delays))


def write(path: Path, spacings: int, rooms: int, seed: int) -> None:
    with create_hdf5(
        path, "bank", sample_rate=SAMPLE_RATE, speed_of_sound=SPEED_OF_SOUND, seed=seed
    ) as file:
        file["spacing_m"] = grid = spacings_m(spacings).round(4)
        responses = file.create_dataset("responses", (spacings, rooms, 2, TAPS), np.float16)
        delays = file.create_dataset("tdoa_s", (spacings, rooms), float)
        tasks = [(float(spacing_m), rooms, seed) for spacing_m in grid]
        for index, group in enumerate(fan_out(simulate, tasks, "random rooms")):
            responses[index], delays[index] = group.responses, group.tdoa_s


def read(path: Path) -> list[Rooms]:
    """The rooms of each spacing, from the narrowest."""
    with open_hdf5(path, "bank") as file:
        columns = (file[key][()] for key in ("spacing_m", "responses", "tdoa_s"))
        return [
            Rooms(float(spacing_m), responses, tdoa_s)
            for spacing_m, responses, tdoa_s in zip(*columns, strict=True)
        ]
