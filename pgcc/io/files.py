"""One file or pipe, handed to the reader that gets its kind right."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from pgcc.errors import InputError, require
from pgcc.io.header import FOLLOWING_BYTES, Header, read_header
from pgcc.io.pipe import Pipe, looking_ahead, peek, read_exactly
from pgcc.io.raw import RawFormat, pieces_of
from pgcc.io.recording import Recording, truncated, unreadable
from pgcc.io.sndfile import open_sndfile

STANDARD_INPUT = "-"
_SLOPPY_BYTES = 64  # some programs miscount their headers
_SIGNATURE_BYTES = 200
# How the files begin that libsndfile cannot read, or reads short or out of order.
_FOR_FFMPEG = re.compile(
    rb"""
      OggS                                  # Ogg
    | ID3 | \xff[\xe0-\xff]                 # MP3 and AAC
    | .{4}(ftyp|moov|mdat|wide|free)        # M4A, MP4 and MOV
    | \x1a\x45\xdf\xa3                      # WebM and MKV
    | RIFF.{4}AVI                           # AVI
    | (.{4})?G\x40[\0\x11].{185}(.{4})?G    # MPEG-TS
    | 0&\xb2u                               # WMA
    | wvpk                                  # WavPack
    | caff.{24}(aac|opus)                   # CAF
    | fLaC.{18}\0{4}                        # FLAC with no sample count
    | fLaC.{17}[\x30-\x3f\xb0-\xbf]         # FLAC of 20 or 12 bits
    """,
    re.DOTALL | re.VERBOSE,
)
_HAS_HEADER = re.compile(rb"(?s)(RIFF|RF64|RIFX|BW64).{4}WAVE|FORM.{4}AIF|fLaC|OggS|.{4}ftyp")


def open_file(path: str, raw: RawFormat | None, stack: ExitStack) -> Recording:
    """``raw`` describes the samples of a file that has no header."""
    name, file = _opened(path, stack)
    require(peek(file, 1), f"{name} is empty")
    if raw:
        require(
            not _HAS_HEADER.match(peek(file, 12)),
            f"{name} has a header; leave out --raw, or give arecord -t raw",
        )
        return _open_raw(file, name, raw, pieces_of(file))
    try:
        header = read_header(file)
    except InputError as error:
        raise unreadable(name, str(error)) from None
    if file.seekable():
        if not _FOR_FFMPEG.match(peek(file, _SIGNATURE_BYTES)):
            return _open_stored(file, name, header, stack)
    elif header and header.format:
        read_exactly(file, header.start)
        return _open_raw(file, name, header.format, _piped_samples(file, name, header))
    from pgcc.io.ffmpeg import open_ffmpeg  # late, so that WAV and FLAC start sooner

    return open_ffmpeg(file, name, stack)


def _opened(path: str, stack: ExitStack) -> tuple[str, io.RawIOBase]:
    if path == STANDARD_INPUT:
        require(
            sys.stdin and not sys.stdin.isatty(),
            "standard input is a terminal or closed; pipe audio into it",
        )
        name, file = "standard input", io.FileIO(sys.stdin.fileno(), closefd=False)
    else:
        name, file = path, io.FileIO(path)
    stack.enter_context(file)
    is_stored = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    return name, file if is_stored else Pipe(file.fileno())


def _bytes_left(file: io.RawIOBase) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def _open_raw(file: io.RawIOBase, name: str, raw: RawFormat, pieces: Iterator[bytes]) -> Recording:
    samples = _bytes_left(file) // raw.stride if file.seekable() else None
    return Recording(raw.sample_rate, raw.channels, samples, raw.blocks(pieces, name))


def _joined_files(name: str) -> str:
    return f"{name} holds a second WAV after the first, which is not read; give each by itself"


def _piped_samples(file: io.RawIOBase, name: str, header: Header) -> Iterator[bytes]:
    """A recorder writes its header before it knows the length, so samples may follow that."""
    yield from pieces_of(file, header.stated_bytes)
    following = header.what_follows(peek(file, FOLLOWING_BYTES))
    require(following != "recording", _joined_files(name))
    if following == "samples":
        yield from pieces_of(file)


def _open_stored(
    file: io.RawIOBase, name: str, header: Header | None, stack: ExitStack
) -> Recording:
    """A file for libsndfile, with its header's claim held against its size."""
    if header is None:
        return open_sndfile(file, name, stack)
    stated, found = header.stated_bytes, _bytes_left(file) - header.start
    following, warnings = "tags", []
    if found > stated + _SLOPPY_BYTES:
        with looking_ahead(file):
            file.seek(header.start + stated, os.SEEK_CUR)
            following = header.what_follows(read_exactly(file, FOLLOWING_BYTES))
    if following == "recording":
        warnings.append(_joined_files(name))
    elif found + _SLOPPY_BYTES < stated and not header.open_ended:
        warnings.append(truncated(name, found, stated, "bytes"))

    understated = following == "samples"
    claim = f"the header of {name} gives {stated} of its {found} bytes"
    if (raw := header.format) and (following != "tags" or raw.encoding.spare_byte != "none"):
        if understated and not header.open_ended:
            warnings.append(f"{claim}; reading them all")
        file.seek(header.start, os.SEEK_CUR)
        count = found if understated else min(stated, found)
        recording = _open_raw(file, name, raw, pieces_of(file, count))
        recording = replace(recording, samples=count // raw.stride)
    else:
        recording = open_sndfile(file, name, stack)
        repaired = stated == 0 and recording.samples  # libsndfile then goes by the file's size
        if understated and not repaired:
            warnings.append(f"{claim}, so its end may be left out; save it again as WAV or FLAC")
    return replace(recording, warnings=tuple(warnings))
