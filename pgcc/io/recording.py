"""What every reader of audio gives, and how it words a failure."""

from collections.abc import Iterator
from dataclasses import dataclass

from pgcc._types import Array
from pgcc.errors import InputError

BLOCK_VALUES = 1 << 19  # samples of all channels together, read at a time


@dataclass(frozen=True)
class Recording:
    sample_rate: float
    channels: int
    samples: int | None  # unknown for a stream
    blocks: Iterator[Array]  # of (samples, channels)
    warnings: tuple[str, ...] = ()


def unreadable(name: str, cause: str) -> InputError:
    return InputError(
        f"cannot read {name} as audio (damaged, cut off or unsupported): {cause}; "
        "save it again as WAV or FLAC, or for samples with no header give --raw"
    )


def damaged(name: str, time_s: float, cause: str) -> InputError:
    return InputError(
        f"{name} is damaged or cut off after {time_s:.1f} s ({cause}); "
        "copy it again, or convert it to WAV with ffmpeg to keep what is left"
    )


def truncated(name: str, found: float, stated: float, unit: str) -> str:
    return f"{name} is truncated: it has {found} of {stated} {unit}"
