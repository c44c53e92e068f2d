"""The one description of a device."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Self, TypeAlias

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError, require
from pgcc.geometry.body import Sphere
from pgcc.geometry.limits import SPACING_RANGE_M, checked_spacing, is_between
from pgcc.geometry.shape import Shape
from pgcc.geometry.vectors import unit_vectors

Positions: TypeAlias = Sequence[Sequence[float]] | Array

MOST_MICROPHONES = 16
HARMONICS = (2, 3)  # of the azimuth; the first is a microphone's position, the zeroth its offset
_LONGEST_OFFSET_S = 1
_LONGEST_CORRECTION_S = 0.005
_DEEPEST = 0.75  # of a body's radius: a microphone may be sunk in it, as in an ear


@dataclass(frozen=True, init=False)
class MicArray:
    """Microphones, what lies between them, and where a recording has them.

    Args:
        mics_m: The ``(x, y)`` or ``(x, y, z)`` of each microphone.
        channels: The channel of each microphone, counted from 0; by default they are in order.
        body: A solid `Sphere` that the microphones sit on or around.
        offsets_s: By how much the recording chain delays each microphone's channel.
        corrections_s: Delays that depend on direction, as calibration measures them: for each
            microphone, the weights of cos 2a, sin 2a, cos 3a and sin 3a of the azimuth a.
        front_deg: The azimuth that a line or a board faces, which picks one of two mirror images.
    """

    mics_m: tuple[tuple[float, ...], ...]
    channels: tuple[int, ...] | None
    body: Sphere | None
    offsets_s: tuple[float, ...] | None
    corrections_s: tuple[tuple[float, ...], ...] | None
    front_deg: float | None

    def __init__(
        self,
        mics_m: Positions,
        *,
        channels: Sequence[int] | None = None,
        body: Sphere | None = None,
        offsets_s: Sequence[float] | Array | None = None,
        corrections_s: Sequence[Sequence[float]] | Array | None = None,
        front_deg: float | None = None,
    ) -> None:
        mics = _checked_positions(mics_m)
        count, terms = len(mics), 2 * len(HARMONICS)
        require(
            front_deg is None or is_between(front_deg, -360, 360),
            f"front_deg is an azimuth in degrees; got {front_deg!r}",
        )
        vars(self).update(  # past the guard that keeps the fields frozen
            mics_m=_frozen(mics),
            channels=_checked_channels(channels, count),
            body=_checked_body(body, mics),
            offsets_s=_checked_delays("offsets_s", offsets_s, (count,), _LONGEST_OFFSET_S),
            corrections_s=_checked_delays(
                "corrections_s", corrections_s, (count, terms), _LONGEST_CORRECTION_S
            ),
            front_deg=None if front_deg is None else float(front_deg),
        )

    @classmethod
    def pair(cls, spacing_m: float, *, channels: Sequence[int] | None = None) -> Self:
        """Two microphones along y, so that an azimuth in front (+x) is also their angle."""
        return cls([(0, 0), (0, checked_spacing(spacing_m))], channels=channels)

    def __len__(self) -> int:
        return len(self.mics_m)

    @property
    def channel_numbers(self) -> tuple[int, ...]:
        return self.channels or tuple(range(len(self)))

    @property
    def centred_m(self) -> Array:
        """``(microphones, 3)`` about their centre."""
        mics = np.array(self.mics_m)
        return np.asarray(mics - mics.mean(axis=0))

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self)), 2))

    @property
    def in_free_air(self) -> bool:
        """Whether the positions alone give the delays."""
        return self.body is None and self.corrections_s is None

    @cached_property
    def shape(self) -> Shape:
        """What the array cannot tell apart. Its mirror's normal points to the front."""
        shape = Shape.of(self.centred_m)
        if shape.mirror is None or self.front_deg is None:
            return shape
        faces_away = unit_vectors(self.front_deg) @ shape.mirror < 0
        return replace(shape, mirror=-shape.mirror) if faces_away else shape

    def spacing_m(self, first: int = 0, second: int = 1) -> float:
        return round(float(np.linalg.norm(np.subtract(self.mics_m[first], self.mics_m[second]))), 9)

    @property
    def across_m(self) -> float:
        return max(self.spacing_m(*pair) for pair in self.pairs)

    def sphere_through(self) -> Sphere | None:
        """The sphere about their centre that the microphones could all sit on."""
        radii_m = np.linalg.norm(self.centred_m, axis=1)
        fits = radii_m.min() > max(0.85 * radii_m.max(), 0.005) and radii_m.min() < 0.5
        return Sphere(radii_m.min()) if fits else None

    def replaced(self, **changes: Any) -> Self:
        """A copy with other values, given as to the constructor."""
        return replace(self, **changes)

    def subset(self, microphones: Sequence[int]) -> "MicArray":
        """Some of the microphones, on the same body and channels."""

        def picked(values: Any) -> Any:
            return values and [values[mic] for mic in microphones]

        body = self.body
        if body and body.centre_m is None:
            body = replace(body, centre_m=tuple(np.mean(self.mics_m, axis=0)))
        return replace(
            self,
            mics_m=picked(self.mics_m),
            channels=picked(self.channel_numbers),
            body=body,
            offsets_s=picked(self.offsets_s),
            corrections_s=picked(self.corrections_s),
        )

    def arrivals_s(
        self, toward: Array, speed_of_sound: float, distance_m: float = math.inf
    ) -> Array:
        """When each microphone hears a source, up to a common time: ``(..., microphones)``.

        ``toward`` holds unit vectors ``(..., 3)`` from the centre. Offsets are left out.
        """
        mics = self.centred_m
        if math.isinf(distance_m):
            paths_m = -toward @ mics.T
        else:
            paths_m = np.linalg.norm(distance_m * toward[..., None, :] - mics, axis=-1) - distance_m
        if self.body:
            paths_m += self.body.detour_m(_about_body(self.body, np.array(self.mics_m)), toward)
        arrivals_s = paths_m / speed_of_sound
        if self.corrections_s:
            arrivals_s += harmonics(toward) @ np.transpose(self.corrections_s)
        return np.asarray(arrivals_s)


