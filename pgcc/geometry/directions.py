"""The grid of directions that an array is searched on, and the delays that each one gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.geometry.body import Sphere
from pgcc.geometry.limits import STRETCH
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.vectors import unit_vectors

AZIMUTH_STEP_DEG, ELEVATION_STEP_DEG = 2, 6
TO_TELL_A_SPHERE = 4  # microphones; to fewer it is a slightly different azimuth
_HIGHEST_DEG = 78
_ELEVATION_SPREAD_DEG = 40  # talkers are about level with the array
_STRETCHES = np.linspace(1, STRETCH, 8)[1:]
_SHRUNK = 0.78  # only a solid array can tell shorter delays from a steeper source
_UNUSUAL = 0.15  # the prior of a layer that is stretched, shadowed or near, beside a plain one
_WIDE_M = 0.25  # from this radius, talkers in a room are too near for their waves to be flat
_ROOM_SIZED_M, _HIGHEST_INDOORS_DEG = 1, 24  # from this radius, a steep source is a near one
_DISTANCES = (0.1, 0.25, 0.4, 0.58, 0.8, 1.05, 1.4, 2, 3, 6)  # in radii of the array


@dataclass(frozen=True)
class Layer:
    """One row of the grid: sources at every azimuth that have all else in common."""

    elevation_deg: float
    stretch: float = 1  # how much longer the delays are than the geometry says
    body: Sphere | None = None  # one that the geometry does not mention
    distance_m: float = math.inf

    @property
    def is_plain(self) -> bool:
        return self == Layer(self.elevation_deg)


def _layers(mics: MicArray) -> Iterator[Layer]:
    kind, radius_m = mics.shape.kind, np.linalg.norm(mics.centred_m, axis=1).max()
    highest_deg = _HIGHEST_DEG if radius_m < _ROOM_SIZED_M else _HIGHEST_INDOORS_DEG
    highest_deg *= kind != "line"
    lowest_deg = 0 if kind == "level" else -highest_deg
    yield from map(Layer, range(lowest_deg, highest_deg + 1, ELEVATION_STEP_DEG))

    # On a level board, a raised talker with long delays is a level one with shorter delays.
    if kind in ("line", "level"):
        yield from (Layer(0, stretch) for stretch in _STRETCHES)
    else:
        sizes = [*_STRETCHES[1::2], *[_SHRUNK] * (kind == "solid")]
        yield from (Layer(up, size) for size in sizes for up in range(-36, 61, 12))

    if mics.in_free_air and len(mics) >= TO_TELL_A_SPHERE and (sphere := mics.sphere_through()):
        ups = (0, 18, 30, 42) if kind == "level" else range(-24, 49, 12)
        yield from (Layer(up, body=sphere) for up in ups)

    if radius_m > _WIDE_M:
        yield from (Layer(0, distance_m=radii * radius_m) for radii in _DISTANCES)


class Directions:
    """A grid of ``(layers, azimuths)``.

    The plain layers are the elevations that the array tells apart. The others let it be on a
    body, measured too small, or close to the talker.
    """

    def __init__(self, mics: MicArray, speed_of_sound: float, sample_rate: int) -> None:
        if mics.shape.kind == "pole":
            raise InputError(
                "the microphones are in a vertical line, which tells nothing about azimuth"
            )
        self.mics, self.layers = mics, list(_layers(mics))
        self.azimuth_deg = np.arange(0, 360, AZIMUTH_STEP_DEG, dtype=float)
        self.elevation_deg = np.array([layer.elevation_deg for layer in self.layers], float)
        self.toward = unit_vectors(self.azimuth_deg, self.elevation_deg[:, None])

        def arrivals(layer: Layer, toward: Array) -> Array:
            housed = replace(mics, body=layer.body) if layer.body else mics
            times_s = layer.stretch * housed.arrivals_s(toward, speed_of_sound, layer.distance_m)
            return np.asarray((times_s - times_s.mean(axis=1, keepdims=True)) * sample_rate)

        # (layers, azimuths, microphones), in samples about their mean.
        self.arrivals = np.stack(list(map(arrivals, self.layers, self.toward)))
        self.is_plain = np.array([layer.is_plain for layer in self.layers])
        self.prior = self._prior()
        mirror = np.zeros(3) if mics.shape.mirror is None else mics.shape.mirror
        self.behind = self.toward @ mirror < -1e-9  # the mirror images of other directions

    def _prior(self) -> Array:
        up = self.elevation_deg
        by_layer = np.cos(np.radians(up)) * np.exp(-0.5 * (up / _ELEVATION_SPREAD_DEG) ** 2)
        prior = np.outer(
            by_layer * np.where(self.is_plain, 1, _UNUSUAL), np.ones_like(self.azimuth_deg)
        )
        if self.mics.shape.kind == "line":
            # Within its limit, a line cannot tell longer delays from another azimuth.
            extent = np.ptp(self.arrivals, axis=2)
            stretched = np.array([layer.stretch > 1 for layer in self.layers])
            prior[stretched[:, None] & (extent <= extent[0].max())] *= 1e-6
            prior[stretched] *= _UNUSUAL
        return np.asarray(prior / prior.sum())

    def longest_lag(self, first: int, second: int) -> float:
        plain = self.arrivals[self.is_plain]
        return float(np.abs(plain[..., first] - plain[..., second]).max())


directions_for = lru_cache(maxsize=8)(Directions)
