"""Sound on the surface of a rigid sphere, which stands in for a head or a round housing."""

import numpy as np
from scipy import fft, special

from pgcc._types import Array
from pgcc.geometry.pair import SAMPLE_RATE, SPEED_OF_SOUND

_TAPS = 256
SPHERE_LEAD = 64  # the tap at which the sound would pass the centre


def _hankel(orders: Array, at: Array, *, slope: bool = False) -> Array:
    first, second = special.spherical_jn(orders, at, slope), special.spherical_yn(orders, at, slope)
    return np.asarray(first - 1j * second)


def sphere_responses(radius_m: float, cosines: Array, distance_m: float = 100) -> Array:
    """``(cosines, taps)``: the pressure on a rigid sphere, at these angles from a point source.

    It is Rayleigh's series of spherical Hankel functions and Legendre polynomials.
    """
    wavenumbers = 2 * np.pi * fft.rfftfreq(_TAPS, 1 / SAMPLE_RATE)[1:] / SPEED_OF_SOUND
    size, far = wavenumbers * radius_m, wavenumbers * distance_m
    orders = np.arange(int(size.max()) + 12)[:, None]
    outgoing = -_hankel(orders, far) * far * np.exp(1j * far)
    modes = (2 * orders + 1) * outgoing / (size**2 * _hankel(orders, size, slope=True))
    pressure = special.eval_legendre(orders, cosines).T @ modes
    pressure = np.pad(pressure, [(0, 0), (1, 0)], constant_values=1)
    pressure[:, -12:] *= np.linspace(1, 0, 12)
    return np.asarray(np.roll(fft.irfft(pressure), SPHERE_LEAD, axis=1))
