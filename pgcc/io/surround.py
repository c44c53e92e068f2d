"""What formats made for surround sound do to an array's channels."""

import re
from collections.abc import Mapping

START_BYTES = 256  # of a file, that `ogg_order` needs
# Where each of FFmpeg's channels lies in an Ogg file (Vorbis I specification, section 4.3.9).
_OGG_POSITIONS = {
    "3.0": [0, 2, 1],
    "5.0": [0, 2, 1, 3, 4],
    "5.1": [0, 2, 1, 5, 3, 4],
    "6.1": [0, 2, 1, 6, 5, 3, 4],
    "7.1": [0, 2, 1, 7, 5, 6, 3, 4],
}
_REORDERING_ENCODERS = ("Lavc", "opusenc")
# It names no encoder there, and gives the codec's bare version as the vendor.
_LIBSNDFILE_OPUS = re.compile(rb"(?s)OpusTags.{4}libopus [\w.-]+.\0\0\0")
_REMEDY = "keep an array's recordings as WAV or FLAC"


def ogg_order(
    name: str, layout: str, tags: Mapping[str, str], start: bytes
) -> tuple[list[int], list[str]]:
    """Which decoded channel was the first, second, ... before encoding; and any warning.

    Most encoders move a WAV's channels to Ogg's positions, and the decoder moves them back.
    libsndfile and SoX store them as they come, so for their files that move must be undone.
    ``start`` is the file's first bytes. An empty order leaves the channels as decoded.
    """
    tags = {key.lower(): value for key, value in tags.items()}
    encoder, positions = tags.get("encoder", ""), _OGG_POSITIONS.get(layout)
    if positions is None or encoder.startswith(_REORDERING_ENCODERS):
        return [], []
    as_stored = [positions.index(stored) for stored in range(len(positions))]
    by_libsndfile = encoder.startswith("libsndfile") or _LIBSNDFILE_OPUS.search(start)
    if by_libsndfile or tags.get("comment") == "Processed by SoX":
        return as_stored, []
    return [], [
        f"{name} does not say which program ordered its channels, so Ogg's standard is assumed; "
        f"from SoX they would be channels {','.join(map(str, as_stored))}; {_REMEDY}"
    ]


def bass_only(name: str, channel: int) -> str:
    return (
        f"{name} is compressed as surround sound, which keeps only the bass of channel {channel}; "
        f"leave that one out with channels, and {_REMEDY}"
    )
