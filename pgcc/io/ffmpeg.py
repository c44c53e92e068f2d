"""Compressed audio and the sound of videos, through FFmpeg's libraries."""

import errno
import io
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from typing import NoReturn

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from pgcc._types import Array
from pgcc.errors import InputError, require
from pgcc.io import surround
from pgcc.io.header import TAG_NAMES
from pgcc.io.pipe import looking_ahead, peek
from pgcc.io.recording import BLOCK_VALUES, Recording, damaged, truncated, unreadable

# Only formats that hold their own audio: a playlist would have FFmpeg open whatever it names.
_FORMATS = "aac,aiff,asf,au,avi,caf,flac,matroska,mov,mp3,mpegts,ogg,w64,wav,wv"
_STATE_THEIR_LENGTH = ("avi", "flac", "matroska", "mov", "wv")  # for others it is a guess
_LOSSLESS = ("alac", "flac", "pcm_", "truehd", "wavpack")
_FAILURES = (av.FFmpegError, OSError)  # a damaged index makes FFmpeg seek where no file can
_MOST_STUBS = 2
_SLOPPY_S = 0.25  # by which a stated length may be off
_SHORTEST_GAP_S = 0.05  # less is jitter of the timestamps
_LONGEST_GAP_S = 3600


def open_ffmpeg(file: io.RawIOBase, name: str, stack: ExitStack) -> Recording:
    start = peek(file, surround.START_BYTES)
    lasts_s, warnings = _survey(file, name) if file.seekable() else (None, [])
    container = stack.enter_context(_opened(file, name))
    stream, tracks = container.streams.audio[0], len(container.streams.audio)
    if tracks > 1:
        warnings.append(f"{name} has {tracks} audio tracks; using the first")
    for other in container.streams:
        if other is not stream:
            other.discard = Discard.all

    frames = _frames(container, name, seekable=file.seekable())
    first = next(frames)
    if first.format.name.startswith("s64"):
        raise unreadable(name, "its samples are 64-bit integers")
    channels = [channel.name for channel in first.layout.channels]
    codec = stream.codec_context.name
    order: list[int] = []
    if container.format.name == "ogg" and codec != "flac":
        order, doubts = surround.ogg_order(name, first.layout.name, stream.metadata, start)
        warnings += doubts
    order = order or list(range(len(channels)))
    if "LFE" in channels and not codec.startswith(_LOSSLESS):
        warnings.append(surround.bass_only(name, order.index(channels.index("LFE"))))

    blocks = _blocks(chain([first], frames), first, name)
    return Recording(
        first.sample_rate,
        len(channels),
        None if lasts_s is None else round(lasts_s * first.sample_rate),
        (block[:, order] for block in (_gathered(blocks) if file.seekable() else blocks)),
        tuple(warnings),
    )


def _opened(file: io.RawIOBase, name: str) -> InputContainer:
    def refuse(*_: object) -> NoReturn:
        raise unreadable(name, "it refers to other files")

    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
    if not file.seekable():
        options["analyzeduration"] = "100000"  # microseconds; a live stream must start at once
    try:
        container = av.open(file, "r", container_options=options, io_open=refuse)
    except _FAILURES as error:
        not_allowed = error.errno == errno.EINVAL
        cause = "its format is not one that pgcc reads" if not_allowed else str(error.strerror)
        cause += "" if file.seekable() else ", and not every format can come through a pipe"
        raise unreadable(name, cause) from None
    with ExitStack() as unless_usable:
        unless_usable.enter_context(container)
        require(container.streams.audio, f"{name} has no audio track")
        if container.streams.audio[0].codec_context is None:
            raise unreadable(name, "there is no decoder for its audio")
        unless_usable.pop_all()
    return container


