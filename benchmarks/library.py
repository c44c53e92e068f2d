"""The Python calls, on one thread."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from pyroomacoustics.experimental import tdoa
from threadpoolctl import threadpool_limits

import pgcc
from benchmarks.timing import medians, recording, row
from pgcc._types import Array
from pgcc.features.spectra import split_frames

RATE = 16_000


def _peer(frames: Array) -> None:
    for first, second in frames:
        tdoa(first, second, fs=RATE)


def arrays() -> Iterator[str]:
    for label, seconds, repeats in (("3 s", 3, 51), ("10 min", 600, 3)):
        audio = recording(seconds, RATE)
        frames = split_frames(audio, 1024)
        cases = [("gcc-phat", 0.2), ("pgcc-offline", 0.2), ("pgcc-offline", 1.0)]
        calls = [
            partial(pgcc.estimate, audio, sample_rate=RATE, spacing_m=spacing_m, method=method)
            for method, spacing_m in cases
        ]
        with threadpool_limits(1):
            *ours, theirs = medians(
                *calls, partial(_peer, frames), repeats=repeats, clock=time.process_time
            )
        for (method, spacing_m), cpu_s in zip(cases, ours, strict=True):
            work = f"`{method}`, {spacing_m:g} m, {label} array, CPU a frame"
            yield row(
                work,
                1e6 * cpu_s / len(frames),
                "pyroomacoustics' `tdoa`",
                1e6 * theirs / len(frames),
                "µs",
            )


def stream() -> Iterator[str]:
    for rate in (RATE, 48_000):
        audio, live = recording(128, rate), pgcc.Stream(rate, 0.2)
        with threadpool_limits(1):
            seconds = [
                medians(partial(live.push, block), repeats=1)[0] for block in np.split(audio, 2000)
            ]
        yield row(
            f"`Stream.push`, {rate // 1000} kHz, 99th percentile",
            1e3 * float(np.percentile(seconds, 99)),
            "the frame",
            64,
            "ms",
        )


def locate() -> Iterator[str]:
    turn = np.arange(6) * np.pi / 3
    mics_m = 0.045 * np.stack([np.cos(turn), np.sin(turn)], axis=1)
    for seconds, repeats in ((3, 9), (60, 1)):
        audio = recording(seconds, RATE, (0, 1, 3, 4, 3, 1))
        for call in (pgcc.locate, pgcc.talkers):
            with threadpool_limits(1):
                (ours,) = medians(
                    partial(call, audio, sample_rate=RATE, mics_m=mics_m), repeats=repeats
                )
            work = f"`{call.__name__}`, six microphones, {seconds} s"
            yield row(work, ours, "real time", seconds, "s")
