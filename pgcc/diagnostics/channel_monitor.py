"""Finds an array's dead microphones, however many there are."""

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.one_signal import FAINT_LEAK
from pgcc.evidence.scorer import Frames
from pgcc.features.fading import FadingSum
from pgcc.features.spectra import TINY, spectrum, taper

_BAND_HZ = (300, 3500)
_BINS = 100
_MEMORY = 0.97
# A pair's mean squared coherence, in units of what unrelated channels give.
_UNRELATED, _RELATED, _PLAINLY_RELATED = 1.5, 1.8, 4


class ChannelMonitor:
    """A microphone is dead from when it has nothing in common with any other while some of them
    plainly do, until it has; and while it is silent and another is not.

    It compares all pairs by their coherence, so it needs no geometry and trusts none.
    """

    def __init__(self, microphones: int, sample_rate: int, frame_length: int) -> None:
        low, high = (round(hz * frame_length / sample_rate) for hz in _BAND_HZ)
        self._bins = slice(low, high, max((high - low) // _BINS, 1))
        self._first, self._second = np.triu_indices(microphones, 1)
        members = np.eye(microphones)[self._first] + np.eye(microphones)[self._second]
        self._pairs_of = np.nonzero(members.T)[1].reshape(microphones, -1)
        self._cross = FadingSum(_MEMORY)
        self._unrelated = np.zeros((1, microphones), bool)
        self.ever_related = np.zeros(microphones, bool)

    def dead(self, frames: Frames) -> Array:
        """``(frames, microphones)``."""
        span = frames.span
        coherence, out_of_phase = self._coherence(frames.levelled)
        best = coherence[:, self._pairs_of].max(axis=2)
        self.ever_related |= best.max(axis=0) > _RELATED
        # A copy of a channel is coherent in silence too, but only in phase; or, as a leak, faint.
        spans = span[:, self._first], span[:, self._second]
        alike = np.minimum(*spans) > FAINT_LEAK * np.maximum(*spans)
        heard = (coherence > _PLAINLY_RELATED) & (out_of_phase > _UNRELATED) & alike
        dies = (best < _UNRELATED) & heard.any(axis=1, keepdims=True)

        # Each frame takes the verdict of the latest one that had any.
        verdicts = np.concatenate([self._unrelated, dies])
        decided = (dies | (best > _RELATED)) * np.arange(1, len(span) + 1)[:, None]
        unrelated = np.take_along_axis(verdicts, np.maximum.accumulate(decided), axis=0)
        self._unrelated = unrelated[-1:]
        return np.asarray((unrelated | (span == 0)) & span.any(axis=1, keepdims=True))

    def _coherence(self, frames: Array) -> tuple[Array, Array]:
        """``(frames, pairs)``, and the same of the imaginary part alone."""
        count, _, length = frames.shape
        phases = spectrum(frames * taper(length, 1))[..., self._bins]
        phases /= np.abs(phases) + TINY
        cross = np.ascontiguousarray(phases[:, self._first] * phases[:, self._second].conj())
        sums, chance = self._cross.push(cross.view(np.float32).reshape(count, -1))
        sums = sums.reshape(count, len(self._first), -1)
        imaginary, unit = sums[..., 1::2], chance[:, None] ** 2 * phases.shape[-1]
        return np.vecdot(sums, sums) / unit, 2 * np.vecdot(imaginary, imaginary) / unit
