"""Shoebox impulse responses from pyroomacoustics' image sources and fractional delays.

A shoebox's images are the same lattice in every room, scaled by the room and mirrored about
the source. So pyroomacoustics lists them once, and each response only weighs and sums them.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyroomacoustics as pra
from scipy import special
from scipy.optimize import brentq

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.lab.rooms.room import Room

LEAD = 40  # samples by which pyroomacoustics' 81-tap delay filter starts a response late
MAX_ORDER = 256  # 22 million images, about 2 GB


@lru_cache(maxsize=1)
def _lattice(order: int) -> Array:
    cube = pra.ShoeBox([1, 1, 1], max_order=order)
    cube.add_source([0.5] * 3).add_microphone([0.25] * 3).image_source_model()
    images = cube.sources[0]
    return np.ascontiguousarray(
        images.orders_xyz[:, np.argsort(images.orders, kind="stable")], np.int16
    )


_listed_order = 0


def image_count(order: int) -> int:
    return (2 * order + 1) * (2 * order**2 + 2 * order + 3) // 3


def lattice(order: int) -> Array:
    """``(3, images)``: how many rooms away each image is along each axis, low orders first."""
    global _listed_order  # a longer list starts with every shorter one, so keep only the longest
    _listed_order = max(_listed_order, math.ceil(order / 8) * 8)
    return _lattice(_listed_order)[:, : image_count(order)]


def image_positions(cells: Array, size_m: Array, source_m: Array) -> Array:
    """``(3, images)`` coordinates of a source's images."""
    size, source = (np.asarray(point, np.float32)[:, None] for point in (size_m, source_m))
    return np.asarray(cells * size + source + (cells & 1) * (size - 2 * source))


def distances(images_m: Array, point_m: Array) -> Array:
    offset = images_m - np.asarray(point_m, np.float32)[:, None]
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", offset, offset)))


def sum_images(
    paths_m: Array, gains: Array, reach_m: float, speed_of_sound: float, sample_rate: int
) -> Array:
    """The response made by the images within ``reach_m``."""
    near = paths_m < reach_m
    paths_m = paths_m[near]
    response = np.zeros(
        math.ceil(reach_m / speed_of_sound * sample_rate) + 2 * LEAD + 3, np.float32
    )
    arrival_s = paths_m / np.float32(speed_of_sound) + np.float32(LEAD / sample_rate)
    pra.libroom.rir_builder(
        response, arrival_s, gains[near] / paths_m, sample_rate, 2 * LEAD + 1, 20, 1
    )
    return response


def _octant(count: int = 2000) -> Array:
    """Evenly spread unit vectors, folded into the positive octant."""
    z = (np.arange(count) + 0.5) / count
    turn = np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.abs([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z]).T


def decay_exponent(size_m: Sequence[float], speed_of_sound: float) -> float:
    """``a x RT60``, where walls that reflect ``exp(-a)`` of the energy give that decay time.

    After Lehmann and Johansson (JASA 2008): along direction u a ray meets k(u) walls a second,
    and the decay curve is the mean of ``exp(-a k t) / k``.
    """
    walls_per_s = speed_of_sound * _octant() @ (1 / np.asarray(size_m))

    def above_target(exponent: float) -> float:
        return float(np.average(np.exp(-exponent * walls_per_s), weights=1 / walls_per_s) - 1e-6)

    return float(brentq(above_target, 0, 20 / walls_per_s.min()))


@lru_cache(maxsize=64)
def walls(room: Room, rt60_s: float) -> tuple[float, int]:
    """The pressure reflection coefficient for this decay time, and the image order it needs."""
    if rt60_s == 0:
        return 0.0, 0
    if room.absorption == "sabine":
        try:
            absorption, order = pra.inverse_sabine(rt60_s, room.size_m, room.speed_of_sound)
        except ValueError:
            raise InputError(f"Sabine's formula cannot make {rt60_s} s in this room") from None
        reflection = math.sqrt(1 - absorption)
    else:
        reflection = -math.exp(-decay_exponent(room.size_m, room.speed_of_sound) / rt60_s / 2)
        order = math.ceil(math.log(10**-3.6) / math.log(max(-reflection, 1e-9)))  # images to -72 dB
    if order > MAX_ORDER:
        raise InputError(
            f"{rt60_s} s needs {order} reflections in this room; the limit is {MAX_ORDER}"
        )
    return reflection, order


def responses(
    room: Room, source_m: Array, mics_m: Array, rt60s_s: Sequence[float], sample_rate: int
) -> list[Array]:
    """One ``(microphones, taps)`` response for each decay time, sharing the images' paths."""
    reflections, orders = zip(*(walls(room, rt60_s) for rt60_s in rt60s_s), strict=True)
    images = image_positions(lattice(max(orders)), np.array(room.size_m), source_m)
    paths = [distances(images, mic) for mic in mics_m]
    direct_m = max(float(path[0]) for path in paths)
    built = []
    for rt60_s, reflection, order in zip(rt60s_s, reflections, orders, strict=True):
        per_order = np.diff([0, *map(image_count, range(order + 1))])
        gains = np.repeat((reflection ** np.arange(order + 1)).astype(np.float32), per_order)
        # Past the decay time, so that it can be measured; Sabine's rooms ring longer than asked.
        reach_m = (
            direct_m
            + 0.1
            + room.speed_of_sound * rt60_s * (2 if room.absorption == "sabine" else 1.2)
        )
        built.append(
            np.stack(
                [
                    sum_images(path[: len(gains)], gains, reach_m, room.speed_of_sound, sample_rate)
                    for path in paths
                ]
            )
        )
    return built


def decay_time_s(response: Array, sample_rate: int) -> float:
    """RT60 from a line fitted to Schroeder's decay curve over 60 dB."""
    return float(pra.experimental.measure_rt60(response, sample_rate, decay_db=60))


def diffuse(independent: Array, hz: Array, spacing_m: float, *, level_field: bool = False) -> Array:
    """Mix two independent spectra to the coherence of sound from all around, or in a plane."""
    turns = 2 * hz * spacing_m / SPEED_OF_SOUND
    coherence = (special.j0(np.pi * turns) if level_field else np.sinc(turns)).astype(np.float32)
    common, opposed = (
        np.sqrt((1 + coherence) / 2) * independent[0],
        np.sqrt((1 - coherence) / 2) * independent[1],
    )
    return np.stack([common + opposed, common - opposed])
