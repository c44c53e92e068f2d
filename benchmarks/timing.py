"""Clocks, inputs and rows."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import soxr

from pgcc._types import Array
from pgcc.lab.data.corpus import audio_files, read_mono


def row(work: str, ours: float, baseline: str, theirs: float, unit: str) -> str:
    return (
        f"| {work} | {ours:.3g} {unit} | {baseline} | {theirs:.3g} {unit} | {ours / theirs:.3g} |"
    )


def fastest(
    *calls: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each call's lowest seconds. The calls take turns, so that a busy spell hits all alike."""
    seconds = np.empty((repeats, len(calls)))
    for repeat, index in np.ndindex(seconds.shape):
        started = clock()
        calls[index]()
        seconds[repeat, index] = clock() - started
    return list(seconds.min(axis=0))


# A child inherits its parent's peak memory, so a small process has to start the command.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run(command: Sequence[object], folder: Path | None = None) -> tuple[float, float]:
    """A command's seconds, and the peak megabytes of its largest process."""
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    seconds, megabytes = map(float, subprocess.check_output(launch, cwd=folder).split())
    return seconds, megabytes


def recording(seconds: float, rate: int, lags: Sequence[int] = (3, 0)) -> Array:
    """Bundled speech, late by these samples in each channel, in noise."""
    files = audio_files(Path("data/speech"))[:: 7 if seconds > 10 else 70]
    speech = soxr.resample(
        np.concatenate([read_mono(path, 16_000) for path in files]), 16_000, rate
    )
    speech = np.resize(speech, round(seconds * rate))
    audio = np.stack([np.roll(speech, lag) for lag in lags], axis=1) / 2
    return np.asarray(
        audio + 0.005 * np.random.default_rng(0).standard_normal(audio.shape, np.float32)
    )
