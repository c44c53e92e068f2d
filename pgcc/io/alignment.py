"""Takes out the delays that a recording chain adds to its channels."""

from collections.abc import Sequence

import numpy as np

from pgcc._types import Array

_HALF_TAPS = 16  # of the fractional delay filter; it is flat to about 7 kHz at 16 kHz


class Aligner:
    """Advances each channel by its offset, block by block. As many samples leave as came."""

    def __init__(self, offsets: Sequence[float] | Array) -> None:
        """``offsets`` are in samples."""
        whole, fraction = np.divmod(np.subtract(offsets, np.min(offsets)), 1)
        distance = np.arange(-_HALF_TAPS, _HALF_TAPS + 1) - fraction[:, None]
        kernels = np.sinc(distance) * np.cos(np.pi / 2 * distance / (_HALF_TAPS + 1)) ** 2
        self._kernels = (kernels / kernels.sum(axis=1, keepdims=True)).astype(np.float32)
        self._starts = whole.astype(int)
        self._look_ahead = int(whole.max()) + _HALF_TAPS
        self._held = np.empty((0, len(whole)), np.float32)

    def push(self, audio: Array, *, last: bool = False) -> Array:
        # The ends are held, not zeroed, so that an offset in the samples makes no step.
        before = self._held if len(self._held) else audio[:1].repeat(_HALF_TAPS, axis=0)
        audio = np.concatenate([before, audio])
        if last:
            audio = np.concatenate([audio, audio[-1:].repeat(self._look_ahead, axis=0)])
        count = max(len(audio) - self._look_ahead - _HALF_TAPS, 0)
        self._held = audio[count:]
        if not count:
            return audio[:0]
        aligned = [
            np.correlate(channel[start : start + count + 2 * _HALF_TAPS], kernel)
            for channel, start, kernel in zip(audio.T, self._starts, self._kernels, strict=True)
        ]
        return np.stack(aligned, axis=1)
