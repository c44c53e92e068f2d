"""The one description of a device."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self, TypeAlias

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.geometry.pair import SPACING_RANGE_M, checked_spacing

Positions: TypeAlias = Sequence[Sequence[float]] | Array

MOST_MICROPHONES = 16


@dataclass(frozen=True, init=False)
class MicArray:
    """Microphones, and where a recording has them.

    Args:
        mics_m: The ``(x, y)`` or ``(x, y, z)`` of each microphone.
        channels: The channel of each microphone, counted from 0; by default they are in order.
    """

    mics_m: tuple[tuple[float, ...], ...]
    channels: tuple[int, ...] | None

    def __init__(self, mics_m: Positions, *, channels: Sequence[int] | None = None) -> None:
        mics = _checked_positions(mics_m)
        object.__setattr__(self, "mics_m", tuple(map(tuple, mics.tolist())))
        object.__setattr__(self, "channels", _checked_channels(channels, len(mics)))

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

    def spacing_m(self, first: int = 0, second: int = 1) -> float:
        return round(float(np.linalg.norm(np.subtract(self.mics_m[first], self.mics_m[second]))), 9)


def _checked_positions(mics_m: Positions) -> Array:
    try:
        mics = np.array(mics_m, float)
    except (TypeError, ValueError):
        mics = np.empty(0)
    if mics.ndim != 2 or mics.shape[1] not in (2, 3) or not np.isfinite(mics).all():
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
    valid = all(isinstance(each, int | np.integer) and each >= 0 for each in chosen)
    if not valid or not len(chosen) == len(set(chosen)) == microphones:
        raise InputError(
            f"channels must be {microphones} different numbers, one a microphone, "
            f"counted from 0; got {channels!r}"
        )
    return tuple(map(int, chosen))
