"""Where an uncompressed file's samples start, and how many bytes of them its header claims.

libsndfile takes that claim on trust, and tells only its log when the file disagrees.
"""

import io
import re
import struct
from typing import Literal, NamedTuple

from pgcc.errors import require
from pgcc.io.pipe import looking_ahead, read_exactly
from pgcc.io.raw import ENCODINGS, RawFormat

TAG_NAMES = (b"ID3", b"TAG", b"APETAGEX")  # how tags begin that any file may end in
FOLLOWING_BYTES = 12  # enough for `what_follows`
_LARGEST_CHUNK = 1 << 26  # of those that hold no samples
_EXTENSIBLE = 0xFFFE
# By WAV's format tag and the bytes of a sample.
_WAV_ENCODINGS = {
    (1, 1): "u8",
    (1, 2): "s16",
    (1, 3): "s24",
    (1, 4): "s32",
    (3, 4): "f32",
    (3, 8): "f64",
    (6, 1): "alaw",
    (7, 1): "mulaw",
}


class _Container(NamedTuple):
    first_chunk: int  # its position
    chunk: struct.Struct  # a chunk's name and size
    alignment: int
    samples_name: bytes = b"data"
    counts_own_header: bool = False


_WAV = _Container(12, struct.Struct("<4sI"), 2)
_CONTAINERS = {
    b"RIFF": _WAV,
    b"RF64": _WAV,
    b"BW64": _WAV,
    b"RIFX": _Container(12, struct.Struct(">4sI"), 2),
    b"riff": _Container(40, struct.Struct("<4s12xQ"), 8, counts_own_header=True),  # Wave64
    b"FORM": _Container(12, struct.Struct(">4sI"), 2, b"SSND"),  # AIFF
    b"caff": _Container(8, struct.Struct(">4sQ"), 1),
}


class Header(NamedTuple):
    start: int
    stated_bytes: int
    byte_order: str
    format: RawFormat | None = None  # of the WAV family's uncompressed samples

    @property
    def open_ended(self) -> bool:
        """Whether the size is one that programs write when they cannot know it."""
        size = self.stated_bytes
        near_2_or_4_gb = 0x7EFF0000 <= size <= 0x80010000 or 0xFFFF0000 <= size <= 0xFFFFFFFF
        return size == 0 or near_2_or_4_gb or size >= 1 << 62

    def what_follows(self, data: bytes) -> Literal["tags", "samples", "recording"]:
        """What the bytes just past the stated size are the start of."""
        if len(data) < FOLLOWING_BYTES:
            return "tags"
        for padding in range(8):
            rest = data[padding:]
            if rest.startswith((b"RIFF", b"RF64")):
                return "recording"
            if not self.open_ended and (rest.startswith(TAG_NAMES) or self._is_chunk(rest)):
                return "tags"
            if rest[0]:
                break
        return "samples"

    def _is_chunk(self, data: bytes) -> bool:
        # Wave64 follows a chunk's name with one of two fixed runs of bytes, and not with its size.
        return bool(re.match(rb"(?s)[\w ]{4}.{4}", data)) and (
            struct.unpack_from(f"{self.byte_order}I", data, 4)[0] < _LARGEST_CHUNK
            or data[4:8] in (b"\xf3\xac\xd3\x11", b"\x2f\x91\xcf\x11")
        )


def read_header(file: io.RawIOBase) -> Header | None:
    """None for any other kind of file, and for a header that ends too soon."""
    with looking_ahead(file):
        magic = read_exactly(file, 4)
        try:
            if magic == b".snd":
                start, size = struct.unpack(">II", read_exactly(file, 8))
                return Header(start, size, ">")
            return _find_samples(file, magic) if magic in _CONTAINERS else None
        except struct.error:
            return None


def _find_samples(file: io.RawIOBase, magic: bytes) -> Header | None:
    container = _CONTAINERS[magic]
    chunk, position = container.chunk, container.first_chunk
    bodies: dict[bytes, bytes] = {}
    read_exactly(file, position - 4)
    while position < _LARGEST_CHUNK:
        name, size = chunk.unpack(read_exactly(file, chunk.size))
        size = max(0, size - chunk.size * container.counts_own_header)
        position += chunk.size
        if name == container.samples_name:
            require(
                magic not in read_exactly(file, 8),
                "its header comes twice, as when SoX writes this format to a pipe",
            )
            if b"ds64" in bodies:
                (size,) = struct.unpack_from("<Q", bodies[b"ds64"], 8)
            order = chunk.format[0]
            layout = _wav_format(bodies[b"fmt "], order) if b"fmt " in bodies else None
            return Header(position, size, order, layout)
        if size > _LARGEST_CHUNK or not name.strip(b"\0"):
            break
        bodies[name] = read_exactly(file, size + -size % container.alignment)
        position += len(bodies[name])
    return None


def _wav_format(body: bytes, order: str) -> RawFormat | None:
    tag, channels, rate, _, stride, bits = struct.unpack_from(f"{order}HHIIHH", body)
    if tag == _EXTENSIBLE:
        (tag,) = struct.unpack_from(f"{order}I", body, 24)
    padded = (tag, bits, stride, order) == (1, 24, 4 * channels, "<")
    width = 4 if padded else -(-bits // 8)
    if (name := _WAV_ENCODINGS.get((tag, width))) is None:
        return None
    encoding = ENCODINGS[name if width == 1 else name + {"<": "le", ">": "be"}[order]]
    return RawFormat(encoding._replace(spare_byte="either") if padded else encoding, rate, channels)
