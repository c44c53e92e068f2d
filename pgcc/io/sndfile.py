"""Files that libsndfile reads: WAV, FLAC, AIFF and their like."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import soundfile

from pgcc._types import Array
from pgcc.io.recording import BLOCK_VALUES, Recording, damaged, unreadable

_SALVAGE_SAMPLES = 4096


def open_sndfile(file: io.RawIOBase, name: str, stack: ExitStack) -> Recording:
    start = file.tell()
    try:
        sound = stack.enter_context(_opened(file, start))
    except soundfile.LibsndfileError as error:
        raise unreadable(name, _cause(error)) from None

    def blocks() -> Iterator[Array]:
        done = 0
        try:
            for block in _read(sound, BLOCK_VALUES // sound.channels):
                done += len(block)
                yield block
        except soundfile.LibsndfileError as error:
            # A read that fails gives nothing, so approach the damage again in short steps.
            with suppress(soundfile.LibsndfileError), _opened(file, start) as again:
                again.seek(done)
                for block in _read(again, _SALVAGE_SAMPLES):
                    done += len(block)
                    yield block
            raise damaged(name, done / sound.samplerate, _cause(error)) from None

    return Recording(sound.samplerate, sound.channels, sound.frames, blocks())


def _opened(file: io.RawIOBase, start: int) -> soundfile.SoundFile:
    file.seek(start)
    return soundfile.SoundFile(os.dup(file.fileno()))


def _read(sound: soundfile.SoundFile, size: int) -> Iterator[Array]:
    while len(block := sound.read(size, dtype="float32", always_2d=True)):
        yield block


def _cause(error: soundfile.LibsndfileError) -> str:
    return str(error.error_string).removeprefix("Error : ").rstrip(".")
