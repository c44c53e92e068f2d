"""A bank of random rooms for training our network, grouped by spacing."""

from pathlib import Path

import numpy as np
from scipy import fft, special

from pgcc._types import Array
from pgcc.geometry import pair as geometry
from pgcc.geometry.pair import SAMPLE_RATE, SPEED_OF_SOUND
from pgcc.lab.common import seeding
from pgcc.lab.common.parallel import fan_out
from pgcc.lab.common.storage import create_hdf5
from pgcc.lab.rooms import acoustics

SPACING_RANGE_M = (0.02, 1.0)
TAPS = 12_288
_ORDER = 36  # image sources up to here, then a diffuse tail
_HZ = fft.rfftfreq(TAPS, 1 / SAMPLE_RATE)


def spacings_m(count: int) -> Array:
    """The whole range on a log scale, twice as dense around the sizes of common devices."""
    scale = np.linspace(np.log(SPACING_RANGE_M[0]), np.log(SPACING_RANGE_M[1]), 1000)
    density = 1 + 3 * np.exp(-0.5 * ((scale - np.log(0.19)) / 0.4) ** 2)
    share = np.cumsum(density) - density[0]
    return np.asarray(np.exp(np.interp(np.linspace(0, 1, count), share / share[-1], scale)))


def diffuse(independent: Array, hz: Array, spacing_m: float, *, level_field: bool = False) -> Array:
    """Mix two independent spectra to the coherence of sound from all around, or in a plane."""
    turns = 2 * hz * spacing_m / SPEED_OF_SOUND
    coherence = (special.j0(np.pi * turns) if level_field else np.sinc(turns)).astype(np.float32)
    common, opposed = (
        np.sqrt((1 + coherence) / 2) * independent[0],
        np.sqrt((1 - coherence) / 2) * independent[1],
    )
    return np.stack([common + opposed, common - opposed])


