"""Samples with no header, or with one that libsndfile cannot be left to follow."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
import soundfile

from pgcc._types import Array
from pgcc.errors import InputError, require
from pgcc.io.recording import BLOCK_VALUES

_MOST_CHANNELS = 1024  # libsndfile's limit
_HIGHEST_RATE = 1 << 24


class Encoding(NamedTuple):
    subtype: str  # libsndfile's name
    width: int  # bytes a sample
    endian: str = "LITTLE"
    spare_byte: Literal["none", "top", "either"] = "none"  # where, of 24 bits in four bytes


_WIDE = {
    "s16": ("PCM_16", 2),
    "s24": ("PCM_24", 3),
    "s32": ("PCM_32", 4),
    "f32": ("FLOAT", 4),
    "f64": ("DOUBLE", 8),
}
# By ffmpeg's names.
ENCODINGS = {
    "u8": Encoding("PCM_U8", 1),
    "s8": Encoding("PCM_S8", 1),
    "alaw": Encoding("ALAW", 1),
    "mulaw": Encoding("ULAW", 1),
    **{f"{name}le": Encoding(*kind, "LITTLE") for name, kind in _WIDE.items()},
    **{f"{name}be": Encoding(*kind, "BIG") for name, kind in _WIDE.items()},
}
_ARECORD_ENCODINGS = {
    "s16_le": ENCODINGS["s16le"],
    "s24_3le": ENCODINGS["s24le"],
    "s24_le": Encoding("PCM_32", 4, spare_byte="top"),
    "s32_le": ENCODINGS["s32le"],
    "float_le": ENCODINGS["f32le"],
}


@dataclass(frozen=True)
class RawFormat:
    encoding: Encoding
    sample_rate: int
    channels: int

    def __post_init__(self) -> None:
        require(
            0 < self.channels <= _MOST_CHANNELS and 0 < self.sample_rate <= _HIGHEST_RATE,
            f"no audio has {self.channels} channels at {self.sample_rate} Hz",
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        """From words such as ``s16le,48000,6``."""
        name, *numbers = (word.strip().lower() for word in text.split(","))
        require(
            len(numbers) == 2 and all(number.isdecimal() for number in numbers),
            f"expected the sample format, rate and channels, such as s16le,48000,6; got {text!r}",
        )
        known = ENCODINGS | _ARECORD_ENCODINGS
        names = ", ".join([*ENCODINGS, *map(str.upper, _ARECORD_ENCODINGS)])
        require(name in known, f"the sample format {name!r} is not one of {names}")
        return cls(known[name], int(numbers[0]), int(numbers[1]))

    @property
    def stride(self) -> int:
        """The bytes of one sample of every channel."""
        return self.encoding.width * self.channels

    def blocks(self, pieces: Iterable[bytes], name: str) -> Iterator[Array]:
        """Decode bytes that are cut anywhere."""
        held = b""
        for piece in pieces:
            held += piece
            if whole := len(held) - len(held) % self.stride:
                yield self._decoded(held[:whole], name)
                held = held[whole:]

    def _decoded(self, data: bytes, name: str) -> Array:
        spare_byte = self.encoding.spare_byte
        if spare_byte == "top" or (spare_byte == "either" and _top_byte_is_spare(data, name)):
            data = (np.frombuffer(data, "<u4") << 8).astype("<u4").tobytes()
        block: Array = soundfile.read(
            io.BytesIO(data),
            dtype="float32",
            always_2d=True,
            format="RAW",
            subtype=self.encoding.subtype,
            endian=self.encoding.endian,
            samplerate=self.sample_rate,
            channels=self.channels,
        )[0]
        return block


def _top_byte_is_spare(data: bytes, name: str) -> bool:
    """WAV's rule leaves the bottom byte empty, and arecord the top one, under the same header."""
    bottom, _, _, top = np.frombuffer(data, np.uint8).reshape(-1, 4).T
    if bottom.any() and not np.isin(top, (0, 255)).all():
        raise InputError(
            f"{name} claims 24 bits a sample but fills 32; "
            "record it as S32_LE or S24_3LE, or save it again as WAV or FLAC"
        )
    return bool(bottom.any())


def pieces_of(file: io.RawIOBase, count: int | None = None) -> Iterator[bytes]:
    """The next ``count`` bytes, or all of them, as they come."""
    size = 2 * BLOCK_VALUES
    while count != 0 and (piece := file.read(size if count is None else min(size, count))):
        count = None if count is None else count - len(piece)
        yield piece
