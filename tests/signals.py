"""Recordings with a known answer."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.scenes import Scene, recorded

ROOT = Path(__file__).parent.parent
RATE = 16_000
METHODS = ["gcc-phat", "pgcc-frame", "pgcc-causal", "pgcc-offline"]


@cache
def speech(rate=RATE, speaker="carlo"):
    audio, _ = soundfile.read(sorted((ROOT / "data/speech" / speaker).iterdir())[0])
    return soxr.resample(audio / np.abs(audio).max() / 2, RATE, rate)


def delayed(signal, lags, snr_db=30, seed=0):
    """A channel for each lag, in samples, with independent white noise."""
    size = 2 * len(signal)
    shift = np.exp(-2j * np.pi * np.outer(np.fft.rfftfreq(size), lags))
    audio = np.fft.irfft(np.fft.rfft(signal, size)[:, None] * shift, axis=0)[: len(signal)]
    noise = np.random.default_rng(seed).standard_normal(audio.shape)
    return audio + noise * signal.std() * 10 ** (-snr_db / 20)


def planted(lag, rate=RATE, **options):
    """Speech whose first channel is late by ``lag`` samples at 16 kHz."""
    return delayed(speech(rate), [lag * rate / RATE, 0], **options)


def band(audio, low_hz, high_hz):
    hz = np.fft.rfftfreq(len(audio), 1 / RATE)[:, None]
    return np.fft.irfft(
        np.fft.rfft(audio, axis=0) * ((hz >= low_hz) & (hz <= high_hz)), len(audio), 0
    )


def from_direction(mics_m, azimuth_deg, elevation_deg=0, speaker="carlo", **options):
    mics = np.array([[*mic, 0][:3] for mic in mics_m])
    around, up = np.radians([azimuth_deg, elevation_deg])
    toward = [np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]
    return delayed(speech(speaker=speaker), -(mics @ toward) / 343 * RATE, **options)


def lags(track):
    return track.tdoa_s[track.active] * RATE


def assert_finds(track, lag, within=0.1):
    """Many frames are active, the typical one is right, and hardly any is confidently wrong."""
    assert track.active.mean() > 0.3
    assert abs(np.median(lags(track)) - lag) < within
    wrong = np.abs(lags(track) - lag) > np.maximum(1, 4 * track.std_s[track.active] * RATE)
    assert wrong.mean() <= 0.05


def in_blocks(stream, audio, sizes):
    edges = np.cumsum(np.tile(sizes, len(audio) // sum(sizes) + 1))
    parts = [stream.push(block) for block in np.split(audio, edges[edges < len(audio)])]
    return parts[0].joined([*parts, stream.flush()])


def in_room(signal, mics_m, azimuth_deg, rt60_s=0.4, snr_db=40, seed=0):
    """From 1.5 m away in a simulated room, at an RMS of 0.05."""
    rng = np.random.default_rng(seed)
    mics = np.array([[*mic, 0][:3] for mic in mics_m], float)
    responses = Scene.drawn(rng, azimuth_deg, 1.5, 0, rt60_s).in_free_air(mics)
    return recorded(signal, responses, snr_db, rng)


def along_y(spacing_m):
    """A pair for which an azimuth is its angle."""
    return [(0, -spacing_m / 2), (0, spacing_m / 2)]
