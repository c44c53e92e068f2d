"""What microphones in a line or in a plane cannot tell apart."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from pgcc._types import Array
from pgcc.geometry.vectors import angles_deg, unit_vectors

# An extent is too thin to tell its two sides apart when crossing it and back takes about a sample
# and it is small beside the array; or when it is tiny beside the array.
_THIN_M, _SMALL_SHARE, _TINY_SHARE = 0.012, 0.25, 0.04
_LEVEL_DEG, _UPRIGHT_DEG = 5, 75  # a board that is tilted less is level, and more is upright


@dataclass(frozen=True, eq=False)
class Shape:
    """A sound and its mirror image in the plane normal to ``mirror`` give the same delays.

    ``mirror`` is None where that leaves the azimuth as it is: for a level board, whose mirror
    images lie below it, and for a solid array, which has none. A ``pole`` is a vertical line.
    """

    kind: Literal["pole", "line", "level", "tilted", "upright", "solid"]
    mirror: Array | None = None

    @classmethod
    def of(cls, mics_m: Array) -> Self:
        centred = mics_m - mics_m.mean(axis=0)
        _, _, axes = np.linalg.svd(centred)
        length, width, thickness = np.ptp(centred @ axes.T, axis=0)
        if _is_thin(width, length):
            if _is_thin(length * math.hypot(*axes[0, :2]), length):
                return cls("pole")
            return cls("line", _normal_to_the_left(axes[0]))
        if not _is_thin(thickness, width):
            return cls("solid")
        tilt_deg = math.degrees(math.acos(min(abs(axes[2, 2]), 1)))
        if tilt_deg < _LEVEL_DEG:
            return cls("level")
        left = _normal_to_the_left(np.cross(axes[2], [0, 0, 1]))
        normal = axes[2] * np.sign(axes[2] @ left)
        return cls("tilted" if tilt_deg < _UPRIGHT_DEG else "upright", normal)

    def tells_azimuth_like(self, whole: "Shape") -> bool:
        """Whether these microphones, a part of ``whole``, have no mirror image of their own."""
        return self.kind != "pole" and (self.mirror is None or self.kind == whole.kind)

    def mirrored(self, toward: Array) -> Array:
        """The mirror images of unit vectors ``(..., 3)``."""
        assert self.mirror is not None
        return np.asarray(toward - 2 * (toward @ self.mirror)[..., None] * self.mirror)


def _is_thin(extent_m: float, beside_m: float) -> bool:
    return extent_m <= max(min(_THIN_M, _SMALL_SHARE * beside_m), _TINY_SHARE * beside_m)


def _normal_to_the_left(axis: Array) -> Array:
    """The level normal of a line, 90 degrees past its bearing in [-10, 170). A line along x has
    the same one whichever way a rough measure turns it."""
    return unit_vectors((round(float(angles_deg(axis)[0]), 6) + 10) % 180 + 80)
