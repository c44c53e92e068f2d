"""Input, first half: files, a WAV stream or an array, as blocks of ``(samples, channels)``."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import soundfile

from pgcc._types import Array
from pgcc.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = FilePath | Sequence[FilePath] | Array

_BLOCK_VALUES = 1 << 19
_LIVE_BLOCK_S = 0.008
_MOST_CHANNELS = 64  # with more than this, and fewer samples, an array is surely transposed
_SLOPPY_BYTES = 64  # some programs miscount their headers
_OPEN_ENDED_BYTES = 0x7FFF0000  # recorders claim this much or more when they cannot know


@dataclass(frozen=True)
class Recording:
    sample_rate: float
    samples: int | None  # unknown for a stream
    blocks: Iterator[Array]
    warnings: tuple[str, ...] = ()


def checked_block(block: Array) -> Array:
    """``block`` as an array of real ``(samples, channels)``."""
    block = np.asarray(block)
    if block.dtype.kind not in "iuf":
        raise InputError(f"audio must be paths, or integers or floats; got {block.dtype} values")
    if block.ndim == 1:
        raise InputError(
            f"the audio is mono (shape {block.shape}); it needs a channel for each microphone"
        )
    if block.ndim != 2 or block.shape[1] > max(block.shape[0], _MOST_CHANNELS):
        hint = "; pass its transpose" if block.ndim == 2 else ""
        raise InputError(f"audio must have the shape (samples, channels), not {block.shape}{hint}")
    return block


@contextmanager
def _decoding(name: object) -> Iterator[None]:
    try:
        yield
    except soundfile.LibsndfileError as error:
        cause = error.error_string.removeprefix("Error : ").rstrip(".")
        raise InputError(
            f"cannot read {name} as audio (damaged, cut off or unsupported): {cause}"
        ) from None


def _read(files: list[soundfile.SoundFile], names: Sequence[object], size: int) -> Iterator[Array]:
    while True:
        parts = []
        for file, name in zip(files, names, strict=True):
            with _decoding(name):
                parts.append(file.read(size, dtype="float32", always_2d=True))
        if not (length := min(map(len, parts))):
            return
        yield np.hstack([part[:length] for part in parts]) if len(parts) > 1 else parts[0]


def _open_files(paths: Sequence[FilePath], stack: ExitStack) -> Recording:
    files, warnings = [], []
    for path in paths:
        raw = stack.enter_context(open(path, "rb"))  # noqa: SIM115  (Python's errors name the cause)
        with _decoding(path):
            files.append(stack.enter_context(soundfile.SoundFile(os.dup(raw.fileno()))))
        # libsndfile reads what there is of a file that was cut short, and only logs it.
        sizes = re.findall(
            r"(?i)(?:data|riff|ssnd).*: (\d+) \(should be (\d+)\)", files[-1].extra_info
        )
        for stated, found in sizes[-1:]:
            if int(found) + _SLOPPY_BYTES < int(stated) < _OPEN_ENDED_BYTES:
                warnings.append(f"{path} is truncated: it has {found} of {stated} bytes")

    def listing(values: list[int], unit: str) -> str:
        return ", ".join(
            f"{path} has {value} {unit}" for path, value in zip(paths, values, strict=True)
        )

    rates, lengths = [file.samplerate for file in files], [file.frames for file in files]
    if len(set(rates)) > 1:
        raise InputError(f"the files differ in sample rate: {listing(rates, 'Hz')}")
    if len(set(lengths)) > 1:
        warnings.append(
            f"the files differ in length ({listing(lengths, 'samples')}); "
            "delays hold only if they start together"
        )
    size = _BLOCK_VALUES // sum(file.channels for file in files)
    return Recording(rates[0], min(lengths), _read(files, paths, size), tuple(warnings))


def _open_standard_input(stack: ExitStack) -> Recording:
    if sys.stdin.isatty():
        raise InputError("standard input is a terminal; pipe a WAV stream into it")
    name, descriptor = "standard input", sys.stdin.fileno()
    with _decoding(name):
        file = stack.enter_context(soundfile.SoundFile(os.dup(descriptor)))
        stated = re.search(r"data *: (\d+)", file.extra_info)
        if not file.seekable() and stated and not 0 < int(stated[1]) < _OPEN_ENDED_BYTES:
            # libsndfile would stop at the claimed 2 or 4 GB, so read on as bare samples.
            layout = (file.samplerate, file.channels, file.subtype, "LITTLE", "RAW")
            file = stack.enter_context(soundfile.SoundFile(os.dup(descriptor), "r", *layout))
    return Recording(
        file.samplerate, None, _read([file], [name], max(1, round(file.samplerate * _LIVE_BLOCK_S)))
    )


def read_whole(path: FilePath) -> tuple[Array, int, tuple[str, ...]]:
    """A file's ``(samples, channels)``, its sample rate, and the warnings of reading it."""
    with ExitStack() as stack:
        recording = _open_files([path], stack)
        if not (blocks := list(recording.blocks)):
            raise InputError(f"{path} holds no audio")
    return np.concatenate(blocks), int(recording.sample_rate), recording.warnings


@contextmanager
def open_recording(source: Source, sample_rate: float | None) -> Iterator[Recording]:
    """Open a path (``-`` is standard input), paths whose channels lie side by side, or an array."""
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if (
        isinstance(paths, list | tuple)
        and paths
        and all(isinstance(path, str | os.PathLike) for path in paths)
    ):
        with ExitStack() as stack:
            recording = (
                _open_standard_input(stack) if list(paths) == ["-"] else _open_files(paths, stack)
            )
            if sample_rate not in (None, recording.sample_rate):
                raise InputError(
                    f"sample_rate is {sample_rate}, but the file has {recording.sample_rate} Hz"
                )
            yield recording
        return
    audio = checked_block(source)  # type: ignore[arg-type]
    if sample_rate is None:
        raise InputError("an array needs its sample_rate")
    size = _BLOCK_VALUES // max(audio.shape[1], 1)
    yield Recording(
        sample_rate,
        len(audio),
        (audio[start : start + size] for start in range(0, len(audio), size)),
    )
