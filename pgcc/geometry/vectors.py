"""Directions as angles and as unit vectors."""

import numpy as np

from pgcc._types import Array


def wrapped(degrees: Array | float) -> Array:
    """Angles brought into [-180, 180)."""
    return np.asarray((degrees + 180) % 360 - 180)


def unit_vectors(azimuth_deg: Array | float, elevation_deg: Array | float = 0) -> Array:
    """``(..., 3)``. Azimuth runs counter-clockwise from +x, and elevation up from the xy plane.

    >>> unit_vectors(90).round()
    array([0., 1., 0.])
    """
    around, up = np.broadcast_arrays(np.radians(azimuth_deg), np.radians(elevation_deg))
    return np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1)


def angles_deg(vectors: Array) -> tuple[Array, Array]:
    """The azimuths in [0, 360) and the elevations of ``(..., 3)``."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    azimuth = np.degrees(np.arctan2(y, x)) % 360 % 360  # -1e-20 % 360 is 360
    return azimuth, np.degrees(np.arctan2(z, np.hypot(x, y)))
