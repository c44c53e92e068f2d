"""Synthetic sounds that are not speech: fans, machines, clatter and mains hum."""

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.geometry.pair import SAMPLE_RATE

LENGTH = 32_768
_TIME_S = np.arange(LENGTH, dtype=np.float32) / SAMPLE_RATE
_HZ = fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE)


def smooth_curve(hz: Array, knots: int, rng: np.random.Generator) -> Array:
    """A random curve of unit spread over a roughly logarithmic frequency axis."""
    return np.asarray(
        np.interp(np.log(hz + 150), np.linspace(5, 9.01, knots), rng.standard_normal(knots))
    )


def colour(hz: Array, rng: np.random.Generator) -> Array:
    """A random magnitude response of unit power, from a rumble to a hiss."""
    decibels = rng.uniform(-9, 1.5) * np.log2(hz + rng.uniform(30, 400))
    decibels += rng.uniform(0, 6) * smooth_curve(hz, 7, rng) + rng.uniform(0, 4) * smooth_curve(
        hz, 40, rng
    )
    gain = 10 ** (decibels / 20) * hz / (hz + 40)
    return np.asarray(gain / np.sqrt(np.mean(gain**2)), np.float32)


def _unit(sound: Array) -> Array:
    return np.asarray(sound / (sound.std() + 1e-12), np.float32)


def _rush(rng: np.random.Generator) -> Array:
    return _unit(fft.irfft(fft.rfft(rng.standard_normal(LENGTH, np.float32)) * colour(_HZ, rng)))


def _tones(hz: Array, gains: Array, rng: np.random.Generator) -> Array:
    phase = np.outer(2 * np.pi * hz, _TIME_S) + rng.uniform(0, 2 * np.pi, (len(hz), 1))
    return _unit((gains * (hz < 7900)) @ np.sin((phase % (2 * np.pi)).astype(np.float32)))


def _clatter(rng: np.random.Generator) -> Array:
    """Knocks and rings: bursts that decay through a few resonances."""
    sound, rush = np.zeros(LENGTH, np.float32), _rush(rng)
    for start in rng.integers(0, LENGTH - 100, rng.integers(3, 16)):
        modes = np.exp(
            rng.uniform(np.log(rng.choice([150, 900])), np.log(7800), rng.integers(1, 8))
        )
        ring = _tones(modes, rng.lognormal(0, 1, len(modes)), rng) * np.exp(
            -_TIME_S / rng.uniform(0.005, 0.15)
        )
        knock = np.roll(rush, start) * np.exp(-_TIME_S / np.exp(rng.uniform(-7, -2.5)))
        sound[start:] += (
            rng.lognormal(0, 0.8) * (rng.lognormal(-0.5, 1.5) * ring + knock)[: LENGTH - start]
        )
    return _unit(sound)


def hum(rng: np.random.Generator) -> Array:
    harmonics = np.arange(1, rng.choice([2, 4, 8, 16, 40]))
    gains = rng.lognormal(0, 0.5, len(harmonics)) / harmonics ** rng.uniform(0.5, 2)
    return _tones(rng.choice([50, 60]) * harmonics, gains, rng)


def interference(rng: np.random.Generator) -> Array:
    """``LENGTH`` samples of unit power."""
    kind, rush = rng.random(), _rush(rng)
    if kind < 0.07:
        return _unit(rng.standard_normal(LENGTH))
    if kind < 0.3:
        return rush
    if kind < 0.55:  # a fan or a motor
        count = rng.integers(1, 12)
        lines = (
            rng.uniform(25, 500) * np.arange(1, count + 1)
            if rng.random() < 0.5
            else np.exp(rng.uniform(4, 8.9, count))
        )
        return _unit(
            rush
            + rng.lognormal(-0.7, 1)
            * _tones(lines, rng.lognormal(0, 1, count) / np.sqrt(lines), rng)
        )
    if kind < 0.7:  # something that scrapes or splashes
        knots = rng.integers(6, 200)
        return _unit(
            rush
            * np.interp(_TIME_S, np.linspace(0, _TIME_S[-1], knots), rng.lognormal(0, 0.9, knots))
        )
    return _unit(_clatter(rng) + rng.lognormal(-2, 1) * rush)