def harmonics(toward: Array, orders: Sequence[int] = HARMONICS) -> Array:
    """``(..., 2 x orders)``: the cosine and sine of each multiple of the azimuth, fading out
    toward the poles."""
    turns = (toward[..., :1] + 1j * toward[..., 1:2]) ** np.array(orders)
    return np.asarray(np.ascontiguousarray(turns).view(float))


def _frozen(values: Array) -> Any:
    return tuple(map(_frozen, values)) if values.ndim else float(values)


def _numbers(values: object) -> Array:
    """``values`` as floats; an empty array if they are ragged or no finite numbers."""
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError):
        return np.empty(0)
    return numbers if np.isfinite(numbers).all() else np.empty(0)


def _checked_positions(mics_m: Positions) -> Array:
    mics = _numbers(mics_m)
    if mics.ndim != 2 or mics.shape[1] not in (2, 3):
        raise InputError("microphones need 2 or 3 finite coordinates each, all alike, in metres")
    if not 2 <= len(mics) <= MOST_MICROPHONES:
        raise InputError(f"an array has 2 to {MOST_MICROPHONES} microphones; got {len(mics)}")
    for first, second in combinations(range(len(mics)), 2):
        apart_m = np.linalg.norm(mics[first] - mics[second])
        if apart_m < SPACING_RANGE_M[0]:
            raise InputError(f"microphones {first} and {second} coincide")
        if apart_m > SPACING_RANGE_M[1]:
            raise InputError(
                f"microphones {first} and {second} are {apart_m:.3g} m apart, past the limit of "
                f"{SPACING_RANGE_M[1]:g} m; coordinates are in metres, "
                "not millimetres or centimetres"
            )
    return np.pad(mics, [(0, 0), (0, 3 - mics.shape[1])])


def _checked_channels(channels: Sequence[int] | None, microphones: int) -> tuple[int, ...] | None:
    if channels is None:
        return None
    chosen = list(channels) if np.iterable(channels) else []
    valid = all(np.issubdtype(type(each), np.integer) and each >= 0 for each in chosen)
    if not valid or not len(chosen) == len(set(chosen)) == microphones:
        raise InputError(
            f"channels must be {microphones} different numbers, one a microphone, "
            f"counted from 0; got {channels!r}"
        )
    return tuple(map(int, chosen))


def _about_body(body: Sphere, mics: Array) -> Array:
    return np.asarray(mics - (body.centre_m or mics.mean(axis=0)))


def _checked_body(body: Sphere | None, mics: Array) -> Sphere | None:
    if body is None:
        return None
    require(isinstance(body, Sphere), f"body must be a pgcc.Sphere; got {body!r}")
    distances_m = np.linalg.norm(_about_body(body, mics), axis=1)
    require(
        distances_m.min() >= _DEEPEST * body.radius_m,
        f"microphone {distances_m.argmin()} is inside the body: {distances_m.min():.3g} m from its "
        f"centre, and its radius_m is {body.radius_m:g}",
    )
    return body


def _checked_delays(name: str, values: object, shape: tuple[int, ...], longest_s: float) -> Any:
    if values is None:
        return None
    delays_s = _numbers(values)
    require(
        delays_s.shape == shape and np.abs(delays_s).max() <= longest_s,
        f"{name} needs {' x '.join(map(str, shape))} numbers, in seconds and at most "
        f"{longest_s:g}; got {values!r}",
    )
    return _frozen(delays_s)
