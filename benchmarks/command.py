"""The command, from start to exit."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import soundfile

from benchmarks.timing import fastest, recording, row, run
from pgcc.estimation.methods import NAMES

ESTIMATE = [Path(sys.executable).with_name("pgcc-phat"), "estimate", "--spacing", "0.2"]
READ_AND_RESAMPLE = """
import sys, soundfile, soxr
resampler = soxr.ResampleStream(48000, 16000, 2)
for block in soundfile.blocks(sys.argv[1], 1 << 18, dtype="float32"):
    resampler.resample_chunk(block)
"""


@contextmanager
def _wav(seconds: int, rate: int, lags: Sequence[int] = (3, 0)) -> Iterator[Path]:
    audio = recording(min(seconds, 60), rate, lags)
    with tempfile.TemporaryDirectory() as folder:
        with soundfile.SoundFile(path := Path(folder, "talk.wav"), "w", rate, len(lags)) as file:
            for _ in range(max(seconds // 60, 1)):
                file.write(audio)
        yield path


def start() -> Iterator[str]:
    with _wav(3, 48_000) as path:
        imports = [sys.executable, "-c", "import numpy, soundfile, onnxruntime"]
        ours, theirs = fastest(partial(run, [*ESTIMATE, path]), partial(run, imports), repeats=15)
    yield row(
        "The command on a 3 s file", ours, "importing numpy, soundfile, onnxruntime", theirs, "s"
    )


def hour() -> Iterator[str]:
    with _wav(3600, 48_000) as path:
        theirs, _ = run([sys.executable, "-c", READ_AND_RESAMPLE, path])
        for method in ("pgcc-offline", "gcc-phat"):
            ours, _ = run([*ESTIMATE, path, "--method", method])
            work = (
                f"The command on 1 h of 48 kHz stereo, `{method}` ({3600 / ours:.0f} x real time)"
            )
            yield row(work, ours, "reading and resampling", theirs, "s")


def memory() -> Iterator[str]:
    with _wav(36_000, 16_000) as path:
        for method in NAMES:
            seconds, megabytes = run(
                [
                    *ESTIMATE,
                    path,
                    "--method",
                    method,
                    "--summary",
                    "--plot",
                    path.with_suffix(".png"),
                ]
            )
            yield row(
                f"Summary and plot of 10 h at 16 kHz, `{method}` ({seconds:.0f} s)",
                megabytes,
                "the limit",
                500,
                "MB",
            )


def meeting() -> Iterator[str]:
    mics = ["--mic", "0,0", "--mic", "0.07,0", "--mic", "0,0.07"]
    with _wav(36_000, 16_000, (3, 0, 3)) as path:
        outputs = ["--rttm", path.with_suffix(".rttm"), "--plot", path.with_suffix(".png")]
        seconds, megabytes = run([ESTIMATE[0], "talkers", path, *mics, "--summary", *outputs])
    work = f"`talkers`: summary, RTTM and plot of 10 h from three microphones ({seconds:.0f} s)"
    yield row(work, megabytes, "the limit", 500, "MB")
