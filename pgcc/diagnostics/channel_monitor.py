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
_ROWS = 480  # of pairs and frames, whose spectra stay in the processor's cache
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
        # From each bin's real and imaginary square to the whole, and twice the imaginary part.
        bins = len(range(frame_length)[self._bins])
        self._onto_parts = np.tile(np.array([[1, 0], [1, 2]], np.float32), (bins, 1))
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
        step = max(_ROWS // len(self._first), 1)
        parts = [self._coherence_of(frames[at : at + step]) for at in range(0, len(frames), step)]
        found = np.concatenate(parts)
        return found[..., 0], found[..., 1]

    def _coherence_of(self, frames: Array) -> Array:
        count, _, length = frames.shape
        bins = spectrum(frames * taper(length, 1))[..., self._bins]
        phases = bins * (1 / (np.abs(bins) + TINY))
        cross = phases.take(self._first, axis=1) * phases.conj().take(self._second, axis=1)
        sums, chance = self._cross.push(cross.view(np.float32).reshape(count, -1))
        squares = np.square(sums, out=sums).reshape(count, len(self._first), -1)
        unit = chance[:, None, None] ** 2 * bins.shape[-1]
        return np.asarray(squares @ self._onto_parts / unit)
