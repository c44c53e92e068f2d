"""What bodies, obstacles and hard surfaces do to the direct sound of a room's response."""

import math
from functools import lru_cache

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.geometry.body import Sphere
from pgcc.geometry.pair import SAMPLE_RATE, SPEED_OF_SOUND
from pgcc.geometry.vectors import unit_vectors
from pgcc.lab.augmentation.settings import Obstacles
from pgcc.lab.augmentation.signals import random_gain
from pgcc.lab.rooms.acoustics import LEAD
from pgcc.lab.rooms.sphere import SPHERE_LEAD, sphere_responses

_LENGTH = 512  # taps that hold the direct sound and what is made of it
_HZ = fft.rfftfreq(_LENGTH, 1 / SAMPLE_RATE)
_RINGING = 8  # taps over which the direct sound fades into the rest
_SPHERE_ANGLES = 46


def _direct(response: Array, tdoa_s: float) -> Array:
    """The spectra of the direct sound at both microphones."""
    arrivals = LEAD + np.maximum([[tdoa_s], [-tdoa_s]], 0) * SAMPLE_RATE
    fade = np.clip(2 - (np.arange(_LENGTH) - arrivals) / _RINGING, 0, 1)
    return np.asarray(fft.rfft(response[:, :_LENGTH] * fade))


def _plus(response: Array, spectra: Array) -> Array:
    changed = response.astype(np.float32)
    changed[:, :_LENGTH] += fft.irfft(spectra)
    return changed


def _shadow(loss: float, corner_hz: float) -> Array:
    """Long waves bend round an obstacle, and short ones keep only ``loss`` of their size."""
    return np.asarray(loss + (1 - loss) / (1 + (_HZ / corner_hz) ** 2))


@lru_cache(maxsize=256)
def _sphere(longest_s: float) -> tuple[Array, Array]:
    """Of a sphere between the microphones that makes their delay this long: the delays from
    straight ahead to the side, and for each the ``(near and far, bins)`` change to the sound.

    The delays are those of `Sphere`, which the treble keeps to. The bass comes up to half later.
    """
    radius_m = longest_s * SPEED_OF_SOUND / (1 + math.pi / 2)
    toward = unit_vectors(np.linspace(90, 0, _SPHERE_ANGLES))
    ears = unit_vectors(np.array([0, 180]))
    cosines = toward @ ears.T
    paths_m = Sphere(radius_m).detour_m(radius_m * ears, toward) - radius_m * cosines
    arrivals_s = paths_m / SPEED_OF_SOUND + SPHERE_LEAD / SAMPLE_RATE
    heard = fft.rfft(sphere_responses(radius_m, cosines.ravel()), _LENGTH)
    change = heard.reshape(_SPHERE_ANGLES, 2, -1) * np.exp(2j * np.pi * _HZ * arrivals_s[..., None])
    return arrivals_s[:, 1] - arrivals_s[:, 0], change.astype(np.complex64)


def on_body(
    response: Array, tdoa_s: float, longest_s: float, settings: Obstacles, rng: np.random.Generator
) -> Array:
    """As on a sphere. A real head casts a deeper shadow, in which the bass is later still."""
    delays_s, changes = _sphere(longest_s)
    near, far = changes[np.abs(delays_s - abs(tdoa_s)).argmin()]
    aside, corner_hz = min(abs(tdoa_s) / longest_s, 1), 2 / (math.pi * longest_s)
    late_s = rng.uniform(*settings.bass_delay) * abs(tdoa_s) / (1 + (_HZ / corner_hz) ** 2)
    shadow = _shadow(float(random_gain(settings.shadow_db, rng)) ** aside, corner_hz)
    far = far * shadow * np.exp(-2j * np.pi * _HZ * late_s)
    change = np.stack([near, far] if tdoa_s < 0 else [far, near])
    return _plus(response, _direct(response, tdoa_s) * (change - 1))


def blocked(response: Array, tdoa_s: float, settings: Obstacles, rng: np.random.Generator) -> Array:
    """Something stands between the talker and both microphones."""
    loss = float(random_gain(settings.blocked_db, rng))
    shadow = _shadow(loss, rng.uniform(*settings.blocked_corner_hz))
    return _plus(response, _direct(response, tdoa_s) * (shadow - 1))


def reflected(
    response: Array,
    tdoa_s: float,
    from_tdoa_s: float,
    settings: Obstacles,
    rng: np.random.Generator,
) -> Array:
    """With one strong reflection, which comes with the delay ``from_tdoa_s``."""
    size = np.abs(_direct(response, tdoa_s)).mean() * random_gain(settings.reflection_db, rng)
    late_s = np.exp(rng.uniform(*np.log(settings.reflection_ms))) / 1e3
    middle_s = LEAD / SAMPLE_RATE + abs(tdoa_s) / 2 + late_s
    arrivals_s = middle_s + np.array([[0.5], [-0.5]]) * from_tdoa_s
    return _plus(response, size * np.exp(-2j * np.pi * _HZ * arrivals_s))
