"""The Python calls, with default settings."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from pyroomacoustics.experimental import tdoa

import pgcc
from benchmarks.scenes import Scene, recorded, ring
from benchmarks.timing import fastest, recording, row
from pgcc._types import Array
from pgcc.features.spectra import split_frames

RATE = 16_000
_RADIUS_M = 0.045


def _peer(frames: Array) -> None:
    for first, second in frames:
        tdoa(first, second, fs=RATE)


def _beside_tdoa(
    calls: dict[str, Callable[[], object]], audio: Array, repeats: int
) -> Iterator[str]:
    """Processor time, so that threads which only spin count too."""
    frames = split_frames(audio[:, :2], 1024)
    *ours, theirs = fastest(
        *calls.values(), partial(_peer, frames), repeats=repeats, clock=time.process_time
    )
    for work, cpu_s in zip(calls, ours, strict=True):
        times_us = 1e6 * cpu_s / len(frames), 1e6 * theirs / len(frames)
        label = f"{work}, {len(audio) / RATE:g} s, CPU a frame"
        yield row(label, times_us[0], "pyroomacoustics' `tdoa`", times_us[1], "µs")


def arrays() -> Iterator[str]:
    for seconds, repeats in ((3, 51), (600, 5)):
        audio = recording(seconds, RATE)
        estimate = partial(pgcc.estimate, audio, sample_rate=RATE)
        calls: dict[str, Callable[[], object]] = {
            f"`{method}`, {spacing_m:g} m": partial(estimate, spacing_m=spacing_m, method=method)
            for method, spacing_m in (("gcc-phat", 0.2), ("pgcc-offline", 0.2), ("pgcc-offline", 1))
        }
        yield from _beside_tdoa(calls, audio, repeats)


def _in_a_room(seconds: float, mics_m: Array) -> Array:
    rng = np.random.default_rng(0)
    responses = Scene.drawn(rng, 50, 1.5, 15, 0.4).in_free_air(mics_m)
    return recorded(recording(seconds, RATE)[:, 0], responses, 20, rng)


def stream() -> Iterator[str]:
    mics_m = ring(6, _RADIUS_M)
    cases: dict[str, tuple[Callable[[Array], object], Array]] = {
        "`Stream.push`, 16 kHz": (pgcc.Stream(RATE, 0.2).push, recording(64, RATE)),
        "`Stream.push`, 48 kHz": (pgcc.Stream(48_000, 0.2).push, recording(64, 48_000)),
        "`ArrayStream.push`": (pgcc.ArrayStream(RATE, mics_m).push, _in_a_room(64, mics_m)),
        "`TalkerStream.push`": (pgcc.TalkerStream(RATE, mics_m).push, _in_a_room(64, mics_m)),
    }
    for work, (push, audio) in cases.items():
        seconds = [fastest(partial(push, each), repeats=1) for each in np.split(audio, 1000)]
        slowest_ms = 1e3 * float(np.percentile(seconds, 99))
        yield row(f"{work}, 99th percentile", slowest_ms, "the frame", 64, "ms")


def locate() -> Iterator[str]:
    for microphones, (seconds, repeats) in product((6, 16), ((3, 15), (120, 5))):
        mics_m = ring(microphones, _RADIUS_M)
        audio = _in_a_room(seconds, mics_m)
        calls: dict[str, Callable[[], object]] = {
            f"`{call.__name__}`, {microphones} microphones": partial(
                call, audio, sample_rate=RATE, mics_m=mics_m
            )
            for call in (pgcc.locate, pgcc.talkers)
        }
        yield from _beside_tdoa(calls, audio, repeats)
