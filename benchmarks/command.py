"""The command, from start to exit."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import soundfile

from benchmarks.timing import medians, recording, row, run
from pgcc.estimation.methods import NAMES

ESTIMATE = [Path(sys.executable).with_name("pgcc-phat"), "estimate", "--spacing", "0.2"]
READ_AND_RESAMPLE = """
import sys, soundfile, soxr
resampler = soxr.ResampleStream(48000, 16000, 2)
for block in soundfile.blocks(sys.argv[1], 1 << 18, dtype="float32"):
    resampler.resample_chunk(block)
"""


@contextmanager
def _wav(seconds: int, rate: int) -> Iterator[Path]:
    audio = recording(min(seconds, 60), rate)
    with tempfile.TemporaryDirectory() as folder:
        with soundfile.SoundFile(path := Path(folder, "talk.wav"), "w", rate, 2) as file:
            for _ in range(max(seconds // 60, 1)):
                file.write(audio)
        yield path


def start() -> Iterator[str]:
    with _wav(3, 48_000) as path:
        imports = [sys.executable, "-c", "import numpy, soundfile, onnxruntime"]
        ours, theirs = medians(partial(run, [*ESTIMATE, path]), partial(run, imports), repeats=15)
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
