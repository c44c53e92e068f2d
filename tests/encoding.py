"""Audio as recorders, phones and converters save it."""

import io
import os
import struct
import threading
from contextlib import contextmanager, suppress

import av
import numpy as np
import soundfile

from tests.signals import RATE


def as_int16(audio):
    return np.int16(np.round(audio * 32767))


def wav_header(size, channels=2, bits=16, width=2):
    """One that claims ``size`` bytes of samples."""
    stride = channels * width
    layout = struct.pack("<IHHIIHH", 16, 1, channels, RATE, stride * RATE, stride, bits)
    whole = struct.pack("<I", min(size + 36, 2**32 - 1))
    return b"RIFF" + whole + b"WAVEfmt " + layout + b"data" + struct.pack("<I", size)


def by_libsndfile(audio, container, subtype=None, **options):
    soundfile.write(saved := io.BytesIO(), audio, RATE, subtype, format=container, **options)
    return saved.getvalue()


def by_ffmpeg(path, audio, codec, rate=RATE, *, video_s=0, options=None, gap=(0, 0), tags=None):
    """``gap`` is the first and last sample of a stretch whose packets are lost."""
    layout = {1: "mono", 2: "stereo", 3: "3.0", 6: "5.1"}[audio.shape[1]]
    with av.open(str(path), "w", options=options or {}) as container:
        if video_s:
            video = container.add_stream("mpeg4", rate=5, width=16, height=16)
        stream = container.add_stream(codec, rate=rate, layout=layout)
        stream.metadata.update(tags or {})
        if codec != "flac":
            stream.codec_context.bit_rate = 64_000 * audio.shape[1]
        frame = av.AudioFrame.from_ndarray(as_int16(audio).reshape(1, -1), "s16", layout)
        frame.sample_rate, frame.pts = rate, 0
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            if not gap[0] <= packet.pts < gap[1]:
                container.mux(packet)
        if video_s:
            black = np.zeros((16, 16, 3), np.uint8)
            for _ in range(5 * video_s):
                container.mux(video.encode(av.VideoFrame.from_ndarray(black, "rgb24")))
            container.mux(video.encode(None))
    return path


@contextmanager
def piped(data):
    """A path from which ``data`` comes through a pipe, in pieces that split samples."""
    reading, writing = os.pipe()

    def write():
        with suppress(BrokenPipeError), open(writing, "wb", buffering=0) as pipe:
            for start in range(0, len(data), 4001):
                pipe.write(data[start : start + 4001])

    (writer := threading.Thread(target=write)).start()
    try:
        yield f"/dev/fd/{reading}"
    finally:
        os.close(reading)
        writer.join()