def _survey(file: io.RawIOBase, name: str) -> tuple[float, list[str]]:
    """How long the audio lasts, by its packets and without decoding; and any warnings."""
    audio_s = missing_s = 0.0
    ends_s: dict[int, float] = {}  # by stream
    warnings = []
    with looking_ahead(file), _opened(file, name) as container:
        audio = container.streams.audio[0]
        try:
            for packet in container.demux():
                if packet.pts is None or not packet.time_base:
                    continue
                tick_s, index = float(packet.time_base), packet.stream_index
                start_s, lasts_s = tick_s * packet.pts, tick_s * (packet.duration or 0)
                if index == audio.index:
                    audio_s += lasts_s
                    missing_s += _gap_s(ends_s.get(index), start_s)
                ends_s[index] = start_s + lasts_s
        except _FAILURES:
            return audio_s, []  # decoding will meet the damage too, and say where it is
        end_s, stated_s = max(ends_s.values(), default=0), _stated_s(container)
    if end_s + _SLOPPY_S < stated_s:
        warnings.append(truncated(name, round(end_s, 1), round(stated_s, 1), "s"))
    if missing_s:
        warnings.append(f"{name} has gaps of {missing_s:.2f} s in all, which are read as silence")
    return audio_s + missing_s, warnings


def _stated_s(container: InputContainer) -> float:
    """Zero if the length is only a guess. An MP3's length header also gives a start time."""
    kind = container.format.name
    is_stated = kind.startswith(_STATE_THEIR_LENGTH) or (kind == "mp3" and container.start_time)
    return (container.duration or 0) / av.time_base if is_stated else 0


def _gap_s(expected_s: float | None, start_s: float | None) -> float:
    if expected_s is None or start_s is None or start_s - expected_s < _SHORTEST_GAP_S:
        return 0
    return start_s - expected_s


def _frames(container: InputContainer, name: str, *, seekable: bool) -> Iterator[av.AudioFrame]:
    """At least one. Only tags, and the stubs that end a file, may fail to decode."""
    stream, done_s, cause, failures = container.streams.audio[0], 0.0, "", 0
    try:
        for packet in container.demux(stream):
            try:
                frames = stream.decode(packet)
            except av.InvalidDataError as error:
                cause = str(error.strerror)
                failures += not bytes(packet).startswith(TAG_NAMES)
                continue
            if failures and packet.size:
                break
            for frame in frames:
                done_s += frame.samples / frame.sample_rate
                yield frame
        else:
            if done_s and failures <= _MOST_STUBS:
                return
    except _FAILURES as error:
        cause = str(error.strerror)
    if not done_s and not seekable and container.format.name.startswith("mov"):
        raise InputError(f"{name} is an MP4 whose index comes last; give the file's name instead")
    raise damaged(name, done_s, cause) if cause else InputError(f"{name} holds no audio")


def _blocks(frames: Iterator[av.AudioFrame], first: av.AudioFrame, name: str) -> Iterator[Array]:
    """With silence where the timestamps skip, so that later times stay true."""
    rate, channels = first.sample_rate, first.layout.nb_channels
    done, expected_s = 0, None
    for frame in frames:
        if (frame.sample_rate, frame.layout.nb_channels) != (rate, channels):
            raise InputError(
                f"{name} changes from {channels} channels at {rate} Hz to "
                f"{frame.layout.nb_channels} at {frame.sample_rate} Hz after {done / rate:.1f} s; "
                "save each part by itself"
            )
        gap_s = _gap_s(expected_s, frame.time)
        if gap_s > _LONGEST_GAP_S:
            raise damaged(name, done / rate, f"its clock jumps by {gap_s:.0f} s")
        missing = round(gap_s * rate)
        for start in range(0, missing, rate):
            yield np.zeros((min(rate, missing - start), channels), np.float32)
        yield _samples(frame)
        done += missing + frame.samples
        expected_s = None if frame.time is None else frame.time + frame.samples / rate


def _samples(frame: av.AudioFrame) -> Array:
    values = frame.to_ndarray()
    block: Array = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
    if block.dtype.kind == "f":
        return block.astype(np.float32)
    middle = 128 if block.dtype == np.uint8 else 0
    return np.ldexp(block.astype(np.float32) - middle, 1 - frame.format.bits)


def _gathered(blocks: Iterator[Array]) -> Iterator[Array]:
    """Long blocks, which are analysed much faster. Those before an error still come."""
    held: list[Array] = []
    values = 0
    try:
        for block in blocks:
            held.append(block)
            if (values := values + block.size) >= BLOCK_VALUES:
                yield np.concatenate(held)
                held, values = [], 0
    except InputError:
        if held:
            yield np.concatenate(held)
        raise
    if held:
        yield np.concatenate(held)