def _layout(spacing_m: float, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """A room's size, its microphones and its talker."""
    while True:
        size = np.exp(rng.uniform(np.log([2.8, 2.8, 2.3]), np.log([10, 10, 4])))
        size *= 1.8 if rng.random() < 0.06 else 1  # a hall
        centre = rng.uniform([0.3, 0.3, 0.6], [size[0] - 0.3, size[1] - 0.3, 2])
        turn, tilt = rng.uniform(0, 2 * np.pi), rng.normal(0, 0.4) * (rng.random() < 0.15)
        mounting = rng.random()
        if mounting < 0.5:  # on a wall, and mostly along it
            centre[0] = rng.uniform(0.04, 0.6)
            turn = np.pi / 2 if rng.random() < 0.75 else turn
        elif mounting < 0.57:  # the floor stands in for a table
            centre[2] = rng.uniform(0.01, 0.2)
        axis = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
        mics = centre + np.outer([-0.5, 0.5], axis * spacing_m)
        talkers = rng.uniform([0.3, 0.3, 0.4], [size[0] - 0.3, size[1] - 0.3, 2], (64, 3))
        if rng.random() < 0.45:
            talkers[:, 2] = centre[2]
        distance = np.linalg.norm(talkers - centre, axis=1)
        allowed = (distance > 0.3 + spacing_m / 2) & (distance < rng.uniform(1.5, 5))
        if allowed.any() and np.all((mics > 0) & (mics < size)):
            return size, mics, talkers[allowed.argmax()]


def _random_room(spacing_m: float, rng: np.random.Generator) -> tuple[Array, float]:
    """A response ``(2, TAPS)`` of unit energy that starts at the direct sound, and its delay."""
    size, mics, talker = _layout(spacing_m * np.clip(rng.normal(1, 0.01), 0.97, 1.03), rng)
    rt60_s = 0 if rng.random() < 0.1 else rng.uniform(0.08, 1.15)
    ideal = rng.random() < 0.6  # even walls and an all-round talker, as simulators have them
    cells = acoustics.lattice(_ORDER if rt60_s else 0)
    bounces, images = np.abs(cells), acoustics.image_positions(cells, size, talker)
    loss = acoustics.decay_exponent(size.tolist(), SPEED_OF_SOUND) / max(rt60_s, 0.01) / 2
    gains = np.exp(-loss * (np.ones(3) if ideal else rng.uniform(0.5, 1.7, 3)) @ bounces).astype(
        np.float32
    )
    order = bounces.sum(axis=0)
    if ideal and rng.random() < 0.7:  # Lehmann and Johansson's negative coefficients
        gains[order % 2 == 1] *= -1
    if not ideal:  # rough walls, and a talker who faces somewhere
        images += (
            rng.uniform(0, 0.1)
            * np.sqrt(order, dtype=np.float32)
            * rng.standard_normal(images.shape, np.float32)
        )
        gains[1:] *= rng.uniform(0.35, 1.2) * rng.uniform(0.5, 1.5, len(gains) - 1)

    paths = [acoustics.distances(images, mic) for mic in mics]
    direct_m = float(min(path[0] for path in paths))
    complete_m = max((_ORDER - 2) / float(np.linalg.norm(1 / size)), direct_m + 20)
    start, end = (int(metres / SPEED_OF_SOUND * SAMPLE_RATE) for metres in (direct_m, complete_m))
    early = np.stack(
        [
            acoustics.sum_images(path, gains, complete_m, SPEED_OF_SOUND, SAMPLE_RATE)
            for path in paths
        ]
    )
    response = np.pad(early, [(0, 0), (0, TAPS)])[:, start : start + TAPS]
    time_s, end = np.arange(TAPS) / SAMPLE_RATE, min(end - start + acoustics.LEAD, TAPS)
    if rt60_s:
        noise = diffuse(fft.rfft(rng.standard_normal((2, TAPS))), _HZ, spacing_m, level_field=ideal)
        level = np.diff(response[:, end - 400 : end]).std() / np.sqrt(2)  # without the slow drift
        response[:, end:] += (
            level * (fft.irfft(noise) * 10 ** (-3 * (time_s + 0.0125) / rt60_s))[:, : TAPS - end]
        )
    spectrum = fft.rfft(response) * _HZ**2 / (_HZ**2 + 25**2)
    response = fft.irfft(spectrum)
    if rt60_s and not ideal:  # high frequencies die sooner
        high = fft.irfft(spectrum * _HZ**2 / (_HZ**2 + rng.uniform(1500, 6000) ** 2))
        response -= high * (1 - 10 ** (-3 * time_s * rng.uniform(0, 1.5) / rt60_s))
    response[:, -1024:] *= np.linspace(1, 0, 1024)
    response /= np.sqrt(np.mean(np.abs(fft.rfft(response)[:, _HZ > 100]) ** 2))
    return response, float(geometry.tdoa_s(talker, mics, SPEED_OF_SOUND))


def _group(spacing_m: float, rooms: int, seed: int) -> tuple[Array, Array]:
    drawn = (
        _random_room(spacing_m, seeding.generator(seed, "bank", spacing_m, index))
        for index in range(rooms)
    )
    responses, delays = zip(*drawn, strict=True)
    return np.array(responses, np.float16), np.array(delays)


def write(path: Path, spacings: int, rooms: int, seed: int) -> None:
    with create_hdf5(
        path, "bank", sample_rate=SAMPLE_RATE, speed_of_sound=SPEED_OF_SOUND, seed=seed
    ) as file:
        file["spacing_m"] = grid = spacings_m(spacings).round(4)
        responses = file.create_dataset("responses", (spacings, rooms, 2, TAPS), np.float16)
        delays = file.create_dataset("tdoa_s", (spacings, rooms), float)
        tasks = [(float(spacing_m), rooms, seed) for spacing_m in grid]
        for index, group in enumerate(fan_out(_group, tasks, "random rooms")):
            responses[index], delays[index] = group
