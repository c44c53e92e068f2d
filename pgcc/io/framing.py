"""Input, second half: pick channels, check, fill gaps, resample, align and cut into frames."""

import numpy as np
import soxr

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.features.spectra import split_frames
from pgcc.geometry.limits import is_between
from pgcc.geometry.mic_array import MicArray
from pgcc.io.alignment import Aligner
from pgcc.io.audio import checked_block
from pgcc.io.band import BandMeter
from pgcc.io.dropouts import GapFiller

RATE_RANGE = (8_000, 384_000)
_LARGEST_SAMPLE = (
    1e33  # larger ones are no sound, and become zero, or sums of them would overflow float32
)


class Framer:
    """Blocks of any size to the same ``(frames, microphones, frame_length)``.

    A block that is refused leaves the framer as it was. Spare channels, with none chosen, get a
    warning if ``spare_ok`` and are otherwise an error.
    """

    def __init__(
        self,
        mics: MicArray,
        sample_rate: float,
        target_rate: int,
        frame_length: int,
        *,
        spare_ok: bool,
    ) -> None:
        low, high = RATE_RANGE
        if not is_between(sample_rate, low, high):
            raise InputError(f"the sample rate must be {low} to {high} Hz; got {sample_rate!r}")
        self.channels, microphones = list(mics.channel_numbers), len(mics)
        self.warnings: tuple[str, ...] = ()
        self._chosen, self._spare_ok = mics.channels is not None, spare_ok
        self.sample_rate, self.samples = float(sample_rate), 0
        self._frame_length = frame_length
        self._width: int | None = None
        self._resampler = (
            None
            if sample_rate == target_rate
            else soxr.ResampleStream(self.sample_rate, target_rate, microphones)
        )
        self._gaps = GapFiller(self.sample_rate, microphones)
        self.band = BandMeter(self.sample_rate, target_rate)
        self._aligner = (
            Aligner(np.multiply(mics.offsets_s, target_rate)) if mics.offsets_s else None
        )
        self._held = np.empty((0, microphones), np.float32)

    def _check_width(self, width: int) -> None:
        microphones = len(self.channels)
        if self._width is not None:
            raise InputError(f"this block has {width} channels and earlier ones had {self._width}")
        if width == 1:
            raise InputError("the audio is mono; it needs a channel for each microphone")
        if self._chosen:
            if max(self.channels) >= width:
                raise InputError(
                    f"there is no channel {max(self.channels)}: "
                    f"the audio has {width}, counted from 0; say which to use with channels"
                )
        elif width > microphones and self._spare_ok:
            self.warnings = (
                f"the audio has {width} channels; using 0 and 1 (choose with channels)",
            )
        elif width != microphones:
            hint = "; say which with channels" if width > microphones else ""
            raise InputError(f"the audio has {width} channels for {microphones} microphones{hint}")

    def push(self, block: Array) -> Array:
        block = checked_block(block)
        width = block.shape[1]
        if width != self._width:
            self._check_width(width)
        with np.errstate(over="ignore"):
            picked = block if self.channels == list(range(width)) else block[:, self.channels]
            picked = np.ascontiguousarray(picked, np.float32)
        if not np.abs(picked).max(initial=0) <= _LARGEST_SAMPLE:
            self._require_finite(picked)
            picked = picked * (np.abs(picked) <= _LARGEST_SAMPLE)
        self._width, self.samples = width, self.samples + len(block)
        return self._frames(self._gaps.push(picked), last=False)

    def _require_finite(self, picked: Array) -> None:
        for sample, column in np.argwhere(~np.isfinite(picked))[:1]:
            time_s = (self.samples + sample) / self.sample_rate
            raise InputError(
                f"channel {self.channels[column]} has a NaN or infinite sample at {time_s:.3f} s"
            )

    def flush(self) -> Array:
        return self._frames(self._held[:0], last=True)

    def _frames(self, audio: Array, *, last: bool) -> Array:
        if self._resampler:
            before, audio = audio, self._resampler.resample_chunk(audio, last=last)
            self.band.add(before, audio)
        if self._aligner:
            audio = self._aligner.push(audio, last=last)
        if len(self._held):
            audio = np.concatenate([self._held, audio])
        frames = split_frames(audio, self._frame_length)
        self._held = audio[
            len(frames) * self._frame_length :
        ].copy()  # the caller may reuse its buffer
        return frames
