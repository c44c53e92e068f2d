"""Finds channels that are further out of sync than a frame can show."""

from itertools import combinations

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import TINY, levelled

_DECIMATION = 4  # the band under 2 kHz is enough
_WINDOW = 64  # frames
_EARLY_STRIDE = 8  # frames between tests in the first window; later there is one a window
_LONGEST_S = 1.1
_LOWEST_HZ = 200
_SLACK = 16  # samples past the longest lag that is searched; the pairs' monitors watch those
_SIGNIFICANT = 9  # times the correlation's RMS
# By how much a near peak must top the far ones; and a far peak the near ones, by its offset, since
# an early echo can be twice as high as the direct sound.
_NEAR_MARGIN = 1.3
_FAR_MARGINS = (0.03, 0.05), (2.8, 1.7)


class SyncMonitor:
    """Correlates the last seconds of each two channels, until it has seen them in sync."""

    def __init__(self, microphones: int, longest_lag: float, sample_rate: int) -> None:
        self._rate = sample_rate / _DECIMATION
        self._near = (longest_lag + _SLACK) / _DECIMATION
        self._open = set(combinations(range(microphones), 2))
        self._votes = np.zeros((microphones, microphones), int)  # 1 in sync, -1 out of it
        self._held: list[Array] = []
        self._frames = 0
        # Of the pairs that are out of sync: how much later the first is.
        self.offsets_s: dict[tuple[int, int], float] = {}

    @property
    def astray(self) -> Array:
        """``(microphones,)``: those that are out of sync with more of the others than not."""
        return np.asarray(self._votes.sum(axis=1) < 0)

    def check(self, frames: Array) -> Array:
        """`astray` as of each frame: ``(frames, microphones)``."""
        flags, done = np.tile(self.astray, (len(frames), 1)), 0
        while self._open and done < len(frames):
            stride = _EARLY_STRIDE if self._frames < _WINDOW else _WINDOW
            piece = frames[done:][: stride - self._frames % stride]
            length = piece.shape[2] - piece.shape[2] % _DECIMATION
            coarse = sum(
                piece[..., at:length:_DECIMATION] / _DECIMATION for at in range(_DECIMATION)
            )
            self._held = [*self._held, *np.asarray(coarse)][-_WINDOW:]
            self._frames, done = self._frames + len(piece), done + len(piece)
            if self._frames % stride == 0:
                self._test(levelled(np.concatenate(self._held, axis=1)))
                flags[done - 1 :] = self.astray
        return flags

    def _test(self, audio: Array) -> None:
        length = audio.shape[1]
        reach = min(int(_LONGEST_S * self._rate), length - 1)
        size = 1 << (length + reach).bit_length()
        fade = np.minimum(np.minimum(np.arange(length), np.arange(length)[::-1]) / 64, 1)
        phases = np.fft.rfft(audio * fade.astype(np.float32), size, norm="ortho")
        phases /= np.abs(phases) + TINY
        phases[:, : int(_LOWEST_HZ * size / self._rate)] = 0
        lags = np.arange(-reach, reach + 1)
        is_near = np.abs(lags) <= min(self._near, reach - 1)
        for first, second in sorted(self._open):
            # Its size only, so that opposite polarity is no matter here.
            heights = np.abs(
                np.fft.irfft(phases[first] * phases[second].conj(), norm="ortho")[lags]
            )
            near, far, top = heights[is_near].max(), heights[~is_near].max(), heights.argmax()
            if heights[top] <= _SIGNIFICANT * np.sqrt(np.mean(heights**2)):
                continue
            offset_s = lags[top] / self._rate
            if near > _NEAR_MARGIN * far:
                self._votes[first, second] = self._votes[second, first] = 1
                self._open.remove((first, second))
                self.offsets_s.pop((first, second), None)
            elif far > np.interp(abs(offset_s), *_FAR_MARGINS) * near:
                self._votes[first, second] = self._votes[second, first] = -1
                self.offsets_s.setdefault((first, second), offset_s)
