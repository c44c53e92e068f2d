"""The spacings that are accepted, and how far past them delays are looked for."""

import numpy as np

from pgcc.errors import InputError
from pgcc.geometry.pair import Pair

SPACING_RANGE_M = (0.001, 5.0)  # at 5 m the delay takes a quarter of a frame
STRETCH = 1.55  # a housing, a head or a rough measure makes delays up to 1.5 times as long
PLAINLY_STRETCHED = 1.1


def search_limit(pair: Pair, frame_length: int) -> float:
    """The longest lag that is looked for."""
    return max(min(STRETCH * pair.max_lag, frame_length / 2 - 8), pair.max_lag)


def require_within_frame(pair: Pair, frame_length: int) -> None:
    if not pair.max_lag < frame_length / 2 - 2:
        raise InputError(
            f"at {pair.speed_of_sound:g} m/s, the delay over {pair.spacing_m:g} m "
            "does not fit in a frame"
        )


def is_between(value: object, low: float, high: float) -> bool:
    """Whether ``value`` is a real number in this range."""
    if isinstance(value, list | tuple):
        return False
    number = np.asarray(value)
    return number.ndim == 0 and number.dtype.kind in "iuf" and low <= float(number) <= high


def checked_speed(speed_of_sound: float) -> float:
    if not is_between(speed_of_sound, 100, 10_000):
        raise InputError(f"the speed of sound is in m/s, from 100 to 10000; got {speed_of_sound!r}")
    return float(speed_of_sound)


def checked_spacing(spacing_m: float) -> float:
    low, high = SPACING_RANGE_M
    if not is_between(spacing_m, low, high):
        raise InputError(
            f"the spacing is in metres, from {low:g} to {high:g}; "
            f"got {spacing_m!r}.{centimetre_hint(spacing_m)}"
        )
    return float(spacing_m)


def centimetre_hint(spacing_m: float) -> str:
    if not is_between(spacing_m, 2, 500):
        return ""
    return f" If you meant centimetres, give {spacing_m / 100:g}."
