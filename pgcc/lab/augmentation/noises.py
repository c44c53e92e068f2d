"""Synthetic sounds that are not speech: fans, machines, clatter, calls and electrical noise."""

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.geometry.pair import SAMPLE_RATE

LENGTH = 32_768
_TIME_S = np.arange(LENGTH, dtype=np.float32) / SAMPLE_RATE
_HZ = fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE)
_TILT_DB_PER_OCTAVE = (-9, 1.5)
_HIGHEST_TONE_HZ = 7900  # a higher one would alias
_MAINS_HZ = (50, 60)


def smooth_curve(hz: Array, knots: int, rng: np.random.Generator) -> Array:
    """A random curve of unit spread over a roughly logarithmic frequency axis."""
    return np.asarray(
        np.interp(np.log(hz + 150), np.linspace(5, 9.01, knots), rng.standard_normal(knots))
    )


def colour(hz: Array, rng: np.random.Generator) -> Array:
    """A random magnitude response of unit power, from a rumble to a hiss."""
    decibels = rng.uniform(*_TILT_DB_PER_OCTAVE) * np.log2(hz + rng.uniform(30, 400))
    humps_db = rng.uniform(0, 6) * smooth_curve(hz, 7, rng)
    ripple_db = rng.uniform(0, 4) * smooth_curve(hz, 40, rng)
    decibels += humps_db + ripple_db
    gain = 10 ** (decibels / 20) * hz / (hz + 40)
    return np.asarray(gain / np.sqrt(np.mean(gain**2)), np.float32)


def _unit_power(sound: Array) -> Array:
    return np.asarray((sound - sound.mean()) / (sound.std() + 1e-12), np.float32)


def _coloured_noise(rng: np.random.Generator) -> Array:
    return _unit_power(
        fft.irfft(fft.rfft(rng.standard_normal(LENGTH, np.float32)) * colour(_HZ, rng))
    )


def _tones(hz: Array, gains: Array, rng: np.random.Generator) -> Array:
    phase = np.outer(2 * np.pi * hz, _TIME_S) + rng.uniform(0, 2 * np.pi, (len(hz), 1))
    return _unit_power(
        (gains * (hz < _HIGHEST_TONE_HZ)) @ np.sin((phase % (2 * np.pi)).astype(np.float32))
    )


def hum(rng: np.random.Generator) -> Array:
    """``LENGTH`` samples of mains hum, of unit power."""
    harmonics = np.arange(1, rng.choice([2, 4, 8, 16, 40]))
    gains = rng.lognormal(0, 0.5, len(harmonics)) / harmonics ** rng.uniform(0.5, 2)
    return _tones(rng.choice(_MAINS_HZ) * harmonics, gains, rng)


def _white(_noise: Array, rng: np.random.Generator) -> Array:
    return _unit_power(rng.standard_normal(LENGTH))


def _steady(noise: Array, _rng: np.random.Generator) -> Array:
    return noise


def _machine(noise: Array, rng: np.random.Generator) -> Array:
    """A fan or a motor: tones in noise, as often harmonic as not."""
    count = rng.integers(1, 12)
    if rng.random() < 0.5:
        hz = rng.uniform(25, 500) * np.arange(1, count + 1)
    else:
        hz = np.exp(rng.uniform(4, 8.9, count))
    level = rng.lognormal(-0.7, 1)
    return _unit_power(noise + level * _tones(hz, rng.lognormal(0, 1, count) / np.sqrt(hz), rng))


def _scraping(noise: Array, rng: np.random.Generator) -> Array:
    """Something that scrapes or splashes: noise whose level wanders."""
    knots = rng.integers(6, 200)
    envelope = np.interp(_TIME_S, np.linspace(0, _TIME_S[-1], knots), rng.lognormal(0, 0.9, knots))
    return _unit_power(noise * envelope)


