"""Input, first half: files, a stream or an array, as blocks of ``(samples, channels)``."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeAlias

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError, require
from pgcc.io.files import STANDARD_INPUT, open_file
from pgcc.io.raw import RawFormat
from pgcc.io.recording import BLOCK_VALUES, Recording

__all__ = ["FilePath", "Recording", "Source", "checked_block", "open_recording", "read_whole"]

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = FilePath | Sequence[FilePath] | Array

_MOST_CHANNELS = 64  # with more than this, and fewer samples, an array is surely transposed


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


def _side_by_side(sources: Sequence[Iterator[Array]]) -> Iterator[Array]:
    """Blocks of any lengths to blocks of all their channels, until one source ends."""
    held: list[Array] = [np.empty((0, 0)) for _ in sources]
    while True:
        for index, source in enumerate(sources):
            if not len(held[index]):
                if (block := next(source, None)) is None:
                    return
                held[index] = block
        length = min(map(len, held))
        yield np.hstack([block[:length] for block in held])
        held = [block[length:] for block in held]


def _open_files(paths: Sequence[FilePath], raw: RawFormat | None, stack: ExitStack) -> Recording:
    if len(paths) == 1:
        return open_file(os.fspath(paths[0]), raw, stack)
    require(STANDARD_INPUT not in paths, "standard input (-) cannot be one of several files")
    files = [open_file(os.fspath(path), raw, stack) for path in paths]
    warnings = [message for file in files for message in file.warnings]

    def listing(values: Sequence[object], unit: str) -> str:
        return ", ".join(
            f"{path} has {value} {unit}" for path, value in zip(paths, values, strict=True)
        )

    rates = [file.sample_rate for file in files]
    require(len(set(rates)) == 1, f"the files differ in sample rate: {listing(rates, 'Hz')}")
    lengths = [file.samples for file in files if file.samples is not None]
    all_known = len(lengths) == len(files)
    if all_known and len(set(lengths)) > 1:
        warnings.append(
            f"the files differ in length ({listing(lengths, 'samples')}); "
            "delays hold only if they start together"
        )
    return Recording(
        rates[0],
        sum(file.channels for file in files),
        min(lengths) if all_known else None,
        _side_by_side([file.blocks for file in files]),
        tuple(warnings),
    )


def read_whole(path: FilePath) -> tuple[Array, int, tuple[str, ...]]:
    """A file's ``(samples, channels)``, its sample rate, and the warnings of reading it."""
    with open_recording(path, None) as recording:
        if not (blocks := list(recording.blocks)):
            raise InputError(f"{path} holds no audio")
    return np.concatenate(blocks), int(recording.sample_rate), recording.warnings


@contextmanager
def open_recording(
    source: Source, sample_rate: float | None, raw: RawFormat | None = None
) -> Iterator[Recording]:
    """Open a path (``-`` is standard input), paths whose channels lie side by side, or an array.

    ``raw`` describes the samples of files that have no header.
    """
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if (
        isinstance(paths, list | tuple)
        and paths
        and all(isinstance(path, str | os.PathLike) for path in paths)
    ):
        with ExitStack() as stack:
            recording = _open_files(paths, raw, stack)
            if sample_rate not in (None, recording.sample_rate):
                raise InputError(
                    f"sample_rate is {sample_rate}, but the file has {recording.sample_rate} Hz"
                )
            yield recording
        return
    audio = checked_block(source)  # type: ignore[arg-type]
    if sample_rate is None:
        raise InputError("an array needs its sample_rate")
    size = BLOCK_VALUES // max(audio.shape[1], 1)
    yield Recording(
        sample_rate,
        audio.shape[1],
        len(audio),
        (audio[start : start + size] for start in range(0, len(audio), size)),
    )
