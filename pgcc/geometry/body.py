"""A solid body between the microphones, which sound has to go around."""

from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.geometry.pair import is_between


@dataclass(frozen=True)
class Sphere:
    """A head, a ball or a round housing. Its centre is by default that of the microphones."""

    radius_m: float
    centre_m: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if not is_between(self.radius_m, 0.001, 2.5):
            raise InputError(
                f"a body's radius_m is in metres, from 0.001 to 2.5; got {self.radius_m!r}"
            )
        object.__setattr__(self, "radius_m", float(self.radius_m))
        if self.centre_m is None:
            return
        centre = list(self.centre_m) if np.iterable(self.centre_m) else []
        if len(centre) not in (2, 3) or not all(is_between(each, -1e6, 1e6) for each in centre):
            raise InputError(f"a body's centre_m needs 2 or 3 coordinates; got {self.centre_m!r}")
        object.__setattr__(self, "centre_m", tuple(map(float, [*centre, 0][:3])))

    def detour_m(self, mics_m: Array, toward: Array) -> Array:
        """How much further than in free air a far sound travels: ``(..., microphones)``.

        ``mics_m`` are about the sphere's centre, and ``toward`` holds unit vectors ``(..., 3)``.
        In the shadow the sound follows the surface and leaves it on a tangent, which for a
        microphone on the surface is Woodworth's formula.

        >>> ears = np.array([[0, 1.0, 0], [0, -1, 0]])
        >>> Sphere(1).detour_m(ears, np.array([0, 1.0, 0])).round(3)  # a quarter turn, less 1
        array([0.   , 0.571])
        """
        distance = np.linalg.norm(mics_m, axis=1)
        radius = np.minimum(self.radius_m, distance)
        along = toward @ mics_m.T
        arc = np.arccos(np.clip(along / distance, -1, 1)) - np.pi / 2 - np.arccos(radius / distance)
        around = radius * arc + np.sqrt(distance**2 - radius**2)
        return np.asarray(np.where(arc > 0, around + along, 0))