def _clatter(noise: Array, rng: np.random.Generator) -> Array:
    """Knocks and rings, over fainter noise: bursts that decay through a few resonances."""
    sound, burst = np.zeros(LENGTH, np.float32), _coloured_noise(rng)
    for start in rng.integers(0, LENGTH - 100, rng.integers(3, 16)):
        lowest_hz = rng.choice([150, 900])
        modes_hz = np.exp(rng.uniform(np.log(lowest_hz), np.log(7800), rng.integers(1, 8)))
        ring = _tones(modes_hz, rng.lognormal(0, 1, len(modes_hz)), rng)
        ring = ring * np.exp(-_TIME_S / rng.uniform(0.005, 0.15))
        knock = np.roll(burst, start) * np.exp(-_TIME_S / np.exp(rng.uniform(-7, -2.5)))
        level, ring_level = rng.lognormal(0, 0.8), rng.lognormal(-0.5, 1.5)
        sound[start:] += level * (ring_level * ring + knock)[: LENGTH - start]
    return _unit_power(_unit_power(sound) + rng.lognormal(-2, 1) * noise)


def _wandering(knots: int, rng: np.random.Generator) -> Array:
    """A curve over time of about unit spread."""
    return np.interp(_TIME_S, np.linspace(0, _TIME_S[-1], knots), rng.standard_normal(knots))


def _harmonics(hz: Array, rng: np.random.Generator) -> Array:
    """A pulse for each cycle of a changing pitch, through fixed resonances."""
    phase = np.pi * np.cumsum(hz) / SAMPLE_RATE + 1e-3
    count = 2 * (_HIGHEST_TONE_HZ // hz.max()) + 1
    pulses = np.sin(count * phase) / np.sin(phase)
    humps = np.exp(rng.uniform(0, 1.5) * smooth_curve(_HZ, int(rng.integers(6, 24)), rng))
    return _unit_power(fft.irfft(fft.rfft(pulses) * colour(_HZ, rng) * humps))


def _engine(noise: Array, rng: np.random.Generator) -> Array:
    """A motor, a siren or an insect: harmonics whose pitch wanders or wobbles."""
    wobble = rng.choice([0, 0.02, 0.2]) * np.sin(2 * np.pi * rng.uniform(0.3, 9) * _TIME_S)
    wander = rng.choice([0.005, 0.03, 0.2]) * _wandering(int(rng.integers(2, 8)), rng)
    tone = _harmonics(np.exp(rng.uniform(3.4, 7) + wobble + wander), rng)
    return _unit_power(tone + rng.lognormal(-2, 1.2) * noise)


def _calls(noise: Array, rng: np.random.Generator) -> Array:
    """An animal or an alarm: one call over and over, with a pitch that slides."""
    pace = np.exp(rng.uniform(-0.5, 2) + 0.2 * _wandering(5, rng))  # calls a second
    within = np.minimum(np.cumsum(pace) / SAMPLE_RATE % 1 / rng.uniform(0.3, 0.9), 1)
    slide = np.interp(within, np.linspace(0, 1, 4), rng.normal(0, rng.uniform(0, 0.2), 4))
    tone = _harmonics(np.exp(rng.uniform(5, 7.6) + slide), rng)
    envelope = np.abs(np.sin(np.pi * within ** rng.uniform(0.4, 1))) ** rng.uniform(0.3, 1.5)
    return _unit_power(envelope * (tone + rng.lognormal(-2, 1.2) * noise) + 0.01 * noise)


def electrical(rng: np.random.Generator) -> Array:
    """``LENGTH`` samples of a hiss, a buzz, a whine or clicks in a wire, of unit power."""
    kind = rng.choice(["white", "hiss", "buzz", "pulses", "whine", "clicks"])
    noise = _coloured_noise(rng)
    hz = np.exp(rng.uniform(np.log(40), np.log(1000)))
    if kind == "buzz":
        return _harmonics(np.full(LENGTH, hz), rng)
    if kind == "pulses":
        return _unit_power(_TIME_S * hz % 1 < rng.uniform(0.05, 0.5))
    if kind == "whine":
        return _machine(0.01 * noise, rng)
    if kind == "clicks":
        return _unit_power(noise * (rng.random(LENGTH) < rng.uniform(5, 100) / SAMPLE_RATE))
    return noise if kind == "hiss" else _white(noise, rng)


# Each kind's share of the interferers. A kind is made from coloured noise.
_KINDS = {
    _white: 0.05,
    _steady: 0.15,
    _machine: 0.15,
    _engine: 0.2,
    _calls: 0.15,
    _scraping: 0.1,
    _clatter: 0.2,
}


def interference(rng: np.random.Generator) -> Array:
    """``LENGTH`` samples of a random kind of sound, of unit power."""
    kind = list(_KINDS)[rng.choice(len(_KINDS), p=list(_KINDS.values()))]
    return kind(_coloured_noise(rng), rng)
