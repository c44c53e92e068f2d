"""A solid body between the microphones, which sound has to go around."""

from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.geometry.limits import is_between

# Fitted to the delays of speech on a rigid sphere; a test holds them against its exact solution.
_CREEP_RADIUS_M, _LEAST_RADIUS_M = 0.011, 0.02  # creeping is slower on a smaller sphere
_BEHIND_SHARE = 0.35  # of that is left right behind it, where the waves meet from all sides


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
        In the shadow the sound creeps along the surface and leaves it on a tangent. That is
        Woodworth's formula, but for the creeping being slower than sound in open air.

        >>> ears = np.array([[0, 0.09, 0], [0, -0.09, 0]])
        >>> Sphere(0.09).detour_m(ears, np.array([0, 1.0, 0])).round(3)
        array([0.   , 0.057])
        """
        distance = np.linalg.norm(mics_m, axis=1)
        radius = np.minimum(self.radius_m, distance)
        along = toward @ mics_m.T
        longest = np.arcsin(radius / distance)  # the arc to a microphone right behind
        arc = np.arccos(np.clip(along / distance, -1, 1)) - np.pi + longest
        slowness = _CREEP_RADIUS_M / max(self.radius_m, _LEAST_RADIUS_M)
        crept = np.minimum(arc * (1 + slowness), longest * (1 + _BEHIND_SHARE * slowness))
        around = radius * crept + np.sqrt(distance**2 - radius**2)
        return np.asarray(np.where(arc > 0, around + along, 0))
